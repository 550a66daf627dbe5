//! `cook --shard` and `trim`, with cooks in processes of their own.

use std::fs;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::sandbox::{Ran, Sandbox};

const CELLS: u64 = 12;

fn with_proxies() -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = "grid = [{ name = 'main', cell_size = 32, loading_range = 50, proxy = 'near' }]
        proxy_layer = [{ name = 'near', style = 'merged', cell_size = 32, loading_range = 200 }]
        minimap = {}";
    let actor = |nth| {
        format!("[[actor]]\nid = 'sign{nth}'\nmesh = 'sign.obj'\nposition = [{}, 0, 5]\n", nth * 32 + 5)
    };
    sandbox.write("world/world.toml", settings);
    sandbox.write("world/sign.obj", "v 0 0 0\nv 2 0 0\nv 0 2 2\nf 1 2 3\n");
    sandbox.write("world/actors/all.toml", String::from_iter((0..CELLS).map(actor)));
    sandbox
}

/// Cells built and skipped, by all builders together.
fn work(receipt: &Value) -> [u64; 2] {
    let builds = receipt["builds"].as_array().unwrap();
    ["built", "skipped"].map(|key| builds.iter().map(|count| count[key].as_u64().unwrap()).sum())
}

fn side_by_side(sandbox: &Sandbox, lines: [String; 3]) -> [Value; 3] {
    std::thread::scope(|scope| {
        let running = lines.map(|line| scope.spawn(move || sandbox.run(&line)));
        running.map(|thread| thread.join().unwrap()).map(|ran: Ran| ran.exits(0).json::<1>()[0].clone())
    })
}

fn index(sandbox: &Sandbox, pack: &str) -> Vec<u8> {
    fs::read(sandbox.path(pack).join("pack.index")).unwrap()
}

#[test]
fn shards_on_separate_machines_leave_nothing_to_build_once_their_caches_are_merged() {
    let sandbox = with_proxies();
    let shards = side_by_side(
        &sandbox,
        [1, 2, 3].map(|it| format!("cook world --shard {it}/3 --cache cache{it} --json")),
    );
    assert_eq!(shards.each_ref().map(work), [[2 * CELLS / 3, 0]; 3]);
    for root in ["cache1", "cache2", "cache3"].map(|name| sandbox.path(name)) {
        for entry in WalkDir::new(&root).min_depth(2) {
            let path = entry.unwrap().into_path();
            sandbox.write(
                &format!("merged/{}", path.strip_prefix(&root).unwrap().display()),
                fs::read(&path).unwrap(),
            );
        }
    }
    fs::rename(sandbox.path("world"), sandbox.path("elsewhere")).unwrap();
    let [merged] = sandbox.run("cook elsewhere -o pack --cache merged --json").exits(0).json();
    assert_eq!(work(&merged), [0, 2 * CELLS]);
    sandbox.run("cook elsewhere -o clean --no-cache").exits(0);
    assert_eq!(index(&sandbox, "pack"), index(&sandbox, "clean"));
}

#[test]
fn cooks_that_share_a_cache_at_once_give_the_bytes_of_a_clean_one() {
    let sandbox = with_proxies();
    side_by_side(&sandbox, [1, 2, 3].map(|it| format!("cook world -o pack{it} --json")));
    sandbox.run("cook world -o clean --no-cache").exits(0);
    assert!(["pack1", "pack2", "pack3"].iter().all(|pack| index(&sandbox, pack) == index(&sandbox, "clean")));
}

#[test]
fn a_shard_that_can_keep_nothing_fails() {
    let sandbox = with_proxies();
    sandbox.run("cook world --shard 1/2 --cache world/sign.obj").exits(1).says("cannot write to the cache");
    sandbox.run("cook world/sign.obj --shard 1/2").exits(1).says("there is none");
    ["0/2", "3/2", "1", "1/0"]
        .iter()
        .for_each(|it| _ = sandbox.run(&format!("cook world --shard {it}")).exits(2));
}

#[test]
fn trimming_deletes_entries_and_nothing_else() {
    let sandbox = with_proxies();
    sandbox.run("cook world -o pack --cache cache").exits(0);
    ["cache/notes.txt", "cache/ab/notes.txt"].iter().for_each(|name| sandbox.write(name, "mine"));
    let [trimmed] = sandbox.run("trim cache --to 0 --json").exits(0).json();
    assert!(trimmed["kept_bytes"] == json!(0) && trimmed["deleted_bytes"].as_u64() > Some(0));
    assert_eq!(
        WalkDir::new(sandbox.path("cache")).into_iter().flatten().filter(|it| it.path().is_file()).count(),
        2
    );
    sandbox.run("trim nowhere --to 1GiB").exits(1).says("nowhere");
}
