//! Carrying a panic from the thread that raised it to the thread that waits.

use std::any::Any;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use std::panic::resume_unwind as resume;

use crate::sync::{Mutex, lock};

pub(crate) type Payload = Box<dyn Any + Send>;

/// Runs `work`. Unwind safety is the business of whoever receives the payload, as with a thread.
#[inline]
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Payload> {
    catch_unwind(AssertUnwindSafe(work))
}

/// Runs `work`, whose panic has no waiter to go to. Never unwinds, even if dropping the payload panics.
#[inline]
pub(crate) fn contain<R>(work: impl FnOnce() -> R) -> Option<R> {
    catch(work).map_err(discard).ok()
}

#[cold]
fn discard(payload: Payload) {
    if let Err(another) = catch(|| drop(payload)) {
        mem::forget(another);
    }
}

/// Runs `work`, during which other threads use the caller's stack, and aborts if it unwinds.
///
/// Jobs catch their own panics, so this keeps soundness from resting on every dependency's never panicking.
#[inline(always)]
pub(crate) fn forbid<R>(work: impl FnOnce() -> R) -> R {
    struct Abort;

    impl Drop for Abort {
        fn drop(&mut self) {
            std::process::abort();
        }
    }

    let abort = Abort;
    let result = work();
    mem::forget(abort);
    result
}

/// Keeps the first of many panics.
#[derive(Default)]
pub(crate) struct FirstPanic(Mutex<Option<Payload>>);

impl FirstPanic {
    /// Never unwinds, even if dropping a later payload panics.
    #[cold]
    pub(crate) fn record(&self, payload: Payload) {
        let mut first = lock(&self.0);
        if first.is_none() {
            *first = Some(payload);
            return;
        }
        drop(first);
        discard(payload);
    }

    pub(crate) fn take(&self) -> Option<Payload> {
        lock(&self.0).take()
    }
}
