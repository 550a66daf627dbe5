//! `cook`, `check`, `inspect` and `verify`.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn cook_prints_what_inspect_and_verify_find() {
    let sandbox = Sandbox::new();
    let [cooked] = sandbox.run("cook world -o pack --json").exits(0).json();
    let [inspected] = sandbox.run("inspect pack --json").exits(0).json();
    assert_eq!(inspected, cooked);

    let bytes: u64 = sandbox.segments().iter().map(|path| path.metadata().unwrap().len()).sum();
    let expected = json!({
        "name": "harbour", "actors": 6, "cells": 5, "groups": 9, "roots": 2, "bytes": bytes, "triangles": 0,
        "bounds": [[1.0, 0.0, 1.0], [1000.0, 9.0, 4.0]],
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&cooked[key], value, "{key}"));
    let verified =
        json!({ "segments": sandbox.segments().len(), "groups": 9, "absent_groups": 0, "bytes": bytes });
    assert_eq!(sandbox.run("verify pack --json").exits(0).json(), [verified]);
}

#[test]
fn an_empty_world_has_no_bounds() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/world.toml", "");
    let [summary] = sandbox.run("cook empty -o pack --json").exits(0).json();
    assert_eq!((&summary["actors"], summary.get("bounds")), (&json!(0), Some(&json!(null))));
}

#[test]
fn the_group_graph_follows_debug_and_root() {
    let sandbox = Sandbox::new();
    for (flags, roots, with_boss) in [
        ("", vec!["boss", "menu"], json!(["boss", "roar"])),
        ("--debug --root boss", vec!["boss"], json!(["boss", "notes", "roar"])),
    ] {
        sandbox.run(&format!("cook world -o pack {flags}")).exits(0);
        let [graph] = sandbox.run("inspect pack --groups --json").exits(0).json();
        assert_eq!(Vec::from_iter(graph["roots"].as_object().unwrap().keys()), roots);
        let group = &graph["groups"][graph["roots"]["boss"].as_u64().unwrap() as usize];
        assert_eq!((&group["assets"], &group["needs"]), (&with_boss, &json!([])));
        assert_eq!(group["hash"].as_str().unwrap().len(), 32);
    }
}

#[test]
fn every_mistake_is_reported_and_no_pack_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("world/actors/a.toml", "id = 'a'\npostion = [0, 0, 0]\n");
    sandbox.write("world/actors/b.toml", "id = 'b'\n\ngrid = 'mian'\n");
    for line in ["check world", "cook world -o pack"] {
        sandbox.run(line).exits(1).says("a.toml:2:").says("`position`?").says("b.toml:3:").says("2 mistakes");
    }
    assert!(!sandbox.path("pack").exists());

    let [findings] = sandbox.run("check world --json").exits(1).json();
    assert_eq!((&findings["errors"], &findings["warnings"]), (&json!(2), &json!(0)));
    assert_eq!(findings["diagnostics"][1]["places"][0]["line"], 3);
}

#[test]
fn a_warning_goes_to_standard_error_and_fails_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("world/actors/a.toml", "id = 'a'\nsoft_references = ['nobody']\n");
    for line in ["check world --json", "cook world -o pack --json"] {
        let [result] = sandbox.run(line).exits(0).says("warning").says("`nobody`").json();
        assert!(result.is_object());
    }
}

#[test]
fn a_damaged_segment_is_named() {
    let sandbox = Sandbox::cooked();
    let segment = &sandbox.segments()[0];
    fs::write(segment, "cut").unwrap();
    for line in ["verify pack", "inspect pack --groups"] {
        sandbox.run(line).exits(1).says(segment.file_name().unwrap().to_str().unwrap());
    }
}

#[test]
fn a_killed_cook_leaves_a_whole_pack() {
    let sandbox = Sandbox::cooked();
    let old = sandbox.run("inspect pack --json").exits(0).out;
    let mut noise = vec![0; 24 << 20];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    sandbox.write("world/boss.bin", noise);
    let new = sandbox.run("cook world -o elsewhere --json").exits(0).out;

    let files = || fs::read_dir(sandbox.path("pack")).unwrap().count();
    let before = files();
    let mut cook = sandbox.command("cook world -o pack").stdout(Stdio::null()).spawn().unwrap();
    while files() == before && cook.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    cook.kill().unwrap();
    cook.wait().unwrap();

    // The kill nearly always lands in the first file's write, but a cook that outruns it is right too.
    assert!([&old, &new].contains(&&sandbox.run("inspect pack --json").exits(0).out));
    sandbox.run("verify pack").exits(0);
    assert_eq!(sandbox.run("cook world -o pack --json").exits(0).out, new);
    assert_eq!(files(), fs::read_dir(sandbox.path("elsewhere")).unwrap().count(), "litter is left");
}

#[test]
fn a_cook_counts_what_it_builds_and_writes_the_minimap() {
    let sandbox = Sandbox::new();
    sandbox.run("cook world -o pack --minimap map.png").exits(1).says("the pack has no minimap");

    sandbox.write("isle/world.toml", "[minimap]");
    sandbox.write("isle/sand.obj", "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3");
    sandbox.write("isle/actors/sand.toml", "id = 'sand'\nmesh = 'sand.obj'");
    for (flags, built) in [("--no-cache", 1), ("", 1), ("", 0), ("--cache other", 1), ("--no-cache", 1)] {
        let [receipt] =
            sandbox.run(&format!("cook isle -o pack --json --minimap map.png {flags}")).exits(0).json();
        assert_eq!(receipt["builds"], json!([{ "name": "minimap", "built": built, "skipped": 1 - built }]));
    }
    assert!(std::fs::read(sandbox.path("map.png")).unwrap().starts_with(b"\x89PNG"));
}
