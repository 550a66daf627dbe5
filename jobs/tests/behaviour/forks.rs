//! Joins and loops.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use cellstream_jobs::{Scheduler, Worker};

use crate::rig::{Flag, let_threads_park, panic_of, scheduler, schedulers, wait_until};

fn fibonacci(worker: &Worker<'_>, n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = worker.join(|w| fibonacci(w, n - 1), |w| fibonacci(w, n - 2));
    a + b
}

#[test]
fn recursive_joins_return_both_results() {
    for jobs in schedulers() {
        assert_eq!(jobs.join(|w| fibonacci(w, 24), |w| fibonacci(w, 25)), (46_368, 75_025));
    }
}

#[test]
fn calls_nest_deeper_than_the_room_reserved_for_them() {
    fn depth(jobs: &Scheduler, left: u32) -> u32 {
        if left == 0 { 0 } else { jobs.join(|_| depth(jobs, left - 1), |_| ()).0 + 1 }
    }
    for jobs in schedulers() {
        assert_eq!(depth(&jobs, 100), 100);
    }
}

#[test]
fn loops_visit_every_item_once_and_map_keeps_the_order() {
    for jobs in schedulers() {
        for len in [0, 1, 2, 3, 40, 63, 64, 65, 1000, 100_003] {
            let mut items: Vec<usize> = (0..len).collect();
            jobs.for_each_mut(&mut items, |item| *item += 1);
            let visits = jobs.map(&items, |&item| AtomicUsize::new(item));
            jobs.for_each(&visits, |visit| _ = visit.fetch_add(1, Relaxed));
            assert!(visits.into_iter().map(AtomicUsize::into_inner).eq(2..len + 2), "{jobs:?}, {len}");
            assert_eq!(jobs.map(&vec![(); len], |()| ()).len(), len);
        }
    }
}

#[test]
fn nested_loops_run_from_several_threads_and_across_schedulers() {
    let other = scheduler(2, 0);
    let numbers: Vec<u64> = (0..20).collect();
    for jobs in schedulers() {
        let sum = |jobs: &Scheduler, term: &(dyn Fn(u64) -> u64 + Sync)| -> u64 {
            jobs.map(&numbers, |&n| term(n)).into_iter().sum()
        };
        let cube = || sum(&jobs, &|a| sum(&other, &|b| sum(&jobs, &|c| a * b * c)));
        thread::scope(|threads| {
            for _ in 0..6 {
                threads.spawn(|| assert_eq!(cube(), 190 * 190 * 190));
            }
        });
    }
}

#[test]
fn one_slow_item_holds_up_no_other() {
    let jobs = scheduler(1, 0);
    let files: Vec<usize> = (0..40).collect();
    for slow in [0, 1, 20, 39] {
        let finished = AtomicUsize::new(0);
        jobs.for_each(&files, |&file| {
            if file == slow {
                wait_until(|| finished.load(Relaxed) == 39);
            }
            finished.fetch_add(1, Relaxed);
        });
        assert_eq!(finished.into_inner(), 40);
    }
}

#[test]
fn every_parked_worker_wakes_for_a_loop() {
    let jobs = scheduler(5, 0);
    let everyone = Barrier::new(6);
    for _ in 0..10 {
        let_threads_park();
        let leaders = jobs.map(&[(); 6], |()| everyone.wait().is_leader());
        assert_eq!(leaders.into_iter().filter(|&leader| leader).count(), 1);
    }
}

#[test]
fn a_waiter_helps_with_a_call_nested_in_what_it_waits_for() {
    let jobs = scheduler(1, 0);
    let (stolen, helped) = (Flag::default(), Flag::default());
    let ((), helper) = jobs.join(
        |_| stolen.wait(),
        |_| {
            stolen.raise();
            let_threads_park();
            let help = |_: &Worker<'_>| {
                helped.raise();
                thread::current().id()
            };
            jobs.join(|_| helped.wait(), help).1
        },
    );
    assert_eq!(helper, thread::current().id());
}

#[test]
fn a_loop_under_a_lock_never_runs_another_job_that_takes_the_lock() {
    for jobs in schedulers() {
        let total = Mutex::new(0);
        jobs.for_each(&[(); 100], |()| {
            let mut total = total.lock().unwrap();
            *total += jobs.map(&[1; 8], |&one| (thread::yield_now(), one).1).iter().sum::<u32>();
        });
        assert_eq!(total.into_inner().unwrap(), 800);
    }
}

#[test]
fn a_panic_in_a_map_reaches_the_caller_and_drops_every_result() {
    let items: Vec<usize> = (0..200).collect();
    for jobs in schedulers() {
        for bad in [0, 1, 99, 100, 199] {
            let result = Arc::new(());
            let work = |&item: &usize| if item == bad { panic!("item {item}") } else { Arc::clone(&result) };
            assert_eq!(panic_of(|| jobs.map(&items, work)), format!("item {bad}"));
            assert_eq!(Arc::strong_count(&result), 1);
            assert_eq!(jobs.map(&items, |&item| item), items);
        }
    }
}

#[test]
fn a_panicking_join_waits_for_its_stolen_half() {
    let jobs = scheduler(1, 0);
    let (stolen, finished) = (Flag::default(), Flag::default());
    let first = |_: &Worker<'_>| {
        stolen.wait();
        panic!("first");
    };
    let second = |_: &Worker<'_>| {
        stolen.raise();
        let_threads_park();
        finished.raise();
        panic!("second");
    };
    assert_eq!(panic_of(|| jobs.join(first, second)), "first");
    assert!(finished.is_raised());
}

#[test]
fn too_many_workers_are_refused() {
    let error = Scheduler::builder().workers(usize::MAX).build().unwrap_err();
    assert!(error.to_string().contains("at most 256"), "{error}");
}
