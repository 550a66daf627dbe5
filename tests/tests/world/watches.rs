//! Progress, teleports, and telling the host that streaming is behind.

use cellstream::glam::DVec3;
use cellstream::pack::Bounds;
use cellstream::{Event, Lag, Pace, Source, SourceError, State, Watch};
use cellstream_tests::{Host, Site, Town, disk, noise};

use crate::site;

const AWAY: [f64; 3] = [240.0, 0.0, 240.0];

fn town() -> Site {
    let site = site();
    Town { seed: 6, side: 8 }.cook(&site);
    site
}

#[test]
fn after_a_teleport_on_a_slow_disk_ready_never_comes_before_the_ground() {
    let site = town();
    let mut there = Host::plain(&site);
    there.add(Source::at(AWAY));
    there.settle();
    let ground = there.snapshot().actors;

    for events_a_frame in [1, 7, 1000] {
        let mut host = Host::simulated(&site, disk(200), |world| world.pace(Pace::Events(events_a_frame)));
        let player = host.add(Source::at([0.0; 3]));
        let watch = Watch::Source(player);
        assert!(!host.world.progress(watch).unwrap().is_over(), "ready before the first update");
        assert!(host.wait_for(watch).is_complete());

        host.world.move_source(player, AWAY).unwrap();
        assert!(!host.world.progress(Watch::World).unwrap().is_over());
        let (id, mut fraction) = (host.world.watch(watch), 0.0);
        'frames: loop {
            let progress = host.world.progress(watch).unwrap();
            assert!(progress.fraction() >= fraction, "the bar went back");
            fraction = progress.fraction();
            let here = host.snapshot().actors;
            assert_eq!(progress.is_complete(), ground.iter().all(|(id, state)| here.get(id) == Some(state)));
            for event in host.frame() {
                if let Event::Watched(ended, progress) = event {
                    assert!(ended == id && progress.is_complete() && fraction == 1.0);
                    break 'frames;
                }
            }
        }
        assert!(!host.world.unwatch(id));
        host.unload();
    }
}

#[test]
fn a_destination_warms_up_hidden_and_commits_without_a_read() {
    let site = town();
    let mut host = Host::simulated(&site, disk(200), |world| world);
    let player = host.add(Source::at([0.0; 3]));
    host.settle();
    let home = host.actors(State::Activated);
    assert_eq!(host.world.progress(Watch::Destination(player)), Err(SourceError::NotPrepared));

    host.world.prepare_source(player, Source::at(AWAY)).unwrap();
    assert!(host.wait_for(Watch::Destination(player)).is_complete());
    assert_eq!(host.actors(State::Activated), home);
    assert!(host.actors(State::Loaded).contains(&"7,7/0".into()));

    let reads = host.world.stats().reads;
    host.world.commit_source(player).unwrap();
    assert!(!host.world.progress(Watch::Source(player)).unwrap().is_over());
    host.frame();
    assert!(host.world.progress(Watch::Source(player)).unwrap().is_complete());
    assert!(
        host.actors(State::Activated).contains(&"7,7/0".into())
            && !host.snapshot().actors.contains_key("0,0/0")
    );
    assert_eq!(host.world.stats().reads, reads);
    host.unload();
}

#[test]
fn a_watch_that_cannot_complete_ends_and_says_why() {
    let site = site();
    for (nth, (id, bytes)) in (0..).zip([("hut", 60_000), ("barn", 60_000), ("castle", 500_000), ("far", 10)])
    {
        site.asset(id, noise(nth, bytes), "");
        site.actor(id, [0.0, 150.0, 70.0, 900.0][nth as usize], &format!("assets = ['{id}']"));
    }
    site.cook();
    let mut host = Host::simulated(&site, disk(20), |world| world.memory_budget(100_000));
    let player = host.add(Source::at([0.0; 3]));
    let mut counts = |watch| {
        let progress = host.wait_for(watch);
        (progress.ready, progress.failed, progress.left_out, progress.is_complete())
    };
    let around = |x| Watch::Region(Bounds::around(DVec3::X * x, DVec3::splat(20.0)), State::Activated);
    assert_eq!(counts(around(0.0)), (1, 0, 0, true));
    assert_eq!(counts(Watch::Source(player)), (1, 1, 1, false));
    assert_eq!(counts(Watch::World), (1, 1, 1, false));
    assert_eq!(counts(around(900.0)), (0, 0, 1, false), "nobody wants it");
    let everywhere = Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
    assert_eq!(counts(Watch::Region(everywhere, State::Loaded)), (1, 1, 2, false));
    assert_eq!(counts(Watch::Region(Bounds::EMPTY, State::Loaded)), (0, 0, 0, true));

    let id = host.world.watch(Watch::Source(player));
    host.world.remove_source(player);
    assert!(
        !host.settle().iter().any(|event| matches!(event, Event::Watched(..))) && !host.world.unwatch(id)
    );
}

#[test]
fn a_late_cell_is_slow_when_near_and_blocks_when_close_if_anything_asks() {
    let site = site();
    site.write(
        "world.toml",
        "grid = [{ name = 'main', cell_size = 8, loading_range = 100 },
                 { name = 'ground', cell_size = 8, loading_range = 100, blocking = true }]
         layer = [{ name = 'bridge', initial = 'activated', blocking = true }]",
    );
    for (id, x, keys) in
        [("bush", 0.0, ""), ("rock", 1000.0, "grid = 'ground'"), ("span", 2000.0, "layers = ['bridge']")]
    {
        site.actor(id, x, keys);
    }
    site.cook();
    let cases = [
        (0.0, false, Lag::Slow),
        (0.0, true, Lag::Blocking),
        (1e3, false, Lag::Blocking),
        (2e3, false, Lag::Blocking),
    ];
    for (x, blocking, worst) in cases {
        let mut host = Host::simulated(&site, disk(200), |world| world);
        let player = host.add(Source::at([0.0; 3]).blocking(blocking));
        let mut told = Vec::new();
        for distance in [90.0, 40.0, 20.0] {
            host.world.move_source(player, [x + distance, 0.0, 0.0]).unwrap();
            host.frame();
            told.push(host.world.lag());
        }
        assert_eq!(told, [Lag::None, Lag::Slow, worst], "at {x}");
        host.catch_up();
        assert_eq!(host.actors(State::Activated).len(), usize::from(worst == Lag::Blocking), "at {x}");
        host.settle();
        assert_eq!(host.world.lag(), Lag::None);
    }
}

#[test]
fn a_committed_destination_is_shown_before_the_old_place_is_hidden() {
    let site = town();
    let mut host = Host::simulated(&site, disk(0), |world| world.pace(Pace::Events(1)));
    let player = host.add(Source::at([0.0; 3]));
    host.world.prepare_source(player, Source::at(AWAY)).unwrap();
    host.settle();
    let home = host.actors(State::Activated);
    host.world.commit_source(player).unwrap();
    while !host.world.progress(Watch::Source(player)).unwrap().is_complete() {
        host.frame();
    }
    assert!(home.iter().all(|actor| host.actors(State::Activated).contains(actor)));
}
