//! Mistakes in schedules, conditions, spawners, portals and smart objects; and those keys in prefabs.

use super::*;

const SETTINGS: &str = "
conditions = ['wanted']
layer = [{ name = 'lamps' }]
component.person.fields = { hp = 'u32', friend = 'soft_actor' }
schedule = [{ name = 'day' }, { name = 'morning', inherits = ['day'] }, { name = 'night' }]
smart_object = [{ name = 'bench' }]
";
const GRIDS: &str = "grid = [{ name = 'main', cell_size = 9, loading_range = 9 },
    { name = 'inn', space = 'inn', cell_size = 9, loading_range = 9 }]";

/// `keys` follow the line with the id of the actor `a`.
fn actor(settings: &str, keys: &str) -> Outcome {
    read(&[
        ("world.toml", &format!("{settings}{SETTINGS}")),
        ("prefabs/guard.toml", "spawnable = true\nid = 'body'\nposition = [0, 1, 0]"),
        ("prefabs/wolf.toml", "spawnable = true\nid = 'body'"),
        ("prefabs/empty.toml", "spawnable = true"),
        (
            "prefabs/house.toml",
            "actor = [{ id = 'bed', marker = true, spawner = { prefab = 'guard', actor = 'owner' } }, \
            { id = 'sign', soft_references = ['owner'] }]",
        ),
        ("actors/a.toml", &format!("id = 'a'\n{keys}")),
        (
            "actors/b.toml",
            "actor = [{ id = 'bed', spawner = { prefab = 'wolf', actor = 'rex' } }, { id = 'ghost', editor_only = true }]",
        ),
    ])
}

#[test]
fn a_condition_is_refused_exactly_if_it_can_never_hold() {
    for (when, may_hold) in [
        ("any = []", false),
        ("not = {}", false),
        ("schedule = 'morning', not.schedule = 'day'", false),
        ("schedule = 'day', not.schedule = 'morning'", true),
        ("all = [{ schedule = 'day' }, { schedule = 'night' }]", true),
        ("fact = 'x', at_least = 3, at_most = 2", false),
        ("fact = 'x', at_least = 2, at_most = 2", true),
        ("all = [{ fact = 'x', is = 1 }, { fact = 'x', is = 2 }]", false),
        ("all = [{ fact = 'x', is = 1 }, { fact = 'y', is = 2 }]", true),
        ("all = [{ fact = 'x' }, { fact = 'x', is = false }]", false),
        ("all = [{ fact = 'x', is = 'a' }, { fact = 'x', at_least = 0 }]", false),
        ("not.any = [{ fact = 'x', at_most = 1 }, { fact = 'x', at_least = 2 }]", true),
        ("all = [{ from = '08:00', to = '12:00' }, { from = '12:00', to = '08:00' }]", false),
        ("all = [{ days = ['sun'], from = 23, to = 1 }, { days = ['mon'] }]", true),
        ("all = [{ days = ['sat'], from = 23, to = 1 }, { days = ['mon'] }]", false),
        ("days = []", false),
        ("game = 'wanted', any = [{ not.game = 'wanted' }, { days = [] }]", false),
        ("game = 'wanted', any = [{ not.game = 'wanted' }, { fact = 'x' }]", true),
    ] {
        let expected = ["Error a.toml:2: this condition can never hold"];
        actor("", &format!("marker.when = {{ {when} }}")).says(&expected[usize::from(may_hold)..]);
    }
}

#[test]
fn a_mistake_in_a_fixture_is_told_once_where_it_is_written() {
    let deep = format!("marker.when = {}{{}}{}", "{ not = ".repeat(15), " }".repeat(15));
    for (keys, expected) in [
        ("marker.when.schedule = 'nigth'", "a.toml:2: unknown schedule `nigth` (did you mean `night`?)"),
        ("marker.when.game = 'wonted'", "unknown condition `wonted` (did you mean `wanted`?)"),
        ("marker.when.at_least = 2", "`at_least` compares a fact, and there is none here"),
        ("marker.when.days = ['Mondy']", "`Mondy` is not a day (did you mean `monday`?)"),
        ("marker.when.from = '25:00'", "`25:00` is not a time of day"),
        ("marker.when = { from = 6, to = '06:00' }", "`from` and `to` are the same time"),
        ("marker.data.grid = [[1]]", "`grid` takes a list with no list in it"),
        (&deep, "conditions nest over the limit of 15"),
        ("smart_object = 'bensh'", "unknown smart object `bensh` (did you mean `bench`?)"),
        ("spawner = 'gaurd'", "unknown prefab `gaurd` (did you mean `guard`?)"),
        ("spawner = 'house'", "the prefab `house` is not spawnable"),
        ("spawner = 'empty'", "the prefab `empty` has no actor"),
        ("spawner = { prefab = 'guard', components.person.hq = 1 }", "field `hq` (did you mean `hp`?)"),
        (
            "spawner = { prefab = 'guard', components.person.friend = 'bad' }",
            "Warning a.toml:2: unknown actor `bad`",
        ),
        ("spawner = { prefab = 'guard', actor = 'rex' }", "the spawners of `rex` name different prefabs"),
        (
            "spawner = { prefab = 'guard', actor = 'bed' }",
            "a.toml:2 b.toml:1: the id `bed` belongs to the spawned actor `bed`",
        ),
        (
            "spawner = { prefab = 'guard', actor = 'rex/tail' }",
            "the id `rex/tail` belongs to the spawned actor `rex`",
        ),
        ("spawner = { prefab = 'guard', respawn = -1 }", "`respawn` takes a number from 0"),
        ("portal = 'bad'", "unknown actor `bad` (did you mean `bed`?)"),
        ("portal = 'ghost'", "`ghost` is editor-only"),
        ("portal = 'bed'", "both ends of this portal are in the space `world`"),
    ] {
        actor("", keys).says(&[expected]);
    }
}

#[test]
fn a_mistake_in_the_declarations_is_told_once_where_it_is_written() {
    for (text, expected) in [
        ("calendar.start = 'noon'", "`noon` is not a day"),
        ("calendar.speed = -1", "`speed` takes a number from 0"),
        ("conditions = ['a', 'a']", "the condition `a` is declared twice"),
        (
            "schedule = [{ name = 'a', inherits = ['b'] }, { name = 'b', inherits = ['a'] }]",
            "inherits from itself",
        ),
        (
            "schedule = [{ name = 'dusk', inherits = ['dusc'] }]",
            "unknown schedule `dusc` (did you mean `dusk`?)",
        ),
        ("schedule = [{ name = 'a', preload = ['b'] }]", "unknown layer `b`"),
        ("schedule = [{ name = 'a', policy = 'additive' }]", "this one has no `times`"),
        ("schedule = [{ name = 'a', times = { days = [] } }]", "these `times` never come"),
        ("schedule = [{ name = 'a', environment.time_of_day = 'dusk' }]", "`dusk` is not a time of day"),
        (
            "smart_object = [{ name = 'a', slot = [{ name = 'b' }, { name = 'b' }] }]",
            "the slot `b` is declared twice",
        ),
        (
            "smart_object = [{ name = 'a', requires = ['b'], slot = [{ forbids = ['b'] }] }]",
            "both requires and forbids `b`",
        ),
        (
            "smart_object = [{ name = 'a', when.fact = 'b', slot = [{ when.not.fact = 'b' }] }]",
            "can never hold",
        ),
    ] {
        read(&[("world.toml", text)]).says(&[expected]);
    }
}

#[test]
fn a_space_that_no_portal_leads_into_draws_a_warning() {
    let warning = ["Warning world.toml:2: no portal leads from the space `world` to the space `inn`"];
    actor(GRIDS, "").says(&warning);
    actor(GRIDS, "grid = 'inn'\nportal = { to = 'bed', one_way = true }").says(&warning);
    actor(GRIDS, "grid = 'inn'\nportal = 'bed'").says(&[]);
}

#[test]
fn a_character_is_named_in_the_file_that_names_it() {
    let characters = |world: &Authored| {
        let spawners = world.fittings.values().flat_map(|it| &it.spawner);
        Vec::from_iter(spawners.map(|it| (it.character.clone(), it.offset.translation.y)))
    };
    let world = actor("", "prefab = 'house'").says(&[]);
    assert_eq!(characters(&world), [("a/owner".into(), 1.0), ("rex".into(), 0.0)]);
    assert_eq!(world.actor("a/sign").soft_references, ["a/owner"]);

    let overrides = "overrides = { sign.soft_references = [], bed = { marker = false, spawner = { prefab = 'wolf', actor = 'rex' } } }";
    let world = actor("", &format!("prefab = 'house'\n{overrides}")).says(&[]);
    assert_eq!(characters(&world), [("rex".into(), 0.0), ("rex".into(), 0.0)]);
    assert!(world.fittings.values().all(|it| it.marker.is_none()));
}

#[test]
fn packing_and_spawning_say_that_they_lose_fixtures() {
    for (mark, expected) in [
        ("packed", "markers, spawners, smart objects and portals"),
        ("spawnable", "a spawned copy of `camp` has no marker"),
    ] {
        let prefab = format!("{mark} = true\nid = 'fire'\nmarker = true");
        read(&[("prefabs/camp.toml", &prefab), ("actors/a.toml", "id = 'a'\nprefab = 'camp'")])
            .says(&[expected]);
    }
}
