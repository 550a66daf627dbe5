//! Spawning any number of jobs that borrow from the caller.
//!
//! A job is written into the spawning thread's arena in the scope's region, and the arenas are reset
//! together when the scope ends. Model: `a_scope_waits_for_the_jobs_of_its_jobs`.

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{Header, JobRef, Latch, Worker};
use crate::Scheduler;
use crate::panic::{self, FirstPanic};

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
        let shared = Shared { unfinished: Latch::new(0), panic: FirstPanic::default() };
        let result = self.frame().call(|worker| {
            worker.set_context(&shared);
            let result = panic::catch(|| body(&Scope { worker, shared: &shared, env: PhantomData }));
            worker.help_until(&shared.unfinished);
            for lane in &worker.region.lanes {
                // SAFETY: only the body and the jobs use the arenas, and they have all finished.
                lane.arena.with_mut(|arena| unsafe { (*arena).reset() });
            }
            result
        });
        match (result, shared.panic.take()) {
            (Ok(value), None) => value,
            (Err(payload), _) | (_, Some(payload)) => panic::resume(payload),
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
    shared: &'w Shared,
    /// Invariant, so that `'env` cannot shrink to fit a shorter borrow.
    env: PhantomData<&'env mut &'env ()>,
}

struct Shared {
    unfinished: Latch,
    panic: FirstPanic,
}

impl<'env> Scope<'_, 'env> {
    /// Queues `work`, which never runs inside this call. Jobs start in no particular order.
    #[inline]
    pub fn spawn<F: FnOnce(&Scope<'_, 'env>) + Send + 'env>(&self, work: F) {
        let job = Spawned { header: Header::new(Spawned::<F>::run), work };
        // SAFETY: the lane is this thread's, and no other code runs while we borrow its arena.
        let job = self.worker.lane.arena.with_mut(|arena| NonNull::from(unsafe { (*arena).alloc(job) }));
        self.shared.unfinished.count_up();
        // SAFETY: the closure is `Send`. Its borrows and the arena last until the latch opens.
        self.worker.push(unsafe { JobRef::new(job) });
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
        // The region's context is the scope's state, which lasts until we count down.
        let (Self { work, .. }, shared) =
            unsafe { (job.as_ptr::<Self>().read(), &*worker.context::<Shared>()) };
        if let Err(payload) = panic::catch(|| work(&Scope { worker, shared, env: PhantomData })) {
            shared.panic.record(payload);
        }
        // SAFETY: `spawn` counted this job.
        unsafe { Latch::count_down(&raw const shared.unfinished, worker) };
    }
}
