//! Scoped jobs.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cellstream_jobs::Scope;

use crate::rig::{panic_of, scheduler, schedulers, wait_until};

#[test]
fn each_job_runs_once_however_many_overflow_the_deque() {
    for jobs in schedulers() {
        for count in [0, 1, 64, 65, 50_000] {
            let mut runs = vec![0; count];
            jobs.scope(|scope| runs.iter_mut().for_each(|runs| scope.spawn(move |_| *runs += 1)));
            assert!(runs.iter().all(|&runs| runs == 1), "{jobs:?}, {count}");
        }
    }
}

#[test]
fn long_chains_of_spawns_use_no_stack() {
    fn chain<'env>(scope: &Scope<'_, 'env>, left: usize, links: &'env AtomicUsize) {
        if left > 0 {
            links.fetch_add(1, Relaxed);
            scope.spawn(move |scope| chain(scope, left - 1, links));
        }
    }
    for jobs in schedulers() {
        let links = AtomicUsize::new(0);
        jobs.scope(|scope| {
            (0..100).for_each(|_| chain(scope, 1, &links));
            chain(scope, 100_000, &links);
        });
        assert_eq!(links.into_inner(), 100_100);
    }
}

#[test]
fn every_spawned_job_can_be_stolen_while_the_spawner_is_busy() {
    let finished = AtomicUsize::new(0);
    scheduler(1, 0).scope(|scope| {
        (0..1000).for_each(|_| scope.spawn(|_| _ = finished.fetch_add(1, Relaxed)));
        wait_until(|| finished.load(Relaxed) == 1000);
    });
}

#[test]
fn jobs_spawned_inside_a_join_do_not_bury_its_other_half() {
    for jobs in schedulers() {
        let finished = AtomicUsize::new(0);
        let halves = jobs.scope(|scope| {
            let spawn = || (0..200).for_each(|_| scope.spawn(|_| _ = finished.fetch_add(1, Relaxed)));
            scope.worker().join(|_| spawn(), |_| "second")
        });
        assert_eq!((halves.1, finished.into_inner()), ("second", 200));
    }
}

#[test]
fn a_panic_waits_for_every_job_and_leaves_the_scheduler_usable() {
    for jobs in schedulers() {
        for culprit in ["job", "body"] {
            let finished = AtomicUsize::new(0);
            let body = || {
                jobs.scope(|scope| {
                    (0..100).for_each(|_| scope.spawn(|_| _ = finished.fetch_add(1, Relaxed)));
                    scope.spawn(|_| panic!("job"));
                    assert!(culprit != "body", "body");
                });
            };
            assert_eq!(panic_of(body), culprit);
            assert_eq!(finished.into_inner(), 100);
        }
    }
}

#[test]
fn payloads_that_panic_when_dropped_do_not_break_a_worker() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("bomb");
        }
    }
    for jobs in schedulers() {
        let bombs = || jobs.scope(|scope| (0..8).for_each(|_| scope.spawn(|_| std::panic::panic_any(Bomb))));
        let first = std::panic::catch_unwind(std::panic::AssertUnwindSafe(bombs)).unwrap_err();
        assert_eq!(panic_of(|| drop(first)), "bomb");
        assert_eq!(jobs.join(|_| 1, |_| 2), (1, 2));
    }
}

#[test]
fn without_workers_the_order_repeats() {
    let order = || {
        let order = &Mutex::new(Vec::new());
        scheduler(0, 0)
            .scope(|scope| (0..200).for_each(|n| scope.spawn(move |_| order.lock().unwrap().push(n))));
        order.lock().unwrap().clone()
    };
    assert_eq!(order(), order());
}
