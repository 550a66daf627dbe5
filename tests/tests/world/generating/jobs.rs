//! Making tiles: in which order, on which threads, and how often.

use cellstream::jobs::Scheduler;
use cellstream::procgen::{Layout, TileCache, TileId};
use cellstream::{Source, State, Subject};
use cellstream_tests::{FRAME, inline_jobs, threaded_jobs};

use super::{Posts, endless, positions, wilds};
use crate::{failures, site};

#[test]
fn a_place_is_the_same_by_any_route_on_any_worker_count() {
    let (goal, mut seen) = ([1e7, 0.0, -1e7], Vec::new());
    for (workers, stride) in [(0, [0.0, 0.0]), (1, [70.0, 0.0]), (4, [-30.0, 90.0])] {
        let jobs = Scheduler::builder().workers(0).background_workers(workers).build().unwrap();
        let mut host = endless(&jobs, wilds(), |world| world);
        let camera = host.add(Source::at([0.0; 3]));
        for left in (0..10).rev().map(f64::from) {
            host.world
                .move_source(camera, [goal[0] + stride[0] * left, 0.0, goal[2] + stride[1] * left])
                .unwrap();
            host.frame();
        }
        // What the margin keeps depends on the route.
        host.world.set_source(camera, Source::at(goal).range(0.0)).unwrap();
        host.settle();
        host.world.set_source(camera, Source::at(goal)).unwrap();
        host.settle();
        seen.push((host.snapshot(), positions(&host.world), host.world.terrain_height(goal).unwrap()));
        host.unload();
    }
    assert!(seen[0].1.len() > 150 && seen.iter().all(|it| *it == seen[0]));
}

#[test]
fn tiles_are_built_only_by_jobs_nearest_first_and_only_while_they_are_wanted() {
    let (jobs, posts) = (inline_jobs(), Posts::new());
    let mut host = endless(&jobs, posts.clone(), |world| world);
    let camera = host.add(Source::at([32.0 - 6400.0, 0.0, 32.0]));
    (0..3).for_each(|_| host.world.update(FRAME));
    host.world.move_source(camera, [32.0, 0.0, 32.0]).unwrap();
    host.world.update(FRAME);
    assert!(posts.built().is_empty() && !host.world.is_settled());

    while jobs.pump() {}
    assert_eq!(posts.built().len(), 8, "a few are made at a time");
    host.settle();
    let gaps = Vec::from_iter(
        posts
            .built()
            .iter()
            .map(|it| [it.x, it.z].map(|n| (2 * n.abs() - 1).max(0).pow(2)).iter().sum::<i32>()),
    );
    assert!(gaps.is_sorted() && gaps.len() == host.world.cells().count(), "{:?}", posts.built());
}

#[test]
fn pacing_along_a_border_builds_nothing_again() {
    let posts = Posts::new();
    let mut host = endless(&inline_jobs(), posts.clone(), |world| world);
    let camera = host.add(Source::at([0.0; 3]));
    let mut counts = Vec::new();
    for x in [-3.0, 3.0].repeat(5) {
        host.world.move_source(camera, [x, 0.0, 0.0]).unwrap();
        host.settle();
        counts.push((posts.built().len(), host.world.stats().cell_loads));
    }
    assert!(counts[0] < counts[1] && counts[1] == counts[9], "{counts:?}");
}

#[test]
fn an_error_or_a_panic_fails_one_tile_and_nothing_else() {
    let spoil = |step: &str, tile: TileId| match (step, tile.x, tile.z) {
        ("build", 0, 0) => Err("no room for a post".into()),
        ("build", 1, 0) | ("covers", 0, 1) | ("survey", 1, 1) => panic!("`{step}` is broken"),
        _ => Ok(()),
    };
    for jobs in [inline_jobs(), threaded_jobs()] {
        let layout = Layout::named("posts").survey_range(Some(0.0));
        let mut host = endless(&jobs, Posts { layout, spoil, ..Posts::new() }, |world| world);
        host.add(Source::at([32.0, 0.0, 32.0]).range(64.0));
        let (cells, surveys): (Vec<_>, Vec<_>) =
            failures(host.settle()).into_iter().partition(|it| matches!(it.subject(), Subject::Cell(_)));
        let mut said = Vec::from_iter(cells.iter().map(ToString::to_string));
        said.sort();
        let expected = [
            ("0,0", "no room for a post"),
            ("0,1", "it panicked: `covers` is broken"),
            ("1,0", "it panicked: `build` is broken"),
            ("1,1", "it panicked: `survey` is broken"),
        ];
        let whole = |(tile, cause)| {
            format!("cell `posts:{tile}` cannot load: the generator `posts` failed at tile {tile}: {cause}")
        };
        assert_eq!(said, expected.map(whole));
        assert_eq!((surveys.len(), host.actors(State::Activated).len()), (2, 5));

        host.world.retry_failures();
        assert_eq!(failures(host.settle()).len(), 4);
        host.unload();
    }
}

#[test]
fn a_cached_tile_is_not_built_again_even_in_another_run() {
    let (site, mut seen) = (site(), Vec::new());
    for (seed, is_built) in [(1, true), (1, false), (2, true)] {
        let (cache, posts) = (TileCache::open(site.pack(), 1 << 20).unwrap(), Posts::new());
        let mut host =
            endless(&threaded_jobs(), posts.clone(), |world| world.seed(seed).tile_cache(cache.clone()));
        host.add(Source::at([0.0; 3]));
        host.settle();
        let tiles = host.world.cells().count();
        assert_eq!(
            (posts.built().len(), cache.stats().hits as usize),
            if is_built { (tiles, 0) } else { (0, tiles) }
        );
        seen.push(positions(&host.world));
    }
    assert!(!seen[0].is_empty() && seen[0] == seen[1]);
}
