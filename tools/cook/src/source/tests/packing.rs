//! Packed prefabs.

use glam::{DAffine3, DVec3};

use super::{Outcome, read};

const WALLS: [&str; 4] = [
    "[[actor]]\nid = 'north'\nmesh = 'wall.obj'\nposition = [0, 0, -5]\n",
    "[[actor]]\nid = 'south'\nmesh = 'wall.obj'\nposition = [0, 0, 5]\nrotation = [0, 180, 0]\n",
    "[[actor]]\nid = 'top'\nprefab = 'roof'\nposition = [0, 3, 0]\n",
    "[[actor]]\nid = 'gable'\nmesh = 'wall.obj'\nparent = 'top'\n",
];

fn with_house(house: &str, actors: &str) -> Outcome {
    let roof = ("prefabs/roof.toml", "packed = true\nid = 'slates'\nmesh = 'roof.obj'\nscale = [1, 2, 1]");
    let files =
        [("prefabs/house.toml", house), ("actors/a.toml", actors), ("wall.obj", ""), ("roof.obj", "")];
    read(&[&files[..], &[roof, ("world.toml", "layer = [{ name = 'town' }]")]].concat())
}

fn packed(children: &[&str]) -> String {
    format!("packed = true\n{}", children.concat())
}

#[test]
fn each_model_becomes_one_batch_that_draws_what_the_children_would() {
    let actor = "id = 'h'\nprefab = 'house'\nposition = [1e6, 0, 0]\nrotation = [0, 30, 0]\nlayers = ['town']
        overrides.north.position = [0, 0, -6]";
    let (loose, world) =
        (with_house(&WALLS.concat(), actor).says(&[]), with_house(&packed(&WALLS), actor).says(&[]));
    assert_eq!(world.ids(), ["h", "h/#wall.obj", "h/#roof.obj"]);
    assert_eq!(world.actor("h/#wall.obj").layers, world.actor("h").layers);

    let expected =
        ["h/gable", "h/north", "h/south", "h/top/#roof.obj"].map(|id| loose.actor(id).placements());
    let expected: Vec<DAffine3> = expected.into_iter().flatten().collect();
    assert_eq!(world.copies().len(), 4);
    assert!(world.copies().iter().zip(expected).all(|(copy, expected)| copy.abs_diff_eq(expected, 1e-9)));
}

#[test]
fn reordering_the_prefab_leaves_its_batches_as_they_were() {
    let mut reversed = WALLS;
    reversed.reverse();
    let [one, other] =
        [WALLS, reversed].map(|it| with_house(&packed(&it), "id = 'h'\nprefab = 'house'").says(&[]));
    assert_eq!(one.actor("h/#wall.obj").instances, other.actor("h/#wall.obj").instances);
}

#[test]
fn what_is_dropped_is_one_warning_however_often_it_is_placed() {
    let house = packed(&[
        WALLS[0],
        "tags = ['cold']\nreferences = ['seat']\n[[actor]]\nid = 'seat'\nlayers = ['town']",
    ]);
    let world = with_house(&house, "actor = [{ id = 'a', prefab = 'house' }, { id = 'b', prefab = 'house' }]").says(&[
        "Warning house.toml:1 house.toml:9 house.toml:7 house.toml:3 house.toml:9: the packed prefab `house` keeps only \
         meshes, and drops `layers`, `references`, `tags`, actors with no mesh",
    ]);
    assert_eq!(world.ids(), ["a", "a/#wall.obj", "b", "b/#wall.obj"]);
    assert!(world.actors.iter().all(|actor| actor.tags.is_empty() && actor.references.is_empty()));
}

#[test]
fn a_merged_child_cannot_be_named() {
    let actors = "actor = [{ id = 'h', prefab = 'house' },
        { id = 'a', references = ['h/north'] },\n{ id = 'b', parent = 'h/south' },\n{ id = 'c', soft_references = ['h/top/slates'] }]";
    with_house(&packed(&WALLS), actors).says(&[
        "Error a.toml:2 house.toml:1: `h/north` is merged into the batches of a packed prefab",
        "Error a.toml:3 house.toml:1: the parent `h/south` is merged",
        "Warning a.toml:4 roof.toml:1: `h/top/slates` is merged",
    ]);
}

#[test]
fn a_prefab_can_be_both_packed_and_spawnable() {
    let world = with_house(&format!("spawnable = true\n{}", packed(&WALLS[..1])), "").says(&[]);
    let [batch] = &world.spawnables[0].actors[..] else { panic!() };
    assert_eq!((&*batch.id, batch.instances[0].translation), ("#wall.obj", DVec3::NEG_Z * 5.0));
}
