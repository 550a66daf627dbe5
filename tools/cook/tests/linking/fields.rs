//! Fields that refer to actors and assets, from their files to a running world.

use cellstream::pack::Value;
use cellstream::{ActorId, AssetId, World};
use cellstream_cook::Cooker;
use serde_json::json;

use crate::game::{ADD_ON, Game, SETTINGS, activated, settle};

const LINK: &str =
    "component.link.fields = { hard = 'actor', soft = '[soft_actor]', sound = 'asset', loot = '[asset]' }\n";

fn field(world: &World, actor: ActorId, name: &str) -> Value {
    world.entities().field(world.entities().find(actor).unwrap(), "link", name).unwrap()
}

fn actors<const N: usize>(ids: [ActorId; N]) -> Value {
    Value::List(ids.map(|id| Value::Actor(Some(id))).into())
}

#[test]
fn they_bring_their_assets_and_hard_targets_with_or_without_a_cache() {
    let game = Game::new();
    let (settings, _) = SETTINGS.split_once("component").unwrap();
    game.write("base/world.toml", format!("{settings}{LINK}check.cluster_span = false"));
    let others = "{ id = 'lever', position = [900, 0, 0] }, { id = 'miller', position = [5000, 0, 0] }";
    let link = "{ hard = 'lever', soft = ['miller'], loot = ['creak'] }";
    game.write(
        "base/actors/all.toml",
        format!("actor = [{{ id = 'door', components.link = {link} }}, {others}]"),
    );
    for _ in 0..2 {
        game.cook_with(Cooker::new(&game.jobs).cache(game.path("cache")), "base");
        let world = game.world(0.0);
        assert_eq!(activated(&world), ["door", "lever"]);
        assert_eq!(
            ["creak", "echo", "boss"].map(|id| world.asset(AssetId::named(id)).is_some()),
            [true, true, false]
        );
        assert_eq!(field(&world, ActorId::named("door"), "soft"), actors([ActorId::named("miller")]));
    }
}

#[test]
fn an_add_ons_lead_to_its_own_mount_or_to_the_base() {
    let game = Game::new();
    game.write("winter/world.toml", format!("{ADD_ON}{LINK}"));
    game.write("winter/bell.ogg", "ding");
    game.write("winter/assets/all.toml", "asset = [{ id = 'bell', file = 'bell.ogg' }]");
    let link = "{ hard = 'dog', soft = ['mill', 'dog'], sound = 'bell', loot = ['echo', 'bell'] }";
    game.write(
        "winter/actors/all.toml",
        format!("actor = [{{ id = 'sled', components.link = {link} }}, {{ id = 'dog' }}]"),
    );
    game.cook("winter");
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);

    let [sled, dog] = ["sled", "dog"].map(|id| ActorId::owned("winter", id));
    assert_eq!(field(&world, sled, "hard"), Value::Actor(Some(dog)));
    assert_eq!(field(&world, sled, "soft"), actors([ActorId::named("mill"), dog]));
    let (echo, bell) = (AssetId::named("echo"), AssetId::named("bell").in_pack("winter"));
    assert_eq!(field(&world, sled, "sound"), Value::Asset(Some(bell)));
    assert_eq!(
        field(&world, sled, "loot"),
        Value::List([echo, bell].map(|id| Value::Asset(Some(id))).into())
    );
    assert!(world.asset(echo).is_some() && world.asset(bell).is_some());
}

#[test]
fn a_level_names_its_own_actors_without_its_prefix() {
    let game = Game::new();
    game.write("winter/world.toml", format!("{ADD_ON}{LINK}levels = ['camp.gltf']"));
    let extras = json!({"components.link.hard": "fire", "components.link.soft": "mill, fire", "components.link.loot": "echo"});
    let nodes = json!([{"name": "tent", "extras": extras}, {"name": "fire", "extras": {"tags": "warm"}}]);
    game.write("winter/camp.gltf", json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string());
    game.cook("winter");
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);

    let [tent, fire] = ["camp/tent", "camp/fire"].map(|id| ActorId::owned("winter", id));
    assert_eq!(field(&world, tent, "hard"), Value::Actor(Some(fire)));
    assert_eq!(field(&world, tent, "soft"), actors([ActorId::named("mill"), fire]));
    assert_eq!(field(&world, tent, "loot"), Value::List(vec![Value::Asset(Some(AssetId::named("echo")))]));
}
