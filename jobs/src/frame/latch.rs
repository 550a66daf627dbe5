//! A count of unfinished jobs, which one thread waits on.
//!
//! The waiter may free the latch as soon as it reads zero. The last job therefore wakes it through
//! the region, which outlives them both, and never touches the latch again.

use super::Worker;
use crate::sync::atomic::AtomicUsize;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(super) struct Latch(AtomicUsize);

impl Latch {
    #[inline]
    pub(super) fn new(jobs: usize) -> Self {
        Self(AtomicUsize::new(jobs))
    }

    /// Counts more jobs. The caller is the waiter or a counted job, so the wait cannot end meanwhile.
    #[inline]
    pub(super) fn count_up(&self, jobs: usize) {
        // Relaxed: pushing a job orders this before its `count_down`.
        self.0.fetch_add(jobs, Relaxed);
    }

    /// Counts jobs as finished.
    ///
    /// # Safety
    /// `latch` must still count those jobs. It may dangle before this returns, so it is no reference.
    #[inline]
    pub(super) unsafe fn count_down(latch: *const Self, jobs: usize, worker: &Worker<'_>) {
        // Release publishes the jobs' writes. Model: `a_join_sees_the_stolen_half`.
        // SAFETY: the waiter keeps the latch until this count is gone.
        if unsafe { &(*latch).0 }.fetch_sub(jobs, Release) == jobs {
            worker.wake_waiters();
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        // Acquire pairs with every `count_down`, since they form one release sequence.
        self.0.load(Acquire) == 0
    }
}
