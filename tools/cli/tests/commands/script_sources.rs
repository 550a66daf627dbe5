//! Destinations, watches and prefetching, from scripts.

use serde_json::json;

use crate::sandbox::{PLAYER, REPORT, SETTLE, Sandbox};

const PREPARE: &str = "do = 'prepare', name = 'player', at = [1000, 0, 0]";
const WARM_UP: &str = "do = 'wait', destination = 'player'";

#[test]
fn a_destination_stays_hidden_until_it_is_committed_or_cancelled() {
    let sandbox = Sandbox::cooked();
    for (end, expected) in [("commit", json!(["tower"])), ("cancel", json!(["bench", "chair", "well"]))] {
        let end = format!("do = '{end}', name = 'player'");
        let steps = [PLAYER, SETTLE, PREPARE, WARM_UP, REPORT, &end, SETTLE, REPORT];
        let [waited, warm, after] = sandbox.play(&steps, "--json").exits(0).json();
        let counts = json!({
            "watch": "destination", "source": "player",
            "ready": 1, "pending": 0, "failed": 0, "left_out": 0, "absent": 0, "complete": true,
        });
        assert_eq!(waited, counts);
        assert_eq!(
            [&warm["activated"], &warm["loaded"]],
            [&json!(["bench", "chair", "well"]), &json!(["tower"])]
        );
        assert_eq!([&after["activated"], &after["loaded"]], [&expected, &json!([])]);
    }
}

#[test]
fn a_teleport_ends_with_its_cells_activated_and_keeps_what_it_does_not_set() {
    let wide = "do = 'source', name = 'player', at = [-900, 0, 0], range = 300";
    let (far, home) = ("at = [750, 0, 0]", "at = [0, 0, 0], preset = 'indoors'");
    let [far, home] = [far, home].map(|keys| format!("do = 'teleport', name = 'player', {keys}"));
    let steps = [wide, &far, REPORT, &home, SETTLE, REPORT];
    let [far, home] = Sandbox::cooked().play(&steps, "--json").exits(0).json();
    assert_eq!(far["activated"], json!(["mill", "tower"]));
    assert_eq!(home["activated"], json!(["chair"]));
}

#[test]
fn a_move_after_a_commit_starts_from_the_destination() {
    // From the origin this would take more frames than a script may.
    let crawl = "do = 'move', name = 'player', to = [1000.001, 0, 0], speed = 0.001";
    let steps = [PLAYER, PREPARE, "do = 'commit', name = 'player'", crawl, SETTLE, REPORT];
    let [report] = Sandbox::cooked().play(&steps, "--json").exits(0).json();
    assert_eq!(report["activated"], json!(["tower"]));
}

#[test]
fn progress_runs_no_frame_and_wait_runs_until_nothing_is_pending() {
    let region = "do = 'wait', region = [[600, 0, 9], [0, 0, 0]], state = 'loaded'";
    let steps = [PLAYER, "do = 'progress', source = 'player'", "do = 'wait'", region];
    let counts = Sandbox::cooked().play(&steps, "--json").exits(0).json().map(|tally| {
        json!([tally["watch"], tally["ready"], tally["pending"], tally["left_out"], tally["complete"]])
    });
    let expected = [
        json!(["source", 0, 2, 0, false]),
        json!(["world", 2, 0, 0, true]),
        json!(["region", 2, 0, 1, false]),
    ];
    assert_eq!(counts, expected);
}

#[test]
fn catch_up_ends_a_blocking_lag() {
    let blocking = format!("{PLAYER}, blocking = true");
    let steps = [&blocking, "do = 'frames', count = 1", REPORT, "do = 'catch_up'", REPORT];
    let [late, caught_up] = Sandbox::cooked().play(&steps, "--json --jobs 1").exits(0).json();
    assert_eq!([&late["lag"], &caught_up["lag"]], ["blocking", "none"]);
    assert_eq!(caught_up["activated"], json!(["bench", "chair", "well"]));
}

#[test]
fn a_goal_or_a_velocity_fills_the_cache_and_no_list() {
    let sandbox = Sandbox::cooked();
    for (keys, is_cached) in [
        ("goal = [0, 0, 0]", true),
        ("velocity = [100, 0, 0]", true),
        ("velocity = [100, 0, 0], lookahead = 0.5", false),
    ] {
        let source = format!("do = 'source', name = 'player', at = [-200, 0, 0], {keys}");
        let [report] = sandbox.play(&[&source, SETTLE, REPORT], "--json").exits(0).json();
        assert_eq!(report["cached_bytes"] != 0, is_cached, "{keys}");
        assert_eq!([&report["activated"], &report["loaded"]], [&json!([]); 2], "{keys}");
    }
}

#[test]
fn a_move_prefetches_ahead_and_ends_at_rest() {
    let source = "do = 'source', name = 'player', at = [-220, 0, 0], haunts = 0, lookahead = 20";
    let travel = "do = 'move', name = 'player', to = [-200, 0, 0], speed = 10";
    // The market lies ahead too, so a source that kept its velocity would read that as well.
    let market = "do = 'layer', name = 'market', state = 'loaded'";
    let steps = [source, travel, SETTLE, REPORT, market, SETTLE, REPORT];
    let [moved, rested] = Sandbox::cooked().play(&steps, "--json").exits(0).json();
    assert!(moved["reads"] != 0 && moved["cell_loads"] == 0, "{moved}");
    assert_eq!(rested["reads"], moved["reads"]);
}
