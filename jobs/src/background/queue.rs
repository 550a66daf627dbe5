//! The queue of released background jobs, and the loop of the threads that run them.
//!
//! Jobs of one priority start in the order of their release, and one that is released while it runs
//! goes to the back. The lower priorities get a fixed share of the turns, so no job can starve another.
//! The queue owns one `Arc` count of each task in it.

use std::ptr::NonNull;
use std::sync::Arc;

use super::Courtesy;
use super::task::Task;
use crate::inbox::Inbox;
use crate::memory::{Arena, ScratchPeak, Tag};
use crate::panic::{self, Payload};
use crate::sleep::{Beds, Published};
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicUsize};
use crate::sync::{Mutex, hint, lock};
use crate::{Priority, Profiler};

/// The scratch that a thread starts with. Pages that no job touches cost only address space.
const SCRATCH_BYTES: usize = 1 << 20;

/// Makes the scratch arena for one thread.
pub(crate) fn scratch() -> Arena {
    Arena::with_capacity(Tag::BACKGROUND, SCRATCH_BYTES)
}

pub(crate) struct Queue {
    /// By priority.
    released: [Inbox; 3],
    /// How many jobs have left the queue. Relaxed: it publishes nothing.
    turns: AtomicUsize,
    pub(crate) idle: Arc<Beds>,
    stopping: AtomicBool,
    /// Scratch for callers of `pump`. Background threads bring their own.
    spare_scratch: Mutex<Vec<Arena>>,
    pub(crate) scratch: ScratchPeak,
    profiler: Profiler,
}

impl Queue {
    pub(crate) fn new(threads: usize, profiler: Profiler) -> Self {
        Self {
            released: Default::default(),
            turns: AtomicUsize::new(0),
            idle: Arc::new(Beds::new(threads)),
            stopping: AtomicBool::new(false),
            spare_scratch: Mutex::new(vec![scratch()]),
            scratch: ScratchPeak::default(),
            profiler,
        }
    }

    pub(super) fn release(&self, task: &Arc<Task>) {
        if task.release() {
            // SAFETY: `release` chose us to queue the task.
            unsafe { self.push(Arc::clone(task)) };
        }
    }

    /// Runs jobs as thread number `index`, until the queue is stopped and empty.
    pub(crate) fn serve(&self, index: usize, mut scratch: Arena, mut courtesy: Courtesy) {
        // Acquire: once stopped, we see every job that was released before.
        // Model: `stopping_runs_what_was_released`.
        let stopping = || self.stopping.load(Acquire);
        loop {
            let last_round = stopping();
            loop {
                courtesy.give_way(|| !self.is_empty());
                let Some(task) = self.pop() else { break };
                // Dropping the task may drop its closure, whose panic must not end this thread.
                // SAFETY: the task comes straight from the queue.
                panic::contain(|| unsafe {
                    self.run(task, &mut scratch, |task, payload| task.panic.record(payload));
                });
            }
            if last_round {
                return;
            }
            courtesy.forget();
            let _park = self.profiler.park();
            self.idle.sleep_unless(index, || stopping() || !self.is_empty());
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
        // Release pairs with `serve`. Model: `stopping_runs_what_another_thread_released`.
        self.stopping.store(true, Release);
        self.idle.wake_all(Published::fence());
    }

    /// # Safety
    /// `task` must come straight from `pop`.
    unsafe fn run(&self, task: Arc<Task>, scratch: &mut Arena, on_panic: impl FnOnce(&Task, Payload)) {
        let _job = self.profiler.job("background");
        // SAFETY: by the contract.
        if let Err(payload) = unsafe { task.run(scratch) } {
            on_panic(&task, payload);
        }
        self.scratch.reset(scratch);
        // SAFETY: by the contract.
        unsafe { self.finish(task) };
    }

    /// # Safety
    /// `task` must have come from the queue, and not have been finished since.
    unsafe fn finish(&self, task: Arc<Task>) {
        if task.finish() {
            // SAFETY: `finish` chose us to queue the task.
            unsafe { self.push(task) };
        }
    }

    /// # Safety
    /// The task must be neither queued nor running.
    unsafe fn push(&self, task: Arc<Task>) {
        let inbox = &self.released[task.priority() as usize];
        // SAFETY: a task starts with its link, and the count that we leak keeps it alive.
        unsafe { inbox.push(NonNull::new_unchecked(Arc::into_raw(task).cast_mut()).cast()) };
        self.idle.wake_one(Published::fence());
    }

    fn is_empty(&self) -> bool {
        self.released.iter().all(Inbox::is_empty)
    }

    /// Takes the next task that has not been cancelled, with its release.
    fn pop(&self) -> Option<Arc<Task>> {
        loop {
            let task = self.pop_any()?;
            if task.take_release() {
                return Some(task);
            }
            // Dropping the task may drop its closure, whose panic has no waiter to go to.
            // SAFETY: the task comes straight from the queue.
            panic::contain(|| unsafe { self.finish(task) });
        }
    }

    fn pop_any(&self) -> Option<Arc<Task>> {
        let favoured = match self.turns.load(Relaxed) % 16 {
            15 => Priority::Low,
            3 | 7 | 11 => Priority::Normal,
            _ => Priority::High,
        };
        let mut order = std::iter::once(favoured).chain(Priority::ALL.into_iter().rev());
        let link = order.find_map(|priority| self.released[priority as usize].pop())?;
        self.turns.fetch_add(1, Relaxed);
        // SAFETY: this takes back the count that `push` leaked.
        Some(unsafe { Arc::from_raw(link.cast().as_ptr()) })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        while self.pop_any().is_some() {}
    }
}
