//! One thread's view of one region: pushing jobs, finding them, and helping while it waits.

use std::fmt;
use std::sync::Arc;

use super::pool::rest;
use super::region::{Lane, Region};
use super::{JobRef, Latch, Place, Pool};
use crate::sleep::Published;
use crate::sync::DEQUE_CAPACITY;
use crate::sync::atomic::Ordering::Relaxed;

/// How many jobs a thread takes from the overflow at once.
const OVERFLOW_BATCH: usize = DEQUE_CAPACITY / 2;

/// The thread that is running a job. Forking through it, with [`join`](Self::join), needs no look-up.
///
/// It cannot leave its thread:
/// ```compile_fail,E0277
/// # let jobs = cellstream_jobs::Scheduler::builder().build().unwrap();
/// jobs.join(|worker| worker.join(|_| (), |_| worker.index()), |_| ());
/// ```
pub struct Worker<'p> {
    pub(super) pool: &'p Arc<Pool>,
    pub(super) region: &'p Region,
    pub(super) lane: &'p Lane,
    index: usize,
    /// Whether other threads can take this one's jobs.
    pub(super) shared: bool,
}

impl<'p> Worker<'p> {
    /// # Safety
    /// The caller must hold a ticket for `region`, and no other thread may use lane `index` of it
    /// while this worker does.
    #[inline]
    pub(super) unsafe fn new(pool: &'p Arc<Pool>, region: &'p Region, index: usize, shared: bool) -> Self {
        Self { pool, region, lane: &region.lanes[index], index, shared }
    }

    /// This thread's number, from 0 to [`Scheduler::workers`](crate::Scheduler::workers) inclusive.
    /// No two threads that work on one call have the same.
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        Place::Frame { pool: Arc::as_ptr(self.pool), region: self.region, lane: self.index }
    }

    /// Tells the jobs that this call is about to push where their shared state is.
    pub(crate) fn set_context<C>(&self, context: &C) {
        // Relaxed: pushing a job publishes this.
        self.region.context.store(std::ptr::from_ref(context).cast_mut().cast(), Relaxed);
    }

    /// What the call passed to `set_context`. A job always runs in the region that it was pushed in.
    #[inline]
    pub(crate) fn context<C>(&self) -> *const C {
        // Relaxed: taking the job has shown us the store.
        self.region.context.load(Relaxed).cast()
    }

    /// Offers `job` to every thread of the region. Never allocates and never runs a job.
    #[inline]
    pub(crate) fn push(&self, job: JobRef) {
        if self.lane.deque.len() < DEQUE_CAPACITY {
            self.lane.deque.push(job);
        } else {
            self.region.push_overflow(job);
        }
        if self.shared {
            self.pool.announce(self.region);
        }
    }

    /// Runs jobs of this region and of those nested in it until `latch` opens.
    pub(crate) fn help_until(&self, latch: &Latch) {
        let done = || latch.is_open();
        let within = Some(self.region);
        while !done() {
            if let Some(job) = self.find() {
                job.run(self);
                continue;
            }
            // SAFETY: our lane is ours throughout the tree.
            if !unsafe { self.pool.help(within, self.index, done) } {
                rest(&self.region.waiters, self.index, || {
                    done() || self.region.has_jobs() || self.pool.busy_regions(within).next().is_some()
                });
            }
        }
    }

    /// Runs `job`, then more of this region's until there are none or `done` holds.
    pub(super) fn run_from(&self, job: JobRef, done: impl Fn() -> bool) {
        job.run(self);
        while !done() {
            let Some(job) = self.find() else { return };
            job.run(self);
        }
        // We may leave jobs behind, and the region's own waiters are sure to want them.
        self.wake_waiters();
    }

    #[inline]
    fn find(&self) -> Option<JobRef> {
        self.lane.deque.pop().or_else(|| self.steal())
    }

    /// Takes a job from the overflow or through a stealer. Touches our lane only if it finds one.
    pub(super) fn steal(&self) -> Option<JobRef> {
        let mut batch = self.region.take_overflow::<OVERFLOW_BATCH>();
        let Some(first) = batch.next() else {
            return if self.shared { self.region.steal(self.index) } else { None };
        };
        batch.for_each(|job| self.push(job));
        Some(first)
    }

    /// Wakes the threads that wait on a latch of this region.
    #[inline]
    pub(super) fn wake_waiters(&self) {
        if self.shared {
            self.region.waiters.wake_all(Published::fence());
        }
    }
}

impl fmt::Debug for Worker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker").field("index", &self.index).finish_non_exhaustive()
    }
}
