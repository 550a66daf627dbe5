//! Spawning any number of jobs that borrow from the caller.
//!
//! A job is written into the spawning thread's arena in the scope's region, and the arenas are reset
//! together when the scope ends. Model: `a_scope_waits_for_the_jobs_of_its_jobs`.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use crossbeam_utils::CachePadded;

use super::{Errand, Header, JobRef, Suspended, Worker};
use crate::outcome::Outcome;
use crate::{CancelToken, Cancelled, Priority, Scheduler, panic};

impl Scheduler {
    /// Runs `body`, and returns once every job spawned in the scope has finished.
    ///
    /// Jobs are stored in arenas that the scheduler keeps, so a scope allocates only when a thread
    /// spawns more bytes of closures than its arena has held before.
    ///
    /// ```
    /// # let jobs = cellstream_jobs::Scheduler::builder().build()?;
    /// let (mut physics, mut audio, mut reverb) = (0, 0, 0);
    /// jobs.scope(|scope| {
    ///     scope.spawn(|_| physics += 1);
    ///     scope.spawn(|scope| {
    ///         audio += 1;
    ///         scope.spawn(|_| reverb += 1);
    ///     });
    /// });
    /// assert_eq!((physics, audio, reverb), (1, 1, 1));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Panics
    /// Once every job has run, resumes the panic of `body`, or else the first of a job.
    pub fn scope<'env, R>(&self, body: impl FnOnce(&Scope<'_, 'env>) -> R) -> R {
        self.open_scope(None, body).expect("only a token cancels a scope")
    }

    /// A [`scope`](Self::scope) whose jobs are dropped, and not started, once `token` is cancelled.
    ///
    /// # Errors
    /// If any job was dropped.
    pub fn scope_until<'env, R>(
        &self,
        token: &CancelToken,
        body: impl FnOnce(&Scope<'_, 'env>) -> R,
    ) -> Result<R, Cancelled> {
        self.open_scope(Some(token), body)
    }

    fn open_scope<'env, R>(
        &self,
        token: Option<&CancelToken>,
        body: impl FnOnce(&Scope<'_, 'env>) -> R,
    ) -> Result<R, Cancelled> {
        // Every job reads this, so it shares no cache line with the stack of the thread that spawns.
        let outcome = CachePadded::new(Outcome::new(token));
        let result = self.frame().call(|worker| {
            worker.set_context::<Outcome<'_>>(&outcome);
            let result = panic::catch(|| body(&Scope { worker, env: PhantomData }));
            panic::forbid(|| worker.finish_call());
            for lane in &worker.region.lanes {
                // SAFETY: only the body and the jobs use the arenas, and they have all finished.
                lane.arena.with_mut(|arena| worker.pool.scratch.reset(unsafe { &mut *arena }));
            }
            result
        });
        match result {
            Ok(value) => outcome.into_inner().conclude().map(|()| value),
            Err(payload) => {
                drop(outcome);
                panic::resume(payload)
            }
        }
    }
}

/// Spawns jobs that may borrow anything that outlives the call of [`Scheduler::scope`].
///
/// A job cannot borrow from the body, which may return first:
/// ```compile_fail,E0373
/// # let jobs = cellstream_jobs::Scheduler::builder().build().unwrap();
/// jobs.scope(|scope| {
///     let local = 1;
///     scope.spawn(|_| println!("{local}"));
/// });
/// ```
/// Nor can it use another job's `Scope`, which belongs to one thread:
/// ```compile_fail,E0277
/// # let jobs = cellstream_jobs::Scheduler::builder().build().unwrap();
/// jobs.scope(|outer| outer.spawn(|_| outer.spawn(|_| ())));
/// ```
pub struct Scope<'w, 'env> {
    worker: &'w Worker<'w>,
    /// Invariant, so that `'env` cannot shrink to fit a shorter borrow.
    env: PhantomData<&'env mut &'env ()>,
}

impl<'env> Scope<'_, 'env> {
    /// Queues `work`, which never runs inside this call. Jobs start in no particular order.
    #[inline]
    pub fn spawn<F: FnOnce(&Scope<'_, 'env>) + Send + 'env>(&self, work: F) {
        self.spawn_with(Priority::Normal, work);
    }

    /// Like [`spawn`](Self::spawn), but ranked against the scope's other jobs.
    #[inline]
    pub fn spawn_with<F: FnOnce(&Scope<'_, 'env>) + Send + 'env>(&self, priority: Priority, work: F) {
        let job = self.store(Spawned { header: Header::new(Spawned::<F>::run), work });
        self.worker.count_job();
        // SAFETY: the closure is `Send`. Its borrows and the arena last until every counted job has run.
        self.worker.push(unsafe { JobRef::new(job) }, priority);
    }

    /// Queues `work` for the [host's](crate::SchedulerBuilder::host_thread) or
    /// [dedicated](crate::SchedulerBuilder::dedicated_thread) thread called `thread`, which starts its
    /// jobs in the order of their arrival. `work` gets the worker of a new call.
    ///
    /// From now on, a named thread that waits for this scope runs every job that is pinned to it, by
    /// whichever call. It must not hold a lock that they take.
    ///
    /// ```
    /// use std::thread;
    ///
    /// let main = thread::current().id();
    /// let jobs = cellstream_jobs::Scheduler::builder().host_thread("main", main).build()?;
    /// jobs.scope(|scope| {
    ///     scope.spawn(|scope| scope.spawn_on("main", |_| assert_eq!(thread::current().id(), main)));
    /// });
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the scheduler has no thread of that name.
    pub fn spawn_on<F: FnOnce(&Worker<'_>) + Send + 'env>(&self, thread: &str, work: F) {
        let mailbox = self.worker.pool.mailbox(thread);
        let job = self.store(Spawned { header: Header::new(|_, worker| worker.finish_job()), work });
        // SAFETY: as in `spawn_with`.
        let job = Suspended::new(unsafe { JobRef::new(job) }, Priority::Normal, self.worker);
        // SAFETY: the arena drops nothing, and lasts until the job has been resumed and run.
        unsafe { self.worker.post(mailbox, self.store(Errand::new(job, Spawned::<F>::perform))) };
    }

    #[inline]
    fn store<T>(&self, value: T) -> NonNull<T> {
        // SAFETY: the lane is this thread's, and no other code runs while we borrow its arena.
        self.worker.lane.arena.with_mut(|arena| NonNull::from(unsafe { (*arena).alloc(value) }))
    }

    /// The thread that is running this job.
    pub fn worker(&self) -> &Worker<'_> {
        self.worker
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("worker", self.worker).finish_non_exhaustive()
    }
}

#[repr(C)]
struct Spawned<F> {
    header: Header,
    work: F,
}

impl<'env, F: FnOnce(&Scope<'_, 'env>)> Spawned<F> {
    /// # Safety
    /// `job` must point to a `Self` that was spawned in the region of `worker`.
    unsafe fn run(job: JobRef, worker: &Worker<'_>) {
        // SAFETY: a job runs once and an arena drops nothing, so the closure is ours to move.
        // The region's context is the scope's outcome, which lasts until this job is finished.
        let (Self { work, .. }, outcome) =
            unsafe { (job.as_ptr::<Self>().read(), &*worker.context::<Outcome<'_>>()) };
        outcome.attempt(|| {
            let _job = worker.pool.profiler.job("spawned");
            work(&Scope { worker, env: PhantomData });
        });
        worker.finish_job();
    }
}

impl<F: FnOnce(&Worker<'_>)> Spawned<F> {
    /// # Safety
    /// `job` must point to a `Self` that was pinned in a scope.
    unsafe fn perform(job: &Suspended, worker: &Worker<'_>) {
        // SAFETY: as in `run`, since an errand is performed once and its job then only finishes.
        let (Self { work, .. }, outcome) =
            unsafe { (job.as_ptr::<Self>().read(), &*job.context::<Outcome<'_>>()) };
        outcome.attempt(|| {
            let _job = worker.pool.profiler.job("pinned");
            work(worker);
        });
    }
}
