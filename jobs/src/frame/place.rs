//! What the current thread is in the middle of, which decides how a call on a scheduler runs.
//!
//! This thread-local holds no scheduler alive and is empty between calls.

use std::cell::Cell;

use super::Pool;
use super::region::Region;
use crate::sync::thread_local;

#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// In no job. A call starts a new tree of regions.
    Outside,
    /// In a frame job. A call on the same pool opens a child of `region`.
    Frame { pool: *const Pool, region: *const Region, lane: usize },
    /// In a background job. A call stays on this thread, away from the frame's workers.
    Background,
}

#[cfg(not(loom))]
thread_local!(static CURRENT: Cell<Place> = const { Cell::new(Place::Outside) });
#[cfg(loom)]
thread_local!(static CURRENT: Cell<Place> = Cell::new(Place::Outside));

impl Place {
    #[inline]
    pub(super) fn current() -> Self {
        CURRENT.with(Cell::get)
    }

    /// Runs `work` in this place.
    #[inline]
    pub(crate) fn during<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(Place);

        impl Drop for Restore {
            #[inline]
            fn drop(&mut self) {
                CURRENT.with(|current| current.set(self.0));
            }
        }

        let _restore = Restore(CURRENT.with(|current| current.replace(self)));
        work()
    }
}
