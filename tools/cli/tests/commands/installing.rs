//! `publish`, `keygen` and `sync`, and the other commands on a pack that is partly installed.

use std::fs;

use crate::sandbox::{PLAYER, REPORT, SETTLE, Sandbox};

/// With the set `demo`, published to `site` from `full`.
fn published() -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = fs::read_to_string(sandbox.path("world/world.toml")).unwrap();
    let set = "set = [{ name = 'demo', roots = ['menu'], regions = [{ min = [0, 0], max = [9, 9] }] }]";
    sandbox.write("world/world.toml", settings + set);
    sandbox.run("cook world -o full").exits(0);
    sandbox.run("publish full -o site").exits(0);
    sandbox
}

#[test]
fn every_command_copes_with_a_set_that_was_synced_or_cooked() {
    for line in ["sync site pack --set demo", "cook world -o pack --set demo"] {
        let sandbox = published();
        sandbox.run(line).exits(0);
        let [verified] = sandbox.run("verify pack --json").exits(0).json();
        assert_eq!(verified["absent_groups"], 3, "the mill, the tower and the boss");
        for flags in ["", "--groups", "--at 500,0"] {
            sandbox.run(&format!("inspect pack {flags}")).exits(0);
        }
        sandbox.run("diff pack full").exits(0);
        sandbox.run("diff full pack").exits(0);
        sandbox.run("why pack splash").exits(0);
        let scout = "do = 'source', name = 'scout', at = [500, 0, 0]";
        let [report] = sandbox.play(&[PLAYER, scout, SETTLE, REPORT], "--json").exits(0).json();
        assert_eq!(report["activated"], serde_json::json!(["bench", "chair", "well"]));
        sandbox.play(&["do = 'request', asset = 'boss'"], "").exits(1).says("`boss` is not installed");
    }
}

#[test]
fn an_unknown_set_or_root_draws_a_suggestion() {
    let sandbox = published();
    sandbox.run("sync site pack --set dmeo").exits(1).says("did you mean `demo`?");
    sandbox.run("cook world -o pack --set dmeo").exits(1).says("did you mean `demo`?");
    sandbox.run("sync site pack --root bos").exits(1).says("did you mean `boss`?");
    sandbox.run("sync site pack --max-size 1kB").exits(1).says("over the cap");
    for flags in ["--trust 12", "--release x", "--connections 0", "--max-size big"] {
        sandbox.run(&format!("sync site pack {flags}")).exits(2);
    }
}

#[test]
fn a_new_key_signs_a_site_and_is_never_overwritten() {
    let sandbox = published();
    let [key] = sandbox.run("keygen secret --json").exits(0).json();
    sandbox.run("keygen secret").exits(1);
    let sync = format!("sync site pack --json --trust {}", key["public_key"].as_str().unwrap());
    sandbox.run(&sync).exits(1).says("not signed");
    sandbox.run("publish full -o site --key world/world.toml").exits(1).says("expected a secret key");
    let [published] = sandbox.run("publish full -o site --key secret --json").exits(0).json();
    let [synced] = sandbox.run(&sync).exits(0).json();
    assert_eq!(synced["release"], published["release"]);
}

#[test]
fn moving_one_actor_of_the_demo_makes_a_patch_of_under_a_hundredth() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --out demo --seconds 1").exits(0);
    let path = "demo/world/actors/row_0.toml";
    let text = fs::read_to_string(sandbox.path(path)).unwrap();
    let position = text.lines().find(|line| line.starts_with("position")).unwrap();
    sandbox.write(path, text.replacen(position, "position = [1000, 0, 1000]", 1));
    sandbox.run("cook demo/world -o moved --no-cache").exits(0);
    let [diff] = sandbox.run("diff demo/pack moved --json").exits(0).json();
    let [groups, patch, pack] =
        ["added_groups", "patch_bytes", "bytes"].map(|key| diff[key].as_u64().unwrap());
    assert!(groups >= 2 && patch < pack / 100, "{patch} of {pack}");
}
