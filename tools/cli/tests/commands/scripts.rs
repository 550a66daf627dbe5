//! What each step of a script does.

use serde_json::json;

use crate::sandbox::Sandbox;

const PLAYER: &str = "do = 'source', name = 'player', at = [0, 0, 0]";
const SETTLE: &str = "do = 'settle'";
const REPORT: &str = "do = 'report'";

#[test]
fn a_report_lists_what_is_resident_on_any_job_count() {
    let sandbox = Sandbox::cooked();
    for jobs in [1, 2, 5] {
        let steps = [PLAYER, "do = 'layer', name = 'market', state = 'loaded'", SETTLE, REPORT];
        let [mut report] =
            sandbox.play(&steps, &format!("--json --io threads --jobs {jobs}")).exits(0).json();
        for total in ["resident_bytes", "reads"] {
            assert!(report.as_object_mut().unwrap().remove(total).unwrap().as_u64() > Some(0), "{total}");
        }
        let expected = json!({
            "activated": ["bench", "chair", "well"], "loaded": ["stall"], "failed": [], "io": "threads",
            "assets": { "splash": crc32fast::hash(b"splash.ogg") }, "shortfall_bytes": 0, "cell_loads": 3,
        });
        assert_eq!(report, expected);
    }
}

#[test]
fn each_key_of_a_source_takes_effect_until_it_is_replaced() {
    let sandbox = Sandbox::cooked();
    for (keys, list, expected) in [
        ("at = [0, 0, 0], grids = ['inside']", "activated", json!(["chair"])),
        ("at = [500, 0, 0], state = 'loaded', priority = -3", "loaded", json!(["mill"])),
        ("at = [750, 0, 0], range = 300", "activated", json!(["mill", "tower"])),
        ("at = [750, 0, 0], range = 300, facing = [1, 0, 0], sector = 90", "activated", json!(["tower"])),
    ] {
        let source = format!("do = 'source', name = 'player', {keys}");
        let [first, second] =
            sandbox.play(&[&source, SETTLE, REPORT, PLAYER, SETTLE, REPORT], "--json").exits(0).json();
        assert_eq!(first[list], expected, "{keys}");
        assert_eq!(second["activated"], json!(["bench", "chair", "well"]), "{keys}");
    }
}

#[test]
fn a_move_ends_at_its_goal_and_frames_take_events() {
    let travel = "do = 'move', name = 'player', to = [1000, 0, 0], speed = 700";
    let (remove, frames) = ("do = 'remove_source', name = 'player'", "do = 'frames', count = 3");
    let steps = [PLAYER, SETTLE, travel, REPORT, SETTLE, REPORT, remove, frames, REPORT];
    let [moved, settled, removed] = Sandbox::cooked().play(&steps, "--json").exits(0).json();
    assert_eq!(moved["assets"], json!({}));
    assert_eq!(settled["activated"], json!(["tower"]));
    assert_eq!(removed["activated"], json!([]));
}

#[test]
fn enough_frames_load_without_a_settle() {
    let sandbox = Sandbox::cooked();
    for flags in ["--json --jobs 1", "--json --jobs 2"] {
        let [report] =
            sandbox.play(&[PLAYER, "do = 'frames', count = 100_000", REPORT], flags).exits(0).json();
        assert_eq!(report["activated"], json!(["bench", "chair", "well"]), "{flags}");
    }
}

#[test]
fn a_script_is_one_requester() {
    let (request, release) = ("do = 'request', asset = 'boss'", "do = 'release', asset = 'boss'");
    let steps = [request, request, SETTLE, REPORT, release, SETTLE, REPORT, release];
    let ran = Sandbox::cooked().play(&steps, "--json").exits(0).says("warning").says("script.toml:8:");
    let [held, released] = ran.json();
    assert_eq!(Vec::from_iter(held["assets"].as_object().unwrap().keys()), ["boss", "roar"]);
    assert_eq!(released["assets"], json!({}));
}

#[test]
fn a_failed_load_is_told_and_fails_the_run_only_at_its_end() {
    let sandbox = Sandbox::new();
    sandbox.write("world/boss.bin", vec![7; 100_000]);
    sandbox.run("cook world -o pack").exits(0);
    let (request, release) = ("do = 'request', asset = 'boss'", "do = 'release', asset = 'boss'");
    let ran =
        sandbox.play(&[request, PLAYER, SETTLE, REPORT, release, SETTLE, REPORT], "--json --memory 64KiB");
    let [during, after] = ran.exits(1).says("root `boss` cannot load").says("raise the memory budget").json();
    assert_eq!(during["failed"].as_array().unwrap().len(), 1);
    assert_eq!(during["activated"], json!(["bench", "chair", "well"]));
    assert_eq!(after["failed"], json!([]));
}
