//! What one instance changes in its prefab's children.

use cellstream::pack::{LayerId, Value};
use glam::DVec3;

use super::{Outcome, read};

/// Reads `actors` beside a farm that holds a mill, and overrides its door.
fn with_farm(actors: &str) -> Outcome {
    let settings = "layer = [{ name = 'town' }, { name = 'night' }]
        component.door.fields = { open = 'bool', hp = 'u32', key = 'string' }\ncomponent.bell.fields = { note = 'u32' }";
    let mill =
        "[[actor]]\nid = 'door'\nposition = [1, 0, 0]\nscale = 2\ntags = ['oak']\nreferences = ['lever']
        components.door = { open = true, hp = 1, key = 'iron' }
        [[actor]]\nid = 'lever'\n[[actor]]\nid = 'knob'\nparent = 'lever'";
    let farm = "id = 'mill'\nprefab = 'mill'\n[overrides.door]\ncomponents.door = { hp = 2, key = 'brass' }";
    let files = [("world.toml", settings), ("prefabs/mill.toml", mill), ("prefabs/farm.toml", farm)];
    read(&[&files[..], &[("actors/a.toml", actors), ("red.obj", "")]].concat())
}

#[test]
fn an_override_replaces_its_keys_in_one_instance_only() {
    let world = with_farm(
        "[[actor]]\nid = 'east'\nprefab = 'mill'\nposition = [100, 0, 0]\nlayers = ['town']
         [actor.overrides.door]\nposition = [0, 5, 0]\nmesh = 'red.obj'\ntags = []\nlayers = ['night']\nreferences = []
         [[actor]]\nid = 'west'\nprefab = 'mill'",
    )
    .says(&[]);
    let (east, west) = (world.actor("east/door"), world.actor("west/door"));
    assert_eq!(
        (east.transform.translation, east.transform.matrix3.x_axis.x),
        (DVec3::new(100.0, 5.0, 0.0), 2.0)
    );
    assert!(east.model.is_some() && east.tags.is_empty() && east.references.is_empty());
    assert_eq!(east.layers, [LayerId(0), LayerId(1)]);
    assert_eq!((west.transform.translation, west.model, &*west.tags[0]), (DVec3::X, None, "oak"));
}

#[test]
fn the_outer_override_wins_and_component_fields_merge() {
    let text = "id = 'f'\nprefab = 'farm'\n[overrides.'mill/door']\ncomponents = { door.hp = 3, bell = {} }";
    let world = with_farm(text).says(&[]);
    let [(_, bell), (_, door)] = &world.actor("f/mill/door").components[..] else { panic!() };
    assert_eq!(door, &[Value::Bool(true), Value::U32(3), Value::String("brass".into())]);
    assert_eq!(bell, &[Value::U32(0)]);
}

#[test]
fn a_reference_in_an_override_means_what_it_does_in_that_file() {
    let text = "actor = [{ id = 'lever' },
        { id = 'f', prefab = 'farm', overrides.'mill/door' = { references = ['lever', 'f/mill/knob'], soft_references = ['lever'] } }]";
    let world = with_farm(text).says(&[]);
    assert_eq!(world.references_of("f/mill/door"), ["lever", "f/mill/knob"]);
    assert_eq!(world.actor("f/mill/door").soft_references, ["lever"]);
}

#[test]
fn a_removed_child_takes_its_own_with_it_and_cannot_be_referenced() {
    assert_eq!(with_farm("id = 'f'\nprefab = 'farm'\noverrides.mill.remove = true").says(&[]).ids(), ["f"]);
    let world = with_farm("id = 'm'\nprefab = 'mill'\noverrides.lever.remove = true")
        .says(&["Error mill.toml:6 a.toml:1 a.toml:3: `m/lever` is removed by an override"]);
    assert_eq!(world.ids(), ["m", "m/door"]);
}

#[test]
fn an_outer_override_can_bring_back_what_an_inner_one_removes() {
    let world = read(&[
        ("prefabs/mill.toml", "id = 'door'"),
        ("prefabs/ruin.toml", "id = 'mill'\nprefab = 'mill'\noverrides.door.remove = true"),
        ("actors/a.toml", "id = 'a'\nprefab = 'ruin'\noverrides.'mill/door'.remove = false"),
        ("actors/b.toml", "id = 'b'\nprefab = 'ruin'"),
    ]);
    assert_eq!(world.says(&[]).ids(), ["a", "a/mill", "a/mill/door", "b", "b/mill"]);
}

#[test]
fn each_mistake_in_an_override_is_one_error() {
    let cases = [
        ("mil.scale = 2", "a.toml:3: the prefab `farm` has no actor `mil` (did you mean `mill`?)"),
        ("'mill/dor'.scale = 2", "has no actor `mill/dor` (did you mean `mill/door`?)"),
        ("'mill/window' = {}", "(the choices are `door`, `knob`, `lever`)"),
        ("mill.scael = 2", "unknown key `scael` (did you mean `scale`?)"),
        ("mill.prefab = 'farm'", "an override cannot set `prefab`"),
        ("mill.overrides.door = {}", "(name a nested child by its whole id"),
        ("mill.mesh = 'gone.obj'", "the file `gone.obj` does not exist"),
        ("mill = false", "`mill` takes a table, not `false`"),
    ];
    for (line, expected) in cases {
        with_farm(&format!("id = 'f'\nprefab = 'farm'\noverrides.{line}")).says(&[expected]);
    }
    with_farm("id = 'f'\noverrides.door = {}").says(&["this actor has no `prefab`"]);
    with_farm("id = 'f'\nprefab = 'fram'\noverrides.door = {}").says(&["unknown prefab `fram`"]);
    with_farm("[[actor]]\nid = 'f'\nprefab = 'mill'\n[overrides.door]")
        .says(&["write `[actor.overrides.NAME]`"]);
}

#[test]
fn the_overrides_in_an_unused_prefab_are_checked() {
    let farm = "id = 'mill'\nprefab = 'mill'\noverrides.dor = {}\noverrides.door.references = ['sun']";
    read(&[("prefabs/mill.toml", "id = 'door'"), ("prefabs/farm.toml", farm)]).says(&[
        "farm.toml:3: the prefab `mill` has no actor `dor`",
        "farm.toml:4: the prefab `farm` has no actor `sun`",
    ]);
}
