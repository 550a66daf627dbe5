//! Actors with a `parent`.

use cellstream::pack::{GridId, LayerId};
use glam::DVec3;

use super::read;

const WORLD: (&str, &str) = (
    "world.toml",
    "grid = [{ name = 'main', cell_size = 8, loading_range = 8 }, { name = 'far', cell_size = 8, loading_range = 8 }]
     layer = [{ name = 'night' }, { name = 'day' }]",
);

#[test]
fn a_child_is_relative_to_its_parent_and_streams_like_it_in_any_order() {
    let text = "actor = [{ id = 'flame', parent = 'lamp', position = [0, 1, 0] },
        { id = 'lamp', parent = 'cart', position = [1, 0, 0], layers = ['night'] },
        { id = 'cart', position = [10, 0, 0], rotation = [0, 90, 0], scale = 2, layers = ['night'], grid = 'far', spatial = false }]";
    let world = read(&[WORLD, ("actors/a.toml", text)]).says(&[]);
    let flame = world.actor("flame");
    assert_eq!(world.position_of("flame"), DVec3::new(10.0, 2.0, -2.0));
    assert_eq!((&flame.layers[..], flame.grid, flame.spatial), (&[LayerId(0)][..], GridId(1), false));
    assert_eq!(world.actors[flame.parent.unwrap().index()].id, "lamp");
}

#[test]
fn parents_are_found_among_siblings_and_inside_instances() {
    let mill = "actor = [{ id = 'knob', parent = 'door', position = [0, 0, 1] }, { id = 'door', position = [0, 1, 0] }]";
    let actors = "actor = [{ id = 'wreath', parent = 'mill/knob', position = [0, 0, 4] }, { id = 'door' },
        { id = 'mill', prefab = 'mill', parent = 'hill', overrides.door.position = [0, 2, 0] }, { id = 'hill', position = [7, 0, 0] }]";
    let world = read(&[("prefabs/mill.toml", mill), ("actors/a.toml", actors)]).says(&[]);
    assert_eq!(world.position_of("wreath"), DVec3::new(7.0, 2.0, 5.0));
    assert_eq!(world.actor("mill/door").parent, None);
}

#[test]
fn a_child_of_an_editor_only_actor_is_editor_only() {
    let text = "actor = [{ id = 'pin', parent = 'note' }, { id = 'note', editor_only = true }]";
    assert!(read(&[("actors/a.toml", text)]).says(&[]).actors.is_empty());
}

#[test]
fn each_mistake_in_an_attachment_is_one_error() {
    let cases = [
        ("parent = 'crat'", "b.toml:2: unknown actor `crat` (did you mean `cart`?)"),
        ("parent = 'b'", "b.toml:2: the actor `b` is attached to itself"),
        ("parent = 'c'", "c.toml:2 b.toml:2: the actor `b` is attached to itself"),
        ("parent = 'b/door'\nprefab = 'mill'", "the actor `b` is attached to itself"),
        ("parent = 'cart/door'", "b.toml:2 a.toml:4: the parent `cart/door` is removed by an override"),
        (
            "parent = 'cart'\nlayers = ['day']",
            "`b` streams with its parent `cart`, so it cannot differ in `layers`",
        ),
        ("parent = 'cart'\ngrid = 'far'\nspatial = false", "cannot differ in `grid` and `spatial`"),
    ];
    for (keys, expected) in cases {
        read(&[
            WORLD,
            ("prefabs/mill.toml", "id = 'door'"),
            (
                "actors/a.toml",
                "id = 'cart'\nlayers = ['night']\nprefab = 'mill'\noverrides.door.remove = true",
            ),
            ("actors/b.toml", &format!("id = 'b'\n{keys}")),
            ("actors/c.toml", "id = 'c'\nparent = 'b'"),
        ])
        .says(&[expected]);
    }
}

#[test]
fn attachments_in_an_unused_prefab_are_checked() {
    let mill =
        "actor = [{ id = 'a', parent = 'b' },\n{ id = 'b', parent = 'a' },\n{ id = 'c', parent = 'hill' }]";
    read(&[("prefabs/mill.toml", mill), ("actors/a.toml", "id = 'hill'")]).says(&[
        "mill.toml:2 mill.toml:1: the actor `a` is attached to itself",
        "mill.toml:3: the prefab `mill` has no actor `hill` (a child can be attached only within its prefab",
    ]);
}

#[test]
fn a_chain_may_be_of_any_length() {
    let link = |n| format!("[[actor]]\nid = 'a{n}'\nparent = 'a{}'\nposition = [1, 0, 0]\n", n + 1);
    let text = (0..50_000).map(link).collect::<String>() + "[[actor]]\nid = 'a50000'";
    assert_eq!(read(&[("actors/a.toml", &text)]).says(&[]).position_of("a0").x, 50_000.0);
}
