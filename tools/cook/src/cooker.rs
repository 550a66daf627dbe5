//! The stages of a cook, in order.

use std::fmt;
use std::path::Path;

use cellstream::jobs::Scheduler;
use cellstream::pack::PackError;

use crate::diagnostic::Diagnostics;
use crate::package::{Plan, Selection};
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

/// Turns a world folder, or one model file, into a pack. One input gives the same bytes on any job count.
#[must_use]
pub struct Cooker<'a> {
    jobs: &'a Scheduler,
    selection: Selection,
    listener: Box<dyn Fn(Progress) + Sync + 'a>,
}

impl<'a> Cooker<'a> {
    /// A cooker that keeps every root and no debug content.
    pub fn new(jobs: &'a Scheduler) -> Self {
        Self { jobs, selection: Selection::default(), listener: Box::new(|_| {}) }
    }

    /// Sets whether `debug_links` are followed.
    pub fn debug(mut self, debug: bool) -> Self {
        self.selection.debug = debug;
        self
    }

    /// Keeps this asset as a root, and no other but those named by further calls or by streaming links.
    pub fn root(mut self, id: impl Into<String>) -> Self {
        self.selection.roots.get_or_insert_default().push(id.into());
        self
    }

    /// Has `listener` told how far each cook has come, from any thread.
    pub fn on_progress(self, listener: impl Fn(Progress) + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Does all of a cook but the writing. Returns the warnings.
    pub fn check(&self, world: impl AsRef<Path>) -> Result<Diagnostics, CookError> {
        self.run(world.as_ref(), None)
    }

    /// Writes or updates the pack in the folder `pack`. Returns the warnings.
    pub fn cook(&self, world: impl AsRef<Path>, pack: impl AsRef<Path>) -> Result<Diagnostics, CookError> {
        self.run(world.as_ref(), Some(pack.as_ref()))
    }

    fn run(&self, path: &Path, pack: Option<&Path>) -> Result<Diagnostics, CookError> {
        let (mut diagnostics, progress) = (Diagnostics::new(), Tracker::new(&*self.listener));
        let whole = diagnostics.whole_file(path);
        let world = import::import(path, self.jobs, &progress, &mut diagnostics);
        progress.begin(Stage::Partitioning, 0);
        let cells = partition::partition(&world, self.jobs, &diagnostics);
        let plan = Plan::new(&world, &cells, &self.selection, &diagnostics, whole);
        if diagnostics.has_errors() {
            return Err(CookError::Authoring(diagnostics));
        }
        if let Some(pack) = pack {
            plan.write(pack, self.jobs, &progress)?;
        }
        Ok(diagnostics)
    }
}

impl fmt::Debug for Cooker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cooker").field("selection", &self.selection).finish_non_exhaustive()
    }
}
