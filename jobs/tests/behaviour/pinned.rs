//! Jobs that run on a named thread.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Barrier, Mutex, mpsc};
use std::thread;

use cellstream_jobs::{CancelToken, Cancelled, Graph, Scheduler, Worker};

use crate::rig::{Flag, let_threads_park, panic_of, wait_until};

/// The calling thread is `main`, and there is a dedicated `render`.
fn scheduler(workers: usize) -> Scheduler {
    let builder = Scheduler::builder().workers(workers).background_workers(1);
    builder.host_thread("main", thread::current().id()).dedicated_thread("render").build().unwrap()
}

fn on_render() -> bool {
    thread::current().name() == Some("render")
}

#[test]
fn pinned_nodes_run_on_their_threads_and_their_successors_never_on_a_dedicated_one() {
    let main = thread::current().id();
    let mut builder = Graph::builder();
    let log = builder.resource::<String>("log");
    for (letter, thread) in "abcdef".chars().zip([None, Some("main"), Some("render")].into_iter().cycle()) {
        let node = builder.node_with("", log.write(), move |cx, log| {
            assert_eq!(on_render(), thread == Some("render"));
            assert!(thread != Some("main") || thread::current().id() == main);
            log.push(*cx.arena.alloc(letter));
        });
        thread.map(|thread| builder.pin(node, thread));
    }
    let mut graph = builder.build().unwrap();
    for jobs in [0, 1, 5].map(scheduler) {
        let mut text = String::new();
        (0..100).for_each(|_| graph.bind(log, &mut text).run(&jobs, &()));
        assert_eq!(text, "abcdef".repeat(100));
    }
}

#[test]
fn a_job_pinned_just_as_its_thread_parks_still_runs() {
    let (jobs, ran) = (scheduler(1), AtomicUsize::new(0));
    // The delays sweep across the moment at which a thread stops spinning.
    let delay = |round| (0..round * 8).for_each(|_| std::hint::spin_loop());
    for round in 0..500 {
        delay(round);
        jobs.scope(|scope| {
            scope.spawn_on("render", |_| {
                delay(round);
                jobs.scope(|scope| scope.spawn_on("main", |_| _ = ran.fetch_add(1, Relaxed)));
            });
        });
    }
    assert_eq!(ran.into_inner(), 500);
}

#[test]
fn a_threads_jobs_start_in_the_order_of_their_arrival() {
    let order = &Mutex::new(Vec::new());
    scheduler(2).scope(|scope| {
        (0..500).for_each(|n| scope.spawn_on("render", move |_| order.lock().unwrap().push(n)));
    });
    assert!(order.lock().unwrap().iter().copied().eq(0..500));
}

#[test]
fn the_host_runs_a_background_jobs_upload_when_it_chooses_and_never_inside_a_plain_loop() {
    let jobs = scheduler(1);
    let (log, steps) = mpsc::channel();
    let inner = jobs.clone();
    let decode = jobs.background_job(move |_| {
        inner.scope(|scope| {
            scope.spawn_on("main", |_| log.send(thread::current().id()).unwrap());
            log.send(thread::current().id()).unwrap();
        });
    });
    decode.release();
    assert_ne!(steps.recv(), Ok(thread::current().id()));

    let stolen = Flag::default();
    jobs.join(|_| stolen.wait(), |_| (stolen.raise(), let_threads_park()));
    assert_eq!(thread::scope(|threads| threads.spawn(|| jobs.run_pinned()).join().unwrap()), 0);
    assert!(steps.try_recv().is_err());

    assert_eq!((jobs.run_pinned(), jobs.run_pinned()), (1, 0));
    assert_eq!(steps.try_recv(), Ok(thread::current().id()));
}

#[test]
fn two_threads_that_wait_for_each_others_jobs_both_finish() {
    let (jobs, both, ran) = (scheduler(0), Barrier::new(2), AtomicUsize::new(0));
    let call = |other| {
        both.wait();
        jobs.scope(|scope| scope.spawn_on(other, |_| _ = ran.fetch_add(1, Relaxed)));
    };
    jobs.scope(|scope| {
        scope.spawn_on("render", |_| call("main"));
        call("render");
    });
    assert_eq!(ran.into_inner(), 2);
}

#[test]
fn a_job_pinned_deep_in_a_call_reaches_the_host_that_waits_for_it() {
    let (jobs, stolen, ran) = (scheduler(1), Flag::default(), Flag::default());
    let deep = |_: &Worker<'_>| {
        stolen.raise();
        let_threads_park();
        jobs.scope(|scope| scope.spawn_on("main", |_| ran.raise()));
    };
    jobs.join(|_| stolen.wait(), deep);
    assert!(ran.is_raised());
}

#[test]
fn a_pinned_panic_reaches_the_waiter_skips_dependants_and_spares_the_thread() {
    let (jobs, shown) = (scheduler(1), AtomicUsize::new(0));
    assert_eq!(panic_of(|| jobs.scope(|scope| scope.spawn_on("render", |_| panic!("lost")))), "lost");

    let mut builder = Graph::<bool>::builder();
    let draw = builder.node("draw", |cx| assert!(cx.input, "lost"));
    let show = builder.node("show", |_| _ = shown.fetch_add(1, Relaxed));
    builder.edge(draw, show).pin(draw, "render").pin(show, "main");
    let mut graph = builder.build().unwrap();
    assert_eq!(panic_of(|| graph.run(&jobs, &false)), "lost");
    graph.run(&jobs, &true);
    assert_eq!(shown.load(Relaxed), 1);
}

#[test]
fn a_pinned_job_that_is_still_waiting_can_be_cancelled() {
    let (jobs, token) = (scheduler(0), CancelToken::new());
    let started = Flag::default();
    let outcome = jobs.scope_until(&token, |scope| {
        scope.spawn_on("render", |_| (started.raise(), wait_until(|| token.is_cancelled())).1);
        scope.spawn_on("render", |_| unreachable!());
        started.wait();
        token.cancel();
    });
    assert_eq!(outcome, Err(Cancelled));
}

#[test]
fn unknown_and_repeated_names_are_refused() {
    let jobs = scheduler(0);
    assert!(
        panic_of(|| jobs.scope(|scope| scope.spawn_on("audio", |_| ())))
            .starts_with("no thread is named `audio`")
    );

    let mut builder = Graph::builder();
    let (mix, (read, _gate)) = (builder.node("mix", |_| ()), builder.gate("read"));
    assert!(panic_of(|| _ = builder.pin(read, "main")).starts_with("gate `read` runs nothing"));
    builder.pin(mix, "audio");
    assert!(panic_of(|| builder.build().unwrap().run(&jobs, &())).starts_with("no thread is named `audio`"));

    let twice = Scheduler::builder().dedicated_thread("audio").host_thread("audio", thread::current().id());
    assert_eq!(twice.build().unwrap_err().to_string(), "two threads are named `audio`; rename one");
}
