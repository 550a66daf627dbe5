//! Tiles that come from the pack.

use std::fs;

use cellstream::jobs::Scheduler;
use cellstream::nav::{NavError, Searchers, Verdict};
use cellstream::{Colouring, State};
use cellstream_cook::Cooker;
use cellstream_tests::{disk, in_own_process, threaded_jobs};

use super::*;
use crate::counting::measure;

/// A floor of 1,000 m by 20 m, from the origin along the x axis.
fn causeway() -> Site {
    let site = land("", "");
    (0..20).for_each(|nth| {
        block(&site, &format!("slab{nth}"), [f64::from(nth) * 50.0, 0.0, 0.0], [50.0, 1.0, 20.0], "");
    });
    site
}

#[test]
fn tiles_come_and_go_with_a_source_and_none_is_baked_again() {
    let (mut host, player) = play(&causeway());
    let (near, far) = ([[0.0; 3], [40.0, 0.0, 0.0]], [[800.0, 0.0, 0.0], [840.0, 0.0, 0.0]]);
    let statuses = |host: &Host| [near, far].map(|[from, to]| find(mesh(host), from, to).status());
    assert_eq!(statuses(&host), [Status::Complete, Status::NotLoaded]);
    let (first, path) = (tiles(&host), find(mesh(&host), near[0], near[1]));

    host.world.move_source(player, far[0]).unwrap();
    host.settle();
    assert_eq!(statuses(&host), [Status::NotLoaded, Status::Complete]);
    assert!(path.is_stale(mesh(&host)));
    host.world.move_source(player, near[0]).unwrap();
    host.settle();
    assert!(tiles(&host) == first);

    host.world.remove_source(player);
    host.settle();
    assert_eq!((mesh(&host).tiles().count(), uncooked(&host)), (0, 0));
    host.unload();
}

#[test]
fn tiles_are_within_the_budget_and_what_does_not_fit_is_not_loaded() {
    let site = causeway();
    site.cook();
    let [ample, tight] = [64 << 20, 96 << 10].map(|budget| {
        let mut host = Host::simulated(&site, disk(0), |world| world.memory_budget(budget));
        host.add(Source::at([0.0; 3]).range(2000.0));
        host.settle();
        assert!(host.world.stats().resident_bytes <= budget);
        [40.0, 960.0].map(|x| find(mesh(&host), [0.0; 3], [x, 0.0, 0.0]).status())
    });
    assert_eq!((ample, tight), ([Status::Complete; 2], [Status::Complete, Status::NotLoaded]));
}

#[test]
fn a_bridge_that_a_layer_adds_can_be_walked_while_that_is_activated() {
    let site = river("layer = [{ name = 'built' }]");
    block(&site, "bridge", [0.0; 3], [12.0, 0.5, 4.0], "layers = ['built']");
    let (mut host, _) = play(&site);
    assert_eq!(crossing(&mut host), Err(Status::Unreachable));
    for (state, expected) in
        [(State::Activated, Ok(40)), (State::Loaded, Err(Status::Unreachable)), (State::Activated, Ok(40))]
    {
        host.set_layer("built", state);
        assert_eq!(crossing(&mut host), expected);
    }
    assert_eq!(uncooked(&host), 0);
}

#[test]
fn a_tile_that_many_layers_touch_is_baked_as_they_are_switched() {
    let names = ["a", "b", "c", "d", "e"];
    let site = river(&format!("layer = [{}]", names.map(|name| format!("{{ name = '{name}' }}")).join(", ")));
    for (name, x) in names.into_iter().zip([-4.0, -2.0, 0.0, 2.0, 4.0]) {
        block(&site, name, [x, 0.0, 0.0], [2.0, 0.5, 4.0], &format!("layers = ['{name}']"));
    }
    let (mut host, _) = play(&site);
    for name in names {
        assert_eq!(crossing(&mut host), Err(Status::Unreachable));
        host.set_layer(name, State::Activated);
    }
    assert_eq!(crossing(&mut host), Ok(40));
    host.set_layer("c", State::Unloaded);
    assert_eq!(crossing(&mut host), Err(Status::Unreachable));
}

#[test]
fn an_actor_is_walked_on_walked_round_or_ignored_by_its_collider_or_else_its_mesh() {
    let lengths =
        ["", "nav = 'ignored'", "nav = false", "collider = 'box'\nextent = [0.1, 0.1, 0.01]"].map(|keys| {
            let site = yard("", "");
            wall(&site, keys);
            crossing(&mut play(&site).0)
        });
    assert_eq!(lengths, [Ok(45), Ok(40), Ok(40), Ok(40)]);

    let verdicts = ["walkable", "blocking"].map(|word| {
        let site = yard("", "");
        block(&site, "rug", [0.0, 0.2, 0.0], [8.0, 0.2, 8.0], &format!("nav = '{word}'"));
        let (host, _) = play(&site);
        (
            host.world.explain_navmesh(SizeId(0), [0.0, 0.2, 0.0]).unwrap(),
            mesh(&host).height([0.0; 3]).is_some(),
        )
    });
    assert_eq!(verdicts, [(Some(Verdict::Walkable), true), (Some(Verdict::Blocked), false)]);
}

#[test]
fn a_wide_agent_goes_round_a_narrow_gate_and_all_go_round_a_costly_area() {
    let site =
        yard("", "size = [{ name = 'cart', agent_radius = 1.5 }]\narea = [{ name = 'mud', cost = 10 }]");
    block(&site, "left", [0.0, 3.0, -10.6], [1.0, 3.0, 18.8], "");
    block(&site, "right", [0.0, 3.0, 6.6], [1.0, 3.0, 10.8], "");
    let (host, _) = play(&site);
    let cart = host.world.navmesh(SizeId(1)).unwrap();
    assert!(find(mesh(&host), WEST, EAST).length() < 40.1 && find(cart, WEST, EAST).length() > 48.0);
    assert!(matches!(host.world.navmesh(SizeId(2)), Err(NavError::UnknownSize(_))));

    block(&site, "puddle", [-10.0, 0.05, 0.0], [6.0, 0.1, 10.0], "nav = 'mud'");
    let (host, _) = play(&site);
    let mud = host.world.settings().nav.as_ref().unwrap().find_area("mud");
    assert_eq!(mesh(&host).nearest([-10.0, 0.0, 0.0], DVec3::ONE).map(|spot| spot.area()), mud);
    assert!(find(mesh(&host), WEST, EAST).points().iter().any(|point| point.z.abs() > 4.5));
}

#[test]
fn terrain_is_walked_at_its_own_height() {
    let site = land("", "");
    let height = |x: f64, z: f64| 5.0 + 2.0 * (x / 9.0).sin() * (z / 11.0).cos();
    let sample = |at: u32| (height((at % 65).into(), (at / 65).into()) * 1000.0) as u16;
    site.write("hills.r16", Vec::from_iter((0..65 * 65).flat_map(|at| sample(at).to_le_bytes())));
    site.write(
        "actors/land.toml",
        "[[terrain]]\nid = 'land'\nheightmap = 'hills.r16'\nheight_range = [0, 65.535]",
    );
    let (host, _) = play(&site);
    for [x, z] in (0..400).map(|at| [at % 20, at / 20].map(|it| 3.1 + f64::from(it) * 2.9)) {
        let found = mesh(&host).height([x, height(x, z), z]).unwrap();
        assert!((found - height(x, z)).abs() < 0.45, "{found} at {x}, {z}");
    }
}

#[test]
fn a_server_has_the_same_tiles_and_a_world_with_no_table_has_none() {
    let site = yard("", "");
    wall(&site, "");
    let (client, _) = play(&site);
    let mut server = Host::simulated(&site, disk(0), |world| world.server(true)).server(true);
    server.add(Source::at([0.0; 3]));
    server.settle();
    assert!(tiles(&server) == tiles(&client));

    site.write("world.toml", "");
    assert!(matches!(play(&site).0.world.navmesh(SizeId(0)), Err(NavError::NoNavigation)));
}

#[test]
fn a_cook_gives_the_same_bytes_on_any_job_count_and_after_an_edit() {
    let site = causeway();
    site.cook();
    block(&site, "crate", [400.0, 2.0, 0.0], [3.0, 2.0, 3.0], "");
    site.cook();
    site.cook();
    let expected = site.pack_files();
    for workers in [1, 3] {
        fs::remove_dir_all(site.pack()).unwrap();
        let jobs = Scheduler::builder().workers(workers).build().unwrap();
        Cooker::new(&jobs).cook(site.world(), site.pack()).unwrap();
        assert!(site.pack_files() == expected, "with {workers} workers");
    }
}

#[test]
fn the_walls_of_the_mesh_are_among_the_debug_lines() {
    let (host, _) = play(&yard("", ""));
    let mut lines = Vec::new();
    host.world.debug_lines(Colouring::State, |line| lines.push(line.ends));
    let walls = Vec::from_iter(mesh(&host).polygons().flat_map(|it| it.edges()).filter(|it| it.1));
    assert!(walls.len() >= 4 && walls.iter().all(|(ends, _)| lines.contains(ends)));
}

#[test]
fn neither_a_batch_of_paths_nor_a_frame_at_rest_allocates() {
    in_own_process("navigating::cooked::neither_a_batch_of_paths_nor_a_frame_at_rest_allocates", || {
        let (site, jobs) = (yard("", ""), threaded_jobs());
        wall(&site, "");
        let (mut host, _) = play(&site);
        let (requests, mut paths) = (vec![Request::new(WEST, EAST); 500], vec![Path::default(); 500]);
        let mut searchers = Searchers::default();
        let mut round = || {
            searchers.find(&jobs, mesh(&host), &requests, &mut paths);
            host.world.update(cellstream_tests::FRAME);
        };
        (0..20).for_each(|_| round());
        let ((), usage) = measure(|| (0..20).for_each(|_| round()));
        assert_eq!(usage.calls, 0);
        assert!(paths.iter().all(|path| path.status() == Status::Complete));
    });
}
