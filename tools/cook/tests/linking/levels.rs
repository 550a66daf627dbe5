//! A glTF scene is a level or a prefab. `fixtures/yard.py` has Blender export the one that most of these use.

use cellstream::glam::DVec3;
use cellstream::pack::{ColliderShape, Value};
use cellstream::{ActorId, State};
use cellstream_cook::Cooker;
use serde_json::json;

use crate::game::{ADD_ON, Game, SETTINGS, activated, actor, settle};

const YARD: &[u8] = include_bytes!("fixtures/yard.glb");

fn game_with(listing: &str) -> Game {
    let game = Game::new();
    game.write("base/world.toml", format!("{listing}\n{SETTINGS}"));
    game.write("base/scenes/yard.glb", YARD);
    game
}

#[test]
fn a_blender_export_needs_no_actor_file() {
    let game = game_with("levels = ['scenes']");
    game.cook("base");
    let mut world = game.world(0.0);
    assert_eq!(activated(&world), ["mill", "yard/Lamp", "yard/Lever", "yard/gate"]);
    world.set_layer(world.settings().find_layer("fair").unwrap(), State::Activated);
    settle(&mut world);

    let [gate, stall, lamp] = ["yard/gate", "yard/Stall", "yard/Lamp"].map(|id| actor(&world, id));
    assert!(gate.transform().transform_point3(DVec3::X).abs_diff_eq(DVec3::new(4.0, 1.0, -3.0), 1e-5));
    assert!(gate.tags().eq(["wood", "heavy"]));
    assert_eq!(
        [gate.references(), gate.soft_references()],
        [[ActorId::named("yard/Lever")], [ActorId::named("mill")]]
    );
    assert_eq!(
        [gate.field("door", "hp"), gate.field("alarm", "on")],
        [Some(Value::U32(40)), Some(Value::Bool(true))]
    );
    assert_eq!((stall.position(), stall.model()), (DVec3::X * 11.0, gate.model()));
    let shapes = [gate, stall, lamp].map(|it| Some(world.asset(it.collider()?)?.collider()?.shape()));
    assert_eq!(shapes, [Some(ColliderShape::Box), Some(ColliderShape::Hull), None]);
    assert!(world.asset(world.asset(lamp.model().unwrap()).unwrap().links()[0]).unwrap().light().is_some());
}

#[test]
fn a_scene_is_a_prefab_like_any_other() {
    let game = game_with("prefabs = ['scenes/yard.glb']");
    game.write(
        "base/actors/east.toml",
        "id = 'east'\nprefab = 'yard'\nposition = [9, 0, 0]\noverrides.Lamp.remove = true",
    );
    game.cook("base");
    let world = game.world(0.0);
    assert_eq!(activated(&world), ["east", "east/Lever", "east/gate", "mill"]);
    let gate = actor(&world, "east/gate");
    assert_eq!((gate.position().x, gate.references()), (13.0, &[ActorId::named("east/Lever")][..]));
}

#[test]
fn a_level_is_cached_and_affects_only_its_own_actors() {
    let game = game_with("levels = ['scenes/yard.glb']");
    let index = || std::fs::read(game.path("base.pack/pack.index")).unwrap();
    game.cook("base");
    let uncached = index();
    for _ in 0..2 {
        game.cook_with(Cooker::new(&game.jobs).cache(game.path("cache")), "base");
        assert_eq!(index(), uncached);
    }
    let atlas = Cooker::new(&game.jobs).atlas(game.path("base")).unwrap();
    let affected = Vec::from_iter(atlas.affected_by(&[game.path("base/scenes/yard.glb")]).map(|it| it.id()));
    assert!(affected.len() == 5 && affected.iter().all(|id| id.starts_with("yard/")), "{affected:?}");
}

fn write_level(game: &Game, nodes: serde_json::Value) {
    game.write("winter/world.toml", format!("{ADD_ON}levels = ['camp.gltf']"));
    game.write("winter/camp.gltf", json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string());
}

#[test]
fn properties_attach_place_prefabs_and_override() {
    let game = Game::new();
    game.write("winter/prefabs/tent.toml", "id = 'Flap.001'");
    let tent = json!({"prefab": "tent", "overrides.Flap.001.tags": "open", "components": {"door": 1, "alarm": 0}, "grid": ""});
    write_level(
        &game,
        json!([
            {"name": "Tent", "translation": [1, 0, 0], "extras": tent},
            {"name": "Peg", "translation": [3, 0, 0], "scale": [0, 1, 1], "extras": {"id": 7, "parent": "Tent"}},
        ]),
    );
    game.cook("winter");
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);
    assert!(actor(&world, "camp/Tent/Flap.001").tags().eq(["open"]));
    let tent = actor(&world, "camp/Tent");
    assert_eq!([tent.field("door", "hp"), tent.field("alarm", "on")], [Some(Value::U32(0)), None]);
    assert_eq!(actor(&world, "camp/7").position(), DVec3::X * 3.0);
}

#[test]
fn a_component_is_switched_on_or_off_whatever_fields_are_set() {
    let game = Game::new();
    let switches = [json!(1), json!(1.0), json!(true), json!({}), json!(0), json!(0.0), json!(false)];
    let node = |(nth, switch): (usize, _)| json!({"name": nth.to_string(), "extras": {"components.door": switch, "components.door.hp": 40}});
    write_level(&game, switches.into_iter().enumerate().map(node).collect());
    game.cook("winter");
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);
    for nth in 0..7 {
        assert_eq!(
            actor(&world, &format!("camp/{nth}")).field("door", "hp"),
            (nth < 4).then_some(Value::U32(40))
        );
    }
}

#[test]
fn a_name_that_is_no_actor_of_the_level_means_one_of_the_world() {
    let game = Game::new();
    game.write("winter/actors/all.toml", "id = 'Cart'\nposition = [5, 0, 0]");
    let peg = json!({"parent": "Cart", "position": [1, 0, 0], "references": "Cart"});
    write_level(
        &game,
        json!([{"name": "Cart", "children": [1]}, {"name": "Peg", "translation": [9, 0, 0], "extras": peg}]),
    );
    game.cook("winter");
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);
    let peg = actor(&world, "camp/Peg");
    assert_eq!((peg.position().x, peg.references()), (6.0, &[ActorId::named("Cart")][..]));

    game.write("winter/prefabs/tent.toml", "id = 'Flap'");
    for parent in ["Cart", "Tent/Flap"] {
        write_level(
            &game,
            json!([{"name": "Tent", "extras": {"prefab": "tent"}}, {"name": "Peg", "extras": {"parent": parent}}]),
        );
        game.says(&["camp.gltf#Peg", "none of this scene's actors", "set `position`"]);
    }
}

#[test]
fn old_ids_are_within_the_level_unless_they_start_with_a_slash() {
    let game = Game::new();
    write_level(&game, json!([{"name": "Peg", "extras": {"renamed_from": "Pin, /fort/Peg"}}]));
    let pack = game.cook("winter");
    let renames = Vec::from_iter(pack.settings().renames.iter().map(|it| [&*it.from, &*it.to]));
    assert_eq!(renames, [["camp/Pin", "camp/Peg"], ["fort/Peg", "camp/Peg"]]);
    assert!(pack.find_actor(ActorId::named("camp/Peg")).unwrap().is_some());
}

#[test]
fn a_long_name_that_would_be_repeated_is_refused() {
    let (game, long) = (Game::new(), "a".repeat(1 << 20));
    let fields = serde_json::Map::from_iter((0..50_000).map(|nth| (nth.to_string(), json!(1))));
    write_level(&game, json!([{"name": "Peg", "extras": {"components": {&long: fields}}}]));
    game.says(&["camp.gltf#Peg", "a property in `components` is over the limit of 1024 bytes"]);

    let mesh = json!({"name": long, "primitives": [{"attributes": {"POSITION": 0}}]});
    let document =
        json!({"asset": {"version": "2.0"}, "nodes": vec![json!({"mesh": 0}); 20_000], "meshes": [mesh]});
    game.write("winter/camp.gltf", document.to_string());
    game.says(&["camp.gltf", "mesh 0: its name is over the limit of 1024 bytes"]);
}

#[test]
fn a_lod_and_a_group_are_not_actors() {
    let game = Game::new();
    let nodes = json!([
        {"name": "Rocks", "children": [1, 2]},
        {"name": "Rock", "mesh": 0},
        {"name": "Rock_LOD1", "mesh": 1},
    ]);
    let mesh = json!({"primitives": [{"attributes": {"POSITION": 0}}]});
    let mut document = json!({"asset": {"version": "2.0"}, "nodes": nodes, "meshes": [mesh, mesh]});
    document["accessors"] = json!([{"componentType": 5126, "type": "VEC3", "count": 3}]);
    write_level(&game, json!([]));
    game.write("winter/camp.gltf", document.to_string());
    assert_eq!(game.cook("winter").totals().actors, 1);
}

#[test]
fn each_mistake_names_its_file_and_node() {
    let game = Game::new();
    let turned = json!({"name": "Peg", "rotation": [0, 0.38, 0, 0.92]});
    for (nodes, words) in [
        (json!([{"name": "Peg", "extras": {"layers": "twon"}}]), "did you mean `town`?"),
        (json!([{"name": "Peg", "extras": {"components.door.hp": 0.5}}]), "`hp` takes a whole number"),
        (json!([{"name": "Peg", "extras": {"spatial": 2}}]), "`true` or `false`"),
        (json!([{"name": "Peg", "extras": {"colider": "box"}}]), "did you mean `collider`?"),
        (
            json!([{"name": "Pole"}, {"name": "Peg", "extras": {"id": "Pole"}}]),
            "`camp/Pole` is declared twice",
        ),
        (json!([{"scale": [3, 1, 1], "children": [1]}, turned]), "is sheared"),
    ] {
        write_level(&game, nodes);
        game.says(&["camp.gltf#Peg", words]);
    }
    write_level(&game, json!([{"children": [0]}]));
    game.says(&["world.toml", "cannot import `camp.gltf`", "cycle"]);
}
