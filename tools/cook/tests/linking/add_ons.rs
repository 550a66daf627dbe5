//! An add-on links to its base, and is cooked without the base's sources.

use std::fs;

use cellstream::jobs::Scheduler;
use cellstream::pack::{Kind, LayerLogic, Value};
use cellstream::{ActorId, AssetId, MountError, State};
use cellstream_cook::Cooker;

use crate::game::{ADD_ON, ASSETS, Game, MAT, SETTINGS, activated, settle, sorted};

/// With an add-on whose `sled` draws the base's model, and needs its own `bell`, which links to `creak`.
fn winter(x: f64) -> Game {
    let game = Game::new();
    game.write("winter/bell.ogg", "ding");
    game.write("winter/assets/all.toml", "asset = [{ id = 'bell', file = 'bell.ogg', links = ['creak'] }]");
    let keys = "mesh = 'models/mat.obj'\nassets = ['bell', 'echo']\nsoft_references = ['mill']";
    game.write("winter/actors/sled.toml", format!("id = 'sled'\nposition = [{x}, 0, 0]\n{keys}"));
    game
}

#[test]
fn it_stores_nothing_of_the_base_and_needs_only_its_pack() {
    let game = winter(500.0);
    fs::remove_dir_all(game.path("base")).unwrap();
    let pack = game.cook("winter");
    assert_eq!(game.stored(&pack), ["bell", "bell.ogg"]);
    assert_eq!(sorted(pack.imports().map(|it| it.name)), ["creak", "echo", "models/mat.obj"]);
    assert_eq!((pack.totals().triangles, pack.bounds().min.x, pack.bounds().max.x), (2, 490.0, 510.0));
}

#[test]
fn it_mounts_and_unmounts_and_shares_what_is_resident() {
    let game = winter(5.0);
    game.cook("winter");
    let mut world = game.world(0.0);
    let before = world.stats().resident_bytes;
    for _ in 0..2 {
        let mount = game.mount(&mut world).unwrap();
        assert_eq!(settle(&mut world), ["bell.ogg"]);
        assert_eq!(activated(&world), ["mill", "sled"]);
        world.unmount(mount);
        settle(&mut world);
        assert_eq!((activated(&world), world.stats().resident_bytes), (vec!["mill"], before));
    }
}

#[test]
fn it_loads_what_it_links_to_and_survives_a_recook_of_the_base() {
    let game = winter(500.0);
    game.cook("winter");
    game.write("base/echo.ogg", "a longer echo");
    game.write("base/assets/more.toml", "asset = [{ id = 'aardvark', file = 'world.toml', root = true }]");
    // Nothing of the add-on uses these.
    game.write(
        "base/world.toml",
        SETTINGS.replace("hp = 'u32'", "hp = 'f32'").replace("t = 'town'", "t = 'war'"),
    );
    game.cook("base");

    let mut world = game.world(500.0);
    let mount = game.mount(&mut world).unwrap();
    assert!(settle(&mut world).contains(&"models/red.png".into()));
    let (cell, _) = world.cells().next().unwrap();
    let sled = world.actors_in(cell).find(ActorId::named("sled")).unwrap();
    assert!(world.asset(sled.model().unwrap()).unwrap().model().is_some());
    let bytes = sorted(sled.assets().iter().map(|&id| world.asset(id).unwrap().bytes()));
    assert_eq!(bytes, [&b"a longer echo"[..], b"ding"]);
    world.unmount(mount);
    settle(&mut world);
    assert_eq!(world.stats().resident_bytes, 0);
}

#[test]
fn it_is_refused_by_a_base_that_has_lost_an_asset() {
    let game = winter(5.0);
    game.cook("winter");
    game.write("base/assets/all.toml", ASSETS.replace("'echo'", "'reverb'"));
    game.cook("base");
    let mut world = game.world(0.0);
    let refusal = game.mount(&mut world).unwrap_err();
    assert!(
        matches!(&refusal, MountError::MissingAsset { pack, asset } if pack == "winter" && asset == "echo")
    );
    settle(&mut world);
    assert_eq!(activated(&world), ["mill"]);
}

#[test]
fn it_inherits_declarations_and_adds_its_own() {
    let game = Game::new();
    let own = "layer = [{ name = 'snow', parent = 'fair', initial = 'activated' }]\n\
               component.cold.fields.degrees = 'i32'";
    game.write("winter/world.toml", format!("{ADD_ON}{own}"));
    let keys = "grid = 'inside'\nlayers = ['snow']\ncomponents = { door.hp = 7, cold.degrees = -3 }";
    game.write("winter/actors/all.toml", format!("id = 'igloo'\n{keys}"));
    let pack = game.cook("winter");
    let settings = pack.settings();
    assert_eq!((settings.layer_logic, settings.grids[1].cell_size), (LayerLogic::And, 8.0));
    assert_eq!(Vec::from_iter(settings.layers.iter().map(|it| &it.name)), ["town", "fair", "snow"]);

    let mut world = game.world(0.0);
    let mount = game.mount(&mut world).unwrap();
    settle(&mut world);
    assert_eq!(activated(&world), ["mill"]);
    world.set_layer(world.settings().find_layer("fair").unwrap(), State::Activated);
    settle(&mut world);
    let igloo = world.actors_in(world.cell_in(mount, pack.cells().next().unwrap()).unwrap()).get(0).unwrap();
    assert_eq!(
        [igloo.field("door", "hp"), igloo.field("cold", "degrees")],
        [Value::U32(7), Value::I32(-3)].map(Some)
    );
}

#[test]
fn its_own_asset_or_model_comes_before_the_bases() {
    let game = winter(5.0);
    game.write("winter/models/mat.obj", MAT.replace("mtllib all.mtl\nusemtl red\n", ""));
    game.write("winter/assets/echo.toml", "asset = [{ id = 'echo', file = 'bell.ogg' }]");
    assert_eq!(sorted(game.cook("winter").imports().map(|it| it.name)), ["creak"]);
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);
    let echo = AssetId::named("echo");
    assert_eq!(
        [echo, echo.in_pack("winter")].map(|id| world.asset(id).unwrap().bytes()),
        [&b"echo.ogg"[..], b"ding"]
    );
}

#[test]
fn every_style_of_proxy_and_the_minimap_draw_the_bases_models() {
    for style in ["instanced", "merged", "simplified", "approximated"] {
        let game = winter(300.0);
        let share = if style == "simplified" { ", max_share = 1" } else { "" };
        let layer = format!("name = 'far', cell_size = 64, loading_range = 900, style = '{style}'{share}");
        let own =
            format!("grid = [{{ name = 'main', proxy = 'far' }}]\nproxy_layer = [{{ {layer} }}]\n[minimap]");
        game.write("winter/world.toml", format!("{ADD_ON}{own}"));
        let pack = game.cook("winter");
        assert!(game.stored(&pack).iter().all(|name| !name.starts_with("models/")), "{style}");

        let (mut world, minimap) = (game.world(0.0), AssetId::named("minimap").in_pack("winter"));
        game.mount(&mut world).unwrap();
        world.request(minimap).unwrap();
        settle(&mut world);
        let (proxy, state) = world.cells().find(|&(cell, _)| world.is_proxy(cell)).unwrap();
        let model = world.actors_in(proxy).get(0).unwrap().model().unwrap();
        assert_eq!(model == AssetId::of(Kind::Model, "models/mat.obj"), style != "approximated");
        assert!(state == State::Activated && world.asset(model).is_some(), "{style}");
        let map = image::load_from_memory(world.asset(minimap).unwrap().bytes()).unwrap().into_rgba8();
        assert!(map.pixels().any(|pixel| pixel[0] > 100 && pixel[1] < 20 && pixel[3] > 0), "{style}");
    }
}

#[test]
fn the_pack_is_the_same_on_any_job_count_and_wherever_the_base_is() {
    let game = Game::new();
    let actor = |nth: usize| {
        format!("[[actor]]\nid = 'a{nth}'\nassets = {:?}\n", &["boss", "echo", "creak"][..=nth / 300])
    };
    game.write("winter/actors/all.toml", String::from_iter((0..900).map(actor)));
    let hashes = |cooker| {
        let pack = game.cook_with(cooker, "winter");
        Vec::from_iter(pack.groups().map(|group| pack.group_hash(group)))
    };
    let (first, jobs) = (hashes(Cooker::new(&game.jobs)), Scheduler::builder().workers(3).build().unwrap());
    fs::rename(game.path("base.pack"), game.path("moved")).unwrap();
    assert_eq!(hashes(Cooker::new(&jobs).base(game.path("moved"))), first);
}
