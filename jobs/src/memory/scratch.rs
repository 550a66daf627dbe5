//! The arenas that a scheduler keeps for one purpose, which report together though each is one thread's.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Arena, Tag, Usage};

/// The highest peak of any number of arenas, which any thread can read while they are in use.
#[derive(Default)]
pub(crate) struct ScratchPeak(AtomicUsize);

impl ScratchPeak {
    /// Resets `arena`, and takes note of what it held.
    #[inline]
    pub(crate) fn reset(&self, arena: &mut Arena) {
        arena.reset();
        // Relaxed: it publishes nothing. Looking first keeps the cache line shared in a steady frame.
        if arena.peak > self.0.load(Relaxed) {
            self.0.fetch_max(arena.peak, Relaxed);
        }
    }

    pub(crate) fn usage(&self, tag: Tag) -> Usage {
        Usage { peak: self.0.load(Relaxed), ..Usage::none(tag) }
    }
}
