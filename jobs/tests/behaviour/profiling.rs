//! What the scheduler tells its profiler.

use std::collections::HashMap;

use cellstream_jobs::profile::{Event, SpanKind};
use cellstream_jobs::{Graph, Profiler, Scheduler};

use crate::rig::{Flag, scheduler, wait_until};

/// The names of the spans of one kind, on the threads whose names start with `thread`.
fn spans(profiler: &Profiler, thread: &str, wanted: SpanKind) -> Vec<String> {
    let threads = profiler.capture().threads.into_iter().filter(|track| track.name.starts_with(thread));
    let name = |event| match event {
        Event::Span { kind, name, .. } if kind == wanted => Some(name.into_owned()),
        _ => None,
    };
    threads.flat_map(|track| track.events).filter_map(name).collect()
}

#[test]
fn nodes_are_recorded_by_name_in_each_schedulers_own_profiler_while_it_is_on() {
    let mut builder = Graph::builder();
    builder.node("physics", |_| ());
    builder.node("audio", |_| ());
    let mut graph = builder.build().unwrap();
    for earlier_name in ["audio", "other"] {
        let jobs = scheduler(0, 0);
        jobs.profiler().intern(earlier_name);
        graph.run(&jobs, &());
        jobs.profiler().set_enabled(true);
        graph.run(&jobs, &());
        assert_eq!(spans(jobs.profiler(), "", SpanKind::Job), ["physics", "audio"]);
    }
}

/// The innermost job around each arrow's tail and around its head, sorted.
fn arrows(profiler: &Profiler) -> Vec<[String; 2]> {
    let (mut tails, mut heads) = (HashMap::new(), Vec::new());
    for track in profiler.capture().threads {
        for (position, event) in track.events.iter().enumerate() {
            let around = |at| {
                let job = track.events[position..].iter().find_map(|later| match later {
                    Event::Span { kind: SpanKind::Job, name, start, .. } if *start <= at => Some(&**name),
                    _ => None,
                });
                job.unwrap_or("no job").to_owned()
            };
            match *event {
                Event::Flow { at, flow } => _ = tails.insert(flow, around(at)),
                Event::Follow { at, flow } => heads.push((flow, around(at))),
                _ => {}
            }
        }
    }
    let mut arrows: Vec<_> = heads.into_iter().map(|(flow, head)| [tails[&flow].clone(), head]).collect();
    arrows.sort();
    arrows
}

#[test]
fn a_node_that_a_worker_takes_gets_an_arrow_from_its_parent() {
    let (jobs, started) = (scheduler(1, 0), <[Flag; 2]>::default());
    let mut builder = Graph::builder();
    let parent = builder.node("parent", |_| ());
    // Each waits for the other, so exactly one is on the parent's thread.
    for (own, other) in [(&started[0], &started[1]), (&started[1], &started[0])] {
        let child = builder.node("child", move |_| (own.raise(), other.wait()).1);
        builder.edge(parent, child);
    }
    jobs.profiler().set_enabled(true);
    builder.build().unwrap().run(&jobs, &());
    assert_eq!(arrows(jobs.profiler()), [["parent", "child"]]);
}

#[test]
fn an_arrow_comes_from_the_last_parent_or_the_start_and_never_past_a_gate() {
    let jobs = Scheduler::builder().workers(0).dedicated_thread("render").build().unwrap();
    let mut builder = Graph::builder();
    let [clear, cull, sort, draw, upload] =
        ["clear", "cull", "sort", "draw", "upload"].map(|name| builder.node(name, |_| ()));
    let (read, gate) = builder.gate("read");
    builder.edge(clear, cull).edge(cull, sort).edge(cull, draw).edge(sort, draw);
    builder.edge(sort, read).edge(sort, upload).edge(read, upload);
    builder.pin(clear, "render").pin(draw, "render").pin(upload, "render");
    let mut graph = builder.build().unwrap();
    for enabled in [false, true, false, true] {
        jobs.profiler().set_enabled(enabled);
        gate.release();
        graph.run(&jobs, &());
    }
    let each_run = [["clear", "cull"], ["no job", "clear"], ["sort", "draw"]];
    assert_eq!(arrows(jobs.profiler()), each_run.map(|arrow| [arrow; 2]).concat());
}

#[test]
fn every_kind_of_thread_records_its_jobs_and_parks_and_a_thief_its_steals() {
    let profiler = Profiler::new();
    profiler.set_enabled(true);
    let builder = Scheduler::builder().workers(1).background_workers(1).dedicated_thread("render");
    let jobs = builder.profiler(profiler.clone()).build().unwrap();
    let decode = jobs.background_job(|_| ());
    let expected = [("frame-1", "join"), ("render", "pinned"), ("background-0", "background")];
    wait_until(|| {
        let stolen = Flag::default();
        jobs.join(|_| stolen.wait(), |_| stolen.raise());
        jobs.scope(|scope| scope.spawn_on("render", |_| ()));
        decode.release();
        expected.iter().all(|&(thread, job)| {
            let parked = !spans(&profiler, thread, SpanKind::Park).is_empty();
            parked && spans(&profiler, thread, SpanKind::Job).contains(&job.to_owned())
        })
    });
    let thief = profiler.capture().threads.into_iter().find(|track| track.name == "frame-1").unwrap();
    assert!(thief.events.iter().any(|event| matches!(event, Event::Steal { .. })));
}
