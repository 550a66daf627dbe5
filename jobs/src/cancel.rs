//! Calling off the jobs that have not started.
//!
//! Jobs look at a flag before they start. A run that waits at a gate starts nothing, so it also leaves
//! its gates with the token. The lock decides the race: either the canceller finds the gates, or the
//! run finds the flag. Model: `a_cancel_ends_the_wait_for_a_gate`.

use std::fmt;
use std::sync::Arc;

use crate::graph::Signals;
use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::{Mutex, lock};

/// Cancels, from any thread, the scopes and runs of graphs that were given it. Clones share its state.
///
/// Jobs that have not started are dropped. One that is running finishes, and may poll the token.
///
/// ```
/// use cellstream_jobs::{CancelToken, Cancelled, Scheduler};
///
/// let (jobs, found) = (Scheduler::builder().build()?, CancelToken::new());
/// let search = jobs.scope_until(&found, |scope| {
///     found.cancel();
///     scope.spawn(|_| unreachable!());
/// });
/// assert_eq!(search, Err(Cancelled));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct CancelToken(Arc<Shared>);

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    /// The gates of the runs that are under way.
    gates: Mutex<Vec<Signals>>,
}

/// A [`CancelToken`] kept at least one job from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled before every job had run")]
pub struct Cancelled;

impl CancelToken {
    /// Makes a token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels the calls that are under way, and later ones until [`reset`](Self::reset).
    /// Whoever sees the cancellation sees the canceller's earlier writes.
    pub fn cancel(&self) {
        // Release pairs with `is_cancelled`. Model: `a_cancel_ends_the_wait_for_a_gate`.
        self.0.cancelled.store(true, Release);
        lock(&self.0.gates).iter().for_each(Signals::interrupt);
    }

    /// Whether it has been cancelled since it was made or reset.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        // Acquire pairs with `cancel`.
        self.0.cancelled.load(Acquire)
    }

    /// Makes the token fit for another frame, without allocating.
    pub fn reset(&self) {
        // Relaxed: it publishes nothing.
        self.0.cancelled.store(false, Relaxed);
    }

    /// Has a cancellation interrupt `gates` for as long as `run`, which must not unwind, takes.
    pub(crate) fn interrupting(&self, gates: &Signals, run: impl FnOnce()) {
        lock(&self.0.gates).push(gates.clone());
        run();
        lock(&self.0.gates).retain(|other| !other.is(gates));
    }
}

impl fmt::Debug for CancelToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CancelToken").field("cancelled", &self.is_cancelled()).finish()
    }
}
