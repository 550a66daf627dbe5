//! Sleep, queues, joins and scopes.

use std::ptr::NonNull;
use std::sync::Arc;

use loom::sync::atomic::AtomicUsize;
use loom::sync::atomic::Ordering::Relaxed;
use loom::thread;

use super::{Data, Event, model, scheduler};
use crate::Worker;
use crate::frame::Place;
use crate::inbox::{Inbox, Link};
use crate::sleep::{Beds, Published};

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
