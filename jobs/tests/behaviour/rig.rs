//! Schedulers of several sizes, and ways to force an interleaving without a clock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cellstream_jobs::Scheduler;

pub(crate) fn scheduler(workers: usize, background_workers: usize) -> Scheduler {
    Scheduler::builder().workers(workers).background_workers(background_workers).build().unwrap()
}

/// No workers, one, a few, and more than most machines that run this have cores.
pub(crate) fn schedulers() -> impl Iterator<Item = Scheduler> {
    [0, 1, 3, 12].into_iter().map(|workers| scheduler(workers, 0))
}

/// Waits for another thread. The deadline only turns a hang into a failure.
#[track_caller]
pub(crate) fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "the other thread never got there");
        std::thread::sleep(Duration::from_micros(50));
    }
}

/// Lets the other threads go to sleep, so that a test exercises waking them.
pub(crate) fn let_threads_park() {
    std::thread::sleep(Duration::from_millis(5));
}

#[derive(Default)]
pub(crate) struct Flag(AtomicBool);

impl Flag {
    pub(crate) fn raise(&self) {
        self.0.store(true, Ordering::Release);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }

    #[track_caller]
    pub(crate) fn wait(&self) {
        wait_until(|| self.is_raised());
    }
}

/// The message that `work` panics with.
#[track_caller]
pub(crate) fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("it should have panicked");
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a message").to_string(),
    }
}
