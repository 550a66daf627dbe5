//! Prefetched bytes make later loads free, and change nothing else.

use cellstream::{Event, Motion, Source, State, Watch};
use cellstream_tests::{Host, Site, disk, noise};

use crate::site;

const PROP: usize = 100_000;

/// Ten inns a kilometre apart, each with an asset of its own.
fn road() -> Site {
    let site = site();
    for inn in 0..10 {
        site.asset(&format!("sign{inn}"), noise(inn, PROP), "");
        site.actor(&format!("inn{inn}"), inn as f64 * 1000.0, &format!("assets = ['sign{inn}']"));
    }
    site.cook();
    site
}

fn inn(nth: u32) -> [f64; 3] {
    [f64::from(nth) * 1000.0, 0.0, 0.0]
}

/// Moves a source to an inn, and returns whether that took a read.
fn visit(host: &mut Host, source: cellstream::SourceId, nth: u32) -> bool {
    let reads = host.world.stats().reads;
    host.world.move_source(source, inn(nth)).unwrap();
    host.settle();
    assert_eq!(host.actors(State::Activated), [format!("inn{nth}")]);
    host.world.stats().reads > reads
}

#[test]
fn what_lies_ahead_or_at_the_goal_is_read_in_silence_and_then_loads_with_no_read() {
    let site = road();
    let at_rest = Source::at(inn(0));
    for (moving, foreseen) in
        [(at_rest.clone().velocity([500.0, 0.0, 0.0]), 1), (at_rest.clone().goal(inn(7)), 7)]
    {
        let mut host = Host::simulated(&site, disk(50), |world| world);
        let player = host.add(at_rest.clone());
        host.settle();
        let (resident, stats) = (host.snapshot(), host.world.stats());

        host.world.set_source(player, moving).unwrap();
        assert!(host.settle().is_empty() && host.snapshot() == resident);
        let after = host.world.stats();
        assert_eq!((after.resident_bytes, after.cell_loads), (stats.resident_bytes, stats.cell_loads));
        assert!((PROP..2 * PROP).contains(&after.cached_bytes), "{after:?}");
        assert!(!visit(&mut host, player, foreseen) && visit(&mut host, player, 4));
        host.unload();
    }
}

#[test]
fn a_place_that_is_visited_often_stays_ready() {
    let site = road();
    for (haunts, expected) in [(2, [true, true, false, false]), (0, [true; 4])] {
        let mut host = Host::plain(&site);
        let player = host.add(Source::at(inn(0)).haunts(haunts));
        host.settle();
        let returns = [1, 2, 3, 4].map(|trip| visit(&mut host, player, trip) && visit(&mut host, player, 0));
        assert_eq!(returns, expected);
        host.unload();
    }
}

#[test]
fn turning_back_and_forth_reads_each_side_once() {
    let site = road();
    let mut host = Host::plain(&site);
    let player = host.add(Source::at(inn(5)));
    let reads = [1.0, -1.0].repeat(3).into_iter().map(|sign| {
        host.world.move_source(player, Motion::to(inn(5)).velocity([sign * 500.0, 0.0, 0.0])).unwrap();
        host.settle();
        host.world.stats().reads
    });
    let reads = Vec::from_iter(reads);
    assert!(reads[0] < reads[1] && reads[1] == reads[5], "{reads:?}");
    host.unload();
}

#[test]
fn a_cache_gives_way_to_what_is_wanted_and_a_full_one_rests() {
    let site = road();
    let mut host = Host::simulated(&site, disk(10), |world| world.memory_budget(PROP * 7 / 2));
    host.add(Source::at(inn(0)).velocity([2000.0, 0.0, 0.0]));
    for wanted in 1..=4 {
        host.settle();
        let stats = host.world.stats();
        assert_eq!(
            [stats.resident_bytes, stats.cached_bytes].map(|bytes| bytes / PROP),
            [wanted.min(3), 3_usize.saturating_sub(wanted)]
        );
        assert!((0..100).all(|_| host.frame().is_empty()) && host.world.stats() == stats);
        host.add(Source::at(inn(10 - wanted as u32)));
    }
    host.unload();
}

#[test]
fn a_pin_that_leaves_no_room_empties_the_cache() {
    let site = road();
    let mut host = Host::simulated(&site, disk(0), |world| world.memory_budget(PROP * 5 / 2));
    let player = host.add(Source::at(inn(0)).goal(inn(9)));
    host.settle();
    let pin = host.world.asset(cellstream::AssetId::named("sign0")).unwrap().pin();
    visit(&mut host, player, 1);
    assert_eq!((host.world.stats().shortfall_bytes, pin.len()), (0, PROP));
}

#[test]
fn a_failed_prefetch_is_silent_until_its_cell_is_wanted() {
    let site = road();
    let faulty = disk(0).with_faults(|_| Some(cellstream::io::Fault::Error));
    let mut host = Host::simulated(&site, faulty, |world| world);
    let player = host.add(Source::at([500.0, 0.0, 0.0]).goal(inn(3)));
    assert!(host.settle().is_empty() && host.world.stats().reads > 0);
    host.world.move_source(player, inn(3)).unwrap();
    assert!(host.settle().iter().any(|event| matches!(event, Event::Failed(_))));
    assert_eq!(host.wait_for(Watch::World).failed, 1);
    host.unload();
}

#[test]
fn even_a_walker_finds_each_cell_read_before_it_is_in_range() {
    let site = road();
    let mut host = Host::plain(&site);
    let walker = host.add(Source::at(inn(0)));
    for x in 100..3000 {
        let before = host.world.stats();
        host.world
            .move_source(walker, Motion::to([f64::from(x), 0.0, 0.0]).velocity([3.0, 0.0, 0.0]))
            .unwrap();
        host.settle();
        let after = host.world.stats();
        assert!(x == 100 || after.cell_loads == before.cell_loads || after.reads == before.reads, "at {x}");
    }
    assert_eq!(host.world.stats().cell_loads, 4);
}
