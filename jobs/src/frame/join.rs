//! Fork and join, with the forked half kept on the caller's stack.
//!
//! Joining is lazy. While a thread has a few jobs on offer that nobody has taken, it forks no more
//! and a join is two plain calls. The jobs on offer are its oldest, and so its largest.

use std::ptr::NonNull;

use super::{Header, JobRef, Latch, Worker};
use crate::panic::{self, Payload};
use crate::sync::UnsafeCell;
use crate::{Priority, Scheduler};

/// With this many of its jobs untaken, a thread stops forking.
const ENOUGH_ON_OFFER: usize = 3;

impl Scheduler {
    /// Runs `a` and `b`, perhaps in parallel, and returns both results.
    /// To recurse, call [`Worker::join`] on the worker that each closure receives.
    ///
    /// ```
    /// use cellstream_jobs::{Scheduler, Worker};
    ///
    /// fn sum(worker: &Worker, values: &[u64]) -> u64 {
    ///     if values.len() <= 16 {
    ///         return values.iter().sum();
    ///     }
    ///     let (left, right) = values.split_at(values.len() / 2);
    ///     let (left, right) = worker.join(|w| sum(w, left), |w| sum(w, right));
    ///     left + right
    /// }
    ///
    /// let jobs = Scheduler::builder().build()?;
    /// assert_eq!(jobs.join(|w| sum(w, &[1; 1000]), |w| sum(w, &[2; 1000])), (1000, 2000));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Panics
    /// Resumes a panic of either closure once neither is running. If `a` panics, `b` may never start.
    pub fn join<A, B: Send>(
        &self,
        a: impl FnOnce(&Worker<'_>) -> A,
        b: impl FnOnce(&Worker<'_>) -> B + Send,
    ) -> (A, B) {
        self.frame().call(|worker| worker.join(a, b))
    }
}

impl Worker<'_> {
    /// Like [`Scheduler::join`], but as part of the current call, which is much cheaper.
    ///
    /// While it waits for `b`, this thread may run any other job of that call. Under a lock that
    /// those jobs take, use [`Scheduler::join`] instead.
    #[inline]
    pub fn join<A, B: Send>(
        &self,
        a: impl FnOnce(&Worker<'_>) -> A,
        b: impl FnOnce(&Worker<'_>) -> B + Send,
    ) -> (A, B) {
        if self.shared && self.lane.deque.len() < ENOUGH_ON_OFFER {
            self.fork(a, b)
        } else {
            (a(self), b(self))
        }
    }

    /// A join that always offers `b` to other threads.
    #[inline(never)]
    pub(super) fn fork<A, B: Send, F: FnOnce(&Worker<'_>) -> B + Send>(
        &self,
        a: impl FnOnce(&Worker<'_>) -> A,
        b: F,
    ) -> (A, B) {
        let half = Half::new(b);
        let (a, taken_back) = panic::forbid(|| {
            // SAFETY: the closure and its result are `Send`. We cannot leave before `take_back` returns,
            // and by then the job has run or its `JobRef` is dropped.
            self.push(unsafe { JobRef::new(NonNull::from(&half)) }, Priority::Normal);
            (panic::catch(|| a(self)), self.take_back(NonNull::from(&half).cast(), &half.latch))
        });
        let a = a.unwrap_or_else(|payload| panic::resume(payload));

        // SAFETY: no other thread has the job. Model: `a_join_sees_the_stolen_half`.
        match unsafe { half.replace(Stage::Empty) } {
            Stage::Waiting(b) if taken_back => (a, b(self)),
            Stage::Done(b) => (a, b.unwrap_or_else(|payload| panic::resume(payload))),
            _ => unreachable!("a half is either taken back or run"),
        }
    }

    /// Removes `half` from our deque and returns true, or waits until it has run.
    fn take_back(&self, half: NonNull<Header>, latch: &Latch) -> bool {
        while !latch.is_open() {
            match self.lane.deque.pop() {
                Some(job) if job.as_ptr() == half => return true,
                Some(job) => job.run(self),
                None => self.help_until(latch),
            }
        }
        false
    }
}

/// The forked half of a join.
#[repr(C)]
struct Half<F, R> {
    header: Header,
    latch: Latch,
    stage: UnsafeCell<Stage<F, R>>,
}

enum Stage<F, R> {
    Waiting(F),
    Empty,
    Done(Result<R, Payload>),
}

impl<F: FnOnce(&Worker<'_>) -> R, R> Half<F, R> {
    fn new(work: F) -> Self {
        let stage = UnsafeCell::new(Stage::Waiting(work));
        Self { header: Header::new(Self::run), latch: Latch::new(1), stage }
    }

    /// # Safety
    /// The caller must hold the job's `JobRef`, or know that it is gone.
    unsafe fn replace(&self, next: Stage<F, R>) -> Stage<F, R> {
        // SAFETY: by the contract, no other thread is here.
        self.stage.with_mut(|stage| unsafe { stage.replace(next) })
    }

    /// # Safety
    /// `job` must point to a `Self`.
    unsafe fn run(job: JobRef, worker: &Worker<'_>) {
        // SAFETY: we hold the `JobRef`, and the joiner keeps the half until the latch opens.
        unsafe {
            let half = job.as_ptr::<Self>().as_ref();
            if let Stage::Waiting(work) = half.replace(Stage::Empty) {
                let _job = worker.pool.profiler.job("join");
                half.replace(Stage::Done(panic::catch(|| work(worker))));
            }
            Latch::count_down(&raw const half.latch, 1, worker);
        }
    }
}
