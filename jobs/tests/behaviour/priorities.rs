//! Which waiting job starts first.

use std::sync::{Arc, Mutex, OnceLock, mpsc};

use cellstream_jobs::Priority::{High, Low, Normal};
use cellstream_jobs::{BackgroundJob, Graph};

use crate::rig::{scheduler, wait_until};

#[test]
fn spawned_jobs_start_by_priority_on_the_spawner_and_on_a_thief() {
    let ran = &Mutex::new(Vec::new());
    for workers in [0, 1] {
        let held = &Mutex::new(());
        scheduler(workers, 0).scope(|scope| {
            let holding = held.lock().unwrap();
            scope.spawn_with(High, |_| drop(held.lock()));
            for priority in [Normal, Low, High].repeat(100) {
                scope.spawn_with(priority, move |_| ran.lock().unwrap().push(priority));
            }
            drop(holding);
            wait_until(|| workers == 0 || ran.lock().unwrap().len() == 300);
        });
        assert_eq!(
            std::mem::take(&mut *ran.lock().unwrap()),
            [[High; 100], [Normal; 100], [Low; 100]].concat()
        );
    }
}

#[test]
fn nodes_start_by_priority_and_lend_theirs_to_their_parents() {
    // A gate at the start makes the run go through the queues.
    for gated in [false, true] {
        let ran = &Mutex::new(Vec::new());
        let mut builder = Graph::builder();
        let [statistics, physics, poll, input] = ["statistics", "physics", "poll", "input"]
            .map(|name| builder.node(name, move |_| ran.lock().unwrap().push(name)));
        builder.priority(statistics, Low).priority(poll, Low).priority(input, High).edge(poll, input);
        if gated {
            let (start, gate) = builder.gate("start");
            gate.release();
            builder.edge(start, statistics).edge(start, physics).edge(start, poll);
        }
        builder.build().unwrap().run(&scheduler(0, 0), &());
        assert_eq!(*ran.lock().unwrap(), ["poll", "input", "physics", "statistics"], "gated: {gated}");
    }
}

#[test]
fn urgent_background_jobs_go_first_but_never_starve_the_rest() {
    let jobs = scheduler(0, 0);
    let (log, order) = mpsc::channel();
    let _endless = [Low, Normal, High].map(|priority| {
        let handle = Arc::new(OnceLock::<BackgroundJob>::new());
        let (log, own) = (log.clone(), Arc::downgrade(&handle));
        let job = handle.get_or_init(|| {
            jobs.background_job(move |_| {
                log.send(priority).unwrap();
                own.upgrade().unwrap().wait().release();
            })
        });
        job.set_priority(priority);
        job.release();
        handle
    });
    assert!((0..160).all(|_| jobs.pump()));
    let order: Vec<_> = order.try_iter().collect();
    assert_eq!(order[0], High);
    assert_eq!(
        [High, Normal, Low].map(|rank| order.iter().filter(|&&ran| ran == rank).count()),
        [120, 30, 10]
    );
}
