//! Sweeps over more traces than the binary could be started for.

use fastrand::Rng;
use serde_json::{Value, json};

use super::json::parse;
use super::{CriticalPaths, Fault, Interval, Step};

/// Events that overlap, tie and pair up in every way, as they crowd into a few times, threads and ids.
fn jumble(rng: &mut Rng) -> Vec<u8> {
    let anchor = json!({ "ph": "X", "tid": 0, "ts": 10, "dur": 1 });
    let count = rng.usize(..80);
    let events = (0..count).map(|_| {
        let ph = rng.choice(["X", "X", "X", "B", "E", "b", "e", "s", "t", "f"]).unwrap();
        let cat = match ph {
            "X" | "B" => rng.choice(["frame", "scope", "job", "park"]),
            _ => Some("read"),
        };
        let (tid, id, ts, dur) = (rng.u8(..4), rng.u8(..3), rng.i8(-5..30), rng.i8(-1..9));
        json!({ "ph": ph, "cat": cat, "name": id.to_string(), "tid": tid, "id": id, "ts": ts, "dur": dur })
    });
    let events: Vec<Value> = events.chain([anchor]).collect();
    serde_json::to_vec(&json!({ "traceEvents": events })).unwrap()
}

fn covers(path: &[Step<'_>], stretch: Interval) -> bool {
    let joins =
        |at, step: &Step<'_>| (step.time.start == at && step.time.length() > 0).then_some(step.time.end);
    path.iter().try_fold(stretch.start, joins) == Some(stretch.end)
}

#[test]
fn a_path_covers_its_stretch_exactly_whatever_the_events() {
    for seed in 0..2000 {
        let trace = parse(&jumble(&mut Rng::with_seed(seed))).unwrap();
        let paths = CriticalPaths::of(&trace);
        assert!(covers(&paths.overall(), trace.extent), "seed {seed}");
        for (home, thread) in trace.threads.iter().enumerate() {
            assert!(thread.busy() <= trace.extent.length(), "seed {seed}");
            assert!(
                thread.spans.iter().all(|span| covers(&paths.through(home, span.time), span.time)),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_trace_cut_anywhere_is_called_cut() {
    let whole =
        r#"{"traceEvents":[{"ph":"X","name":"größe","ts":1.5,"dur":2e1,"args":{"a":[null]}}],"x":-1}"#;
    assert_eq!(parse(whole.as_bytes()).unwrap().extent, Interval { start: 1500, end: 21_500 });
    for length in 0..whole.len() {
        let fault = parse(&whole.as_bytes()[..length]).unwrap_err();
        assert!(matches!(fault, Fault::Cut(_)), "{length} bytes: {fault}");
    }
}
