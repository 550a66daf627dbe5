//! One thread's view of one region: pushing jobs, finding them, and helping while it waits.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use super::region::{Lane, Region};
use super::{JobRef, Latch, Place, Pool};
use crate::Priority;
use crate::sleep::Published;
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::{DEQUE_CAPACITY, SEARCHES_BEFORE_SLEEP};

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
    pub(crate) shared: bool,
    /// How much of the region's count of unfinished jobs is ours to spend.
    pub(super) credit: Cell<usize>,
}

impl<'p> Worker<'p> {
    /// # Safety
    /// The caller must hold a ticket for `region`, and no other thread may use lane `index` of it
    /// while this worker does.
    #[inline]
    pub(super) unsafe fn new(pool: &'p Arc<Pool>, region: &'p Region, index: usize, shared: bool) -> Self {
        Self { pool, region, lane: &region.lanes[index], index, shared, credit: Cell::new(0) }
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
        self.region.context()
    }

    /// Offers `job` to every thread of the region. Never allocates and never runs a job.
    #[inline]
    pub(crate) fn push(&self, job: JobRef, priority: Priority) {
        let queued = self.push_quietly(job, priority);
        if self.shared {
            let published = if queued { Published::by_exchange() } else { Published::fence() };
            self.pool.announce(self.region, 1, published);
        }
    }

    /// A push that wakes nobody until [`announce`](Self::announce), so that several share one fence.
    /// Returns whether the job went to one of the region's queues, and not to our deque.
    #[inline]
    pub(crate) fn push_quietly(&self, job: JobRef, priority: Priority) -> bool {
        let queued = priority != Priority::Normal || self.lane.deque.len() == DEQUE_CAPACITY;
        if queued {
            self.region.enqueue(job, priority);
        } else {
            self.lane.deque.push(job);
        }
        queued
    }

    /// Wakes threads for this many jobs that were pushed quietly.
    #[inline]
    pub(crate) fn announce(&self, jobs: usize) {
        if self.shared && jobs > 0 {
            self.pool.announce(self.region, jobs, Published::fence());
        }
    }

    /// Whether a job waits that goes before the normal ones: a high one, or one pinned to this thread.
    #[inline]
    pub(crate) fn has_urgent_job(&self) -> bool {
        self.region.has_queued(Priority::High) || self.has_errand()
    }

    /// Runs jobs of this region and of those nested in it until `latch` opens.
    pub(super) fn help_until(&self, latch: &Latch) {
        let done = || latch.is_open();
        let interrupted = || done() || self.has_errand();
        let within = Some(self.region);
        while !done() {
            if self.takes_errands() && self.pool.run_errand() {
                continue;
            }
            if let Some(job) = self.find() {
                job.run(self);
                continue;
            }
            self.settle();
            // SAFETY: our lane is ours throughout the tree.
            if !done() && !unsafe { self.pool.help(within, self.index, interrupted) } {
                self.pool.rest(&self.region.waiters, self.index, SEARCHES_BEFORE_SLEEP, || {
                    interrupted() || self.region.has_jobs() || self.pool.busy_regions(within).next().is_some()
                });
            }
        }
    }

    /// Runs `job`, then more of this region's until there are none or `done` holds.
    pub(super) fn run_from(&self, job: JobRef, done: impl Fn() -> bool) {
        job.run(self);
        while !done() {
            let Some(job) = self.find() else { return self.settle() };
            job.run(self);
        }
        self.settle();
        // We may leave jobs behind, and the region's own waiters are sure to want them.
        self.wake_waiters();
    }

    #[inline]
    fn has_errand(&self) -> bool {
        self.takes_errands() && self.pool.own_mail().is_some()
    }

    #[inline]
    fn find(&self) -> Option<JobRef> {
        self.take_one(Priority::High).or_else(|| self.lane.deque.pop()).or_else(|| self.steal())
    }

    /// Takes the most urgent job of a queue or through a stealer. Touches our lane only if it finds one.
    pub(super) fn steal(&self) -> Option<JobRef> {
        self.take_one(Priority::High)
            .or_else(|| self.take_overflow())
            .or_else(|| self.take_from_a_lane())
            .or_else(|| self.take_one(Priority::Low))
    }

    #[inline]
    fn take_one(&self, priority: Priority) -> Option<JobRef> {
        self.region.has_queued(priority).then(|| self.region.dequeue::<1>(priority).next())?
    }

    fn take_overflow(&self) -> Option<JobRef> {
        let mut batch = self.region.dequeue::<OVERFLOW_BATCH>(Priority::Normal);
        let first = batch.next()?;
        let mut pushed = 0;
        for job in batch {
            self.push_quietly(job, Priority::Normal);
            pushed += 1;
        }
        self.announce(pushed);
        Some(first)
    }

    fn take_from_a_lane(&self) -> Option<JobRef> {
        self.shared.then(|| self.region.steal(self.index))?.inspect(|_| self.pool.profiler.steal())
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
