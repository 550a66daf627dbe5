//! How the jobs of one scope, or of one run of a graph, have fared.

use crate::panic::{self, FirstPanic};
use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::Relaxed;
use crate::{CancelToken, Cancelled};

pub(crate) struct Outcome<'t> {
    token: Option<&'t CancelToken>,
    /// Relaxed: it is read once the call has waited for every job.
    cut_short: AtomicBool,
    panic: FirstPanic,
}

impl<'t> Outcome<'t> {
    pub(crate) fn new(token: Option<&'t CancelToken>) -> Self {
        Self { token, cut_short: AtomicBool::new(false), panic: FirstPanic::default() }
    }

    /// Runs `work`, or drops it if the call is cancelled. Returns whether it ran to its end. Never unwinds.
    #[inline]
    pub(crate) fn attempt(&self, work: impl FnOnce()) -> bool {
        let unless_cancelled = || {
            let admitted = self.admits_a_job();
            if admitted {
                work();
            }
            admitted
        };
        panic::catch(unless_cancelled).unwrap_or_else(|payload| {
            self.panic.record(payload);
            false
        })
    }

    /// Whether a job may start. A refusal counts as a job left out.
    #[inline]
    pub(crate) fn admits_a_job(&self) -> bool {
        let cancelled = self.token.is_some_and(CancelToken::is_cancelled);
        if cancelled {
            self.leave_out_a_job();
        }
        !cancelled
    }

    pub(crate) fn leave_out_a_job(&self) {
        self.cut_short.store(true, Relaxed);
    }

    /// Resumes the first panic, or else tells whether every job ran.
    pub(crate) fn conclude(self) -> Result<(), Cancelled> {
        if let Some(payload) = self.panic.take() {
            panic::resume(payload);
        }
        if self.cut_short.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
