//! `inspect --at`.

use serde_json::json;

use crate::sandbox::{PLAYER, REPORT, SETTLE, Sandbox};

#[test]
fn it_counts_what_a_source_there_holds() {
    let sandbox = Sandbox::new();
    sandbox.write("world/splash.ogg", vec![7; 100_000]);
    sandbox.write("world/actors/sky.toml", "id = 'sky'\nspatial = false\nassets = ['roar']");
    sandbox.run("cook world -o pack").exits(0);
    let [cost] = sandbox.run("inspect pack --at 0,0 --json").exits(0).json();
    let [report] = sandbox.play(&[PLAYER, SETTLE, REPORT], "--json").exits(0).json();
    let grids = json!({ "main": { "cells": 1, "actors": 2 }, "inside": { "cells": 1, "actors": 1 } });
    assert_eq!([&cost["grids"], &cost["always"]], [&grids, &json!({ "cells": 1, "actors": 1 })]);
    assert_eq!([&cost["cells"], &cost["actors"]], [3, 4]);
    assert_eq!(cost["resident_bytes"], report["resident_bytes"]);
    assert!((1..10_000).contains(&cost["disk_bytes"].as_u64().unwrap()), "{cost}");
    assert_eq!(cost["heaviest"][0], json!({ "name": "splash.ogg", "kind": "file", "bytes": 100_000 }));
    assert!(sandbox.run("inspect pack --at 0,0").exits(0).out.contains("main: 2 actors in 1 cell"));
}

#[test]
fn the_place_the_preset_and_the_layers_take_effect() {
    let sandbox = Sandbox::cooked();
    for (flags, actors) in [
        ("--at -30,-5", 2),
        ("--at=-900,7,0", 0),
        ("--at 0,0 --layer market=loaded", 4),
        ("--at 0,0 --preset indoors", 1),
    ] {
        let [cost] = sandbox.run(&format!("inspect pack --json {flags}")).exits(0).json();
        assert_eq!(cost["actors"], actors, "{flags}");
    }
}

#[test]
fn mistakes_are_explained() {
    let sandbox = Sandbox::cooked();
    for (flags, status, words) in [
        ("--at 1", 2, "X,Z or X,Y,Z"),
        ("--at nan,0", 2, "X,Z or X,Y,Z"),
        ("--at 0,0 --layer market", 2, "NAME=activated"),
        ("--at 0,0 --groups", 2, "cannot be used with"),
        ("--preset indoors", 2, "--at"),
        ("--at 0,0 --preset indoor", 1, "did you mean `indoors`?"),
        ("--at 0,0 --layer markte=loaded", 1, "did you mean `market`?"),
    ] {
        sandbox.run(&format!("inspect pack {flags}")).exits(status).says(words);
    }
}

#[test]
fn proxies_are_counted_apart_from_actors_here_and_in_a_report() {
    let sandbox = Sandbox::new();
    let far = "name = 'far', cell_size = 64, loading_range = 900, style = 'instanced'";
    sandbox.write("land/world.toml", format!("proxy_layer = [{{ {far} }}]"));
    sandbox.write("land/hut.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let hut =
        |x| format!("[[actor]]\nid = 'hut{x}'\nposition = [{x}, 0, 0]\nmesh = 'hut.obj'\nproxy = 'far'\n");
    sandbox.write("land/actors/all.toml", hut(0) + &hut(500));
    sandbox.run("cook land -o pack").exits(0);
    let [cost] = sandbox.run("inspect pack --at 0,0 --json").exits(0).json();
    assert_eq!([&cost["actors"], &cost["proxies"]["far"]["shown"]], [1, 1]);
    let [server] = sandbox.run("inspect pack --at 0,0 --server --json").exits(0).json();
    assert_eq!(server["proxies"], json!({}));

    let [report] = sandbox.play(&[PLAYER, SETTLE, REPORT], "--json").exits(0).json();
    let lists = ["activated", "loaded", "proxies"].map(|list| report[list].clone());
    assert_eq!(lists, [json!(["hut0"]), json!([]), json!(["far/L0/7,0"])]);
}
