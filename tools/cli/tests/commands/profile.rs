//! `profile`, on traces whose answers are known.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

/// Times are in milliseconds, here and below.
fn span(tid: u32, cat: &str, name: &str, start: u32, end: u32) -> Value {
    json!({ "ph": "X", "pid": 1, "tid": tid, "cat": cat, "name": name, "ts": start * 1000, "dur": (end - start) * 1000 })
}

fn point(tid: u32, ph: &str, cat: &str, at: u32) -> Value {
    json!({ "ph": ph, "pid": 1, "tid": tid, "cat": cat, "id": 1, "ts": at * 1000, "args": { "bytes": 4096 } })
}

fn named(tid: u32, name: &str, lost_events: u32) -> Value {
    json!({ "ph": "M", "pid": 1, "tid": tid, "name": "thread_name", "args": { "name": name, "lost_events": lost_events } })
}

fn profile(trace: impl AsRef<[u8]>, flags: &str) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("trace.json", trace);
    sandbox.run(&format!("profile trace.json {flags}"))
}

fn findings(events: &[Value]) -> Value {
    let [findings] = profile(json!({ "traceEvents": events }).to_string(), "--json").exits(0).json();
    findings
}

/// The values of `keys` in each object of `list`.
fn columns(list: &Value, keys: &[&str]) -> Value {
    let row = |object: &Value| keys.iter().map(|key| object[key].clone()).collect::<Value>();
    list.as_array().unwrap().iter().map(row).collect()
}

/// In the second frame, the main thread finishes its share early and waits for the worker's.
fn two_frames() -> Vec<Value> {
    vec![
        named(1, "main", 0),
        named(2, "worker", 0),
        span(1, "frame", "frame", 0, 4),
        span(1, "frame", "frame", 20, 40),
        span(1, "scope", "input", 20, 23),
        span(1, "job", "audio", 23, 25),
        span(1, "park", "park", 25, 38),
        span(2, "park", "park", 0, 23),
        point(2, "i", "steal", 23),
        span(2, "job", "physics", 23, 32),
        span(2, "job", "cloth", 32, 37),
    ]
}

#[test]
fn the_critical_path_crosses_to_the_work_that_a_frame_waited_for() {
    let findings = findings(&two_frames());
    assert_eq!(
        columns(&findings["critical_path"], &["name", "thread", "start_ms", "ms"]),
        json!([
            ["input", "main", 20.0, 3.0],
            ["physics", "worker", 23.0, 9.0],
            ["cloth", "worker", 32.0, 5.0],
            ["(waking)", "main", 37.0, 1.0],
            ["frame", "main", 38.0, 2.0],
        ])
    );
    let frames = &findings["longest_frames"];
    assert_eq!(columns(frames, &["number", "ms"]), json!([[2, 20.0], [1, 4.0]]));
    assert_eq!(
        columns(&frames[0]["causes"], &["name", "ms"]),
        json!([["physics", 9.0], ["cloth", 5.0], ["input", 3.0]])
    );
    assert_eq!(
        columns(&findings["threads"], &["name", "busy_ms", "busy_percent", "jobs", "steals", "parks"]),
        json!([["main", 11.0, 27.5, 1, 0, 1], ["worker", 14.0, 35.0, 2, 1, 1]])
    );
}

#[test]
fn an_arrow_leads_the_path_through_a_read() {
    let findings = findings(&[
        span(1, "frame", "frame", 0, 20),
        span(1, "park", "park", 2, 19),
        point(2, "b", "read", 2),
        point(2, "e", "read", 12),
        point(2, "s", "flow", 12),
        span(3, "job", "decode", 14, 19),
        point(3, "f", "flow", 15),
        span(4, "job", "unrelated", 1, 13),
    ]);
    assert_eq!(
        columns(&findings["critical_path"], &["name", "ms"]),
        json!([["frame", 2.0], ["(read)", 10.0], ["(waking)", 2.0], ["decode", 5.0], ["frame", 1.0]])
    );
    assert_eq!([&findings["reads"], &findings["bytes_read"]], [1, 4096]);
}

#[test]
fn the_order_of_events_does_not_matter() {
    let (mut events, expected) = (two_frames(), findings(&two_frames()));
    events[2..].reverse();
    assert_eq!(findings(&events), expected);
}

#[test]
fn a_count_may_be_quoted_or_have_a_point() {
    for bytes in [json!("4096"), json!(4096.0)] {
        let mut began = point(1, "b", "read", 0);
        began["args"]["bytes"] = bytes;
        assert_eq!(findings(&[began, point(1, "e", "read", 1)])["bytes_read"], 4096);
    }
}

#[test]
fn the_text_has_all_three_parts_and_no_control_characters() {
    let mut events = two_frames();
    events.push(named(2, "\u{1b}[2Jworker", 0));
    let text = profile(json!(events).to_string(), "").exits(0).out;
    for words in
        ["Worker use", "35.0%", "physics 9.000 ms", "Critical path of frame 2", "cloth on \\u001b[2J"]
    {
        assert!(text.contains(words), "`{words}` is not in:\n{text}");
    }
}

#[test]
fn lost_events_are_not_taken_for_idleness() {
    let events = json!([span(1, "job", "a", 0, 100), named(2, "worker", 7), span(2, "job", "b", 80, 90)]);
    let [findings] = profile(events.to_string(), "--json").exits(0).says("lost their earliest events").json();
    assert_eq!(
        columns(&findings["threads"], &["busy_percent", "lost_events"]),
        json!([[100.0, 0], [50.0, 7]])
    );
}

#[test]
fn another_programs_trace_is_read_as_far_as_it_goes() {
    let trace = r#"[
        {"ph": "E", "pid": "game", "tid": "ui", "ts": 1700000000003000},
        {"ph": "B", "pid": "game", "tid": "ui", "ts": "1700000000000000", "name": "layout", "args": 3},
        {"ph": "X", "pid": "game", "tid": "ui", "ts": 1700000000001000, "dur": 1000, "name": "text", "cat": null},
        {"ph": "B", "pid": "game", "tid": "ui", "ts": 1700000000004000, "name": "unfinished"},
        {"ph": "O", "id": "0x1", "args": {"snapshot": [[{}]]}}
    ]"#;
    let [findings] = profile(format!("\u{feff}{trace}"), "--json").exits(0).says("left out 1 span").json();
    assert_eq!(columns(&findings["critical_path"], &["name"]), json!([["layout"], ["text"], ["layout"]]));
    assert_eq!((&findings["duration_ms"], &findings["frames"]), (&json!(3.0), &json!(0)));
}

#[test]
fn a_file_that_is_no_trace_is_named_with_its_fault() {
    let crowd: Value = (0..5000).map(|tid| span(tid, "job", "a", 0, 1)).collect();
    let (crowd, deep) = (crowd.to_string(), r#"{"traceEvents":"#.repeat(100_000));
    let faults: [(&[u8], &str); 11] = [
        (b"", "cut short"),
        (b"[{\"ph\": \"X\", \"ts\": 1, \"dur\": 1},\n", "cut short at line 2"),
        (b"\x1f\x8b\x08\x00", "not compressed"),
        (b"{\"name\": \"harbour\"}", "missing field `traceEvents`"),
        (b"[1, 2]", "expected an event"),
        (b"[]", "no events that take time"),
        (b"[{\"ph\": \"X\", \"dur\": 1}]", "has no `ts`"),
        (b"[{\"ph\": \"X\", \"ts\": 1e300, \"dur\": 1}]", "`ts` is `1e300`"),
        (b"[{\"ph\": \"X\", \"ts\": 4e15, \"dur\": 4e15}]", "ends too late"),
        (crowd.as_bytes(), "more than 4096 threads"),
        (deep.as_bytes(), "recursion limit"),
    ];
    for (trace, words) in faults {
        assert_eq!(profile(trace, "--json").exits(1).says("`trace.json`").says(words).out, "");
    }
    Sandbox::new().run("profile absent.json").exits(1).says("`absent.json`");
}

/// Other systems would fill the file with real zeros.
#[cfg(unix)]
#[test]
fn a_huge_file_is_refused() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge.json")).unwrap().set_len(1 << 32).unwrap();
    sandbox.run("profile huge.json").exits(1).says("larger than 1 GiB");
}
