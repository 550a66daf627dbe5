//! Grids, presets, and the proxy layer that an actor asks for.

use cellstream::pack::{Coverage, Grid, GridId, GridSet, Shape, State};
use glam::DVec3;

use super::read;
use crate::source::ProxyChoice;

const GRIDS: &str = "[[grid]]\nname = 'main'\ncell_size = 64\nloading_range = 192\nproxy = 'far'
    [[grid]]\nname = 'grass'\ncell_size = 8\nloading_range = 24\norigin = [1, 2, 3]\nkind = '3d'
    priority = -2\nblocking = true\nclient_only = true
    [[proxy_layer]]\nname = 'far'\ncell_size = 256\nloading_range = 2000\n";

#[test]
fn a_grid_keeps_every_key() {
    let world = read(&[("world.toml", GRIDS)]).says(&[]);
    let grass = Grid::default()
        .name("grass".into())
        .cell_size(8.0)
        .loading_range(24.0)
        .unload_margin(2.0)
        .origin(DVec3::new(1.0, 2.0, 3.0))
        .is_3d(true)
        .priority(-2)
        .blocking(true)
        .client_only(true)
        .proxy_of(None)
        .space("world".into());
    assert_eq!(world.settings.grids[..2], [Grid::default(), grass]);
    assert_eq!(world.recipe.default_proxies, [Some(GridId(2)), None]);
}

#[test]
fn each_mistake_in_a_grid_is_one_error() {
    let slips = [
        ("'3d'", "'3D'", "world.toml:11: `kind` cannot be `3D` (did you mean `3d`?)"),
        ("[1, 2, 3]", "[1, 2]", "`origin` takes three numbers"),
        ("-2", "0.5", "`priority` takes a whole number"),
        ("proxy = 'far'", "proxy = 'fra'", "unknown proxy layer `fra` (did you mean `far`?)"),
    ];
    for (right, wrong, expected) in slips {
        read(&[("world.toml", &GRIDS.replace(right, wrong))]).says(&[expected]);
    }
}

#[test]
fn a_layer_keeps_its_priority_and_blocking() {
    let text = "layer = [{ name = 'boss', priority = 7, blocking = true }, { name = 'birds' }]";
    let layers = read(&[("world.toml", text)]).says(&[]).settings.layers;
    assert_eq!(Vec::from_iter(layers.iter().map(|it| (it.priority, it.blocking))), [(7, true), (0, false)]);
}

#[test]
fn a_preset_keeps_every_key() {
    let presets = "[[preset]]\nname = 'plain'\n[[preset]]\nname = 'scope'\nstate = 'loaded'\npriority = 3
        grids = ['main', 'grass']\nexclude_grids = ['grass']\nproxies = ['far']\nrange = 500\nrange_scale = 2\nblocking = true
        shapes = [{ range = 20 }, { sector = 30, yaw = 90, offset = [0, 2, 0], range_scale = 4 }]";
    let presets = read(&[("world.toml", &format!("{GRIDS}{presets}"))]).says(&[]).settings.presets;
    let scope = Coverage::default()
        .state(State::Loaded)
        .priority(3)
        .grids(GridSet::from_iter([GridId(0)]))
        .proxies(Some(GridSet::from_iter([GridId(2)])))
        .range(Some(500.0))
        .range_scale(2.0)
        .blocking(true)
        .shapes(vec![
            Shape::SPHERE.range(20.0),
            Shape::sector(30.0).yaw(90.0).offset([0.0, 2.0, 0.0]).range_scale(4.0),
        ]);
    assert_eq!(
        (&presets[0].coverage, &*presets[1].name, &presets[1].coverage),
        (&Coverage::default(), "scope", &scope)
    );
}

#[test]
fn each_mistake_in_a_preset_is_one_error() {
    let cases = [
        ("grids = ['far']", "unknown grid `far`"),
        ("proxies = ['main']", "unknown proxy layer `main`"),
        ("range = -1", "`range` takes a number from 0"),
        ("shapes = [{ sector = 0 }]", "`sector` takes a number above 0"),
        ("[[preset]]\nname = 'p'", "the preset `p` is declared twice"),
    ];
    for (keys, expected) in cases {
        read(&[("world.toml", &format!("{GRIDS}[[preset]]\nname = 'p'\n{keys}"))]).says(&[expected]);
    }
}

#[test]
fn a_child_takes_its_instances_proxy_unless_it_has_its_own() {
    let actors = "actor = [{ id = 'a', prefab = 'mill', proxy = 'far' }, { id = 'b', prefab = 'mill' }, { id = 'c', parent = 'a' }]";
    let mill = ("prefabs/mill.toml", "actor = [{ id = 'wall' }, { id = 'mouse', proxy = false }]");
    let world = read(&[("world.toml", GRIDS), ("actors/a.toml", actors), mill]).says(&[]);
    let far = ProxyChoice::Layer(GridId(2));
    let choices = ["a/wall", "a/mouse", "b/wall", "c"].map(|id| world.actor(id).proxy);
    assert_eq!(choices, [far, ProxyChoice::None, ProxyChoice::Default, far]);
    read(&[("actors/a.toml", "id = 'a'\nproxy = true")])
        .says(&["`proxy` takes a proxy layer's name or `false`"]);
}

#[test]
fn what_a_server_loads_cannot_need_what_it_leaves_out() {
    let wind = ("actors/wind.toml", "id = 'wind'\nspatial = false\ngrid = 'grass'");
    for spatial in [true, false] {
        let text = |grid| format!("id = 'a'\nreferences = ['wind']\nspatial = {spatial}\ngrid = '{grid}'");
        read(&[("world.toml", GRIDS), wind, ("actors/a.toml", &text("grass"))]).says(&[]);
        read(&[("world.toml", GRIDS), wind, ("actors/a.toml", &text("main"))]).says(&[
            "Error a.toml:2 wind.toml:1: `a` cannot stream with `wind`: a server leaves out the client-only grid `grass`",
        ]);
    }
}
