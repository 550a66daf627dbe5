//! Mounting other packs from scripts.

use serde_json::json;

use crate::sandbox::{PLAYER, REPORT, SETTLE, Sandbox};

const MOUNT: &str =
    "do = 'mount', name = 'east', pack = 'isle.pack', position = [5000, 0, 0], rotation = [0, 90, 0]";
const UNMOUNT: &str = "do = 'unmount', name = 'east'";

/// With a second world, which shares an actor's id and a root's with the first.
fn two_worlds() -> Sandbox {
    let sandbox = Sandbox::cooked();
    sandbox.write(
        "isle/world.toml",
        "name = 'isle'\nlayer = [{ name = 'tide' }]\npreset = [{ name = 'near', range = 5 }]",
    );
    let actors = "actor = [{ id = 'well', position = [300, 0, 0] }, { id = 'crab', layers = ['tide'] }]";
    sandbox.write("isle/actors/all.toml", actors);
    sandbox.write("isle/assets/all.toml", "asset = [{ id = 'menu', file = 'world.toml', root = true }]");
    sandbox.run("cook isle -o isle.pack").exits(0);
    sandbox
}

#[test]
fn a_mount_streams_where_it_is_put_and_brings_its_names() {
    let steps = [
        MOUNT,
        "do = 'source', name = 'a', at = [5000, 0, -300], preset = 'near'",
        "do = 'layer', name = 'tide', state = 'activated'",
        "do = 'source', name = 'b', follow = 'crab', preset = 'near'",
        SETTLE,
        REPORT,
        "do = 'explain', actor = 'well'",
        "do = 'explain', actor = 'well', mount = 'east'",
        UNMOUNT,
        SETTLE,
        REPORT,
    ];
    let [mounted, base, guest, after] = two_worlds().play(&steps, "--json").exits(0).json();
    assert_eq!(mounted["activated"], json!(["east:crab", "east:well"]));
    assert_eq!(mounted["layers"], json!({ "market": "unloaded", "tide": "activated" }));
    assert_eq!([&base["cell"], &base["state"]], ["main/L0/0,0", "unloaded"]);
    assert_eq!([&guest["cell"], &guest["state"]], ["isle:main/L0/4,0", "activated"]);
    assert_eq!([&after["activated"], &after["resident_bytes"]], [&json!([]), &json!(0)]);
}

#[test]
fn a_mounts_requests_end_with_it_and_can_be_made_again() {
    let (own, guest) = ("do = 'request', asset = 'menu'", "do = 'request', asset = 'menu', mount = 'east'");
    let steps = [MOUNT, own, guest, SETTLE, REPORT, UNMOUNT, MOUNT, SETTLE, REPORT, guest, SETTLE, REPORT];
    let reports = two_worlds().play(&steps, "--json").exits(0).json();
    let held =
        reports.map(|report| Vec::from_iter(report["assets"].as_object().unwrap().keys().cloned()).join(" "));
    assert_eq!(held, ["isle:menu menu", "menu", "isle:menu menu"]);
}

#[test]
fn another_version_of_a_pack_can_follow_its_unmount_at_once() {
    let sandbox = two_worlds();
    sandbox.write("isle/actors/all.toml", "id = 'gull'");
    sandbox.run("cook isle -o new.pack").exits(0);
    let (old, new) =
        ("do = 'mount', name = 'east', pack = 'isle.pack'", "do = 'mount', name = 'v2', pack = 'new.pack'");
    let tide = "do = 'layer', name = 'tide', state = 'activated'";
    let steps = [old, tide, PLAYER, "do = 'frames', count = 1", UNMOUNT, new, SETTLE, REPORT];
    let [report] = sandbox.play(&steps, "--json").exits(0).json();
    assert_eq!(report["activated"], json!(["bench", "chair", "v2:gull", "well"]));
    sandbox.play(&[old, new], "").exits(1).says("script.toml:2:").says("another pack named `isle`");
}

#[test]
fn a_name_is_unknown_before_its_mount_and_excused_after_one_that_failed() {
    let (sandbox, tide) = (two_worlds(), "do = 'layer', name = 'tide', state = 'loaded'");
    sandbox.play(&[tide, MOUNT, tide], "").exits(1).says("script.toml:1:").says("found 1 mistake");
    let broken = MOUNT.replace("isle.pack", "nowhere");
    sandbox.play(&[&broken, tide, UNMOUNT], "").exits(1).says("nowhere").says("found 1 mistake");
    sandbox.play(&[MOUNT, MOUNT], "").exits(1).says("`east` is mounted already");
}

#[test]
fn a_packs_path_is_relative_to_the_script() {
    let sandbox = two_worlds();
    let steps = "{ do = 'mount', name = 'a', pack = '../isle.pack' }, { do = 'explain', actor = 'crab' }";
    sandbox.write("tours/one.toml", format!("step = [{steps}]"));
    let [crab] = sandbox.run("run pack --script tours/one.toml --json").exits(0).json();
    assert_eq!(crab["cell"], "isle:main/L0/0,0+tide");
}

#[test]
fn an_add_on_is_cooked_against_a_chosen_base_and_its_prefab_is_requested() {
    let sandbox = Sandbox::cooked();
    sandbox.write("mod/world.toml", "name = 'mod'\nbase = 'elsewhere'");
    sandbox.write("mod/prefabs/gull.toml", "spawnable = true\nid = 'beak'\nassets = ['splash']");
    sandbox.write("mod/assets/all.toml", "asset = [{ id = 'gull', file = 'world.toml', root = true }]");
    sandbox.run("check mod").exits(1).says("cannot use the base pack");
    sandbox.run("check mod --base pack").exits(0);
    sandbox.run("cook mod --base pack -o mod.pack").exits(0);
    let [graph] = sandbox.run("inspect mod.pack --groups --json").exits(0).json();
    assert!(
        graph["prefabs"]["gull"].is_u64() && graph["prefabs"]["gull"] != graph["roots"]["gull"],
        "{graph}"
    );

    let steps =
        ["do = 'mount', name = 'a', pack = 'mod.pack'", "do = 'request', prefab = 'gull'", SETTLE, REPORT];
    let [report] = sandbox.play(&steps, "--json").exits(0).json();
    assert_eq!(report["prefabs"], json!({ "mod:gull": ["beak"] }));
    assert_eq!(report["assets"], json!({ "splash": crc32fast::hash(b"splash.ogg") }));
    sandbox.run("inspect mod.pack --at 0,0").exits(1).says("`mod` links to `splash`");
}

#[test]
fn a_world_starts_with_the_mounts_that_it_declares() {
    let sandbox = two_worlds();
    sandbox
        .write("sea/world.toml", "mount = [{ name = 'east', pack = 'isle.pack', position = [5000, 0, 0] }]");
    sandbox.run("cook sea -o pack").exits(0);
    let steps = ["do = 'source', name = 'a', at = [5300, 0, 0]", SETTLE, REPORT, UNMOUNT, SETTLE, REPORT];
    let [mounted, after] = sandbox.play(&steps, "--json").exits(0).json();
    assert_eq!([&mounted["activated"], &after["activated"]], [&json!(["east:well"]), &json!([])]);
    std::fs::remove_dir_all(sandbox.path("isle.pack")).unwrap();
    sandbox.play(&steps, "").exits(1).says("isle.pack` is not a pack");
}

#[test]
fn the_base_pack_mounted_again_has_the_same_roots() {
    let again = "do = 'mount', name = 'copy', pack = 'pack', position = [5000, 0, 0]";
    let steps = [
        again,
        "do = 'request', asset = 'menu', mount = 'copy'",
        "do = 'unmount', name = 'copy'",
        SETTLE,
        REPORT,
    ];
    let [report] = Sandbox::cooked().play(&steps, "--json").exits(0).json();
    assert!(report["assets"]["menu"].is_number(), "{report}");
}
