//! Tells a caller how far a cook has come.

use std::sync::Mutex;

/// A part of a cook. They come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The world's own files.
    Reading,
    /// Model files.
    Importing,
    /// Actors into cells, and assets into groups.
    Partitioning,
    /// Proxies, the minimap and other builders. A world with none skips this.
    Building,
    /// Segments and the index.
    Writing,
}

/// How far a cook has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The part under way.
    pub stage: Stage,
    /// About how many of its bytes are done; or of its cells, while building.
    pub done: u64,
    /// About how many it has; or zero, if it is not measured.
    pub total: u64,
}

/// Adds up what jobs have done, and tells one listener of it in order.
pub(crate) struct Tracker<'a> {
    listener: &'a (dyn Fn(Progress) + Sync),
    progress: Mutex<Progress>,
}

impl<'a> Tracker<'a> {
    pub(crate) fn new(listener: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { listener, progress: Mutex::new(Progress { stage: Stage::Reading, done: 0, total: 0 }) }
    }

    pub(crate) fn begin(&self, stage: Stage, total: u64) {
        self.change(|progress| *progress = Progress { stage, done: 0, total });
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.change(|progress| progress.done += bytes);
    }

    fn change(&self, change: impl FnOnce(&mut Progress)) {
        // Poisoned only when the listener has panicked, and that panic is on its way to the caller.
        if let Ok(mut progress) = self.progress.lock() {
            change(&mut progress);
            (self.listener)(*progress);
        }
    }
}
