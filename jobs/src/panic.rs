//! Carrying a panic from the thread that raised it to the thread that waits.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use std::panic::resume_unwind as resume;

use crate::sync::{Mutex, lock};

pub(crate) type Payload = Box<dyn Any + Send>;

/// Runs `work`. Unwind safety is the business of whoever receives the payload, as with a thread.
#[inline]
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Payload> {
    catch_unwind(AssertUnwindSafe(work))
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
        if let Err(another) = catch(|| drop(payload)) {
            std::mem::forget(another);
        }
    }

    pub(crate) fn take(&self) -> Option<Payload> {
        lock(&self.0).take()
    }
}
