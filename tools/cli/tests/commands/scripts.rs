//! What each step of a script does.

use serde_json::json;

use crate::sandbox::{PLAYER, REPORT, SETTLE, Sandbox};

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
            "activated": ["bench", "chair", "well"], "loaded": ["stall"], "failed": [], "absent": [], "io": "threads",
            "assets": { "splash": crc32fast::hash(b"splash.ogg") }, "shortfall_bytes": 0, "cell_loads": 3,
            "proxies": [], "prefabs": {}, "layers": { "market": "loaded" }, "lag": "none", "cached_bytes": 0,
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
        ("at = [750, 0, 0], range = 300, facing = [0, 1, 0]", "activated", json!(["mill", "tower"])),
        ("at = [750, 0, 0], range_scale = 6", "activated", json!(["mill", "tower"])),
        ("at = [750, 0, 0], shapes = [{ offset = [250, 0, 0] }]", "activated", json!(["tower"])),
        ("at = [0, 0, 0], exclude_grids = ['inside']", "activated", json!(["bench", "well"])),
        ("at = [0, 0, 0], preset = 'indoors', state = 'loaded'", "loaded", json!(["chair"])),
        ("at = [0, 0, 0], enabled = false", "activated", json!([])),
        ("follow = 'tower'", "activated", json!(["tower"])),
        ("follow = 'mill', at = [700, 0, 0], range = 350", "activated", json!(["mill"])),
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

#[test]
fn explain_gives_an_actors_cell_state_and_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("world/wall.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    sandbox.write("world/prefabs/fort.toml", "packed = true\nactor = [{ id = 'wall', mesh = 'wall.obj' }]");
    sandbox.write("world/actors/fort.toml", "id = 'fort'\nprefab = 'fort'");
    sandbox.run("cook world -o pack").exits(0);
    let asked =
        ["well", "stall", "mill", "fort/wall", "towre"].map(|id| format!("do = 'explain', actor = '{id}'"));
    let steps = [&[PLAYER, SETTLE][..], &asked.each_ref().map(String::as_str)].concat();
    let [well, stall, mill, wall, slip] = sandbox.play(&steps, "--json").exits(0).json();
    assert_eq!(well, json!({ "actor": "well", "cell": "main/L0/0,0", "state": "activated", "reason": null }));
    assert_eq!(stall["reason"], "the layer `market` is unloaded");
    assert_eq!(mill["reason"], "it is 500 m from the nearest source, which reaches 50 m");
    assert!(wall["reason"].as_str().unwrap().contains("`fort` is a packed prefab"), "{wall}");
    assert!(slip["cell"].is_null() && slip["reason"].as_str().unwrap().ends_with("did you mean `tower`?"));
    let text = sandbox.play(&steps, "").exits(0).out;
    assert!(text.contains("stall is unloaded in main/L0/0,0+market: the layer"), "{text}");
}

#[test]
fn height_is_that_of_the_activated_terrain() {
    let sandbox = Sandbox::new();
    sandbox.write("world/slope.r16", [0, 0, 255, 255, 0, 0, 255, 255]);
    let terrain = "id = 'slope', heightmap = 'slope.r16', spacing = 10, height_range = [0, 20]";
    sandbox.write("world/actors/ground.toml", format!("terrain = [{{ {terrain} }}]"));
    sandbox.run("cook world -o pack").exits(0);
    let height = "do = 'height', at = [2.5, 0, 5]";
    let [before, after] = sandbox.play(&[height, PLAYER, SETTLE, height], "--json").exits(0).json();
    assert_eq!(before, json!({ "at": [2.5, 0.0, 5.0], "height": null }));
    assert!((after["height"].as_f64().unwrap() - 5.0).abs() < 1e-6, "{after}");
}

#[test]
fn a_server_leaves_out_client_only_grids() {
    let sandbox = Sandbox::new();
    let settings = std::fs::read_to_string(sandbox.path("world/world.toml")).unwrap();
    sandbox.write("world/world.toml", settings.replace("cell_size = 8", "cell_size = 8, client_only = true"));
    sandbox.run("cook world -o pack").exits(0);
    let steps = [PLAYER, SETTLE, REPORT, "do = 'explain', actor = 'chair'"];
    let [report, chair] = sandbox.play(&steps, "--json --server").exits(0).json();
    assert_eq!(report["activated"], json!(["bench", "well"]));
    assert_eq!(chair["reason"], "its grid is client-only, and this is a server");
}

#[test]
fn the_help_lists_every_step() {
    let sandbox = Sandbox::cooked();
    let help = sandbox.run("run --help").exits(0).out;
    let words: Vec<_> = help.split(|c: char| !c.is_alphabetic() && c != '_').collect();
    let steps = sandbox.play(&["do = 'zzzzzz'"], "").exits(1).err;
    let listed = steps.split("the choices are").nth(1).unwrap().lines().next().unwrap();
    for word in listed.split('`').skip(1).step_by(2) {
        assert!(words.contains(&word), "`{word}` is not in the help");
    }
}
