//! Obstacles, links, and actors that are not where the cook saw them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cellstream::entity::Placement;
use cellstream::glam::DAffine3;
use cellstream::nav::{Link, LinkId, NavError, Obstacle};
use cellstream::pack::Pack;
use cellstream::{NavPolicy, ObstacleId};
use cellstream_tests::{disk, threaded_jobs};

use super::*;

/// Where [`wall`] stands.
fn fence() -> Option<Obstacle> {
    Obstacle::cuboid(DAffine3::from_translation([0.0, 1.5, -5.0].into()), [0.5, 1.5, 15.0]).ok()
}

#[test]
fn an_obstacle_bakes_only_the_tiles_that_it_touches_and_a_second_time_none() {
    let (mut host, _) = play(&yard("", ""));
    let (before, scale) = (tiles(&host), *mesh(&host).scale());
    let at = scale.tile_bounds(scale.tile_at(WEST)).centre().with_y(0.0);
    let (near, far) = (find(mesh(&host), at, EAST), find(mesh(&host), EAST, EAST + DVec3::X));
    let post = Obstacle::cylinder(at, 1.0, 2.0).ok();
    for from_memory in [0, 1] {
        host.world.set_obstacle(ObstacleId(7), post.clone()).unwrap();
        host.settle();
        let (after, stats) = (tiles(&host), host.world.nav_stats());
        assert_eq!(
            Vec::from_iter(after.keys().filter(|key| after[key] != before[key])),
            [&scale.tile_at(at)]
        );
        assert_eq!((stats.coarse, stats.baked, stats.from_memory), (0, 1, from_memory));
        assert!(near.is_stale(mesh(&host)) && !far.is_stale(mesh(&host)));

        host.world.set_obstacle(ObstacleId(7), None).unwrap();
        host.settle();
        assert!(tiles(&host) == before);
    }
}

#[test]
fn an_obstacle_and_a_link_wait_for_their_ground_and_outlast_it() {
    let (mut host, player) = play(&yard("", ""));
    host.world.move_source(player, [5000.0, 0.0, 0.0]).unwrap();
    host.settle();
    host.world.set_obstacle(ObstacleId(1), fence()).unwrap();
    let gate = Link::two_way([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
    for (link, expected) in [(None, 45), (Some(gate), 40), (Some(gate.open(false)), 45)] {
        host.world.set_link(LinkId(1), link).unwrap();
        assert_eq!(crossing(&mut host), Err(Status::NotLoaded));
        host.world.move_source(player, [0.0; 3]).unwrap();
        assert_eq!(crossing(&mut host), Ok(expected));
        host.world.move_source(player, [5000.0, 0.0, 0.0]).unwrap();
    }
}

#[test]
fn a_tile_that_is_baked_in_play_is_the_one_that_a_cook_gives() {
    let site = yard("", "");
    site.write(
        "prefabs/crate.toml",
        "spawnable = true\n[[actor]]\nid = 'it'\nmesh = 'cube.obj'\nscale = [4, 2, 4]",
    );
    wall(&site, "");
    let (mut host, _) = play(&site);
    assert_eq!(crossing(&mut host), Ok(45));
    host.world.destroy("wall").unwrap();
    assert_eq!(crossing(&mut host), Ok(40));
    host.world.spawn("box", Some("crate"), Placement::at([8.0, 2.0, 0.0])).unwrap();
    assert_eq!(crossing(&mut host), Ok(41));

    std::fs::remove_file(site.world().join("actors/wall.toml")).unwrap();
    block(&site, "box", [8.0, 2.0, 0.0], [4.0, 2.0, 4.0], "");
    assert!(tiles(&host) == tiles(&play(&site).0));
}

#[test]
fn a_moved_actor_leaves_one_place_and_blocks_another_and_so_it_is_after_a_load() {
    let site = yard("", "");
    block(&site, "wall", [0.0, 3.0, 500.0], [1.0, 3.0, 30.0], "");
    let (mut host, _) = play(&site);
    let at =
        |z| Placement::new([0.0, 3.0, z], cellstream::glam::Mat3::from_diagonal([1.0, 3.0, 30.0].into()));
    let mut saves = Vec::new();
    for (z, expected) in [(-5.0, 45), (-16.5, 40), (-5.0, 45)] {
        host.world.place("wall", at(z)).unwrap();
        assert_eq!(crossing(&mut host), Ok(expected));
        saves.push((host.world.snapshot().to_bytes(), expected));
    }
    for (bytes, expected) in saves {
        host.world.load(cellstream::persist::Save::from_bytes(&bytes).unwrap()).unwrap();
        assert_eq!(crossing(&mut host), Ok(expected));
    }
}

#[test]
fn a_mounted_pack_is_walked_on_until_it_is_unmounted() {
    let (ferry, (mut host, _)) = (land("name = 'ferry'", ""), play(&river("")));
    block(&ferry, "deck", [0.0; 3], [4.0, 1.0, 12.0], "");
    ferry.cook();
    let across = DAffine3::from_rotation_y(90_f64.to_radians());
    let mount = host.world.mount(Pack::open(ferry.pack()).unwrap(), across).unwrap();
    assert_eq!(crossing(&mut host), Ok(40));
    host.world.unmount(mount);
    assert_eq!(crossing(&mut host), Err(Status::Unreachable));
}

#[test]
fn tiles_stay_as_cooked_where_no_policy_reaches_or_there_are_no_colliders() {
    let site = yard("", "");
    let (mut host, _) = play(&site);
    host.world.set_nav_policies(&[]).unwrap();
    host.world.set_obstacle(ObstacleId(1), fence()).unwrap();
    assert_eq!(crossing(&mut host), Ok(40));
    host.world.set_nav_policies(&[NavPolicy::Loaded]).unwrap();
    assert_eq!(crossing(&mut host), Ok(45));

    let mut host = Host::simulated(&site, disk(0), |world| world.without("collision"));
    host.add(Source::at([0.0; 3]));
    assert_eq!(host.world.set_obstacle(ObstacleId(1), fence()), Err(NavError::NoColliders));
    host.world.settle(|_, _| {});
    assert!(find(mesh(&host), WEST, EAST).length() < 40.1);
}

#[test]
fn another_thread_always_finds_a_way_while_tiles_are_replaced() {
    let site = yard("", "");
    site.cook();
    let mut host = Host::mount(&site, &threaded_jobs(), |world| world);
    host.add(Source::at([0.0; 3]));
    host.settle();
    let (reader, is_over) = (host.world.navmesh_reader(SizeId(0)).unwrap(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            // Relaxed: the flag guards no data.
            while !is_over.load(Relaxed) {
                assert_eq!(find(&reader.mesh(), WEST, EAST).status(), Status::Complete);
            }
        });
        let lengths = Vec::from_iter((0..10).map(|nth| {
            host.world.set_obstacle(ObstacleId(1), fence().filter(|_| nth % 2 == 0)).unwrap();
            crossing(&mut host)
        }));
        is_over.store(true, Relaxed);
        assert_eq!(lengths, [Ok(45), Ok(40)].repeat(5));
    });
}

/// Puts the source on the z axis, and tries to cross if the tile at the origin is there.
fn seen_from(host: &mut Host, player: SourceId, z: f64) -> Result<u32, Status> {
    host.world.move_source(player, [0.0, 0.0, z]).unwrap();
    let length = crossing(host);
    if mesh(host).is_loaded(DVec3::ZERO) { length } else { Err(Status::NotLoaded) }
}

#[test]
fn a_changed_tile_is_right_or_is_not_loaded_while_its_ground_is_out_of_range() {
    let (mut host, player) = play(&yard("", "loading_range = 900"));
    assert_eq!(seen_from(&mut host, player, 600.0), Ok(40));
    host.world.set_obstacle(ObstacleId(1), fence()).unwrap();
    let answers = [600.0, 0.0, 600.0].map(|z| seen_from(&mut host, player, z));
    assert_eq!(answers, [Err(Status::NotLoaded), Ok(45), Ok(45)]);
    host.world.set_obstacle(ObstacleId(1), None).unwrap();
    assert_eq!(crossing(&mut host), Ok(40));
}

#[test]
fn a_bake_waits_for_another_grid_unless_that_has_nothing_to_walk_round() {
    for (keys, expected) in [("", [Err(Status::NotLoaded), Ok(45)]), ("nav = false", [Ok(40); 2])] {
        let site = yard("", "");
        let grids = "{ name = 'main', cell_size = 32, loading_range = 200 }, { name = 'props', cell_size = 32, loading_range = 20 }";
        site.write("world.toml", format!("grid = [{grids}]\n[nav]"));
        wall(&site, &format!("grid = 'props'\n{keys}"));
        let (mut host, player) = play(&site);
        seen_from(&mut host, player, 120.0).unwrap();
        let post = Obstacle::cuboid(DAffine3::from_translation([3.0, 9.0, 0.0].into()), [0.1, 0.1, 20.0]);
        host.world.set_obstacle(ObstacleId(1), post.ok()).unwrap();
        assert_eq!([120.0, 0.0].map(|z| seen_from(&mut host, player, z)), expected);
    }
}
