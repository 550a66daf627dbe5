//! A background job's closure, and the two bits that decide who queues it and whether it runs.
//!
//! Whoever raises `BUSY` queues the task, and it stays raised until a run ends with no release pending.
//! The task is therefore queued at most once, and never while it runs.
//! Model: `every_release_is_seen_by_a_later_run`.
//!
//! Whoever clears `RELEASED` has that release: a start runs it, and a cancel withdraws it. A withdrawn
//! task stays in the queue, and is passed over. Model: `a_release_is_either_run_or_cancelled`.

use crate::Priority;
use crate::frame::Place;
use crate::inbox::Link;
use crate::memory::Arena;
use crate::panic::{self, FirstPanic, Payload};
use crate::sync::UnsafeCell;
use crate::sync::atomic::AtomicU8;
use crate::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// A release that is neither started nor withdrawn.
const RELEASED: u8 = 1;
/// The task is queued, or with a thread that took it from the queue.
const BUSY: u8 = 2;

type Work = Box<dyn FnMut(&Arena) + Send>;

#[repr(C)]
pub(super) struct Task {
    link: Link,
    state: AtomicU8,
    /// Relaxed: it publishes nothing.
    priority: AtomicU8,
    work: UnsafeCell<Work>,
    pub(super) panic: FirstPanic,
}

// SAFETY: the closure is `Send`, and `run` requires that one thread at a time calls it.
unsafe impl Sync for Task {}

impl Task {
    pub(super) fn new(work: Work) -> Self {
        Self {
            link: Link::default(),
            state: AtomicU8::new(0),
            priority: AtomicU8::new(Priority::Normal as u8),
            work: UnsafeCell::new(work),
            panic: FirstPanic::default(),
        }
    }

    pub(super) fn priority(&self) -> Priority {
        Priority::ALL[usize::from(self.priority.load(Relaxed))]
    }

    pub(super) fn set_priority(&self, priority: Priority) {
        self.priority.store(priority as u8, Relaxed);
    }

    /// Asks for a run. Returns whether the caller must queue the task.
    pub(super) fn release(&self) -> bool {
        // Release publishes the caller's writes, which is why a release that merges still writes.
        // Acquire passes the last run's writes on to the next.
        self.state.fetch_or(RELEASED | BUSY, AcqRel) & BUSY == 0
    }

    /// Takes the pending release, to run it or to withdraw it. Returns whether there was one.
    pub(super) fn take_release(&self) -> bool {
        // Acquire shows us the writes of every release that we take.
        self.state.fetch_and(!RELEASED, Acquire) & RELEASED != 0
    }

    /// Runs the closure.
    ///
    /// # Safety
    /// The caller must have taken the task from the queue, and not yet called `finish`.
    pub(super) unsafe fn run(&self, scratch: &Arena) -> Result<(), Payload> {
        // SAFETY: the task is not queued again, and so not run, before `finish`.
        let work = || self.work.with_mut(|work| unsafe { (*work)(scratch) });
        Place::Background.during(|| panic::catch(work))
    }

    /// Lets go of a task that came from the queue. Returns whether the caller must queue it again.
    pub(super) fn finish(&self) -> bool {
        // Release publishes this run to the next; Acquire pairs with `release`.
        self.state.compare_exchange(BUSY, 0, AcqRel, Acquire).is_err()
    }
}
