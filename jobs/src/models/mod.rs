//! Loom models of the shipped protocols.
//!
//! Loom fails a model on a deadlock, which is how a lost wake-up shows, and on two accesses to a
//! [`Data`] that nothing orders.

mod background;
mod frame;
mod graph;
mod pinned;

use loom::sync::{Condvar, Mutex};

use crate::Scheduler;

/// Explores every interleaving with up to `preemptions`, or as many as `LOOM_MAX_PREEMPTIONS` says.
fn model(preemptions: usize, body: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(body);
}

fn scheduler(workers: usize, background_workers: usize) -> Scheduler {
    Scheduler::builder().workers(workers).background_workers(background_workers).build().unwrap()
}

/// Plain memory, which only the protocol under test protects.
#[derive(Default)]
struct Data(loom::cell::UnsafeCell<usize>);

// SAFETY: loom checks every access, and stops the model before one that races.
unsafe impl Sync for Data {}

impl Data {
    fn add(&self, amount: usize) {
        // SAFETY: as above.
        self.0.with_mut(|value| unsafe { *value += amount });
    }

    fn get(&self) -> usize {
        // SAFETY: as above.
        self.0.with(|value| unsafe { *value })
    }
}

/// Blocks a thread until another has got somewhere.
#[derive(Default)]
struct Event(Mutex<bool>, Condvar);

impl Event {
    fn set(&self) {
        *self.0.lock().unwrap() = true;
        self.1.notify_all();
    }

    fn wait(&self) {
        let mut set = self.0.lock().unwrap();
        while !*set {
            set = self.1.wait(set).unwrap();
        }
    }
}
