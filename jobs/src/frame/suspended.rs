//! A job that is in no queue until something outside its region, on any thread, puts it back.

use std::ptr::NonNull;
use std::sync::Arc;

use super::region::Region;
use super::{JobRef, Pool, Worker};
use crate::Priority;
use crate::sleep::Published;

pub(crate) struct Suspended {
    job: JobRef,
    priority: Priority,
    region: NonNull<Region>,
    shared: bool,
    /// Keeps the region allocated: once the job is queued, its call and scheduler may end at any time.
    pool: Arc<Pool>,
}

// SAFETY: `region` stands for a `&Region`, and regions are `Sync`.
unsafe impl Send for Suspended {}

impl Suspended {
    /// Counts `job` in the call of `worker`, so that the region stays that call's.
    pub(crate) fn new(job: JobRef, priority: Priority, worker: &Worker<'_>) -> Self {
        worker.count_job();
        let (region, pool) = (worker.region.into(), Arc::clone(worker.pool));
        Self { job, priority, region, shared: worker.shared, pool }
    }

    pub(crate) fn as_ptr<J>(&self) -> NonNull<J> {
        self.job.as_ptr()
    }

    /// As [`Worker::context`], for the job's own call.
    pub(crate) fn context<C>(&self) -> *const C {
        // SAFETY: the pool owns the region.
        unsafe { self.region.as_ref() }.context()
    }

    /// Queues the job. Never allocates and never blocks.
    pub(crate) fn resume(self) {
        // SAFETY: the pool owns the region.
        let region = unsafe { self.region.as_ref() };
        region.enqueue(self.job, self.priority);
        // Unlike a push, this leaves no thread in the region that is sure to get to the job, and
        // an idle worker may turn to another call first. So the call's own waiters always wake.
        // Model: `a_released_gate_never_waits_behind_a_strangers_job`.
        region.waiters.wake_all(Published::fence());
        if self.shared {
            self.pool.announce(region, 1, Published::fence());
        }
    }
}
