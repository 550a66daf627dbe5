//! Packs that are mounted in a running world.

use bytemuck::{Pod, Zeroable};
use cellstream::glam::{DAffine3, DQuat, DVec3};
use cellstream::io::Backend;
use cellstream::pack::Pack;
use cellstream::{ActorId, AssetId, Event, MountError, Source, State};
use cellstream_tests::{Host, Site, noise, threaded_jobs};

use crate::site;

const DOOR: &str = "[component.door]\nfields = { hp = 'f32' }";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Door {
    hp: f32,
}
cellstream::component!(Door = "door" { hp });

/// A world whose gate is 100 m along x, and uses an asset `sound` of these bytes.
fn world(name: &str, settings: &str, sound: &[u8]) -> Site {
    let site = site();
    site.write("world.toml", format!("name = '{name}'\n{settings}"));
    site.asset("sound", sound, "root = true");
    site.actor(&format!("{name}_gate"), 100.0, "assets = ['sound']\ncomponents.door = { hp = 7 }");
    site.cook();
    site
}

fn open(site: &Site) -> Pack {
    Pack::open(site.pack()).unwrap()
}

#[test]
fn a_pack_streams_at_its_transform_on_its_own_grid_with_its_own_assets() {
    let base = world("base", DOOR, b"creak");
    let grid =
        "grid = [{ name = 'deck', cell_size = 4, loading_range = 10 }]\n[component.alarm]\nfields = {}\n";
    let ship = world("ship", &format!("{grid}{DOOR}"), b"clang");
    let mut host = Host::plain(&base);
    let door = host.world.bind::<Door>().unwrap();
    let at = DAffine3::from_rotation_translation(
        DQuat::from_rotation_y(90_f64.to_radians()),
        DVec3::new(100.0, 5.0, 130.0),
    );
    let mount = host.world.mount(open(&ship), at).unwrap();

    let player = host.add(Source::at([100.0, 0.0, 0.0]));
    host.settle();
    assert_eq!(host.actors(State::Activated), ["base_gate"]);
    host.world.move_source(player, [100.0, 0.0, 25.0]).unwrap();
    host.settle();

    let world = &host.world;
    let (cell, _) = world.cells().find(|&(cell, _)| world.mount_of(cell) == Some(mount)).unwrap();
    let (actors, expected) = (world.actors_in(cell), at * DAffine3::from_translation(DVec3::X * 100.0));
    let gate = actors.find(ActorId::named("ship_gate")).unwrap();
    assert!(
        gate.transform().abs_diff_eq(expected, 1e-6)
            && world.cell(cell).bounds.centre().abs_diff_eq(expected.translation, 1e-6)
    );
    assert!((actors.to_world() * DAffine3::from(gate.instances()[0])).abs_diff_eq(expected, 1e-6));
    let (entities, entity) = (world.entities(), world.entities_in(cell).next().unwrap());
    assert_eq!(entities.placement(entity), Some(&gate.transform().into()));
    assert_eq!((entities.get(entity, door).unwrap().hp, &*world.cell_name(cell)), (7.0, "ship:deck/L0/25,0"));
    assert_eq!(gate.assets(), [AssetId::named("sound").in_pack("ship")]);
    assert_eq!(
        [AssetId::named("sound"), gate.assets()[0]].map(|id| world.asset(id).unwrap().bytes()),
        [b"creak", b"clang"]
    );
    host.unload();
}

#[test]
fn terrain_has_a_height_wherever_it_is_activated_in_any_mount() {
    let site = site();
    // It rises a metre for each along x.
    site.write("slope.r16", Vec::from_iter((0..129 * 129_u16).flat_map(|at| (at % 129).to_le_bytes())));
    site.write(
        "actors/land.toml",
        "[[terrain]]\nid = 'land'\nheightmap = 'slope.r16'\nheight_range = [0, 65535]",
    );
    site.cook();
    let mut host = Host::plain(&site);
    let turned = DQuat::from_rotation_y(180_f64.to_radians());
    host.world
        .mount(open(&site), DAffine3::from_rotation_translation(turned, DVec3::new(128.0, 1000.0, 128.0)))
        .unwrap();
    assert_eq!(host.world.terrain_height([10.0, 0.0, 10.0]), None);
    host.add(Source::at([0.0; 3]));
    host.settle();
    for x in [0.25, 10.5, 64.0, 127.5] {
        let [below, above] = [0.0, 900.0].map(|y| host.world.terrain_height([x, y, 64.0]).unwrap());
        assert!(
            (below - x).abs() < 1e-6 && (above - (1128.0 - x)).abs() < 1e-6,
            "{below} and {above} at {x}"
        );
    }
    assert_eq!(host.world.terrain_height([-1.0, 0.0, 64.0]), None);
    host.unload();
}

#[test]
fn a_pack_that_is_mounted_twice_loads_its_assets_once() {
    let (base, inn) = (world("base", DOOR, b""), world("inn", DOOR, &noise(1, 100_000)));
    let mut host = Host::plain(&base);
    let mounts =
        [0.0, 50.0].map(|z| host.world.mount(open(&inn), DAffine3::from_translation(DVec3::Z * z)).unwrap());
    host.add(Source::at([100.0, 0.0, 0.0]));
    let root = AssetId::named("sound").in_pack("inn");
    host.world.request(root).unwrap();
    for (mount, cells) in mounts.into_iter().zip([3, 2]) {
        host.settle();
        assert!(host.world.cells().count() == cells && host.world.is_ready(root));
        assert_eq!(host.world.stats().resident_bytes / 100_000, 1);
        host.world.unmount(mount);
    }
    let events = host.settle();
    assert!(
        matches!(events[..], [.., Event::AssetReleased(_), Event::Unmounted(last)] if last == mounts[1]),
        "{events:?}"
    );
    assert!(host.world.request(root).is_err());
    host.unload();
}

#[test]
fn packs_come_and_go_at_any_stage_of_a_load_and_leave_no_file_open() {
    let base = world("base", DOOR, b"base");
    let guests = [1, 2].map(|seed| (world(&format!("mod{seed}"), DOOR, &noise(seed, 600_000)), seed));
    for backend in [Backend::Auto, Backend::Threads] {
        let mut host = Host::mount(&base, &threaded_jobs(), |world| world.io(backend));
        host.add(Source::at([100.0, 0.0, 0.0]));
        for round in 0..40 {
            let (site, seed) = &guests[round % 2];
            let mount = host.world.mount(open(site), DAffine3::IDENTITY).unwrap();
            (0..round % 4).for_each(|_| drop(host.frame()));
            if round % 5 == 0 {
                host.settle();
                let sound = host.world.asset(AssetId::named("sound").in_pack(&format!("mod{seed}")));
                assert!(sound.unwrap().bytes() == noise(*seed, 600_000));
                assert!(host.world.cells().all(|(cell, _)| cell.0 < 4), "ids are not used again");
            }
            host.world.unmount(mount);
            host.settle();
        }
        assert_eq!(host.actors(State::Activated), ["base_gate"]);
        let is_open = || {
            let files = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
            files
                .flat_map(|file| file.path().read_link())
                .any(|path| guests.iter().any(|it| path.starts_with(it.0.pack())))
        };
        // The I/O thread closes them, so this ends only with that or with the site's watchdog.
        while is_open() {
            std::thread::yield_now();
        }
        host.unload();
    }
}

#[test]
fn a_pack_that_cannot_join_is_refused_by_name_and_changes_nothing() {
    let base = world("base", &format!("layer = [{{ name = 'a' }}, {{ name = 'b' }}]\n{DOOR}"), b"");
    let mut host = Host::plain(&base);
    let first = world("mod", DOOR, b"1");
    host.world.mount(open(&first), DAffine3::IDENTITY).unwrap();
    let before = host.world.settings().clone();
    let grids =
        Vec::from_iter((0..64).map(|nth| format!("{{ name = 'g{nth}', cell_size = 1, loading_range = 1 }}")));
    let cases = [
        ("mod", DOOR.to_owned(), "another pack named `mod`"),
        (
            "x",
            "layer = [{ name = 'new' }]\n[component.door]\nfields = { hp = 'f64' }".into(),
            "the component `door`",
        ),
        ("x", format!("layer = [{{ name = 'a' }}, {{ name = 'b', parent = 'a' }}]\n{DOOR}"), "the layer `b`"),
        ("x", format!("grid = [{}]\n{DOOR}", grids.join(",")), "past 64 names of grids"),
    ];
    for (name, settings, words) in cases {
        let error = host.world.mount(open(&world(name, &settings, b"2")), DAffine3::IDENTITY).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    for at in [DVec3::splat(2.0), DVec3::new(-1.0, 1.0, 1.0), DVec3::NAN].map(DAffine3::from_scale) {
        assert!(matches!(host.world.mount(open(&first), at), Err(MountError::NotRigid)));
    }
    assert_eq!(*host.world.settings(), before);
    host.add(Source::at([100.0, 0.0, 0.0]));
    host.settle();
    assert_eq!(host.actors(State::Activated), ["base_gate", "mod_gate"]);
}

#[test]
fn a_world_starts_with_the_packs_that_it_declares() {
    let ship = world("ship", DOOR, b"clang");
    let beside = ship.pack().parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
    let entry =
        format!("name = 'ferry'\npack = '../{beside}/pack'\nposition = [0, 0, 1000]\nrotation = [0, 180, 0]");
    let base = world("base", &format!("{DOOR}\n[[mount]]\n{entry}"), b"creak");
    let mut host = Host::plain(&base);
    host.add(Source::at([-100.0, 0.0, 1000.0]).range(10.0));
    host.settle();
    assert_eq!(host.actors(State::Activated), ["ship_gate"]);
    let ferry = host.world.find_mount("ferry").unwrap();
    let sound = host.world.asset_in(ferry, AssetId::named("sound")).unwrap();
    assert_eq!(host.world.asset(sound).unwrap().bytes(), b"clang");
    assert!(matches!(host.world.mount(open(&base), DAffine3::IDENTITY), Err(MountError::Nested { .. })));
    host.unload();
}
