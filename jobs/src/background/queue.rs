//! The queue of released background jobs, and the loop of the threads that run them.
//!
//! Jobs start in the order of their release, and one that is released while it runs goes to the
//! back, so none can starve another. The queue owns one `Arc` count of each task in it.

use std::ptr::NonNull;
use std::sync::Arc;

use bumpalo::Bump;

use super::task::Task;
use crate::inbox::Inbox;
use crate::panic::{self, Payload};
use crate::sleep::{Beds, Published};
use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::{Acquire, Release};
use crate::sync::{Mutex, hint, lock};

/// The scratch that a thread starts with. Pages that no job touches cost only address space.
const SCRATCH_BYTES: usize = 1 << 20;

/// Makes the scratch arena for one thread.
pub(crate) fn scratch() -> Bump {
    Bump::with_capacity(SCRATCH_BYTES)
}

pub(crate) struct Queue {
    released: Inbox,
    idle: Beds,
    stopping: AtomicBool,
    /// Scratch for callers of `pump`. Background threads bring their own.
    spare_scratch: Mutex<Vec<Bump>>,
}

impl Queue {
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            released: Inbox::default(),
            idle: Beds::new(threads),
            stopping: AtomicBool::new(false),
            spare_scratch: Mutex::new(vec![scratch()]),
        }
    }

    pub(super) fn release(&self, task: &Arc<Task>) {
        if task.release() {
            // SAFETY: `release` chose us to queue the task.
            unsafe { self.push(Arc::clone(task)) };
        }
    }

    /// Runs jobs as thread number `index`, until the queue is stopped and empty.
    pub(crate) fn serve(&self, index: usize, mut scratch: Bump) {
        // Acquire: once stopped, we see every job that was released before.
        let stopping = || self.stopping.load(Acquire);
        loop {
            let last_round = stopping();
            while let Some(task) = self.pop() {
                // Dropping the task may drop its closure, whose panic must not end this thread.
                // SAFETY: the task comes straight from the queue.
                let _ = panic::catch(|| unsafe {
                    self.run(task, &mut scratch, |task, payload| task.panic.record(payload));
                });
            }
            if last_round {
                return;
            }
            self.idle.sleep_unless(index, || stopping() || !self.released.is_empty());
            hint::spin_loop();
        }
    }

    /// Runs one job here, if any is waiting, and resumes its panic.
    pub(crate) fn pump(&self) -> bool {
        let Some(task) = self.pop() else { return false };
        let spare = lock(&self.spare_scratch).pop();
        let mut scratch = spare.unwrap_or_else(scratch);
        let mut panicked = None;
        // SAFETY: the task comes straight from the queue.
        unsafe { self.run(task, &mut scratch, |_, payload| panicked = Some(payload)) };
        lock(&self.spare_scratch).push(scratch);
        if let Some(payload) = panicked {
            panic::resume(payload);
        }
        true
    }

    pub(crate) fn stop(&self) {
        // Release pairs with `serve`. Model: `stopping_runs_what_was_released`.
        self.stopping.store(true, Release);
        self.idle.wake_all(Published::fence());
    }

    /// # Safety
    /// `task` must come straight from `pop`.
    unsafe fn run(&self, task: Arc<Task>, scratch: &mut Bump, on_panic: impl FnOnce(&Task, Payload)) {
        // SAFETY: by the contract.
        if let Err(payload) = unsafe { task.run(scratch) } {
            on_panic(&task, payload);
        }
        scratch.reset();
        if task.finish() {
            // SAFETY: `finish` chose us to queue the task.
            unsafe { self.push(task) };
        }
    }

    /// # Safety
    /// The task must be neither queued nor running.
    unsafe fn push(&self, task: Arc<Task>) {
        // SAFETY: a task starts with its link, and the count that we leak keeps it alive.
        unsafe { self.released.push(NonNull::new_unchecked(Arc::into_raw(task).cast_mut()).cast()) };
        self.idle.wake_one(Published::fence());
    }

    fn pop(&self) -> Option<Arc<Task>> {
        // SAFETY: this takes back the count that `push` leaked.
        self.released.pop().map(|link| unsafe { Arc::from_raw(link.cast().as_ptr()) })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
