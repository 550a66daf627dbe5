//! Gives each read of a tour, in turn, each kind of fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use cellstream::Event;
use cellstream::glam::DVec3;
use cellstream::io::Fault;
use cellstream_tests::{Host, Site, Town, disk};

use crate::oracle::{Catalogued, Oracle, Viewer};
use crate::site;

const TOWN: Town = Town { seed: 2, side: 4 };
/// Too little for the whole town.
const BUDGET: usize = 480_000;
/// A few steps, then teleports from corner to corner. The tour rests at each.
const STOPS: [[f64; 2]; 7] =
    [[0.0, 0.0], [25.0, 5.0], [50.0, 10.0], [140.0, 140.0], [0.0, 60.0], [140.0, 0.0], [0.0, 140.0]];

#[derive(Debug)]
struct Tour {
    /// The requests that the disk served before it was mended.
    requests: u64,
    failures: usize,
}

/// Has the oracle judge every stop, then mends the disk and requires that nothing is missing or leaked.
fn tour(
    site: &Site,
    packs: &[Catalogued],
    fault: impl Fn(u64) -> Option<Fault> + Send + Sync + 'static,
) -> Tour {
    let shared = Arc::new((AtomicU64::new(0), AtomicBool::new(false)));
    let ((requests, is_mended), seen) = (&*shared, shared.clone());
    let disk = disk(20).with_faults(move |read| {
        seen.0.store(read.nth + 1, Relaxed);
        fault(read.nth).filter(|_| !seen.1.load(Relaxed))
    });
    let mut host = Host::simulated(site, disk, |world| world.memory_budget(BUDGET));
    let mut oracle = Oracle::new(packs);
    oracle.viewers.push(Viewer::at(DVec3::ZERO));
    let camera = host.add(oracle.viewers[0].source());
    oracle.requests.push((host.request("prop7"), 1));

    let mut failures = 0;
    for [x, z] in STOPS {
        host.world.move_source(camera, [x, 0.0, z]).unwrap();
        oracle.replace(0, Viewer::at(DVec3::new(x, 0.0, z)), &host.world);
        oracle.update(&host.world);
        failures += host.settle().iter().filter(|event| matches!(event, Event::Failed(_))).count();
        assert!(host.world.failures().count() <= failures, "a failure has no event");
        oracle.check(&host.world, true);
    }
    let tour = Tour { requests: requests.load(Relaxed), failures };

    is_mended.store(true, Relaxed);
    host.world.retry_failures();
    host.settle();
    oracle.check(&host.world, false);
    host.unload();
    tour
}

/// Runs a tour for each read, with `fault` in that read and in the `lasts - 1` after it. Returns how many
/// tours reported a failure, and how many there were.
fn sweep(fault: Fault, lasts: u64) -> (usize, usize) {
    let site = site();
    let packs = [Catalogued::base(TOWN.cook(&site))];
    let healthy = tour(&site, &packs, |_| None);
    assert!(healthy.failures == 0 && healthy.requests >= 15, "{healthy:?}");
    let reports = (0..healthy.requests).filter(|&first| {
        println!("{fault:?} from read {first}");
        let faulty = first..first.saturating_add(lasts);
        let tour = tour(&site, &packs, move |nth| faulty.contains(&nth).then_some(fault));
        assert!(tour.requests > first, "the tour ends before its fault");
        tour.failures > 0
    });
    (reports.count(), healthy.requests as usize)
}

#[test]
fn a_disk_that_dies_at_any_read_is_reported() {
    let (reported, tours) = sweep(Fault::Error, u64::MAX);
    assert_eq!(reported, tours);
}

#[test]
fn one_failed_read_anywhere_is_tried_again() {
    assert_eq!(sweep(Fault::Error, 1).0, 0);
}

#[test]
fn a_short_read_anywhere_is_continued() {
    assert_eq!(sweep(Fault::Short(1), 1).0, 0);
}

#[test]
fn a_late_read_anywhere_changes_nothing() {
    assert_eq!(sweep(Fault::Delay(Duration::from_secs(3)), 1).0, 0);
}

/// A read covers whole pages, so the bit may land in bytes that nobody asked for. The oracle shows that it
/// reaches no asset.
#[test]
fn a_flipped_bit_in_any_read_is_reported_or_harmless() {
    let (reported, tours) = sweep(Fault::FlipBit(2345), 1);
    assert!(reported > tours / 4, "only {reported} of {tours} flips were felt");
}
