//! Loads that are cancelled or that fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cellstream::io::{Fault, SimulatedDisk};
use cellstream::{AssetId, Cause, Event, Pace, RequestError, Source, State, Subject};
use cellstream_tests::{Host, Site, Town, disk, noise};

use crate::{failures, site};

/// The root `song`, of several blocks and groups, and an actor at the origin that needs it.
fn concert() -> Site {
    let site = site();
    site.asset("song", noise(1, 600_000), "root = true\nlinks = ['chorus', 'lyrics']");
    site.asset("chorus", noise(2, 40_000), "root = true");
    site.asset("lyrics", "la ".repeat(200_000), "");
    site.actor("singer", 0.0, "assets = ['song']");
    site.cook();
    site
}

/// A disk on which every read fails until the flag is cleared.
fn broken_disk() -> (SimulatedDisk, Arc<AtomicBool>) {
    let broken = Arc::new(AtomicBool::new(true));
    let seen = broken.clone();
    (disk(20).with_faults(move |_| seen.load(Relaxed).then_some(Fault::Error)), broken)
}

/// Wants something for every number of frames, drops it for every number, and wants it again.
fn sweep_cancellations(want: impl Fn(&mut Host, bool)) {
    let site = concert();
    let mount = || {
        let slow = SimulatedDisk::new(cellstream_tests::FRAME, 1);
        let mut host =
            Host::simulated(&site, slow, |world| world.pace(Pace::Events(1)).memory_budget(1400 << 10));
        want(&mut host, true);
        host
    };
    let mut undisturbed = mount();
    let frames =
        (0..).take_while(|_| !undisturbed.frame().is_empty() || !undisturbed.world.is_settled()).count();
    let expected = undisturbed.snapshot();
    assert_eq!(expected.assets.len(), 6);
    for (wanted, dropped) in
        (0..=frames).flat_map(|wanted| (0..=frames).map(move |dropped| (wanted, dropped)))
    {
        let mut host = mount();
        (0..wanted).for_each(|_| drop(host.frame()));
        want(&mut host, false);
        (0..dropped).for_each(|_| drop(host.frame()));
        want(&mut host, true);
        host.settle();
        assert_eq!(host.snapshot(), expected, "wanted for {wanted} frames and dropped for {dropped}");
        host.unload();
    }
}

#[test]
fn a_root_released_and_requested_again_at_any_stage_loads() {
    sweep_cancellations(|host, wanted| match wanted {
        true => _ = host.request("song"),
        false => assert!(host.world.release(AssetId::named("song"))),
    });
}

#[test]
fn a_cell_dropped_and_wanted_again_at_any_stage_loads() {
    let camera = std::cell::Cell::new(None);
    sweep_cancellations(|host, wanted| match wanted {
        true => camera.set(Some(host.add(Source::at([0.0; 3])))),
        false => assert!(host.world.remove_source(camera.get().unwrap()).is_some()),
    });
}

#[test]
fn a_root_requested_again_before_its_release_is_told_stays_ready() {
    let site = concert();
    let mut host = Host::plain(&site);
    let song = host.request("song");
    host.settle();
    host.world.release(song);
    host.update();
    host.request("song");
    assert!(host.world.is_ready(song));
    assert!(host.next_event().is_none() && host.settle().is_empty());
    host.unload();
}

#[test]
fn a_root_released_before_it_is_ready_never_becomes_so() {
    let site = concert();
    let mut host = Host::plain(&site);
    let song = host.request("song");
    host.add(Source::at([0.0; 3]));
    host.settle_with(|world, event| match event {
        Event::AssetReady(_) => _ = world.release(song),
        Event::RootReady(_) => panic!("nobody waits for it"),
        _ => {}
    });
    assert_eq!(host.actors(State::Activated), ["singer"]);
    host.unload();
}

#[test]
fn requests_are_counted_and_only_for_roots() {
    let site = concert();
    let (mut host, lyrics) = (Host::plain(&site), AssetId::named("lyrics"));
    assert_eq!(host.world.request(lyrics), Err(RequestError::NotARoot(lyrics)));
    let [song, _] = ["song"; 2].map(|name| host.request(name));
    for (released, stays) in [(true, true), (true, false), (false, false)] {
        assert_eq!(host.world.release(song), released);
        host.settle();
        assert_eq!(host.world.is_ready(song), stays);
    }
    host.unload();
}

#[test]
fn a_fault_in_any_read_fails_only_what_needs_it_and_leaks_nothing() {
    let site = site();
    Town { seed: 2, side: 4 }.cook(&site);
    let start = |disk| {
        let mut host = Host::simulated(&site, disk, |world| world);
        let camera = host.add(Source::at([0.0; 3]).range(70.0));
        let failed = failures(host.settle());
        (host, camera, failed)
    };
    let (healthy, ..) = start(disk(20));
    let (cells, whole) = (healthy.world.cells().count(), healthy.snapshot());
    let (mut reported, mut survived) = (0, 0);
    for nth in 0..healthy.world.stats().reads {
        // A failed run of reads is tried again one by one, so a fault has to last a while to be felt.
        for (fault, lasts) in
            [(Fault::Error, 1), (Fault::Error, 8), (Fault::FlipBit(999), 1), (Fault::Short(1), 3)]
        {
            let over = Arc::new(AtomicBool::new(false));
            let (is_over, reads) = (over.clone(), nth..nth + lasts);
            let (mut host, camera, failed) = start(disk(20).with_faults(move |read| {
                (reads.contains(&read.nth) && !is_over.load(Relaxed)).then_some(fault)
            }));
            assert_eq!(host.world.cells().count() + failed.len(), cells, "{fault:?} in read {nth}");
            assert_eq!(host.world.failures().count(), failed.len());
            assert!(failed.is_empty() || fault != Fault::Short(1));
            assert!(host.snapshot().assets.iter().all(|(name, crc)| whole.assets[name] == *crc));
            reported += failed.len();
            survived += if failed.is_empty() { 0 } else { host.world.cells().count() };

            over.store(true, Relaxed);
            for x in [1e4, 0.0] {
                let town = host.world.settings().find_layer("town").unwrap();
                host.world.set_layer(town, if x == 0.0 { State::Activated } else { State::Unloaded });
                host.world.move_source(camera, [x, 0.0, 0.0]).unwrap();
                assert!(failures(host.settle()).is_empty());
            }
            assert_eq!(host.snapshot(), whole, "{fault:?} in read {nth}");
            host.unload();
        }
    }
    assert!(reported > 0 && survived > reported, "{reported} failed and {survived} carried on");
}

#[test]
fn every_waiter_hears_of_a_failure_once_and_the_disk_then_rests() {
    let (site, (disk, _)) = (concert(), broken_disk());
    let mut host = Host::simulated(&site, disk, |world| world);
    let roots = ["song", "chorus"].map(|name| Subject::Root(host.request(name)));
    host.add(Source::at([0.0; 3]));
    let failed = failures(host.settle());
    assert_eq!(failed.len(), 3);
    assert!(roots.iter().all(|&root| failed.iter().any(|failure| failure.subject() == root)));
    for failure in &failed {
        let message = failure.to_string();
        assert!(matches!(failure.cause(), Cause::Pack(_)) && message.contains(".segment"), "{message}");
    }
    let stats = host.world.stats();
    assert_eq!(stats.resident_bytes, 0);
    assert!((0..50).all(|_| host.frame().is_empty()));
    assert_eq!(host.world.stats(), stats);
    host.unload();
}

#[test]
fn failures_are_tried_again_on_demand() {
    let (site, (disk, broken)) = (concert(), broken_disk());
    let mut host = Host::simulated(&site, disk, |world| world);
    let song = host.request("song");
    host.add(Source::at([0.0; 3]));
    assert_eq!(failures(host.settle()).len(), 2);
    broken.store(false, Relaxed);
    host.world.retry_failures();
    assert!(failures(host.settle()).is_empty());
    assert!(host.world.is_ready(song) && host.world.cells().count() == 1);
    host.unload();
}

#[test]
fn a_root_requested_again_as_soon_as_it_fails_is_read_again() {
    let (site, (disk, broken)) = (concert(), broken_disk());
    let mut host = Host::simulated(&site, disk, |world| world);
    let chorus = host.request("chorus");
    host.settle_with(|world, event| {
        if let Event::Failed(failure) = event {
            assert!(broken.swap(false, Relaxed), "the disk is well again, yet {failure}");
            world.release(chorus);
            world.request(chorus).unwrap();
        }
    });
    assert!(host.world.is_ready(chorus) && !broken.load(Relaxed));
    host.unload();
}
