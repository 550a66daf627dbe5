//! What the scheduler tells its profiler.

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
