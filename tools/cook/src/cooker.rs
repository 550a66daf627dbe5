//! The stages of a cook, in order.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cellstream::jobs::Scheduler;
use cellstream::pack::PackError;

use crate::atlas::Atlas;
use crate::build::{self, BuildCount, Builder, Transformer, Works};
use crate::detail::{Detail, TextureEncoder};
use crate::diagnostic::{Diagnostics, Location};
use crate::graph::Importer;
use crate::import::{Imported, Job};
use crate::live::LiveWorld;
use crate::package::{Plan, Selection};
use crate::partition::Cell;
use crate::planned::Planned;
use crate::progress::{Progress, Stage, Tracker};
use crate::store::Store;
use crate::{Shard, import, partition, source};

/// Why there is no new pack. An old one is left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CookError {
    /// The world has mistakes. These are all of them, with the warnings.
    #[error("{}", .0.iter().map(|each| each.to_string()).collect::<Vec<_>>().join("\n"))]
    Authoring(Diagnostics),
    /// A file could not be read or written.
    #[error(transparent)]
    Pack(#[from] PackError),
}

/// What a cook has to say of a pack that it wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct Cooked {
    /// What may be wrong with the world.
    pub warnings: Diagnostics,
    /// For each proxy layer and builder, how many cells were built and how many the cache had.
    pub builds: Vec<BuildCount>,
    /// The same for the model files.
    pub models: BuildCount,
    /// How many segments were made, and how many the pack had already.
    pub segments: BuildCount,
}

/// Turns a world folder, or one model file, into a pack. One input gives the same bytes on any job count.
#[must_use]
pub struct Cooker<'a> {
    pub(crate) jobs: &'a Scheduler,
    selection: Selection,
    importers: Vec<Box<dyn Importer + 'a>>,
    transformers: Vec<Box<dyn Transformer + 'a>>,
    builders: Vec<Arc<dyn Builder>>,
    texture_encoder: Option<Arc<dyn TextureEncoder>>,
    pub(crate) cache: Option<PathBuf>,
    base: Option<PathBuf>,
    listener: Box<dyn Fn(Progress) + Send + Sync + 'a>,
}

impl<'a> Cooker<'a> {
    /// A cooker that keeps every root and no debug content, and has no cache.
    pub fn new(jobs: &'a Scheduler) -> Self {
        let (selection, importers, transformers, builders) = Default::default();
        Self {
            jobs,
            selection,
            importers,
            transformers,
            builders,
            texture_encoder: None,
            cache: None,
            base: None,
            listener: Box::new(|_| {}),
        }
    }

    /// Sets whether `debug_links` are followed.
    pub fn debug(mut self, debug: bool) -> Self {
        self.selection.debug = debug;
        self
    }

    /// Keeps the asset or spawnable prefab of this name as a root, and no other but those named by further calls or by streaming links.
    pub fn root(mut self, id: impl Into<String>) -> Self {
        self.selection.roots.get_or_insert_default().push(id.into());
        self
    }

    /// Builds and stores only the `[[set]]` of this name, those of further calls, and any [roots](Self::root).
    /// The pack lists the other cells and roots as not installed.
    pub fn set(mut self, name: impl Into<String>) -> Self {
        self.selection.sets.push(name.into());
        self
    }

    /// Leaves a class of assets out of the pack. Without `render` it has no proxies either.
    pub fn without(mut self, class: impl Into<String>) -> Self {
        self.selection.without.push(class.into());
        self
    }

    /// Cooks worlds as add-ons to the pack in `folder`, whatever `base` their `world.toml` names.
    pub fn base(self, folder: impl Into<PathBuf>) -> Self {
        Self { base: Some(folder.into()), ..self }
    }

    /// Stores first the groups of the assets that have these [names](cellstream::Asset::name), in this order. So
    /// a run that uses them in that order reads them in few requests. Names that the pack lacks are passed over.
    pub fn order(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.selection.order.extend(names.into_iter().map(Into::into));
        self
    }

    /// Adds an importer, which runs for every world folder.
    pub fn importer(mut self, importer: impl Importer + 'a) -> Self {
        self.importers.push(Box::new(importer));
        self
    }

    /// Adds to the stack of transformers: where `world.toml` names it, or else at the end.
    pub fn transformer(mut self, transformer: impl Transformer + 'a) -> Self {
        self.transformers.push(Box::new(transformer));
        self
    }

    /// Adds a builder, which runs after the built-in ones.
    pub fn builder(mut self, builder: impl Builder + 'static) -> Self {
        self.builders.push(Arc::new(builder));
        self
    }

    /// Has `encoder` make the textures that are not KTX2 or DDS yet, whatever `[detail]` says of them.
    pub fn texture_encoder(self, encoder: impl TextureEncoder + 'static) -> Self {
        Self { texture_encoder: Some(Arc::new(encoder)), ..self }
    }

    /// Keeps imports, the results of builders and the hashes of files in `folder`, so that later cooks skip
    /// what is unchanged.
    /// The pack is the same whatever is in the folder, and whether or not it can be written.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Has `listener` told how far each cook has come, from any thread.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Does all of a cook but the building and the writing. Returns the warnings.
    pub fn check(&self, world: impl AsRef<Path>) -> Result<Diagnostics, CookError> {
        self.plan(world.as_ref(), None, Shard::ALL)?.finish()
    }

    /// Writes or updates the pack in the folder `pack`.
    pub fn cook(&self, world: impl AsRef<Path>, pack: impl AsRef<Path>) -> Result<Cooked, CookError> {
        let (planned, progress) =
            (self.plan(world.as_ref(), Some(pack.as_ref()), Shard::ALL)?, self.tracker());
        let builds = planned.build(Shard::ALL, self.jobs, &progress);
        let mut segments = BuildCount::default();
        if !planned.diagnostics.has_errors() {
            match planned.plan.write(pack.as_ref(), self.jobs, &progress) {
                Ok(count) => segments = count,
                Err(cause) => planned.fail(cause)?,
            }
        }
        Ok(Cooked { models: planned.models(), warnings: planned.finish()?, builds, segments })
    }

    /// Fills the [cache](Self::cache) with one share of what a cook would build, and writes no pack. A cook with
    /// the entries of all shares has only outputs and packaging left.
    pub fn cook_shard(&self, world: impl AsRef<Path>, shard: Shard) -> Result<Cooked, CookError> {
        let planned = self.plan(world.as_ref(), None, shard)?;
        let (store, mut builds) = (&planned.plan.works.world().store, Vec::new());
        if store.has_cache() {
            builds = planned.build(shard, self.jobs, &self.tracker());
        } else {
            planned.diagnostics.error(planned.whole, "a shard only fills a cache, and there is none");
        }
        if let Some(complaint) = store.finish() {
            planned.diagnostics.error(planned.whole, complaint);
        }
        Ok(Cooked {
            models: planned.models(),
            warnings: planned.verdict()?,
            builds,
            segments: BuildCount::of("segments", std::iter::empty()),
        })
    }

    /// Opens a world to be played unpacked, and to be read again as it is edited.
    pub fn live(self, world: impl Into<PathBuf>) -> Result<LiveWorld<'a>, CookError> {
        LiveWorld::open(self, world.into())
    }

    /// Reads a world as a cook would, up to its transformers, to find where its actors come from and go to.
    pub fn atlas(&self, world: impl AsRef<Path>) -> Result<Atlas, CookError> {
        let (world, mut diagnostics) = (world.as_ref(), Diagnostics::new());
        let whole = diagnostics.whole_file(world);
        let store = self.store(world, None, (&diagnostics, whole));
        let (world, cells) = self.lay_out(world, store, (Shard::ALL, false), (&mut diagnostics, whole));
        if diagnostics.has_errors() {
            return Err(CookError::Authoring(diagnostics));
        }
        Ok(Atlas::new(world, &cells, diagnostics))
    }

    /// Decides all of a pack, which is to go into the folder `pack` if anywhere.
    pub(crate) fn plan(&self, path: &Path, pack: Option<&Path>, shard: Shard) -> Result<Planned, CookError> {
        let mut diagnostics = Diagnostics::new();
        let whole = diagnostics.whole_file(path);
        let store = self.store(path, pack, (&diagnostics, whole));
        let is_drawn = self.selection.without.iter().all(|class| class != "render");
        let (mut world, cells) = self.lay_out(path, store, (shard, is_drawn), (&mut diagnostics, whole));
        let find = |name: &String| source::find_class(name, &world.settings, (&diagnostics, whole));
        world.settings.left_out =
            BTreeSet::from_iter(self.selection.without.iter().filter_map(find)).into_iter().collect();
        if let Some((base, pack)) = world.base.as_ref().zip(pack)
            && pack.canonicalize().is_ok_and(|pack| base.folder.canonicalize().is_ok_and(|base| base == pack))
        {
            diagnostics
                .error(base.at, "the add-on would replace its base pack")
                .help("cook it into another folder");
        }
        let works = Works::plan((world, cells), &self.builders, self.jobs, (&diagnostics, whole));
        let plan = Plan::new(works, &self.selection, self.jobs, (&diagnostics, whole));
        if diagnostics.has_errors() {
            return Err(CookError::Authoring(diagnostics));
        }
        Ok(Planned { plan, diagnostics, whole })
    }

    /// The world, and its cells as the transformers leave them.
    fn lay_out(
        &self,
        path: &Path,
        store: Store,
        (shard, with_detail): (Shard, bool),
        (diagnostics, whole): (&mut Diagnostics, Location),
    ) -> (Imported, Vec<Cell>) {
        let job = Job {
            base: self.base.as_deref(),
            importers: &self.importers,
            shard,
            jobs: self.jobs,
            progress: &self.tracker(),
        };
        let mut world = import::import(path, store, job, diagnostics);
        if with_detail {
            world.detail = Detail::new(&world, self.texture_encoder.as_ref(), shard, self.jobs, diagnostics);
        }
        job.progress.begin(Stage::Partitioning, 0);
        let mut cells = partition::partition(&world, self.jobs, diagnostics);
        build::refuse_reserved_ids(&world, diagnostics);
        build::transform(&mut world, &mut cells, &self.transformers, self.jobs, (diagnostics, whole));
        build::collect_fixtures(&mut world);
        (world, cells)
    }

    fn tracker(&self) -> Tracker<'_> {
        Tracker::new(&*self.listener)
    }

    /// It has the cache, unless that would ship with the pack.
    fn store(
        &self,
        world: &Path,
        pack: Option<&Path>,
        (diagnostics, whole): (&Diagnostics, Location),
    ) -> Store {
        let Some(folder) = self.cache.as_deref() else { return Store::default() };
        let absolute = |path| std::path::absolute(path).unwrap_or_else(|_| PathBuf::from(path));
        let holds_it =
            |pack| absolute(folder).strip_prefix(absolute(pack)).is_ok_and(|it| !it.starts_with(".."));
        if pack.is_some_and(holds_it) {
            let message = format!("the cache `{}` is inside the pack, so it is not used", folder.display());
            diagnostics.warning(whole, message).help("choose a folder outside it");
            return Store::default();
        }
        Store::with_cache(folder, world)
    }
}

impl fmt::Debug for Cooker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cooker").field("selection", &self.selection).finish_non_exhaustive()
    }
}
