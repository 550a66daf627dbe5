//! Land that has no cooked tiles.

use cellstream::io::Backend;
use cellstream::nav::{NavSettings, Tile};
use cellstream::pack::{Bounds, Settings};
use cellstream::procgen::{Landscape, Layout, Relief, TileCache};
use cellstream::{NavPolicy, WorldBuilder};
use cellstream_tests::{disk, inline_jobs};

use super::*;

const RANGE: f64 = 70.0;

/// Gentle hills without end, and a source at the origin.
fn hills(configure: impl FnOnce(WorldBuilder) -> WorldBuilder) -> (Host, SourceId) {
    let settings = Settings::default().nav(Some(NavSettings::default()));
    let mut host = Host::start(&inline_jobs(), |world| {
        configure(world.io(Backend::Simulated(disk(0))).seed(1)).empty(settings).unwrap()
    });
    let relief = Relief::default().heights(-1.5..=1.5).wavelength(60.0).octaves(2);
    host.world.add_generator(Landscape::new(Layout::named("hills")).relief(relief)).unwrap();
    let player = host.add(Source::at([0.0; 3]).range(RANGE));
    (host, player)
}

#[test]
fn generated_land_gets_a_coarse_mesh_and_then_the_fine_one() {
    let (mut host, _) = hills(|world| world);
    while find(mesh(&host), WEST, EAST).status() != Status::Complete {
        host.frame();
    }
    assert!(mesh(&host).tiles().any(Tile::is_coarse));
    assert_eq!(crossing(&mut host), Ok(40));
    assert!(!mesh(&host).tiles().any(Tile::is_coarse));
    let (found, ground) = (mesh(&host).height(EAST).unwrap(), host.world.terrain_height(EAST).unwrap());
    assert!((found - ground).abs() < 0.4);
    host.unload();
}

#[test]
fn land_that_is_seen_again_comes_from_memory_and_in_another_run_from_disk() {
    let site = site();
    let cached = |world: WorldBuilder| world.tile_cache(TileCache::open(site.pack(), 1 << 30).unwrap());
    let (mut host, player) = hills(cached);
    host.settle();
    let (first, baked) = (tiles(&host), host.world.nav_stats().baked);
    host.world.remove_source(player);
    host.settle();
    assert_eq!(mesh(&host).tiles().count(), 0);
    host.add(Source::at([0.0; 3]).range(RANGE));
    host.settle();
    let stats = host.world.nav_stats();
    assert!(tiles(&host) == first && stats.baked == baked && stats.from_memory >= baked, "{stats:?}");
    drop(host);

    let (mut host, _) = hills(cached);
    host.settle();
    let stats = host.world.nav_stats();
    assert!(tiles(&host) == first);
    assert_eq!((stats.coarse, stats.baked, stats.from_disk), (0, 0, baked));
}

#[test]
fn policies_add_up_and_a_window_moves_with_its_source() {
    let (mut host, player) = hills(|world| world);
    let (north, south) = (DVec3::Z * -50.0, DVec3::Z * 50.0);
    let covered = |host: &mut Host, policies: &[NavPolicy]| {
        host.world.set_nav_policies(policies).unwrap();
        host.settle();
        [north, DVec3::ZERO, south].map(|point| mesh(host).is_loaded(point))
    };
    let (window, place) =
        (NavPolicy::Window(player, 10.0), NavPolicy::Place(Bounds::around(north, DVec3::ONE)));
    assert_eq!(covered(&mut host, &[]), [false; 3]);
    assert_eq!(covered(&mut host, &[place]), [true, false, false]);
    assert_eq!(covered(&mut host, &[window, place]), [true, true, false]);
    host.world.move_source(player, south).unwrap();
    assert_eq!(covered(&mut host, &[window]), [false, false, true]);
    host.world.move_source(player, DVec3::ZERO).unwrap();
    assert_eq!(covered(&mut host, &[NavPolicy::Loaded]), [true; 3]);
}

#[test]
fn the_tiles_around_a_place_do_not_depend_on_the_way_there() {
    let around = |host: &Host| {
        let is_near =
            |key: &TileKey| mesh(host).scale().tile_bounds(*key).centre().with_y(0.0).length() < 45.0;
        Vec::from_iter(tiles(host).into_iter().filter(|(key, _)| is_near(key)))
    };
    let (mut direct, _) = hills(|world| world);
    direct.settle();
    for seed in 0..3 {
        let ((mut host, player), mut dice) = (hills(|world| world), fastrand::Rng::with_seed(seed));
        for _ in 0..8 {
            host.world.move_source(player, (DVec3::new(dice.f64(), 0.5, dice.f64()) - 0.5) * 300.0).unwrap();
            (0..dice.u32(1..8)).for_each(|_| _ = host.frame());
        }
        host.world.move_source(player, DVec3::ZERO).unwrap();
        host.settle();
        assert!(around(&direct).len() > 8 && around(&host) == around(&direct), "seed {seed}");
    }
}
