//! The stages of a cook, in order.

use std::fmt;
use std::path::{Path, PathBuf};

use cellstream::jobs::Scheduler;
use cellstream::pack::PackError;

use crate::atlas::Atlas;
use crate::build::{self, BuildCount, Builder, Built, Cache, Run, Transformer};
use crate::diagnostic::{Diagnostics, Location};
use crate::import::Imported;
use crate::package::{Plan, Selection};
use crate::partition::Cell;
use crate::progress::{Progress, Stage, Tracker};
use crate::{import, partition};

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
}

/// Turns a world folder, or one model file, into a pack. One input gives the same bytes on any job count.
#[must_use]
pub struct Cooker<'a> {
    jobs: &'a Scheduler,
    selection: Selection,
    transformers: Vec<Box<dyn Transformer + 'a>>,
    builders: Vec<Box<dyn Builder + 'a>>,
    cache: Option<PathBuf>,
    base: Option<PathBuf>,
    listener: Box<dyn Fn(Progress) + Sync + 'a>,
}

impl<'a> Cooker<'a> {
    /// A cooker that keeps every root and no debug content, and has no cache.
    pub fn new(jobs: &'a Scheduler) -> Self {
        let (selection, transformers, builders) = Default::default();
        Self { jobs, selection, transformers, builders, cache: None, base: None, listener: Box::new(|_| {}) }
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

    /// Cooks worlds as add-ons to the pack in `folder`, whatever `base` their `world.toml` names.
    pub fn base(self, folder: impl Into<PathBuf>) -> Self {
        Self { base: Some(folder.into()), ..self }
    }

    /// Adds to the stack of transformers: where `world.toml` names it, or else at the end.
    pub fn transformer(mut self, transformer: impl Transformer + 'a) -> Self {
        self.transformers.push(Box::new(transformer));
        self
    }

    /// Adds a builder, which runs after the built-in ones.
    pub fn builder(mut self, builder: impl Builder + 'a) -> Self {
        self.builders.push(Box::new(builder));
        self
    }

    /// Keeps the results of builders in `folder`, so that later cooks skip unchanged cells.
    /// The pack is the same whatever is in the folder, and whether or not it can be written.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Has `listener` told how far each cook has come, from any thread.
    pub fn on_progress(self, listener: impl Fn(Progress) + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Does all of a cook but the building and the writing. Returns the warnings.
    pub fn check(&self, world: impl AsRef<Path>) -> Result<Diagnostics, CookError> {
        self.run(world.as_ref(), None).map(|cooked| cooked.warnings)
    }

    /// Writes or updates the pack in the folder `pack`.
    pub fn cook(&self, world: impl AsRef<Path>, pack: impl AsRef<Path>) -> Result<Cooked, CookError> {
        self.run(world.as_ref(), Some(pack.as_ref()))
    }

    /// Reads a world as a cook would, up to its transformers, to find where its actors come from and go to.
    pub fn atlas(&self, world: impl AsRef<Path>) -> Result<Atlas, CookError> {
        let (mut diagnostics, progress) = (Diagnostics::new(), Tracker::new(&*self.listener));
        let whole = diagnostics.whole_file(world.as_ref());
        let (world, cells) = self.lay_out(world.as_ref(), whole, &progress, &mut diagnostics);
        if diagnostics.has_errors() {
            return Err(CookError::Authoring(diagnostics));
        }
        Ok(Atlas::new(world, &cells, diagnostics))
    }

    /// The world, and its cells as the transformers leave them.
    fn lay_out(
        &self,
        path: &Path,
        whole: Location,
        progress: &Tracker<'_>,
        diagnostics: &mut Diagnostics,
    ) -> (Imported, Vec<Cell>) {
        let mut world = import::import(path, self.base.as_deref(), self.jobs, progress, diagnostics);
        progress.begin(Stage::Partitioning, 0);
        let mut cells = partition::partition(&world, self.jobs, diagnostics);
        build::refuse_reserved_ids(&world, diagnostics);
        build::transform(&mut world, &mut cells, &self.transformers, self.jobs, (diagnostics, whole));
        (world, cells)
    }

    fn run(&self, path: &Path, pack: Option<&Path>) -> Result<Cooked, CookError> {
        let (mut diagnostics, progress) = (Diagnostics::new(), Tracker::new(&*self.listener));
        let whole = diagnostics.whole_file(path);
        let (mut world, cells) = self.lay_out(path, whole, &progress, &mut diagnostics);
        if let Some((base, pack)) = world.base.as_ref().zip(pack)
            && pack.canonicalize().is_ok_and(|pack| base.folder.canonicalize().is_ok_and(|base| base == pack))
        {
            diagnostics
                .error(base.at, "the add-on would replace its base pack")
                .help("cook it into another folder");
        }
        let proxies = build::plan_proxies(&mut world, &cells, &diagnostics);
        let built = pack.filter(|_| !diagnostics.has_errors()).map_or_else(Built::default, |pack| {
            let run =
                Run { cells: &cells, jobs: self.jobs, progress: &progress, diagnostics: &diagnostics, whole };
            run.build(&mut world, proxies, &self.builders, || self.cache_beside(pack, &diagnostics, whole))
        });
        let plan = Plan::new(&world, &cells, &built, &self.selection, &diagnostics, whole);
        if diagnostics.has_errors() {
            return Err(CookError::Authoring(diagnostics));
        }
        if let Some(pack) = pack {
            plan.write(pack, self.jobs, &progress)?;
        }
        Ok(Cooked { warnings: diagnostics, builds: built.counts })
    }

    /// The cache, unless it would ship with the pack.
    fn cache_beside(&self, pack: &Path, diagnostics: &Diagnostics, whole: Location) -> Option<Cache> {
        let folder = self.cache.as_deref()?;
        let [cache, pack] =
            [folder, pack].map(|path| std::path::absolute(path).unwrap_or_else(|_| path.into()));
        if cache.strip_prefix(pack).is_ok_and(|below| !below.starts_with("..")) {
            diagnostics
                .warning(
                    whole,
                    format!("the cache `{}` is inside the pack, so it is not used", folder.display()),
                )
                .help("choose a folder outside it");
            return None;
        }
        Some(Cache::new(folder))
    }
}

impl fmt::Debug for Cooker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cooker").field("selection", &self.selection).finish_non_exhaustive()
    }
}
