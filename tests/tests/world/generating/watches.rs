//! Watches, layers and limits over generated tiles.

use cellstream::glam::DVec3;
use cellstream::pack::{Bounds, Grid};
use cellstream::procgen::Layout;
use cellstream::{Event, MountError, Source, State, Watch, World};
use cellstream_tests::{Host, inline_jobs, threaded_jobs};

use super::{Posts, endless, settings, wilds};

#[test]
fn a_watch_counts_the_tiles_that_have_no_cell_yet() {
    let mut host = endless(&inline_jobs(), wilds(), |world| world);
    let player = host.add(Source::at([0.0; 3]));
    for x in [10.0, 5000.0, 5100.0] {
        host.world.move_source(player, [x, 0.0, 0.0]).unwrap();
        let region =
            Watch::Region(Bounds::around(DVec3::new(x + 150.0, 0.0, 30.0), DVec3::ONE), State::Activated);
        let before = [Watch::Source(player), region].map(|watch| host.world.progress(watch).unwrap());
        assert!(before.iter().all(|it| it.pending > 0), "{before:?}");
        let watch = host.world.watch(Watch::Source(player));
        let mut told = None;
        host.settle_with(|world, event| {
            if let Event::Watched(id, progress) = event {
                assert!(id == watch && world.terrain_height([x + 190.0, 0.0, 0.0]).is_some());
                told = Some(progress);
            }
        });
        assert_eq!(
            told.map(|it| (it.is_complete(), it.ready)),
            Some((true, before[0].ready + before[0].pending))
        );
        assert!(host.world.progress(region).unwrap().is_complete());
    }
    let elsewhere = Watch::Region(Bounds::around(DVec3::splat(32.0), DVec3::splat(64.0)), State::Loaded);
    assert_eq!(host.world.progress(elsewhere).map(|it| (it.ready, it.pending, it.left_out)), Ok((0, 0, 9)));
    let everywhere = Watch::Region(Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY }, State::Loaded);
    assert!(host.world.progress(everywhere).is_ok_and(|it| it.is_over() && !it.is_complete()));
}

#[test]
fn a_teleport_has_its_ground_before_it_is_committed() {
    let mut host = endless(&threaded_jobs(), wilds(), |world| world);
    let (player, goal) = (host.add(Source::at([0.0; 3])), [-3e6, 0.0, 7e6]);
    host.settle();
    host.world.prepare_source(player, Source::at(goal)).unwrap();
    let warmed = host.wait_for(Watch::Destination(player));
    assert!(warmed.is_complete() && warmed.ready > 30 && host.world.terrain_height(goal).is_none());
    let loads = host.world.stats().cell_loads;
    host.world.commit_source(player).unwrap();
    assert!(host.wait_for(Watch::Source(player)).is_complete() && host.world.terrain_height(goal).is_some());
    assert_eq!(host.world.stats().cell_loads, loads);
    host.unload();
}

#[test]
fn tiles_follow_their_layer_and_are_not_built_while_it_is_unloaded() {
    let posts = Posts { layout: Layout::named("posts").layers(vec!["night".into()]), ..Posts::new() };
    let mut host = endless(&inline_jobs(), posts.clone(), |world| world);
    let player = host.add(Source::at([32.0; 3]).range(10.0));
    assert!(host.world.progress(Watch::Source(player)).unwrap().is_complete());
    host.settle();
    assert!(posts.built().is_empty());
    for state in [State::Loaded, State::Activated] {
        host.set_layer("night", state);
        host.settle();
        assert_eq!((host.actors(state), posts.built().len()), (vec!["0,0/post".into()], 1));
    }
    host.unload();
}

#[test]
fn a_boundless_range_wants_64_tiles_each_way_and_no_actor_is_ever_doubled() {
    let posts =
        Posts { spoil: |_, tile| if tile.z == 0 { Ok(()) } else { Err("declined".into()) }, ..Posts::new() };
    let mut host = endless(&inline_jobs(), posts, |world| world);
    let camera = host.add(Source::at([32.0; 3]).range(f64::MAX));
    host.settle();
    let progress = host.world.progress(Watch::Source(camera)).unwrap();
    assert_eq!((progress.ready, progress.pending, progress.left_out), (129, 0, 1));

    // The old cells are closed, and cannot leave while the host takes no event.
    for x in [1e6, 32.0, 32.0, 32.0, 32.0] {
        host.world.move_source(camera, [x, 0.0, 32.0]).unwrap();
        host.update();
    }
    host.settle_with(|world, _| {
        let mut tiles = Vec::from_iter(world.cells().map(|(cell, _)| world.tract_of(cell).unwrap()));
        tiles.sort();
        assert!(tiles.is_sorted_by(|one, other| one < other));
    });
    assert_eq!(host.actors(State::Activated).len(), 129);
    host.world.move_source(camera, [2e9, 0.0, 0.0]).unwrap();
    host.settle();
    assert_eq!(host.world.cells().count(), 0, "the world ends at a million kilometres");
}

#[test]
fn tiles_have_their_grids_range_and_on_a_3d_grid_their_height_counts() {
    let (jobs, air) = (inline_jobs(), Grid::default().name("air".into()).loading_range(20.0).is_3d(true));
    let gridless = World::builder(&jobs).empty(settings().grids(Vec::new()));
    assert!(matches!(gridless, Err(MountError::Settings(_))));
    let settings = settings().grids(vec![Grid::default(), air]);
    let mut host = Host::start(&jobs, |world| world.empty(settings).unwrap());
    let layout = Layout::named("posts").grid(Some("air".into()));
    host.world.add_generator(Posts { layout, ..Posts::new() }).unwrap();
    let camera = host.add(Source::at([0.0; 3]));
    for (y, posts) in [(19.0, 1), (100.0, 0)] {
        host.world.move_source(camera, [32.0, y, 32.0]).unwrap();
        host.settle();
        assert_eq!(host.actors(State::Activated).len(), posts);
    }
}
