//! Runs the builders of one cook: the proxies, the minimap, then those that were registered.

use cellstream::jobs::Scheduler;
use tempfile::TempDir;

use super::key::Inputs;
use super::minimap::Minimap;
use super::proxy::{self, Planned, ProxyCell};
use super::scene::Scene;
use super::store::{Store, Stored, out_of_scratch};
use super::{BuildCount, Builder, Cache, CellView, Output, outputs, report_failures};
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::import::Imported;
use crate::partition::Cell;
use crate::progress::{Stage, Tracker};

/// What the builders add to a pack. Its bytes are on the disk.
#[derive(Debug, Default)]
pub(crate) struct Built {
    pub store: Store,
    /// They follow the cells of actors, in this order.
    pub proxies: Vec<ProxyCell>,
    /// Sorted by cell.
    pub attachments: Vec<Attachment>,
    pub counts: Vec<BuildCount>,
    /// Holds the files of the outputs, which have joined the world's assets.
    outputs: Option<TempDir>,
}

/// Bytes that load with a cell of actors.
#[derive(Debug)]
pub(crate) struct Attachment {
    pub cell: usize,
    pub name: String,
    pub bytes: Stored,
}

/// What every builder of a cook works with.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub cells: &'a [Cell],
    pub jobs: &'a Scheduler,
    pub progress: &'a Tracker<'a>,
    pub diagnostics: &'a Diagnostics,
    /// Stands for the world as a whole.
    pub whole: Location,
}

impl Run<'_> {
    /// Failures are reported, and leave the result incomplete. `world` must have no errors.
    pub(crate) fn build(
        self,
        world: &mut Imported,
        proxies: Vec<Planned>,
        registered: &[Box<dyn Builder + '_>],
        cache: impl FnOnce() -> Option<Cache>,
    ) -> Built {
        let minimap = world.recipe.minimap.as_ref().and_then(|it| Minimap::new(it, world, self));
        let built_in = minimap.iter().map(|minimap| minimap as &dyn Builder);
        let builders: Vec<_> = built_in.chain(registered.iter().map(|builder| &**builder as _)).collect();
        for (at, builder) in builders.iter().enumerate() {
            if builders[..at].iter().any(|earlier| earlier.name() == builder.name()) {
                let message = format!("two builders are named {}", quoted(builder.name()));
                self.diagnostics.error(self.whole, message);
            }
        }
        if builders.is_empty() && proxies.is_empty() || self.diagnostics.has_errors() {
            return Built::default();
        }

        self.progress.begin(Stage::Building, (proxies.len() + builders.len() * self.cells.len()) as u64);
        let store = Store::new(cache());
        let (scene, mut built) = (Scene::new(world, &store, self.jobs), Built::default());
        (built.proxies, built.counts) = proxy::build(proxies, &scene, self);
        let made = builders.into_iter().filter_map(|builder| self.run_one(builder, &scene, &mut built));
        let made = made.flatten().collect();
        built.attachments.sort_by_key(|attachment| attachment.cell);
        built.outputs = outputs::add(made, world, (self.diagnostics, self.whole));
        if let Some(complaint) = store.cache.as_ref().and_then(Cache::complaint) {
            self.diagnostics
                .warning(self.whole, complaint)
                .help("the pack is the same, but no faster to cook");
        }
        Built { store, ..built }
    }

    fn run_one(self, builder: &dyn Builder, scene: &Scene<'_>, built: &mut Built) -> Option<Vec<Output>> {
        let (name, mut common) = (builder.name(), Inputs::of("builder", 1));
        common.text(name).value(builder.version()).list(&builder.settings());
        let results = self.jobs.map(self.cells, |cell| {
            let view = CellView { scene, cell };
            let result = builder.wants(view).then(|| {
                let mut inputs = common.clone();
                view.add_to(&mut inputs);
                scene.store.obtain(&inputs.key(), || builder.build(view))
            });
            self.progress.advance(1);
            result.transpose().map_err(|cause| {
                format!("the builder {} failed on the cell {}: {cause}", quoted(name), quoted(&view.name()))
            })
        });
        let results = report_failures(results, (self.diagnostics, self.whole))?;
        let each = || results.iter().enumerate().filter_map(|(cell, stored)| Some((cell, (*stored)?)));
        let view = |cell: usize| CellView { scene, cell: &self.cells[cell] };
        built.counts.push(count(name.into(), each().map(|(_, stored)| stored)));
        built.attachments.extend(
            each().filter(|(_, bytes)| bytes.len > 0 && builder.attaches()).map(|(cell, bytes)| Attachment {
                cell,
                name: format!("{}#{name}", view(cell).name()),
                bytes,
            }),
        );

        let mut fault = None;
        let mut read = |stored| scene.store.read(stored).map_err(|it| fault = Some(out_of_scratch(it))).ok();
        let made = builder.finish(&mut each().map_while(|(cell, stored)| Some((view(cell), read(stored)?))));
        let report = |cause| {
            self.diagnostics.error(self.whole, format!("the builder {} failed: {cause}", quoted(name)));
        };
        fault.map_or(made, Err).map_err(report).ok()
    }
}

pub(super) fn count(name: String, results: impl Iterator<Item = Stored>) -> BuildCount {
    let mut count = BuildCount { name, built: 0, skipped: 0 };
    results.for_each(|result| *if result.was_cached { &mut count.skipped } else { &mut count.built } += 1);
    count
}
