//! A frame job as the queues see it: one pointer, to a header that knows how to run the rest.
//!
//! The queues own nothing. A job lives on the stack of a `join`, in the arena of a scope or in a
//! graph, and its creator waits for it before that memory goes.

use std::ptr::NonNull;

use super::Worker;
use crate::inbox::Link;

/// The first field of every job, each of which is `repr(C)`.
#[repr(C)]
pub(crate) struct Header {
    link: Link,
    run: unsafe fn(JobRef, &Worker<'_>),
}

impl Header {
    /// `run` receives the job that starts with this header. It must not unwind.
    #[inline]
    pub(crate) fn new(run: unsafe fn(JobRef, &Worker<'_>)) -> Self {
        Self { link: Link::default(), run }
    }
}

/// The right to run a job once.
pub(crate) struct JobRef(NonNull<Header>);

// SAFETY: `new` requires a job that may run on any thread.
unsafe impl Send for JobRef {}

impl JobRef {
    /// # Safety
    /// `job` must start with a [`Header`], be fit to run on any thread, and stay valid until it has
    /// run or this reference is dropped. It must have no other `JobRef`.
    #[inline]
    pub(crate) unsafe fn new<J>(job: NonNull<J>) -> Self {
        Self(job.cast())
    }

    #[inline]
    pub(crate) fn as_ptr<J>(&self) -> NonNull<J> {
        self.0.cast()
    }

    #[inline]
    pub(super) fn run(self, worker: &Worker<'_>) {
        // SAFETY: by the contract of `new`, the job is valid and this is its only run.
        unsafe { (self.0.as_ref().run)(self, worker) }
    }
}
