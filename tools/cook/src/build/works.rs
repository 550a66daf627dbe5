//! All that there is to build for a world, as tasks that can run one at a time, in any order.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use cellstream::jobs::Scheduler;
use cellstream::nav::{SizeId, Swatch};

use super::minimap::Minimap;
use super::navmesh::{self, Navmesh};
use super::proxy::{self, Proxy};
use super::scene::Scene;
use super::{Builder, CellView, outputs};
use crate::BuildError;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::AssetIndex;
use crate::store::{Head, Inputs, Key, Made};

/// A position among the tasks: the proxies in their order, the patches of the navmesh, the cells of each builder,
/// then the outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TaskId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Work {
    Proxy(usize),
    Patch(usize),
    Cell {
        builder: usize,
        cell: usize,
    },
    Output {
        asset: AssetIndex,
        builder: usize,
    },
    /// Those of the patches from the first up to the second.
    Roads {
        asset: AssetIndex,
        size: SizeId,
        patches: [usize; 2],
    },
}

#[derive(Debug)]
struct Task {
    work: Work,
    key: OnceLock<Key>,
    head: OnceLock<Head>,
}

pub(crate) struct Works {
    pub(super) scene: Scene,
    /// Those of actors, and then those of the navmesh.
    pub cells: Vec<Cell>,
    navmesh: Option<Navmesh>,
    /// They follow the cells, in this order.
    pub proxies: Vec<Proxy>,
    /// The minimap, then those that were registered. Each with the inputs that all its results share.
    pub(super) builders: Vec<(Arc<dyn Builder>, Inputs)>,
    /// Sorted by their work.
    tasks: Vec<Task>,
}

impl Works {
    /// This reads no geometry. The outputs of builders join the world's assets.
    pub(crate) fn plan(
        (mut world, mut cells): (Imported, Vec<Cell>),
        registered: &[Arc<dyn Builder>],
        jobs: &Scheduler,
        (diagnostics, whole): (&Diagnostics, Location),
    ) -> Self {
        let of_actors = cells.len();
        if world.settings.nav.is_some() {
            world.settings.solid_grids = navmesh::solid_grids(&world, &cells);
        }
        let navmesh = Navmesh::plan(&world, &mut cells, jobs, diagnostics);
        let proxies = proxy::plan(&mut world, &cells, diagnostics);
        let recipe = world.recipe.minimap.as_ref().filter(|_| !diagnostics.has_errors());
        let minimap =
            recipe.and_then(|recipe| Minimap::new(recipe, &world, &cells[..of_actors], diagnostics));
        let builders = minimap.map(|it| Arc::new(it) as _).into_iter().chain(registered.iter().cloned());
        let (mut named, mut made) = (Vec::<(Arc<dyn Builder>, _)>::new(), Vec::new());
        for (at, builder) in builders.enumerate() {
            if named.iter().any(|(earlier, _)| earlier.name() == builder.name()) {
                diagnostics.error(whole, format!("two builders are named {}", quoted(builder.name())));
            }
            let first = world.assets.len() as u32;
            for output in builder.outputs() {
                outputs::add(output, true, &mut world.assets, (diagnostics, whole));
            }
            made.extend(
                (first..world.assets.len() as u32)
                    .map(|it| Work::Output { asset: AssetIndex(it), builder: at }),
            );
            let mut common = Inputs::of("builder", 1);
            common.text(builder.name()).value(builder.version()).list(&builder.settings());
            named.push((builder, common));
        }
        if let Some(navmesh) = &navmesh {
            navmesh.plan_roads(&mut world.assets, &mut made, (diagnostics, whole));
        }

        let scene = Scene::new(world);
        jobs.map(&proxies, |proxy| _ = proxy.shared(&scene));
        let mut works = Vec::from_iter((0..proxies.len()).map(Work::Proxy));
        works.extend((0..navmesh.as_ref().map_or(0, Navmesh::len)).map(Work::Patch));
        for (builder, (asked, _)) in named.iter().enumerate().filter(|_| !diagnostics.has_errors()) {
            let wanted = jobs.map(&cells[..of_actors], |cell| asked.wants(CellView { scene: &scene, cell }));
            works
                .extend((0..of_actors).filter(|&cell| wanted[cell]).map(|cell| Work::Cell { builder, cell }));
        }
        let task = |work| Task { work, key: OnceLock::new(), head: OnceLock::new() };
        Self {
            scene,
            cells,
            navmesh,
            proxies,
            builders: named,
            tasks: works.into_iter().chain(made).map(task).collect(),
        }
    }

    pub(crate) fn world(&self) -> &Imported {
        &self.scene.world
    }

    pub(crate) fn proxy_task(&self, proxy: usize) -> TaskId {
        TaskId(proxy)
    }

    /// The objects outside a proxy's group that it may link to.
    pub(crate) fn shared_by<'a>(&self, proxy: &'a Proxy) -> &'a [cellstream::AssetId] {
        proxy.shared(&self.scene)
    }

    /// The task that makes an asset's bytes, if it is an output.
    pub(crate) fn output_task(&self, asset: AssetIndex) -> Option<TaskId> {
        let [first, end] =
            [0, u8::MAX].map(|size| Work::Roads { asset, size: SizeId(size), patches: [0; 2] });
        self.between(Work::Output { asset, builder: 0 }..Work::Output { asset, builder: usize::MAX })
            .chain(self.between(first..end))
            .next()
    }

    /// The tasks whose results load with a cell, each with its builder's name.
    pub(crate) fn attachments(&self, cell: usize) -> impl Iterator<Item = (&str, TaskId)> {
        let patch = self.navmesh.as_ref().and_then(|navmesh| cell.checked_sub(navmesh.first_cell));
        let built = self.builders.iter().enumerate().filter(|(_, (it, _))| it.attaches()).filter_map(
            move |(builder, (it, _))| {
                let mut tasks =
                    self.between(Work::Cell { builder, cell }..Work::Cell { builder, cell: cell + 1 });
                Some((it.name(), tasks.next()?))
            },
        );
        built.chain(patch.map(|patch| (navmesh::NAME, self.patch_task(patch))))
    }

    fn patch_task(&self, patch: usize) -> TaskId {
        TaskId(self.proxies.len() + patch)
    }

    fn navmesh(&self) -> &Navmesh {
        self.navmesh.as_ref().expect("only a world with a navmesh has its tasks")
    }

    /// The hash of all that a task's result depends on.
    pub(crate) fn key(&self, id: TaskId) -> &Key {
        self.tasks[id.0].key.get_or_init(|| match self.work(id) {
            Work::Proxy(proxy) => self.proxies[proxy].key(&self.scene),
            Work::Patch(patch) => self.navmesh().key(patch, self.world()),
            Work::Roads { size, .. } => self
                .inputs(id)
                .fold(Inputs::of("all roads", 1).value(size.0), |inputs, patch| {
                    inputs.value(*self.key(patch))
                })
                .key(),
            Work::Cell { builder, cell } => self.view(cell).key(self.builders[builder].1.clone()),
            Work::Output { asset, builder } => {
                let mut inputs = Inputs::of("output", 1);
                inputs.value(self.builders[builder].1.key()).text(&self.world().assets[asset.index()].id);
                self.inputs(id).fold(&mut inputs, |inputs, cell| inputs.value(*self.key(cell))).key()
            }
        })
    }

    /// A task's result. It runs unless the store has that.
    pub(crate) fn fetch(&self, id: TaskId) -> Result<Vec<u8>, BuildError> {
        self.world()
            .store
            .fetch(self.key(id), || self.make(id))
            .map_err(|cause| self.blame(id, &cause).into())
    }

    /// Sees that the store has a task's result, and returns whether it had it already.
    pub(super) fn measure(&self, id: TaskId) -> Result<bool, String> {
        let measured = self.world().store.measure(self.key(id), || self.make(id));
        let (head, was_cached) = measured.map_err(|cause| self.blame(id, &cause))?;
        self.tasks[id.0].head.get_or_init(|| head);
        Ok(was_cached)
    }

    /// `None` until it has been [run](Self::run).
    pub(crate) fn head(&self, id: TaskId) -> Option<&Head> {
        self.tasks[id.0].head.get()
    }

    pub(super) fn work(&self, id: TaskId) -> Work {
        self.tasks[id.0].work
    }

    /// The tasks whose results this one reads.
    pub(super) fn inputs(&self, id: TaskId) -> impl Iterator<Item = TaskId> + use<> {
        self.between(match self.work(id) {
            Work::Output { builder, .. } => {
                Work::Cell { builder, cell: 0 }..Work::Cell { builder, cell: usize::MAX }
            }
            Work::Roads { patches: [first, end], .. } => Work::Patch(first)..Work::Patch(end),
            work => work..work,
        })
    }

    fn between(&self, works: Range<Work>) -> impl Iterator<Item = TaskId> + use<> {
        let [first, end] =
            [works.start, works.end].map(|work| self.tasks.partition_point(|it| it.work < work));
        (first..end).map(TaskId)
    }

    pub(crate) fn view(&self, cell: usize) -> CellView<'_> {
        CellView { scene: &self.scene, cell: &self.cells[cell] }
    }

    fn make(&self, id: TaskId) -> Result<Made, BuildError> {
        match self.work(id) {
            Work::Proxy(proxy) => self.proxies[proxy].build(&self.scene),
            Work::Patch(patch) => self.navmesh().build(patch, self.key(id), self.world()).map(Made::from),
            Work::Roads { size, patches: [first, _], .. } => {
                let parts = (first..).zip(self.inputs(id)).map(|(patch, task)| {
                    let swatch = || Ok(Swatch::from_bytes(&self.fetch(task)?)?);
                    self.navmesh().roads_of((patch, self.key(task)), size, self.world(), swatch)
                });
                self.navmesh().join_roads(size, &parts.collect::<Result<Vec<_>, _>>()?).map(Made::from)
            }
            Work::Cell { builder, cell } => self.builders[builder].0.build(self.view(cell)).map(Made::from),
            Work::Output { asset, builder } => {
                let mut fault = None;
                let mut results = self.inputs(id).map_while(|task| {
                    let Work::Cell { cell, .. } = self.work(task) else { unreachable!("outputs read cells") };
                    Some((self.view(cell), self.fetch(task).map_err(|cause| fault = Some(cause)).ok()?))
                });
                let made =
                    self.builders[builder].0.finish(&self.world().assets[asset.index()].id, &mut results);
                fault.map_or(made, Err).map(Made::from)
            }
        }
    }

    fn blame(&self, id: TaskId, cause: &BuildError) -> String {
        let (builder, what) = match self.work(id) {
            Work::Proxy(proxy) => {
                return format!("cannot build {}: {cause}", quoted(&self.proxies[proxy].name));
            }
            Work::Patch(patch) => {
                return format!(
                    "cannot bake {}: {cause}",
                    quoted(&self.view(self.navmesh().first_cell + patch).name())
                );
            }
            Work::Roads { .. } => return format!("cannot join the roads of the navmesh: {cause}"),
            Work::Cell { builder, cell } => {
                (builder, format!("the cell {}", quoted(&self.view(cell).name())))
            }
            Work::Output { asset, builder } => {
                (builder, format!("its output {}", quoted(&self.world().assets[asset.index()].id)))
            }
        };
        format!("the builder {} failed on {what}: {cause}", quoted(self.builders[builder].0.name()))
    }
}

impl fmt::Debug for Works {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Works").field("tasks", &self.tasks.len()).finish_non_exhaustive()
    }
}
