//! `cellstream save`.

use std::fs;

use serde_json::json;

use crate::sandbox::Sandbox;

const OLD: &str = r#"{"version": 1, "seed": 7, "clock": 1.5, "layers": {"market": "loaded"},
    "facts": {"stage": 1, "odds": {"f32": "nan"}}, "blocks": {"bag": {"hex": "00ff"}},
    "actors": [
        {"name": "gate", "components": {"door": {"hp": 5, "blocked_by": {"actor": "cart"}}}},
        {"name": "cart", "prefab": "wagon", "position": [1, 2, 3]}
    ]}"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", OLD);
    sandbox
}

#[test]
fn a_save_converts_both_ways_and_shows_the_same_in_either_form() {
    let sandbox = sandbox();
    let [converted] = sandbox.run("save convert old.json a.sav --json").exits(0).json();
    sandbox.run("save convert a.sav b.JSON").exits(0);
    sandbox.run("save convert b.JSON c.sav").exits(0);
    let [a, b, c] = ["a.sav", "b.JSON", "c.sav"].map(|name| fs::read(sandbox.path(name)).unwrap());
    assert_eq!((converted, &a), (json!({"actors": 2, "bytes": a.len()}), &c));

    let [shown] = sandbox.run("save show a.sav --json").exits(0).json();
    assert_eq!(shown, serde_json::from_slice::<serde_json::Value>(&b).unwrap());
    let expected = r#"seed          7
clock         1.5s
layer         market: loaded
fact          odds: NaN
fact          stage: 1
block         bag: 2 B, CRC-32 6cdbfd72
actor         cart origin: spawned from "wagon"
actor         cart position: [1.0, 2.0, 3.0]
actor         gate door.blocked_by: actor cart
actor         gate door.hp: 5
"#;
    for file in ["old.json", "a.sav"] {
        assert_eq!(sandbox.run(&format!("save show {file}")).exits(0).out, expected);
    }
}

#[test]
fn a_diff_lists_exactly_what_differs() {
    let sandbox = sandbox();
    assert_eq!(
        sandbox.run("save diff old.json old.json --json").exits(0).json(),
        [json!({"differences": []})]
    );

    // The gate still refers to the cart, of which this save has no name.
    let cart = r#""name": "cart", "prefab": "wagon", "position": [1, 2, 3]"#;
    let new = OLD.replace(cart, r#""name": "palm", "owner": "isles", "destroyed": true"#);
    sandbox.write(
        "new.json",
        new.replace(r#""stage": 1"#, r#""stage": {"u32": 1}"#).replace(r#""hp": 5"#, r#""hp": 4"#),
    );
    let expected = r#"fact          stage: I64(1) -> U32(1)
actor         cart origin: spawned from "wagon" -> (absent)
actor         cart position: [1.0, 2.0, 3.0] -> (absent)
actor         gate door.hp: 5 -> 4
actor         palm (of isles) destroyed: (absent) -> true
"#;
    assert_eq!(sandbox.run("save diff old.json new.json").exits(0).out, expected);
    let [listed] = sandbox.run("save diff old.json new.json --json").exits(0).json();
    let hp = json!({"kind": "actor", "owner": "", "name": "gate", "component": "door", "field": "hp", "old": "5", "new": "4"});
    assert_eq!(listed["differences"][3], hp);
}

#[test]
fn a_bad_save_is_named_and_replaces_nothing() {
    let sandbox = sandbox();
    sandbox.run("save convert old.json good.sav").exits(0);
    let good = fs::read(sandbox.path("good.sav")).unwrap();
    sandbox.write("cut.sav", &good[..good.len() / 2]);
    sandbox.write("typo.json", OLD.replace("prefab", "prefap"));

    sandbox.run("save show cut.sav").exits(1).says("`cut.sav`: it is damaged");
    sandbox.run("save convert typo.json good.sav").exits(1).says("`typo.json`: line 5: unknown key `prefap`");
    sandbox.run("save diff good.sav missing.sav").exits(1).says("cannot read `missing.sav`");
    sandbox.run("save show world/world.toml").exits(1).says("it is not a save");
    sandbox.run("save convert good.sav world").exits(1).says("cannot write `world`");
    sandbox.run("save show").exits(2);
    assert_eq!(fs::read(sandbox.path("good.sav")).unwrap(), good);
}
