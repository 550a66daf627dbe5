//! The traces that `run`, `demo` and the library write.

use std::fs;

use cellstream::jobs::Profiler;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const TOUR: [&str; 3] =
    ["do = 'source', name = 'player', at = [0, 0, 0]", "do = 'settle'", "do = 'frames', count = 7"];

struct Events(Vec<Value>);

impl Events {
    fn parse(trace: &[u8]) -> Self {
        let mut trace: Value = serde_json::from_slice(trace).unwrap();
        Self(serde_json::from_value(trace["traceEvents"].take()).unwrap())
    }

    fn read(sandbox: &Sandbox, name: &str) -> Self {
        Self::parse(&fs::read(sandbox.path(name)).unwrap())
    }

    fn of(profiler: &Profiler) -> Self {
        let mut trace = Vec::new();
        profiler.capture().write_chrome_trace(&mut trace).unwrap();
        Self::parse(&trace)
    }

    fn all(&self, ph: &str, cat: &str) -> Vec<&Value> {
        self.0.iter().filter(|event| event["ph"] == ph && event["cat"] == cat).collect()
    }

    /// Checks that each arrow runs from the end of a read into a job, and counts them.
    fn arrows_from_reads_to_jobs(&self) -> usize {
        let (tails, heads) = (self.all("s", "flow"), self.all("f", "flow"));
        assert_eq!(tails.len(), heads.len());
        let time = |event: &Value, key| event[key].as_f64().unwrap();
        for head in &heads {
            let tail = tails.iter().find(|tail| tail["id"] == head["id"]).unwrap();
            let at_tail = |event: &&Value| event["tid"] == tail["tid"] && event["ts"] == tail["ts"];
            assert!(self.all("e", "read").iter().any(at_tail), "{tail}");
            assert!(self.all("X", "release").iter().any(at_tail), "{tail}");
            let around_head = |job: &&Value| {
                job["tid"] == head["tid"]
                    && (0.0..=time(job, "dur")).contains(&(time(head, "ts") - time(job, "ts")))
            };
            assert!(self.all("X", "job").iter().any(around_head), "{head}");
        }
        heads.len()
    }
}

fn recording(capacity: usize) -> Profiler {
    let profiler = Profiler::with_capacity(capacity);
    profiler.set_enabled(true);
    profiler
}

#[test]
fn names_stay_text() {
    let (profiler, name) = (recording(8), "\"},{\\\n</script>\u{0}é");
    profiler.counter(profiler.intern(name), u64::MAX);
    drop(profiler.scope(name));
    let events = Events::of(&profiler);
    assert_eq!(events.all("X", "scope")[0]["name"], name);
    assert_eq!(events.all("C", "counter")[0]["name"], name);
    assert_eq!(events.all("C", "counter")[0]["args"], json!({ "value": u64::MAX }));
}

#[test]
fn each_follower_gets_an_arrow_unless_the_tail_is_lost() {
    let profiler = recording(4);
    let flows = [(); 5].map(|()| profiler.read(profiler.now(), 4096));
    let follow = || {
        let _job = profiler.job("decode");
        [0, 4, 4].into_iter().for_each(|read| profiler.follow(flows[read]));
        std::thread::yield_now();
    };
    std::thread::scope(|threads| drop(threads.spawn(follow)));

    let events = Events::of(&profiler);
    assert_eq!(events.arrows_from_reads_to_jobs(), 2);
    assert_ne!(events.all("f", "flow")[0]["id"], events.all("f", "flow")[1]["id"]);
    assert_eq!(events.all("M", "__metadata")[1]["args"]["lost_events"], 1);
}

#[test]
fn a_head_after_a_finished_scope_gets_a_slice_of_its_own() {
    let profiler = recording(8);
    let flow = profiler.flow();
    drop(profiler.scope("finished"));
    profiler.follow(flow);
    let events = Events::of(&profiler);
    let [.., slice, head] = &events.0[..] else { panic!("the trace is empty") };
    assert_eq!([&slice["name"], &head["ph"]], ["follow", "f"]);
    assert_eq!(slice["ts"], head["ts"]);
}

#[test]
fn a_full_disk_is_an_error() {
    let profiler = recording(8);
    profiler.steal();
    assert!(profiler.capture().write_chrome_trace(&mut [0; 100][..]).is_err());
}

/// With one job the main thread decodes, so no job is still open when the trace is taken.
#[test]
fn a_runs_trace_has_frames_jobs_reads_arrows_and_counters() {
    let sandbox = Sandbox::cooked();
    for io in ["auto", "threads"] {
        let steps = [TOUR.as_slice(), &["do = 'report'"]].concat();
        let [report] =
            sandbox.play(&steps, &format!("--trace trace.json --jobs 1 --io {io} --json")).exits(0).json();
        let events = Events::read(&sandbox, "trace.json");
        assert_eq!(events.all("X", "frame").len(), 7);
        assert!(report["reads"].as_u64() > Some(0));
        assert_eq!(events.all("b", "read").len(), report["reads"]);
        assert_eq!(events.arrows_from_reads_to_jobs(), report["reads"]);
        assert!(events.all("C", "counter").iter().any(|counter| counter["args"]["value"].as_u64() > Some(0)));

        let [findings] = sandbox.run("profile trace.json --json").exits(0).json();
        assert_eq!([&findings["frames"], &findings["reads"]], [&json!(7), &report["reads"]]);
    }
}

#[test]
fn a_run_that_fails_still_writes_its_trace() {
    let sandbox = Sandbox::cooked();
    for segment in sandbox.segments() {
        fs::write(&segment, vec![0xFF; fs::read(&segment).unwrap().len()]).unwrap();
    }
    sandbox.play(&TOUR, "--trace trace.json").exits(1).says("failed");
    let [findings] = sandbox.run("profile trace.json --json").exits(0).json();
    assert_eq!(findings["frames"], 7);
}

#[test]
fn a_trace_that_cannot_be_written_stops_a_run_before_it_plays() {
    let ran = Sandbox::cooked().play(&["do = 'report'"], "--trace absent/trace.json");
    assert_eq!(ran.exits(1).says("absent/trace.json").out, "");
}

#[test]
fn the_demo_traces_its_cook_and_every_frame() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --actors 1234 --seconds 1 --jobs 2 --out out").exits(0);
    let events = Events::read(&sandbox, "out/trace.json");
    assert!(events.all("X", "frame").len() > 60, "the flight has 60, and the way into the cellar more");
    assert!(events.all("X", "scope").iter().any(|scope| scope["name"] == "cook"));
    let main = &events.all("X", "frame")[0]["tid"];
    assert!(events.all("X", "job").iter().any(|job| &job["tid"] != main));
}
