//! Changing actors and facts from scripts, and saving them.

use serde_json::json;

use crate::sandbox::{PLAYER, REPORT, SETTLE, Sandbox};

fn keep() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("world/world.toml", "[component.door]\npersist = true\nfields = { hp = 'f32', uses = 'u32' }");
    let door = "tags = ['door'], components.door = { hp = 100 }";
    let actors =
        format!("actor = [{{ id = 'gate', {door} }}, {{ id = 'vault', position = [9000, 0, 0], {door} }}]");
    sandbox.write("world/actors/all.toml", actors);
    sandbox.write(
        "world/prefabs/cart.toml",
        "spawnable = true\nactor = [{ id = 'wheel', assets = ['splash'] }]",
    );
    sandbox.run("cook world -o pack").exits(0);
    sandbox
}

#[test]
fn changes_go_through_a_save_of_either_form() {
    let sandbox = keep();
    for file in ["slot.sav", "slot.json"] {
        let [save, load] = ["save", "load"].map(|step| format!("do = '{step}', file = '{file}'"));
        let changes = [
            "do = 'set', actor = 'vault', field = 'door.hp', value = 0.1",
            "do = 'set', actor = 'vault', field = 'position', value = [5, 0, 0]",
            "do = 'set', actor = 'vault', field = 'rotation', value = [10, 90, 0]",
            "do = 'set', actor = 'vault', field = 'scale', value = 2",
            "do = 'spawn', actor = 'mine', prefab = 'cart', at = [1, 0, 0]",
            "do = 'destroy', actor = 'gate'",
            "do = 'fact', name = 'stage', value = [1, 2]",
            &save,
        ];
        sandbox.play(&changes, "").exits(0);
        let tour = [
            &load,
            "do = 'get', actor = 'vault', field = 'door.hp'",
            "do = 'get', actor = 'vault', field = 'rotation'",
            "do = 'fact', name = 'stage'",
            PLAYER,
            SETTLE,
            REPORT,
            "do = 'explain', actor = 'gate'",
            "do = 'reset', tag = 'door', only = 'place'",
            SETTLE,
            REPORT,
        ];
        let [hp, rotation, stage, loaded, gate, reset] = sandbox.play(&tour, "--json").exits(0).json();
        assert_eq!(
            [&hp["value"], &rotation["value"], &stage["value"]],
            [&json!(0.1), &json!([10.0, 90.0, 0.0]), &json!([1, 2])]
        );
        assert_eq!(loaded["activated"], json!(["mine", "mine/wheel", "vault"]));
        assert!(loaded["assets"]["splash"].is_number());
        assert_eq!(gate["reason"], "it has been destroyed");
        assert_eq!(reset["activated"], json!(["gate", "mine", "mine/wheel"]));
    }
}

#[test]
fn a_step_that_cannot_be_done_says_why() {
    let sandbox = keep();
    for (step, words) in [
        ("do = 'get', actor = 'gate', field = 'door.hq'", "did you mean `door.hp`"),
        ("do = 'set', actor = 'gate', field = 'door.uses', value = -1", "`uses` takes `u32`, not -1"),
        ("do = 'set', actor = 'gait', field = 'door.hp', value = 1", "there is no actor `gait`"),
        ("do = 'spawn', actor = 'vault', at = [0, 0, 0]", "there is an actor `vault` already"),
        ("do = 'spawn', actor = 'new', prefab = 'card', at = [0, 0, 0]", "no prefab `card`"),
        ("do = 'load', file = 'none.sav'", "none.sav"),
    ] {
        sandbox.play(&[step], "").exits(1).says(words);
    }
}
