//! Streaming when memory is short: eviction, pins, and cells that can never fit.

use cellstream::{AssetId, Cause, Source, State};
use cellstream_tests::{Host, Site, Town, disk, noise};

use crate::{failures, site};

/// The actors `a`, `b`, `c` and so on, 70 m apart, each with a root of its name and of this many KiB.
fn street(sizes: &[usize]) -> Site {
    let site = site();
    for (nth, (name, size)) in (0..).zip(('a'..).map(String::from).zip(sizes)) {
        site.asset(&name, noise(nth, size << 10), "root = true");
        site.actor(&name, nth as f64 * 70.0, &format!("assets = ['{name}']"));
    }
    site.cook();
    site
}

fn mount(site: &Site, kibibytes: usize) -> Host {
    Host::simulated(site, disk(5), |world| world.memory_budget(kibibytes << 10))
}

#[test]
fn a_full_budget_at_rest_keeps_the_disk_quiet() {
    let site = site();
    Town { seed: 7, side: 8 }.cook(&site);
    let (mut host, centre) = (mount(&site, 1000), [128.0; 3]);
    let camera = host.add(Source::at(centre).range(500.0));
    host.settle();
    let stats = host.world.stats();
    assert!(stats.shortfall_bytes > 1 << 20 && stats.resident_bytes > 500 << 10, "{stats:?}");
    for frame in 0..300 {
        // A camera that sways makes the world choose afresh.
        host.world.move_source(camera, centre.map(|at| at + f64::from(frame % 3))).unwrap();
        assert!(host.frame().is_empty());
    }
    assert_eq!(host.world.stats(), stats);
    host.unload();
}

#[test]
fn requests_evict_cells_then_priority_decides_then_distance() {
    let site = street(&[100; 5]);
    let mut host = mount(&site, 250);
    let camera = host.add(Source::at([0.0; 3]).range(500.0));
    let expect = |host: &mut Host, actors: &[&str]| {
        host.settle();
        assert_eq!(host.actors(State::Activated), actors);
    };
    expect(&mut host, &["a", "b"]);
    host.world.move_source(camera, [270.0, 0.0, 0.0]).unwrap();
    expect(&mut host, &["d", "e"]);
    host.add(Source::at([-50.0, 0.0, 0.0]).range(60.0).priority(1));
    expect(&mut host, &["a", "e"]);
    let root = host.request("c");
    expect(&mut host, &["a"]);
    assert!(host.world.is_ready(root));
    host.unload();
}

#[test]
fn a_cell_too_large_for_the_budget_is_reported_and_keeps_out_no_other() {
    let site = street(&[400, 50, 50]);
    let mut host = mount(&site, 250);
    host.add(Source::at([0.0; 3]));
    let [failure] = &failures(host.settle())[..] else { panic!("one cell fails") };
    assert!(matches!(*failure.cause(), Cause::TooLarge { needed, budget: 256_000 } if needed > 400 << 10));
    let message = failure.to_string();
    assert!(message.contains("main/L0/0,0") && message.contains("raise the memory budget"), "{message}");
    assert_eq!(host.actors(State::Activated), ["b", "c"]);
    assert!(host.world.stats().shortfall_bytes > 400 << 10);
    host.unload();
}

#[test]
fn a_pin_outlives_its_asset_and_blocks_a_load_until_it_is_dropped() {
    let site = street(&[200, 200]);
    let mut host = mount(&site, 300);
    let camera = host.add(Source::at([0.0; 3]).range(10.0));
    host.settle();
    let pin = host.world.asset(AssetId::named("a")).unwrap().pin();
    host.world.move_source(camera, [70.0, 0.0, 0.0]).unwrap();
    assert!(failures(host.settle()).is_empty());
    let stats = host.world.stats();
    assert!(stats.resident_bytes > 200 << 10 && stats.shortfall_bytes > 200 << 10, "{stats:?}");
    assert!(host.snapshot().actors.is_empty() && host.snapshot().assets.is_empty());

    std::thread::spawn(move || assert_eq!(*pin, noise(0, 200 << 10))).join().unwrap();
    (0..10).for_each(|_| drop(host.frame()));
    assert_eq!(host.actors(State::Activated), ["b"]);
    assert_eq!(host.world.stats().shortfall_bytes, 0);
    host.unload();
}

#[test]
fn a_pin_that_splits_the_free_memory_stays_put_and_is_reported() {
    let site = street(&[100, 100, 100, 180]);
    let mut host = mount(&site, 340);
    let [first, middle, last] = ["a", "b", "c"].map(|name| host.request(name));
    host.settle();
    let pin = host.world.asset(middle).unwrap().pin();
    assert!(host.world.release(first) && host.world.release(last));
    let large = host.request("d");
    host.settle();
    assert!(!host.world.is_ready(large) && host.world.stats().shortfall_bytes > 180 << 10);
    assert_eq!(host.world.asset(middle).unwrap().bytes().as_ptr(), pin.as_ptr());

    drop(pin);
    host.settle();
    assert!(host.world.is_ready(large) && host.world.stats().bytes_moved > 0);
    host.unload();
}

#[test]
fn what_is_admitted_does_not_depend_on_the_order_of_sources() {
    let site = street(&[100, 100]);
    // `b` is in the range of the first, and in the margin of the second.
    let wide = Source::at([0.0; 3]).range(500.0);
    let urgent = Source::at([90.0, 0.0, 0.0]).range(10.0).priority(1);
    for [one, other] in [[&wide, &urgent], [&urgent, &wide]] {
        let mut host = mount(&site, 150);
        let first = host.add(Source::at([0.0; 3]).range(1.0));
        host.settle();
        host.world.set_source(first, one.clone()).unwrap();
        host.add(other.clone());
        host.settle();
        assert_eq!(host.actors(State::Activated), ["b"]);
        host.unload();
    }
}
