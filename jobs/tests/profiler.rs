//! What the profiler promises, through its public API.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use cellstream_jobs::profile::{Event, Flow, SpanKind, ThreadCapture};
use cellstream_jobs::{Profiler, Scheduler};

fn recording(capacity: usize) -> Profiler {
    let profiler = Profiler::with_capacity(capacity);
    profiler.set_enabled(true);
    profiler
}

fn only_thread(profiler: &Profiler) -> ThreadCapture {
    let [thread] = profiler.capture().threads.try_into().expect("one thread has recorded");
    thread
}

fn counts(thread: &ThreadCapture) -> Vec<(&str, u64)> {
    let counts = thread.events.iter().map(|event| match event {
        Event::Counter { name, value, .. } => (&**name, *value),
        other => panic!("{other:?} is no counter"),
    });
    counts.collect()
}

#[test]
fn a_profiler_that_is_off_records_nothing() {
    let profiler = Profiler::new();
    profiler.register_thread();
    drop((profiler.frame(), profiler.scope("scope"), profiler.job("job"), profiler.park()));
    profiler.steal();
    profiler.counter("heap", 1);
    assert_eq!(profiler.flow(), Flow::default());

    let (began, span) = (profiler.now(), profiler.scope("begun while off"));
    profiler.set_enabled(true);
    drop(span);
    profiler.follow(profiler.read(began, 4096));
    assert_eq!(only_thread(&profiler).events, []);
}

#[test]
fn spans_keep_their_kinds_names_and_nesting() {
    let profiler = recording(16);
    let node = profiler.intern(&format!("node {}", 7));
    assert_eq!(node, profiler.intern("node 7"));
    {
        let nest = [profiler.frame(), profiler.scope("größe"), profiler.job(node), profiler.park()];
        // An array drops from the front.
        nest.into_iter().rev().for_each(drop);
    }

    let events = only_thread(&profiler).events;
    let spans = events.iter().map(|event| match event {
        Event::Span { kind, name, start, end } => ((*kind, &**name), (*start, *end)),
        other => panic!("{other:?} is no span"),
    });
    let (labels, times): (Vec<_>, Vec<_>) = spans.unzip();
    use SpanKind::{Frame, Job, Park, Scope};
    assert_eq!(labels, [(Park, "park"), (Job, "node 7"), (Scope, "größe"), (Frame, "frame")]);
    assert!(times.is_sorted_by(|inner, outer| outer.0 <= inner.0 && inner.1 <= outer.1), "{times:?}");
}

#[test]
fn an_arrow_joins_a_read_to_a_job_on_another_thread() {
    let profiler = recording(4);
    // A lap of the ring first, since a flow is named for its place there.
    (0..9).for_each(|_| profiler.steal());
    let flow = profiler.read(profiler.now(), 4096);
    thread::scope(|threads| drop(threads.spawn(|| profiler.follow(flow))));

    let threads = profiler.capture().threads;
    assert!(matches!(threads[0].events[3], Event::Read { bytes: 4096, flow: tail, .. } if tail == flow));
    assert!(matches!(threads[1].events[..], [Event::Follow { flow: head, .. }] if head == flow));
    assert_ne!(flow, profiler.flow());
}

#[test]
fn the_newest_events_win_and_the_rest_are_counted() {
    for (asked, kept) in [(0, 1), (1, 1), (3, 4), (8, 8)] {
        let profiler = recording(asked);
        for recorded in 1..=20_u64 {
            profiler.counter("n", recorded - 1);
            let (thread, lost) = (only_thread(&profiler), recorded.saturating_sub(kept));
            assert_eq!(thread.lost, lost);
            assert_eq!(counts(&thread), (lost..recorded).map(|n| ("n", n)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_ring_can_be_read_while_it_is_written() {
    const NAMES: [&str; 3] = ["", "short", "a name that is a good deal longer"];
    let (profiler, done) = (recording(256), AtomicBool::new(false));
    let copies: Vec<_> = thread::scope(|threads| {
        threads.spawn(|| {
            (0..).take_while(|_| !done.load(Relaxed)).for_each(|n| profiler.counter(NAMES[n % 3], n as u64));
        });
        let copies = std::iter::repeat_with(|| profiler.capture().threads).flatten();
        let copies = copies.filter(|copy| copy.lost > 0 && !copy.events.is_empty()).take(500).collect();
        done.store(true, Relaxed);
        copies
    });
    for copy in &copies {
        assert!(
            counts(copy).into_iter().zip(copy.lost..).all(|(count, n)| count == (NAMES[n as usize % 3], n))
        );
    }
}

#[test]
fn profilers_on_one_thread_keep_their_events_apart() {
    let kept = recording(8);
    for round in 0..4 {
        // Each may be allocated where the last one was.
        let passing = recording(8);
        kept.counter("kept", round);
        passing.counter("passing", round);
        assert_eq!(counts(&only_thread(&passing)), [("passing", round)]);
    }
    assert_eq!(only_thread(&kept).events.len(), 4);
}

#[test]
fn another_profilers_name_is_harmless() {
    let profiler = recording(8);
    profiler.counter(Profiler::new().intern("stranger"), 1);
    assert_eq!(counts(&only_thread(&profiler)), [("(another profiler's name)", 1)]);
}

#[test]
fn only_the_latest_threads_that_have_ended_are_kept() {
    let profiler = recording(8);
    profiler.counter("living", 0);
    for n in 0..200 {
        let profiler = profiler.clone();
        let thread = thread::Builder::new().name(format!("loader-{n}"));
        thread.spawn(move || profiler.counter("n", n)).unwrap().join().unwrap();
    }
    let threads = profiler.capture().threads;
    assert_eq!(threads.len(), 66);
    assert_eq!(counts(&threads[0]), [("living", 0)]);
    assert_eq!((&*threads[65].name, counts(&threads[65])), ("loader-199", vec![("n", 199)]));
}

#[test]
fn a_scheduler_has_the_profiler_that_it_was_given_or_one_that_is_off() {
    let (profiler, builder) = (recording(8), Scheduler::builder().workers(0).background_workers(0));
    assert!(!builder.clone().build().unwrap().profiler().is_enabled());
    assert_eq!(builder.profiler(profiler.clone()).build().unwrap().profiler(), &profiler);
}
