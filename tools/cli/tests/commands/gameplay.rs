//! Schedules, characters, markers and slots from scripts, and `inspect --schedule`, on the quest example's world.

use std::path::Path;

use serde_json::json;

use crate::sandbox::{REPORT, Ran, SETTLE, Sandbox};

const OUTDOORS: &str = "do = 'source', name = 'player', at = [0, 0, 0], grids = ['outdoors']";

fn quest() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut cook = sandbox.command("cook -o pack");
    cook.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/quest/world"));
    Ran::of(cook).exits(0);
    sandbox
}

#[test]
fn a_script_plays_the_quest_and_resumes_it() {
    let sandbox = quest();
    let first = [
        OUTDOORS,
        "do = 'schedule', name = 'rumour', policy = 'additive'",
        "do = 'set', actor = 'mira', field = 'person.trust', value = 4",
        SETTLE,
        "do = 'markers', at = [0, 0, 0], range = 30, tags = ['quest']",
        "do = 'detach', actor = 'mira'",
        "do = 'schedule', name = 'raid', policy = 'solo'",
        SETTLE,
        "do = 'destroy', actor = 'raider'",
        "do = 'claim', actor = 'mira', tags = ['seat']",
        "do = 'claim', actor = 'ambush', object = 'lookout', slot = 'right'",
        "do = 'source', name = 'player', at = [600, 0, 0]",
        SETTLE,
        "do = 'use', actor = 'mira', object = 'lookout'",
        "do = 'time', to = 'tue 07:00'",
        "do = 'frames', count = 1",
        "do = 'save', file = 'slot.json'",
    ];
    let [map, granted, refused] = sandbox.play(&first, "--json").exits(0).json();
    let marker = &map["markers"][0];
    assert_eq!(
        json!([marker["label"], marker["space"], marker["door"], marker["doors"]]),
        json!(["Find Mira", "cellar", "inn_door", 2])
    );
    assert_eq!(marker["shown_at"], json!([20.0, 0.0, 10.0]));
    assert_eq!(
        json!([granted["object"], granted["slot"], refused["claimed"]]),
        json!(["lookout", "left", false])
    );

    let second = [
        "do = 'load', file = 'slot.json'",
        "do = 'source', name = 'player', at = [600, 0, 0]",
        SETTLE,
        "do = 'slots'",
        "do = 'characters'",
        "do = 'schedules'",
        "do = 'unclaim', actor = 'mira', object = 'lookout'",
        "do = 'attach', actor = 'mira'",
        "do = 'respawn', actor = 'raider'",
        OUTDOORS,
        SETTLE,
        REPORT,
        "do = 'get', actor = 'mira', field = 'person.trust'",
        "do = 'time', to = '09:00'",
        "do = 'end_schedule', name = 'raid'",
        SETTLE,
        "do = 'schedules'",
    ];
    let [slots, people, raid, report, trust, morning] = sandbox.play(&second, "--json").exits(0).json();
    let seat = json!({ "name": "left", "position": [599.5, 30.4, 0.0], "status": "in_use", "agent": "mira" });
    assert_eq!(slots["objects"][0]["slots"][0], seat);
    assert_eq!(people["characters"]["mira"]["position"], seat["position"]);
    assert_eq!(
        json!([people["characters"]["raider"]["killed"], raid["environment"]["weather"]]),
        json!([true, "storm"])
    );
    assert_eq!(report["activated"], json!(["ambush", "barricade", "inn_door", "raider", "raider/lantern"]));
    assert_eq!(
        json!([trust["value"], morning["calendar"], morning["in_force"]]),
        json!([4, "tuesday 09:00", ["market_day", "rumour"]])
    );
    assert!(sandbox.play(&second, "").exits(0).out.contains("mira detached, raider killed"));
}

#[test]
fn a_script_is_told_of_all_its_unknown_names_before_it_plays() {
    let steps = [
        "do = 'schedule', name = 'riad', policy = 'sole'",
        "do = 'condition', name = 'wanted', value = true",
        "do = 'detach', actor = 'mara'",
        "do = 'claim', actor = 'mira', object = 'lookout', slot = 'lift'",
        "do = 'use', actor = 'mira', object = 'stall'",
        "do = 'markers', range = 5, space = 'celler'",
        "do = 'time'",
    ];
    let sandbox = quest();
    let told = [
        "`raid`?",
        "`solo`?",
        "no condition `wanted`",
        "`mira`?",
        "`left`?",
        "no smart object `stall`",
        "`cellar`?",
        "found 9 mistakes",
    ];
    told.into_iter().fold(sandbox.play(&steps, "").exits(1), Ran::says);
    sandbox.play(&["do = 'claim', actor = 'mira'"], "").exits(1).says("`mira` is not in play");
    sandbox
        .play(&["do = 'use', actor = 'mira', object = 'lookout'"], "")
        .exits(1)
        .says("has not claimed the slot");
}

#[test]
fn inspect_previews_what_schedules_make_live() {
    let sandbox = quest();
    let [open] = sandbox.run("inspect pack --json --schedule market_day rumour").exits(0).json();
    assert_eq!(
        json!([open["activated"], open["loaded"], open["other_actors"]]),
        json!([["stall"], ["barricade"], 7])
    );
    assert_eq!(
        json!([open["spawners"]["live"], open["markers"]["live"]]),
        json!([["hiding_place"], ["mira", "stall"]])
    );
    assert_eq!(open["layers"]["barricades"]["state"], "loaded");
    let parts =
        ["unlayered", "activated", "loaded", "spawned"].map(|part| open["bytes"][part].as_u64().unwrap());
    assert!(!parts.contains(&0) && open["bytes"]["total"] == parts.iter().sum::<u64>(), "{open}");

    let [raid] = sandbox.run("inspect pack --schedule raid --json").exits(0).json();
    assert_eq!(
        json!([raid["activated"], raid["spawners"]["live"], raid["markers"]["live"]]),
        json!([["barricade"], ["ambush", "hiding_place"], []])
    );
    let actors = |flags: &str| {
        sandbox.run(&format!("inspect pack --at 0,0 --json {flags}")).exits(0).json::<1>()[0]["actors"]
            .clone()
    };
    assert_eq!([actors(""), actors("--schedule raid")], [9, 11]);
    sandbox.run("inspect pack --schedule riad").exits(1).says("did you mean `raid`?");
}
