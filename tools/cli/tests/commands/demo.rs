//! `demo`, on a small world.

use std::fs;

use crate::sandbox::{Ran, Sandbox};

const DEMO: &str = "demo --actors 1234 --seconds 1 --json";

#[test]
fn the_demo_streams_its_world_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let temporary = sandbox.path("temporary");
    fs::create_dir(&temporary).unwrap();
    let mut command = sandbox.command(DEMO);
    command.env("TMPDIR", &temporary).env("TMP", &temporary);

    let [figures] = Ran::of(command).exits(0).json();
    assert_eq!([&figures["actors"], &figures["frames"]], [1234, 60]);
    assert!(
        figures["arrived_actors"].as_u64() > Some(1234),
        "the cellar, the festival and proxies all arrive"
    );
    for key in ["triangles", "bytes_read", "peak_bytes"] {
        assert!(figures[key].as_u64() > Some(0), "{key}");
    }
    for land in ["authored", "generated"].map(|key| &figures["strolls"][key]) {
        assert!(land["metres"].as_f64() > Some(400.0) && land["arrivals"].as_u64() > Some(20), "{land}");
    }
    assert!(["p50", "p90", "p99", "max"].map(|key| figures["frame_ms"][key].as_f64().unwrap()).is_sorted());
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
}

#[test]
fn a_second_demo_replaces_the_first_and_the_seed_decides_the_pack() {
    let sandbox = Sandbox::new();
    sandbox.write("out/notes.txt", "mine");
    let [first, other, again] = [1, 2, 1].map(|seed| {
        sandbox.run(&format!("{DEMO} --out out --seed {seed}")).exits(0);
        sandbox.run("inspect out/pack --groups --json").exits(0).out
    });
    assert!(first == again && first != other);
    assert_eq!(fs::read_to_string(sandbox.path("out/notes.txt")).unwrap(), "mine");
}

#[test]
fn the_demo_spares_what_it_did_not_write() {
    let sandbox = Sandbox::new();
    let spares = |out: &str, file: &str| {
        let path = format!("{out}/{file}");
        sandbox.write(&path, "mine");
        sandbox.run(&format!("{DEMO} --out {out}")).exits(1).says(file.rsplit('/').next().unwrap());
        assert_eq!(fs::read_to_string(sandbox.path(&path)).unwrap(), "mine");
    };
    spares("a", "world/world.toml");
    spares("b", "pack/pack.index");
    spares("c", "demo-files.json");
    spares("d", "trace.json");
    sandbox.run(&format!("{DEMO} --out edited")).exits(0);
    spares("edited", "world/prefabs/farm.toml");
    sandbox.run("verify edited/pack").exits(0);
}
