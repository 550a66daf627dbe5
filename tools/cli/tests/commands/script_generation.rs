//! Generated land in scripts.

use serde_json::json;

use crate::sandbox::{REPORT, SETTLE, Sandbox};

const WILDS: &str = "do = 'generate', name = 'wilds', heights = [10, 20], \
                     scatter = [{ name = 'oak', density = 0.00048828125, tags = ['tree'] }]";
const FAR: &str = "do = 'source', name = 'player', at = [640032, 0, -32], range = 1";
const HEIGHT: &str = "do = 'height', at = [640032, 0, -32]";

#[test]
fn a_script_generates_land_whose_seed_and_changes_are_saved() {
    let sandbox = Sandbox::cooked();
    let fell = "do = 'destroy', actor = '10000,-1/oak#0', owner = 'wilds'";
    let steps = [WILDS, fell, FAR, SETTLE, REPORT, HEIGHT, "do = 'save', file = 'game.save'"];
    let [report, height] = sandbox.play(&steps, "--json --seed 7").exits(0).json();
    assert_eq!(report["activated"], json!(["wilds:10000,-1/ground", "wilds:10000,-1/oak#1"]));
    assert!((10.0..20.0).contains(&height["height"].as_f64().unwrap()));

    let steps = [WILDS, FAR, SETTLE, HEIGHT, "do = 'load', file = 'game.save'", SETTLE, REPORT, HEIGHT];
    let [unseeded, loaded, seeded] = sandbox.play(&steps, "--json").exits(0).json();
    assert!(unseeded != height && seeded == height && loaded["activated"] == report["activated"]);
}
