//! A count of unfinished jobs, which one thread waits on.
//!
//! The waiter may free the latch as soon as it reads zero. The last job therefore wakes it through
//! the region, which outlives them both, and never touches the latch again.

use super::Worker;
use crate::sync::atomic::AtomicUsize;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) struct Latch(AtomicUsize);

impl Latch {
    #[inline]
    pub(crate) fn new(jobs: usize) -> Self {
        Self(AtomicUsize::new(jobs))
    }

    /// Counts one more job. The caller is the waiter or a counted job, so the wait cannot end meanwhile.
    #[inline]
    pub(crate) fn count_up(&self) {
        // Relaxed: pushing the job orders this before its `count_down`.
        self.0.fetch_add(1, Relaxed);
    }

    /// Counts one job as finished.
    ///
    /// # Safety
    /// `latch` must still count that job. It may dangle before this returns, so it is no reference.
    #[inline]
    pub(crate) unsafe fn count_down(latch: *const Self, worker: &Worker<'_>) {
        // Release publishes the job's writes. Model: `a_join_sees_the_stolen_half`.
        // SAFETY: the waiter keeps the latch until this count is gone.
        if unsafe { &(*latch).0 }.fetch_sub(1, Release) == 1 {
            worker.wake_waiters();
        }
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        // Acquire pairs with every `count_down`, since they form one release sequence.
        self.0.load(Acquire) == 0
    }
}
