//! Generated tiles beside authored cells, with the assets and prefabs of packs.

use std::collections::BTreeSet;
use std::sync::Arc;

use cellstream::glam::{DAffine3, DVec3, Vec3Swizzles};
use cellstream::pack::{Bounds, Kind, Value};
use cellstream::procgen::{Blueprint, GeneratorError, Landscape, Layout, Relief, Scatter};
use cellstream::{ActorId, AssetId, Cause, Event, MountError, Source, State};
use cellstream_cook::Cooker;
use cellstream_tests::{Host, Site, disk, inline_jobs, noise, threaded_jobs};

use super::{endless, positions, wilds};
use crate::{failures, site};

const HUT: &str = "spawnable = true
actor = [
    { id = 'walls', mesh = 'rock.obj', collider = 'hull', references = ['door'] },
    { id = 'door', position = [0, 1, 0], assets = ['creak'], components.door = { hp = 9, leads_to = 'walls' } },
]";

/// A town of four houses over the tiles from 0,0 to 3,0.
fn town() -> Site {
    let site = site();
    site.write(
        "world.toml",
        "name = 'town'\n[component.door]\nfields = { hp = 'u32', leads_to = 'soft_actor' }",
    );
    site.write("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4");
    site.write("prefabs/hut.toml", HUT);
    site.asset("creak", noise(9, 5000), "");
    for nth in 0..4 {
        site.asset(&format!("mural{nth}"), noise(nth, 10_000), "");
        site.actor(
            &format!("house{nth}"),
            32.0 + 64.0 * nth as f64,
            &format!("mesh = 'rock.obj'\nassets = ['mural{nth}']"),
        );
    }
    site.cook();
    site
}

fn rock() -> AssetId {
    AssetId::of(Kind::Model, "rock.obj")
}

fn country(rock: AssetId) -> Landscape {
    Landscape::new(Layout::named("country"))
        .relief(Relief::default().octaves(2))
        .scatter(Scatter::new("rocks", Blueprint::new().model(rock), 0.01).batched())
        .scatter(Scatter::new("hut", Blueprint::new().prefab("hut"), 1.0 / 4096.0))
        .reserve(Bounds { min: DVec3::ZERO, max: DVec3::new(256.0, 0.0, 64.0) })
}

#[test]
fn tiles_leave_room_for_authored_cells_and_share_their_assets() {
    let site = town();
    let mut host = Host::plain(&site);
    host.world.add_generator(country(rock())).unwrap();
    host.add(Source::at([96.0, 0.0, 32.0]).range(75.0));
    let events = host.settle();
    assert_eq!(events.iter().filter(|it| matches!(it, Event::AssetReady(id) if *id == rock())).count(), 1);
    let names = host.actors(State::Activated);
    let tiles = BTreeSet::from_iter(names.iter().map(|name| name.split('/').next().unwrap()));
    assert_eq!(
        Vec::from_iter(tiles),
        ["0,-1", "0,1", "1,-1", "1,1", "2,-1", "2,1", "house0", "house1", "house2"]
    );
    assert_eq!([32.0, 70.0].map(|z| host.world.terrain_height([96.0, 0.0, z]).is_some()), [false, true]);

    let find = |name: &str| {
        let id = ActorId::named(&format!("1,1/hut#0{name}"));
        host.world.cells().find_map(|(cell, _)| host.world.actors_in(cell).find(id)).unwrap()
    };
    let [hut, walls, door] = ["", "/walls", "/door"].map(find);
    assert!(door.position().distance(hut.position() + DVec3::Y) < 1e-4);
    assert!((host.world.terrain_height(hut.position()).unwrap() - hut.position().y).abs() < 1e-4);
    assert_eq!((walls.references(), walls.model()), (&[door.id()][..], Some(rock())));
    assert_eq!(walls.collider(), Some(AssetId::of(Kind::Collider, "hull:rock.obj")));
    let fields = ["hp", "leads_to"].map(|field| door.field("door", field).unwrap());
    assert_eq!(fields, [Value::U32(9), Value::Actor(Some(walls.id()))]);
    assert_eq!(host.world.asset(door.assets()[0]).unwrap().bytes(), noise(9, 5000));
    host.unload();
}

#[test]
fn short_of_memory_the_nearest_cells_stay_whether_generated_or_authored() {
    let site = town();
    let route = [-300.0, -100.0, 20.0, 130.0, 250.0, 600.0, 100.0];
    let play = |mut host: Host| {
        host.world.add_generator(country(rock())).unwrap();
        let camera = host.add(Source::at([0.0; 3]));
        let snapshots = route.map(|x| {
            let at = DVec3::new(x, 0.0, 20.0);
            host.world.move_source(camera, at).unwrap();
            assert!(failures(host.settle()).is_empty());
            let (world, stats) = (&host.world, host.world.stats());
            assert!(stats.shortfall_bytes > 0 && stats.resident_bytes > stats.budget * 3 / 4, "{stats:?}");
            let gap = |bounds: Bounds| at.clamp(bounds.min, bounds.max).xz().distance(at.xz());
            let furthest = world.cells().map(|(cell, _)| gap(world.cell(cell).bounds)).fold(0.0, f64::max);
            let names = host.actors(State::Activated);
            for nth in (0..4).filter(|&nth| at.distance(DVec3::X * (32.0 + 64.0 * f64::from(nth))) < furthest)
            {
                assert!(
                    names.contains(&format!("house{nth}")),
                    "house {nth} gave way to a tile further from {at}"
                );
            }
            for (x, z) in (-8..16).flat_map(|x| [-2, -1, 1, 2].map(|z| (x, z))) {
                let min = DVec3::new(x.into(), 0.0, z.into()) * 64.0;
                let is_nearer = gap(Bounds { min, max: min + 64.0 }) < furthest;
                assert!(
                    !is_nearer || names.contains(&format!("{x},{z}/ground")),
                    "{x},{z} is missing at {at}"
                );
            }
            let loads = stats.cell_loads;
            assert!((0..5).all(|_| host.frame().is_empty()) && host.world.stats().cell_loads == loads);
            host.snapshot()
        });
        host.unload();
        snapshots
    };
    let inline = play(Host::simulated(&site, disk(30), |world| world.memory_budget(90_000)));
    assert!(inline[3].actors.contains_key("house1") && !inline[5].actors.contains_key("house3"));
    assert!(inline == play(Host::mount(&site, &threaded_jobs(), |world| world.memory_budget(90_000))));
}

#[test]
fn the_hosts_copies_of_heightfields_count_against_the_device_budget() {
    let mut host = endless(&inline_jobs(), wilds(), |world| world.device_budget(10_000));
    let camera = host.add(Source::at([0.0; 3]));
    for (x, charge) in [(0.0, 1000), (5000.0, 2000), (9000.0, 0)] {
        host.world.move_source(camera, [x, 0.0, 0.0]).unwrap();
        host.settle_uploading(|host, id| host.charge(id, charge));
        let tiles = host.world.cells().count();
        assert!(10_000_usize.checked_div(charge).map_or(tiles > 30, |most| tiles == most), "{tiles} at {x}");
    }
    host.unload();
}

#[test]
fn a_generator_uses_a_mounted_packs_content_until_that_is_unmounted() {
    let (site, mut host) = (town(), endless(&inline_jobs(), wilds(), |world| world));
    let error = host.world.add_generator(country(rock())).unwrap_err();
    assert!(matches!(error, GeneratorError::UnknownPrefab(name) if name == "hut"));
    let (pack, far) = (Arc::new(site.cook()), DAffine3::from_translation(DVec3::splat(1e5)));
    assert!(matches!(host.world.mount_as("wilds", pack.clone(), far), Err(MountError::OwnerTaken { .. })));
    let town = host.world.mount_as("town", pack, far).unwrap();
    for name in ["town", "wilds"] {
        let error = host.world.add_generator(Landscape::new(Layout::named(name))).unwrap_err();
        assert!(matches!(error, GeneratorError::NameTaken(_)), "{error}");
    }

    host.world.add_generator(country(rock().in_pack("town"))).unwrap();
    host.add(Source::at([-32.0; 3]).range(0.0));
    assert!(
        failures(host.settle()).is_empty()
            && host.world.asset(AssetId::named("creak").in_pack("town")).is_some()
    );
    assert!(host.world.cells().count() == 2 && positions(&host.world).contains_key("-1,-1/hut#0/door"));

    host.world.unmount(town);
    let failed = failures(host.settle());
    assert!(failed.len() == 1 && matches!(failed[0].cause(), Cause::MissingAsset(_)), "{failed:?}");
    assert_eq!(host.world.cells().count(), 1);
    host.unload();
}

#[test]
fn tiles_come_back_after_a_reload_and_load_on_a_server_without_their_models() {
    let site = town();
    for is_server in [false, true] {
        let mut host = Host::simulated(&site, disk(0), |world| world.server(is_server)).server(is_server);
        host.world.add_generator(country(rock())).unwrap();
        host.add(Source::at([0.0; 3]).range(70.0));
        assert!(failures(host.settle()).is_empty());
        let before = (positions(&host.world), host.snapshot());
        assert_eq!(host.world.asset(rock()).is_none(), is_server);
        host.world.reload(site.cook()).unwrap();
        assert!(failures(host.settle()).is_empty());
        assert!(before.0.len() > 20 && before == (positions(&host.world), host.snapshot()));
        host.unload();
    }
}

#[test]
fn an_unpacked_world_gives_the_same_tiles_as_its_pack() {
    let (site, jobs) = (town(), inline_jobs());
    let live = Cooker::new(&jobs).live(site.world()).unwrap();
    let hosts = [Host::plain(&site), Host::start(&jobs, |world| world.build(live.current()).unwrap())];
    let [packed, unpacked] = hosts.map(|mut host| {
        host.world.add_generator(country(rock())).unwrap();
        host.add(Source::at([-500.0; 3]).range(20.0));
        assert!(failures(host.settle()).is_empty());
        (positions(&host.world), host.snapshot())
    });
    assert!(packed.0.contains_key("-8,-8/hut#0/door") && packed == unpacked);
}
