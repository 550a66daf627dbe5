//! A node that an outside event releases.
//!
//! When its parents are done, the node polls its signal. If nothing has happened yet, it leaves
//! itself there and raises `WAITING`, and its thread moves on. Whoever raises another bit clears
//! `WAITING` in the same step, and queues the node to poll again.
//! Models: `a_gate_passes_on_the_releasers_writes`, `a_panic_ends_the_wait_for_a_gate`.

use std::fmt;
use std::sync::Arc;

use crate::frame::Suspended;
use crate::sync::UnsafeCell;
use crate::sync::atomic::AtomicU8;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

/// The node is in `waiter`.
const WAITING: u8 = 1;
/// A release that no run has used yet.
const RELEASED: u8 = 2;
/// This run is cancelled or a node of it has panicked, so the release may never come.
const INTERRUPTED: u8 = 4;
/// The `Gate` is gone, so no release can come.
const DROPPED: u8 = 8;

/// Lets an outside event, such as a finished read, release a node of a [`Graph`](crate::Graph).
/// No worker is held up meanwhile.
///
/// Each run uses up one release. One that comes early is kept, and several merge into one.
/// That includes a release meant for a run that was cut short: it serves the next run.
/// A run that needs a release from a dropped gate panics instead of hanging.
///
/// ```
/// # use cellstream_jobs::{Graph, Scheduler};
/// # let jobs = Scheduler::builder().build()?;
/// let mut decoded = false;
/// let mut builder = Graph::builder();
/// let (read, read_finished) = builder.gate("read");
/// let decode = builder.node("decode", |_| decoded = true);
/// builder.edge(read, decode);
///
/// std::thread::spawn(move || read_finished.release());
/// builder.build()?.run(&jobs, &());
/// assert!(decoded);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Gate(pub(super) Arc<Signal>);

impl Gate {
    /// Releases the node, from any thread. Never allocates and never blocks.
    /// The nodes after it see the releaser's writes.
    pub fn release(&self) {
        self.0.raise(RELEASED);
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.raise(DROPPED);
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").finish_non_exhaustive()
    }
}

pub(super) enum Poll {
    Released,
    Interrupted,
    Dropped,
    /// The node will be queued again, and may already be running on another thread.
    Suspended,
}

/// The signals of all of a graph's gates.
#[derive(Clone)]
pub(crate) struct Signals(Arc<[Arc<Signal>]>);

impl Signals {
    /// Stops the current run from waiting at any of them.
    #[cold]
    pub(crate) fn interrupt(&self) {
        self.0.iter().for_each(|signal| signal.raise(INTERRUPTED));
    }

    /// Undoes `interrupt`, between runs.
    pub(super) fn rearm(&self) {
        // Relaxed: the run's end comes after every interrupt, and the next run's start after this.
        self.0.iter().for_each(|signal| _ = signal.state.fetch_and(!INTERRUPTED, Relaxed));
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl FromIterator<Arc<Signal>> for Signals {
    fn from_iter<I: IntoIterator<Item = Arc<Signal>>>(signals: I) -> Self {
        Self(signals.into_iter().collect())
    }
}

pub(super) struct Signal {
    state: AtomicU8,
    waiter: UnsafeCell<Option<Suspended>>,
}

// SAFETY: `waiter` belongs to the polling thread until it raises `WAITING`, and then to the one
// thread that clears it. The next poll comes after that thread has queued the node.
unsafe impl Sync for Signal {}

impl Signal {
    pub(super) fn new() -> Self {
        Self { state: AtomicU8::new(0), waiter: UnsafeCell::new(None) }
    }

    /// Uses up a release, or leaves `node` here to be resumed.
    ///
    /// # Safety
    /// `node` must be the job of this signal's own node, which makes the caller the only poller.
    pub(super) unsafe fn poll(&self, node: Suspended) -> Poll {
        // SAFETY: `WAITING` is clear while the node runs.
        unsafe { self.swap_waiter(Some(node)) };
        // Release hands `waiter` to whoever clears the bit.
        if self.state.compare_exchange(0, WAITING, Release, Relaxed).is_ok() {
            return Poll::Suspended;
        }
        // SAFETY: as above, since we did not raise it.
        unsafe { self.swap_waiter(None) };
        // Acquire shows us the writes of every release that we use up.
        match self.state.fetch_and(!RELEASED, Acquire) {
            state if state & RELEASED != 0 => Poll::Released,
            state if state & INTERRUPTED != 0 => Poll::Interrupted,
            _ => Poll::Dropped,
        }
    }

    fn raise(&self, bit: u8) {
        // Release publishes the caller's writes; Acquire takes over `waiter`.
        let before = self.state.fetch_update(AcqRel, Relaxed, |state| Some(state & !WAITING | bit));
        // `WAITING` is only ever raised alone.
        if before == Ok(WAITING) {
            // SAFETY: we are the thread that cleared `WAITING`.
            let node = unsafe { self.swap_waiter(None) };
            node.expect("a poll leaves its node before it raises `WAITING`").resume();
        }
    }

    /// # Safety
    /// `waiter` must belong to this thread.
    unsafe fn swap_waiter(&self, node: Option<Suspended>) -> Option<Suspended> {
        // SAFETY: by the contract.
        self.waiter.with_mut(|waiter| unsafe { waiter.replace(node) })
    }
}
