//! What sources bring in, and when.

use std::time::Duration;

use cellstream::glam::DVec3;
use cellstream::{ActorId, Event, Shape, Source, SourceError, State};
use cellstream_tests::{FRAME, Host, Town, disk};

use crate::site;

#[test]
fn pacing_along_a_border_reloads_nothing() {
    let site = site();
    Town { seed: 5, side: 8 }.cook(&site);
    for budget in [32 << 20, 500 << 10] {
        let mut host = Host::simulated(&site, disk(5), |world| world.memory_budget(budget));
        let camera = host.add(Source::at([0.0; 3]));
        // The stride is just within the margin. Shifting it puts the edge of the range on many cells.
        for start in (90..160).step_by(3).map(f64::from) {
            let mut pace = |steps| {
                let step = |step: u32| {
                    host.world.move_source(camera, [start + f64::from(step % 2) * 7.5, 0.0, 128.0]).unwrap();
                    host.settle().len()
                };
                ((0..steps).map(step).sum::<usize>(), host.world.stats())
            };
            let (_, before) = pace(4);
            assert_eq!(pace(10), (0, before), "from {start} with a budget of {budget}");
        }
        assert_eq!(host.world.stats().shortfall_bytes > 0, budget < 1 << 20);
        host.unload();
    }
}

#[test]
fn after_a_teleport_on_a_slow_disk_nothing_is_shown_before_its_assets() {
    let site = site();
    Town { seed: 6, side: 8 }.cook(&site);
    let mut host = Host::simulated(&site, disk(200), |world| world);
    let camera = host.add(Source::at([0.0; 3]));
    host.settle();
    host.world.move_source(camera, [250.0, 0.0, 250.0]).unwrap();
    let mut shown = 0;
    // The host's ledger refuses an actor that comes before its assets, and a swap before its actors.
    for frame in 1.. {
        host.update();
        while let Some(event) = host.next_event() {
            let shows = matches!(event, Event::Swap(swap) if !host.world.shown(swap).is_empty());
            assert!(!shows || (FRAME * frame).as_millis() > 200, "{event:?} in frame {frame}");
            shown += usize::from(shows);
        }
        if host.world.is_settled() {
            break;
        }
    }
    assert!(shown >= 4 && host.actors(State::Activated).contains(&"7,7/0".into()));
    host.unload();
}

#[test]
fn a_millimetre_survives_at_ten_thousand_kilometres() {
    let site = site();
    site.write("world.toml", "check.cluster_span = false");
    let actors = [
        ("plain", 1e7 + 0.001, ""),
        ("beside", 1e7 + 0.002, ""),
        ("west", -1e7 - 0.001, ""),
        ("cable", 1e7 + 0.003, "references = ['anchor']"),
        ("anchor", -1e7 + 0.004, ""),
        ("sun", 1e7 + 0.005, "spatial = false"),
        ("moon", -1e7 + 0.006, "spatial = false"),
    ];
    actors.iter().for_each(|&(id, x, keys)| site.actor(id, x, keys));
    site.write("actors/tower.toml", "id = 'tower'\nposition = [1e7, 10000000.007, 0.001]");
    site.cook();
    let mut host = Host::plain(&site);
    host.add(Source::at([1e7, 0.0, 0.0]));
    host.add(Source::at([-1e7, 0.0, 0.0]));
    host.settle();
    let on_the_axis = actors.map(|(id, x, _)| (id, DVec3::X * x));
    for (id, expected) in on_the_axis.into_iter().chain([("tower", DVec3::new(1e7, 10_000_000.007, 0.001))]) {
        let world = &host.world;
        let actor =
            world.cells().find_map(|(cell, _)| world.actors_in(cell).find(ActorId::named(id))).unwrap();
        assert!(actor.position().distance(expected) <= 1e-4, "{id} is at {}", actor.position());
        assert_eq!(actor.transform().translation, actor.position());
    }
}

#[test]
fn a_sector_reaches_only_what_it_faces() {
    let site = site();
    site.actor("east", 150.0, "");
    site.actor("west", -150.0, "");
    site.cook();
    let mut host = Host::plain(&site);
    let camera = host.add(Source::at([0.0; 3]));
    for (facing, expected) in [(DVec3::X, "east"), (DVec3::NEG_X, "west")] {
        host.world
            .set_source(camera, Source::at([0.0; 3]).facing(facing).shapes([Shape::sector(90.0)]))
            .unwrap();
        host.settle();
        assert_eq!(host.actors(State::Activated), [expected]);
    }
    host.unload();
}

#[test]
fn an_impossible_source_is_refused_and_changes_nothing() {
    let site = site();
    site.actor("well", 0.0, "");
    site.cook();
    let (mut host, source) = (Host::plain(&site), Source::at([0.0; 3]));
    let camera = host.add(source.clone());
    host.settle();
    let world = &mut host.world;
    assert!(matches!(world.move_source(camera, DVec3::NAN), Err(SourceError::NotFinite(_))));
    let impossible: [fn(Source) -> Source; _] = [
        |it| it.range(-1.0),
        |it| it.range_scale(f64::NAN),
        |it| it.facing(DVec3::ZERO),
        |it| it.velocity(DVec3::INFINITY),
        |it| it.goal(DVec3::NAN),
        |it| it.shapes([Shape::sector(0.0)]),
        |it| it.shapes([Shape::SPHERE.offset(DVec3::NAN)]),
        |it| it.shapes([Shape::SPHERE; 9]),
    ];
    for spoilt in impossible.map(|spoil| spoil(source.clone())) {
        assert!(world.set_source(camera, spoilt.clone()).is_err(), "{spoilt:?}");
        assert!(world.prepare_source(camera, spoilt.clone()).is_err() && world.add_source(spoilt).is_err());
    }
    assert!(world.is_settled() && world.source(camera) == Some(&source));

    for (extreme, actors) in [
        (Source::at([f64::MAX; 3]), 0),
        (source.clone().range(f64::MAX), 1),
        (source.velocity([f64::MAX; 3]).lookahead(Duration::MAX), 1),
    ] {
        host.world.set_source(camera, extreme).unwrap();
        host.settle();
        assert_eq!(host.snapshot().actors.len(), actors);
    }
    assert!(host.world.remove_source(camera).is_some());
    assert_eq!(host.world.move_source(camera, [0.0; 3]), Err(SourceError::Unknown));
    host.unload();
}
