//! A background job's closure, and the two bits that decide who queues and who runs it.
//!
//! ```text
//! 0 --release--> RELEASED --start--> RUNNING --finish--> 0
//!                   ^                   | release
//!                   +-----finish-- RUNNING | RELEASED
//! ```
//! Whoever moves the state to plain `RELEASED` queues the task. It is therefore queued at most once,
//! and never while it runs. Model: `every_release_is_seen_by_a_later_run`.

use bumpalo::Bump;

use crate::frame::Place;
use crate::inbox::Link;
use crate::panic::{self, FirstPanic, Payload};
use crate::sync::UnsafeCell;
use crate::sync::atomic::AtomicU8;
use crate::sync::atomic::Ordering::{AcqRel, Acquire};

const RELEASED: u8 = 1;
const RUNNING: u8 = 2;

type Work = Box<dyn FnMut(&Bump) + Send>;

#[repr(C)]
pub(super) struct Task {
    link: Link,
    state: AtomicU8,
    work: UnsafeCell<Work>,
    pub(super) panic: FirstPanic,
}

// SAFETY: the closure is `Send`, and `run` requires that one thread at a time calls it.
unsafe impl Sync for Task {}

impl Task {
    pub(super) fn new(work: Work) -> Self {
        let work = UnsafeCell::new(work);
        Self { link: Link::default(), state: AtomicU8::new(0), work, panic: FirstPanic::default() }
    }

    /// Asks for a run. Returns whether the caller must queue the task.
    pub(super) fn release(&self) -> bool {
        // Release publishes the caller's writes, which is why a release that merges still writes.
        // Acquire passes the last run's writes on to the next.
        self.state.fetch_or(RELEASED, AcqRel) == 0
    }

    /// Runs the closure. Call `finish` next, whatever the outcome.
    ///
    /// # Safety
    /// The caller must have just taken the task from the queue.
    pub(super) unsafe fn run(&self, scratch: &Bump) -> Result<(), Payload> {
        // Acquire shows us the writes of every release that this run answers.
        self.state.swap(RUNNING, Acquire);
        // SAFETY: the task is not queued again, and so not run, before `finish`.
        let work = || self.work.with_mut(|work| unsafe { (*work)(scratch) });
        Place::Background.during(|| panic::catch(work))
    }

    /// Ends a run. Returns whether the caller must queue the task again.
    pub(super) fn finish(&self) -> bool {
        // Release publishes this run to the next; Acquire pairs with `release`.
        self.state.fetch_and(!RUNNING, AcqRel) & RELEASED != 0
    }
}
