//! Expanding prefabs, and refusing to.

use cellstream::pack::{GridId, LayerId};
use glam::DVec3;

use super::{Folder, read};
use crate::source::ActorIndex;

const TWO_MILLS: (&str, &str) =
    ("actors/a.toml", "actor = [{ id = 'east', prefab = 'mill' },\n{ id = 'west', prefab = 'mill' }]");

/// A world that places `p0`, in which each prefab holds `width` instances of the next.
fn chain(length: usize, width: usize, leaf: &str) -> Folder {
    let folder = Folder::with(&[("actors/a.toml", "id = 'top'\nprefab = 'p0'")]);
    for level in 0..length {
        let child = |n| format!("[[actor]]\nid = '{n}'\nprefab = 'p{}'\n", level + 1);
        folder.write(&format!("prefabs/p{level}.toml"), (0..width).map(child).collect::<String>());
    }
    folder.write(&format!("prefabs/p{length}.toml"), leaf);
    folder
}

#[test]
fn nested_children_compose_transforms_and_ids() {
    let world = read(&[
        ("actors/a.toml", "id = 'farm'\nposition = [5000, 0, 0]\nrotation = [90, 90, 0]\nprefab = 'farm'"),
        (
            "prefabs/farm.toml",
            "[[actor]]\nid = 'barn'\nposition = [400, 0, 0]\nscale = 2\nprefab = 'rural/barn'",
        ),
        ("prefabs/rural/barn.toml", "[[actor]]\nid = 'cow'\nposition = [0, 150, 0]"),
    ])
    .says(&[]);
    assert_eq!(world.ids(), ["farm", "farm/barn", "farm/barn/cow"]);
    assert!(world.actors[2].transform.translation.abs_diff_eq(DVec3::new(5300.0, 0.0, -400.0), 1e-9));
}

#[test]
fn children_add_layers_and_inherit_what_they_leave_out() {
    let settings = "layer = [{ name = 'town' }, { name = 'night' }]
        grid = [{ name = 'a', cell_size = 8, loading_range = 8 }, { name = 'b', cell_size = 8, loading_range = 8 }]";
    let actors = "actor = [{ id = 'm', prefab = 'mill', layers = ['night'], grid = 'b', spatial = false },
                           { id = 'sketch', prefab = 'mill', editor_only = true }]";
    let mill = "actor = [{ id = 'plain' }, { id = 'own', layers = ['town'], grid = 'a', spatial = true }]";
    let world =
        read(&[("world.toml", settings), ("actors/a.toml", actors), ("prefabs/mill.toml", mill)]).says(&[]);
    assert_eq!(world.ids(), ["m", "m/plain", "m/own"]);
    let streaming = |id| (world.actor(id).layers.clone(), world.actor(id).grid, world.actor(id).spatial);
    assert_eq!(streaming("m/plain"), (vec![LayerId(1)], GridId(1), false));
    assert_eq!(streaming("m/own"), (vec![LayerId(0), LayerId(1)], GridId(0), true));
}

#[test]
fn a_reference_means_a_sibling_and_only_a_soft_one_can_mean_an_actor_of_the_world() {
    let world = read(&[
        TWO_MILLS,
        ("actors/b.toml", "actor = [{ id = 'lever' }, { id = 'sun', references = ['east/door'] }]"),
        ("prefabs/gear.toml", "id = 'cog'"),
        (
            "prefabs/mill.toml",
            "actor = [{ id = 'door', references = ['lever', 'lever/cog'], soft_references = ['lever', 'sun'] },
                      { id = 'lever', prefab = 'gear' }]",
        ),
    ])
    .says(&[]);
    assert_eq!(world.references_of("west/door"), ["west/lever", "west/lever/cog"]);
    assert_eq!(world.actor("west/door").soft_references, ["west/lever", "sun"]);
    assert_eq!(world.references_of("sun"), ["east/door"]);
}

#[test]
fn a_hard_reference_out_of_a_prefab_is_an_error_even_if_it_is_never_placed() {
    let mill = "actor = [{ id = 'door', references = ['sun', 'gear/cgo', 'gaer/cog'] }, { id = 'gear', prefab = 'gear' }]";
    for actors in ["", TWO_MILLS.1] {
        let sun = ("actors/sun.toml", "id = 'sun'\nspatial = false");
        read(&[
            ("actors/a.toml", actors),
            sun,
            ("prefabs/mill.toml", mill),
            ("prefabs/gear.toml", "id = 'cog'"),
        ])
        .says(&[
            "Error mill.toml:1: the prefab `mill` has no actor `sun` (a hard reference cannot leave a prefab",
            "has no actor `gear/cgo` (did you mean `gear/cog`?)",
            "has no actor `gaer/cog` (did you mean `gear/cog`?)",
        ]);
    }
}

#[test]
fn ids_stay_when_a_prefab_is_reordered_or_edited() {
    let [door, lever, roof] =
        ["door", "lever", "roof"].map(|id| format!("[[actor]]\nid = '{id}'\ntags = ['{id}']\n"));
    for mill in [format!("{door}{lever}"), format!("{roof}{lever}scale = 2\n{door}parent = 'roof'")] {
        let world = read(&[TWO_MILLS, ("prefabs/mill.toml", &mill)]).says(&[]);
        for (id, tag) in [("east/door", "door"), ("east/lever", "lever"), ("west/door", "door")] {
            assert_eq!(world.actor(id).tags, [tag]);
        }
    }
}

#[test]
fn a_spawnable_prefab_is_also_expanded_at_the_origin() {
    let cart = "spawnable = true
        [[actor]]\nid = 'bed'\nreferences = ['axle/wheel']\nsoft_references = ['axle', 'miller', 'ghost']
        [[actor]]\nid = 'axle'\nposition = [0, 1, 0]\nprefab = 'axle'\noverrides.wheel.position = [2, 0, 0]";
    let world = read(&[
        ("actors/a.toml", "actor = [{ id = 'miller', mesh = 'man.obj' }, { id = 'c', prefab = 'cart', editor_only = true }]"),
        ("prefabs/axle.toml", "id = 'wheel'\nmesh = 'wheel.obj'"),
        ("prefabs/cart.toml", cart),
        ("prefabs/coin.toml", "spawnable = false\nid = 'coin'"),
        ("man.obj", ""),
        ("wheel.obj", ""),
    ])
    .says(&["Warning cart.toml:5 a.toml:1: unknown actor `ghost`"]);
    let [cart] = &world.spawnables[..] else { panic!() };
    let [bed, _, wheel] = &cart.actors[..] else { panic!() };
    assert_eq!((&*cart.name, &*wheel.id, world.ids()), ("cart", "axle/wheel", vec!["miller"]));
    assert!(cart.origin < bed.origin);
    assert_eq!(wheel.transform.translation, DVec3::new(2.0, 1.0, 0.0));
    assert_eq!(world.models[wheel.model.unwrap().index()].name, "wheel.obj");
    assert_eq!(bed.references, [ActorIndex(2)]);
    assert_eq!(bed.soft_references, ["axle", "miller", "ghost"]);
}

#[test]
fn a_mistake_in_a_prefab_is_reported_once_however_often_it_is_placed() {
    let mill =
        "actor = [{ id = 'door', references = ['levre'] },\n{ id = 'lever', mesh = 'x' },\n{ id = 'lever' }]";
    read(&[TWO_MILLS, ("prefabs/mill.toml", mill)]).says(&[
        "mill.toml:1: the prefab `mill` has no actor `levre` (did you mean `lever`?)",
        "mill.toml:2: the file `x` does not exist",
        "mill.toml:3 mill.toml:2: the actor `lever` is declared twice",
    ]);
}

#[test]
fn children_lost_to_an_error_are_not_reported_as_unknown() {
    let user = ("actors/b.toml", "id = 'b'\nreferences = ['east/door']");
    read(&[TWO_MILLS, user, ("prefabs/mill.toml", "[[actor]\nid = 'door'")]).says(&["invalid TOML"]);
    read(&[TWO_MILLS, user]).says(&["a.toml:1: unknown prefab `mill`", "a.toml:2: unknown prefab `mill`"]);
}

#[test]
fn a_duplicate_instance_is_one_error_and_a_child_can_collide() {
    let others = ("actors/b.toml", "actor = [{ id = 'east', prefab = 'mill' },\n{ id = 'west/door' }]");
    read(&[TWO_MILLS, others, ("prefabs/mill.toml", "id = 'door'")]).says(&[
        "b.toml:1 a.toml:1: the actor `east` is declared twice",
        "b.toml:2 mill.toml:1: the actor `west/door` is declared twice",
    ]);
}

#[test]
fn a_cycle_is_one_error_that_names_each_file_in_it() {
    let world = chain(2, 1, "id = 'back'\nprefab = 'p0'")
        .read()
        .says(&["p2.toml:2 p0.toml:3 p1.toml:3: the prefab `p0` contains itself"]);
    assert_eq!(world.ids(), ["top"]);
}

#[test]
fn nesting_is_allowed_up_to_its_limit() {
    assert_eq!(chain(31, 1, "id = 'leaf'").read().says(&[]).actors.len(), 33);
    chain(32, 1, "id = 'leaf'")
        .read()
        .says(&["takes the world over the limit of 32 prefabs inside one another"]);
    chain(500, 1, "id = 'leaf'").read().says(&["over the limit of 32 prefabs inside one another"]);
}

#[test]
fn exponential_growth_is_refused_before_it_happens() {
    chain(20, 10, "id = 'leaf'").read().says(&["takes the prefab `p13` over the limit of 16000000 actors"]);
    let heavy = format!("id = 'leaf'\ntags = {:?}", vec!["t".repeat(1000); 100]);
    chain(6, 10, &heavy).read().says(&["over the limit of 4 GiB of actor data"]);
}

#[test]
fn limits_hold_after_placing() {
    let top = format!("id = '{}'\nprefab = 'p'\nscale = 1e6", "a".repeat(1000));
    let cases = [
        ("id = 'c'\nposition = [0, 0, -2000]", "has a `position` 2e9 m out"),
        ("id = 'c'\nextent = [1, 2000, 1]", "has an `extent` of 2e9 m"),
        ("id = 'c'\nscale = -2000", "has a `scale` of 2e9"),
        ("id = 'twenty-four_bytes_of_id_'", "has an id of 1025 bytes"),
    ];
    for (child, expected) in cases {
        let world = read(&[("actors/a.toml", &top), ("prefabs/p.toml", child)]).says(&[expected]);
        assert_eq!(world.actors.len(), 1);
    }
}
