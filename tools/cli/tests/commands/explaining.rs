//! `why`, `diff`, and where `inspect` finds a pack's bytes.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Each of a list of objects as its kind and name.
fn named(list: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    list.as_array().unwrap().iter().map(|it| text(&it["kind"]) + " " + &text(&it["name"])).collect()
}

#[test]
fn why_gives_the_shortest_chain_from_a_root_or_an_actor() {
    let sandbox = Sandbox::new();
    let assets = "asset = [
        { id = 'lair', file = 'menu.bin', root = true, links = ['cave'] },
        { id = 'cave', file = 'menu.bin', links = ['lair', 'roar'] },
    ]";
    sandbox.write("world/assets/more.toml", assets);
    sandbox.write("world/hut.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3");
    sandbox.write("world/actors/hut.toml", "id = 'hut'\nmesh = 'hut.obj'");
    sandbox.run("cook world -o pack").exits(0);
    let why = |line: &str| sandbox.run(&format!("why pack {line} --json")).exits(0).json::<1>()[0].take();

    let roar = why("roar.ogg");
    assert_eq!(named(&roar["chain"]), ["entry boss", "entry roar", "file roar.ogg"]);
    assert_eq!([&roar["roots"], &roar["cells"], &roar["chain"][2]["bytes"]], [2, 0, 8]);
    assert_eq!(named(&why("roar --from lair")["chain"]), ["entry lair", "entry cave", "entry roar"]);
    assert_eq!(named(&why("boss")["chain"]), ["entry boss"]);
    assert_eq!(named(&why("splash")["chain"]), ["cell main/L0/0,0", "actor well", "entry splash"]);
    assert_eq!(named(&why("hut.obj")["chain"])[1..], ["actor hut", "model hut.obj"]);
    assert!(sandbox.run("why pack roar").exits(0).out.contains("-> roar"));

    sandbox.run("why pack rooar").exits(1).says("did you mean `roar`?");
    sandbox.run("why pack notes").exits(1).says("the pack has no asset `notes`");
    sandbox.run("why pack roar --from menu").exits(1).says("`menu`").says("`boss`, `lair`");
}

#[test]
fn diff_lists_what_changed_and_sizes_the_patch() {
    let sandbox = Sandbox::new();
    sandbox.write("world/boss.bin", noise(1, 500_000));
    sandbox.write("world/assets/more.toml", "asset = [{ id = 'old', file = 'roar.ogg', root = true }]");
    sandbox.run("cook world -o old").exits(0);
    let [same] = sandbox.run("diff old old --json").exits(0).json();
    assert_eq!([&same["added"], &same["removed"], &same["changed"]], [&json!([]); 3]);
    assert!(same["added_groups"] == 0 && same["patch_bytes"] == same["index_bytes"], "{same}");

    sandbox.write("world/menu.bin", noise(2, 50_000));
    sandbox.write("world/assets/more.toml", "asset = [{ id = 'new', file = 'roar.ogg', root = true }]");
    sandbox.run("cook world -o new").exits(0);
    let [diff] = sandbox.run("diff old new --json").exits(0).json();
    let lists = ["added", "removed", "changed"].map(|list| named(&diff[list]));
    assert_eq!(lists, [["entry new"], ["entry old"], ["file menu.bin"]]);
    assert_eq!([&diff["added_roots"], &diff["removed_roots"]], [&json!(["new"]), &json!(["old"])]);
    assert_eq!([&diff["added_groups"], &diff["removed_groups"]], [2, 2]);
    assert!((50_000..55_000).contains(&diff["patch_bytes"].as_u64().unwrap()), "{diff}");
    assert!(sandbox.run("diff old new").exits(0).out.contains("file menu.bin"));
    sandbox.run("diff old world").exits(1).says("world");
}

#[test]
fn inspect_weighs_groups_and_roots() {
    let sandbox = Sandbox::new();
    // Each root of a ladder links to the two below it, so a sum over links would count groups many times.
    let rungs = (0..30_usize).map(|nth| {
        sandbox.write(&format!("world/rung{nth}"), noise(nth as u64, 5000));
        let links = Vec::from_iter((nth.saturating_sub(2)..nth).map(|below| format!("rung{below}")));
        format!("[[asset]]\nid = 'rung{nth}'\nfile = 'rung{nth}'\nroot = true\nlinks = {links:?}\n")
    });
    sandbox.write("world/assets/ladder.toml", String::from_iter(rungs));
    sandbox.write("world/boss.bin", noise(99, 300_000));
    sandbox.run("cook world -o pack").exits(0);

    let [summary] = sandbox.run("inspect pack --json").exits(0).json();
    let column = |list: &str, key: &str| {
        Value::from_iter(summary[list].as_array().unwrap().iter().map(|each| each[key].clone()))
    };
    assert_eq!(column("size_classes", "groups"), json!([8, 30, 0, 0, 1, 0, 0]));
    let rungs = (21..30).rev().map(|nth| format!("rung{nth}"));
    assert_eq!(column("heaviest_roots", "name"), Value::from_iter(["boss".into()].into_iter().chain(rungs)));
    assert_eq!(summary["heaviest_roots"][1]["groups"], 30);
    assert!(sandbox.run("inspect pack").exits(0).out.contains("heavy root    boss"));

    let steps = ["do = 'request', asset = 'rung29'", "do = 'settle'", "do = 'report'"];
    let [report] = sandbox.play(&steps, "--json").exits(0).json();
    assert_eq!(report["reads"], summary["heaviest_roots"][1]["reads"]);
}

#[test]
fn a_copy_is_counted_and_explained_by_its_original() {
    let sandbox = Sandbox::new();
    ["boss.bin", "menu.bin"].iter().for_each(|file| sandbox.write(&format!("world/{file}"), noise(1, 9000)));
    let [summary] = sandbox.run("cook world -o pack --json").exits(0).json();
    assert_eq!([&summary["stripped_bytes"], &summary["deduplicated_bytes"]], ["notes.txt".len(), 9000]);
    let mut originals = ["boss.bin", "menu.bin"].map(|file| {
        let [reason] = sandbox.run(&format!("why pack {file} --json")).exits(0).json();
        assert_eq!(reason["roots"], 2);
        assert_eq!(reason["chain"][1]["name"], reason["copy_of"].as_str().unwrap_or(file));
        reason["copy_of"].is_null()
    });
    originals.sort_unstable();
    assert_eq!(originals, [false, true]);
}
