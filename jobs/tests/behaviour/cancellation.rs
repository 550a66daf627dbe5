//! Calling off scopes, runs of graphs and background jobs.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use cellstream_jobs::{CancelToken, Cancelled, Graph};

use crate::rig::{let_threads_park, panic_of, scheduler, schedulers, wait_until};

#[test]
fn a_cancelled_scope_drops_the_jobs_that_have_not_started() {
    for jobs in schedulers() {
        let (token, captured) = (CancelToken::new(), Arc::new(()));
        let outcome = jobs.scope_until(&token, |scope| {
            scope.spawn(|scope| {
                token.cancel();
                for captured in vec![Arc::clone(&captured); 200] {
                    scope.spawn(move |_| unreachable!("{captured:?}"));
                }
            });
        });
        assert_eq!((outcome, Arc::strong_count(&captured)), (Err(Cancelled), 1));

        token.reset();
        assert_eq!(
            jobs.scope_until(&token, |scope| scope.spawn(|_| token.cancel())),
            Ok(()),
            "every job ran"
        );
    }
}

#[test]
fn a_run_cancelled_at_any_node_stops_there_and_the_next_is_whole() {
    for jobs in schedulers() {
        let (token, ran) = (&CancelToken::new(), AtomicUsize::new(0));
        let mut builder = Graph::<usize>::builder();
        let count = builder.resource::<usize>("count");
        for _ in 0..10 {
            builder.node("bystander", |_| _ = ran.fetch_add(1, Relaxed));
            builder.node_with("step", count.write(), |cx, count| {
                *count += 1;
                (count == cx.input).then(|| token.cancel());
            });
        }
        let mut graph = builder.build().unwrap();
        for last in 1..10 {
            let mut steps = 0;
            assert_eq!(graph.bind(count, &mut steps).run_until(&jobs, &last, token), Err(Cancelled));
            assert_eq!(steps, last);

            token.reset();
            ran.store(0, Relaxed);
            assert_eq!(graph.bind(count, &mut steps).run_until(&jobs, &0, token), Ok(()));
            assert_eq!((steps, ran.load(Relaxed)), (last + 10, 10));
        }
    }
}

#[test]
fn a_cancel_from_outside_ends_the_wait_for_a_gate_without_opening_it() {
    for jobs in schedulers() {
        let (token, decodes) = (CancelToken::new(), AtomicUsize::new(0));
        let mut builder = Graph::builder();
        let (read, gate) = builder.gate("read");
        let decode = builder.node("decode", |_| _ = decodes.fetch_add(1, Relaxed));
        builder.edge(read, decode);
        let mut graph = builder.build().unwrap();
        thread::scope(|threads| {
            threads.spawn(|| (let_threads_park(), token.cancel()));
            assert_eq!(graph.run_until(&jobs, &(), &token), Err(Cancelled));
        });
        assert_eq!(graph.run_until(&jobs, &(), &token), Err(Cancelled), "a token stays cancelled");

        // The token no longer reaches a run that was not given it.
        thread::scope(|threads| {
            threads.spawn(|| (let_threads_park(), token.cancel(), let_threads_park(), gate.release()));
            graph.run(&jobs, &());
        });
        assert_eq!(decodes.load(Relaxed), 1);
    }
}

#[test]
fn a_panic_outranks_a_cancellation() {
    let token = CancelToken::new();
    let body = || {
        scheduler(1, 0).scope_until(&token, |scope| {
            scope.spawn(|scope| {
                token.cancel();
                scope.spawn(|_| ());
                panic!("job");
            });
        })
    };
    assert_eq!(panic_of(body), "job");
}

#[test]
fn a_cancelled_background_job_does_not_run_until_it_is_released_again() {
    let jobs = scheduler(0, 0);
    let job = jobs.background_job(|_| ());
    assert!(!job.cancel());
    job.release();
    assert_eq!([job.cancel(), job.cancel(), jobs.pump()], [true, false, false]);

    job.release();
    job.cancel();
    job.release();
    assert_eq!([jobs.pump(), job.cancel(), jobs.pump()], [true, false, false]);
}

#[test]
fn each_release_that_races_a_cancel_is_either_run_or_withdrawn() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&runs);
    let job = scheduler(0, 2).background_job(move |_| _ = counter.fetch_add(1, Relaxed));
    let race = |round: &u32| {
        job.release();
        round.is_multiple_of(64).then(thread::yield_now);
        !job.cancel()
    };
    let started = (0..20_000).filter(race).count();
    drop(job);
    wait_until(|| Arc::strong_count(&runs) == 1);
    assert_eq!(runs.load(Relaxed), started);
}
