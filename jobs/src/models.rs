//! Loom models of the shipped protocols.
//!
//! Loom fails a model on a deadlock, which is how a lost wake-up shows, and on two accesses to a
//! [`Data`] that nothing orders.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::Arc;

use loom::sync::atomic::Ordering::Relaxed;
use loom::sync::atomic::{AtomicBool, AtomicUsize};
use loom::sync::{Condvar, Mutex};
use loom::thread;

use crate::frame::Place;
use crate::inbox::{Inbox, Link};
use crate::sleep::{Beds, Published};
use crate::{Graph, Scheduler, Worker};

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

#[test]
fn a_sleeper_never_misses_work() {
    model(2, || {
        let shared = Arc::new((Beds::new(2), AtomicUsize::new(0)));
        let sleepers = [0, 1].map(|bed| {
            let shared = Arc::clone(&shared);
            thread::spawn(move || {
                let (beds, work) = &*shared;
                while work.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err() {
                    beds.sleep_unless(bed, || work.load(Relaxed) > 0);
                }
            })
        });
        for _ in &sleepers {
            shared.1.fetch_add(1, Relaxed);
            shared.0.wake_one(Published::fence());
        }
        sleepers.into_iter().for_each(|sleeper| sleeper.join().unwrap());
        assert_eq!(shared.1.load(Relaxed), 0);
    });
}

#[test]
fn an_inbox_hands_out_each_item_once() {
    #[derive(Default)]
    #[repr(C)]
    struct Item(Link, Data);

    fn push_then_pop(inbox: &Inbox, item: &Item) {
        item.1.add(1);
        // SAFETY: each item is pushed once, and outlives every thread.
        unsafe { inbox.push(NonNull::from(item).cast()) };
        let taken = inbox.pop().expect("the other thread takes only one item");
        // SAFETY: as above.
        unsafe { taken.cast::<Item>().as_ref() }.1.add(1);
    }

    model(5, || {
        let shared = Arc::<(Inbox, [Item; 2])>::default();
        let other = thread::spawn({
            let shared = Arc::clone(&shared);
            move || push_then_pop(&shared.0, &shared.1[1])
        });
        push_then_pop(&shared.0, &shared.1[0]);
        other.join().unwrap();
        assert!(shared.0.is_empty() && shared.1.iter().all(|item| item.1.get() == 2));
    });
}

#[test]
fn a_join_sees_the_stolen_half() {
    model(3, || {
        let (jobs, data) = (scheduler(1, 0), Data::default());
        data.add(1);
        assert_eq!(jobs.join(|_| 'a', |_| (data.add(1), 'b').1), ('a', 'b'));
        assert_eq!(data.get(), 2);
    });
}

#[test]
fn a_pushed_job_wakes_a_worker() {
    model(3, || {
        let (jobs, ran) = (scheduler(1, 0), Event::default());
        assert_eq!(jobs.join(|_| ran.wait(), |worker| (ran.set(), worker.index()).1).1, 1);
    });
}

#[test]
fn a_nested_call_wakes_the_thread_that_waits_for_it() {
    model(2, || {
        let (jobs, stolen, helped) = (scheduler(1, 0), Event::default(), Event::default());
        let nested = |_: &Worker<'_>| {
            stolen.set();
            jobs.join(|_| helped.wait(), |worker| (helped.set(), worker.index()).1).1
        };
        assert_eq!(jobs.join(|_| stolen.wait(), nested).1, 0);
    });
}

#[test]
fn a_waiter_never_runs_a_strangers_job() {
    model(2, || {
        let (jobs, stolen, waiter) = (scheduler(1, 0), Event::default(), thread::current().id());
        let stolen_half = |_: &Worker<'_>| {
            stolen.set();
            // The waiter may help with this call, whose region the next one recycles.
            // The yields give it its chances without using up preemptions.
            jobs.join(|_| thread::yield_now(), |_| ());
            // The worker plays the stranger, since a third thread multiplies the interleavings.
            Place::Outside.during(|| jobs.join(|_| thread::yield_now(), |_| thread::current().id()).1)
        };
        assert_ne!(jobs.join(|_| stolen.wait(), stolen_half).1, waiter);
    });
}

#[test]
fn a_scope_waits_for_the_jobs_of_its_jobs() {
    model(2, || {
        let (jobs, data) = (scheduler(1, 0), <[Data; 3]>::default());
        jobs.scope(|scope| {
            scope.spawn(|scope| scope.spawn(|_| data[0].add(1)));
            scope.spawn(|_| data[1].add(1));
            scope.spawn(|_| data[2].add(1));
        });
        assert_eq!(data.each_ref().map(Data::get), [1; 3]);
    });
}

#[test]
fn the_last_parent_sees_both_writes() {
    model(2, || {
        let (jobs, [left, right, sum]) = (scheduler(1, 0), <[Data; 3]>::default());
        let mut builder = Graph::builder();
        let child = builder.node("child", |_| sum.add(left.get() + right.get()));
        for data in [&left, &right] {
            let parent = builder.node("parent", |_| data.add(1));
            builder.edge(parent, child);
        }
        let mut graph = builder.build().unwrap();
        graph.run(&jobs, &());
        graph.run(&jobs, &());
        assert_eq!(sum.get(), 2 + 4);
    });
}

#[test]
fn a_gate_passes_on_the_releasers_writes() {
    for (workers, preemptions) in [(0, 4), (1, 1)] {
        model(preemptions, move || {
            let data = Arc::<Data>::default();
            let mut builder = Graph::builder();
            let (read, gate) = builder.gate("read");
            let decode = builder.node("decode", |_| data.add(1));
            builder.edge(read, decode);
            let written = Arc::clone(&data);
            thread::spawn(move || (written.add(1), gate.release()));
            builder.build().unwrap().run(&scheduler(workers, 0), &());
            assert_eq!(data.get(), 2);
        });
    }
}

#[test]
fn a_released_gate_never_waits_behind_a_strangers_job() {
    model(1, || {
        let (jobs, events) = (scheduler(1, 0), Arc::<[Event; 2]>::default());
        let [submitted, finished] = &*events;
        jobs.scope(|stranger| {
            let mut builder = Graph::<Event>::builder();
            builder.node("submit", |cx| cx.input.set());
            let (_, gate) = builder.gate("read");
            let (mut graph, jobs, events) = (builder.build().unwrap(), jobs.clone(), Arc::clone(&events));
            let frame = thread::spawn(move || (graph.run(&jobs, &events[0]), events[1].set()));
            submitted.wait();
            gate.release();
            stranger.spawn(|_| finished.wait());
            frame.join().unwrap();
        });
    });
}

#[test]
fn a_panic_ends_the_wait_for_a_gate() {
    model(2, || {
        let jobs = scheduler(1, 0);
        let mut builder = Graph::builder();
        let _never_released = builder.gate("read");
        builder.node("submit", |_| resume_unwind(Box::new(())));
        let mut graph = builder.build().unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| graph.run(&jobs, &()))).is_err());
    });
}

#[test]
fn every_release_is_seen_by_a_later_run() {
    model(2, || {
        let jobs = scheduler(0, 1);
        let shared = Arc::<(AtomicUsize, Event)>::default();
        let (seen, runs) = (Arc::clone(&shared), Data::default());
        let job = jobs.background_job(move |_| {
            runs.add(1);
            if seen.0.load(Relaxed) == 2 {
                seen.1.set();
            }
        });
        let pump = thread::spawn(move || jobs.pump());
        for written in [1, 2] {
            shared.0.store(written, Relaxed);
            job.release();
        }
        shared.1.wait();
        pump.join().unwrap();
    });
}

#[test]
fn stopping_runs_what_was_released() {
    model(4, || {
        let shared = Arc::<(AtomicBool, Event)>::default();
        let ran = Arc::clone(&shared);
        scheduler(0, 1).background_job(move |_| (ran.0.store(true, Relaxed), ran.1.set()).1).release();
        shared.1.wait();
        assert!(shared.0.load(Relaxed));
    });
}
