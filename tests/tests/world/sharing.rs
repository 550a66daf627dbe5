//! Reading assets from other threads while the world streams.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use cellstream::glam::DVec3;
use cellstream::io::{Backend, Miss};
use cellstream::pack::{Bounds, CellInfo, GridId, GroupId, GroupInfo, Pack, RootId, RootInfo, Settings};
use cellstream::{AssetId, CellId, Counts, Pace, Provider, SharedAssets, Source, World};
use cellstream_tests::{FRAME, Host, Site, Town, disk, in_own_process, inline_jobs};
use fastrand::Rng;

use crate::counting::measure;
use crate::site;

const TOWN: Town = Town { seed: 3, side: 8 };

/// A pack that understates its assets, so that their table has to grow.
#[derive(Debug)]
struct Understated(Pack);

impl Provider for Understated {
    fn counts(&self) -> Counts {
        self.0.counts().assets(0)
    }

    fn settings(&self) -> &Settings {
        self.0.settings()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files()
    }

    fn cell(&self, cell: CellId) -> CellInfo<'_> {
        self.0.cell(cell)
    }

    fn placeless_cells(&self) -> Vec<CellId> {
        self.0.placeless_cells()
    }

    fn for_each_near(&self, grid: GridId, at: DVec3, radius: f64, visit: &mut dyn FnMut(CellId, &Bounds)) {
        self.0.for_each_near(grid, at, radius, visit);
    }

    fn group(&self, group: GroupId) -> GroupInfo<'_> {
        self.0.group(group)
    }

    fn find_root(&self, id: AssetId) -> Option<RootId> {
        self.0.find_root(id)
    }

    fn root(&self, root: RootId) -> RootInfo<'_> {
        self.0.root(root)
    }
}

/// The bytes of every asset that the town's cells use.
fn contents(site: &Site) -> BTreeMap<AssetId, Vec<u8>> {
    let mut host = Host::plain(site);
    host.add(Source::at([0.0; 3]).range(1e4));
    host.settle();
    host.world.assets().map(|asset| (asset.id(), asset.bytes().to_vec())).collect()
}

/// Checks that the world and its handle find the same assets at the same addresses.
fn assert_agree<'a>(world: &World, shared: &SharedAssets, ids: impl Iterator<Item = &'a AssetId>) {
    for &id in ids {
        let here = world.asset(id).map(|asset| asset.bytes().as_ptr_range());
        assert_eq!(shared.pin(id).map(|pin| pin.as_ptr_range()), here.ok_or(Miss::Absent));
    }
}

#[test]
fn other_threads_get_the_right_bytes_while_assets_come_move_and_go() {
    let (site, jobs) = (site(), inline_jobs());
    let (pack, contents) = (TOWN.cook(&site), contents(&site));
    let builder = World::builder(&jobs).io(Backend::Simulated(disk(0))).pace(Pace::Events(usize::MAX));
    let mut world = builder.memory_budget(900 << 10).build(Understated(pack)).unwrap();
    let camera = world.add_source(Source::at([0.0; 3])).unwrap();
    let (shared, hits, done) = (world.shared_assets(), AtomicUsize::new(0), AtomicBool::new(false));

    let read = |shared: SharedAssets| {
        // A pin is checked again after the next one is taken, by when its asset may have been released.
        let mut kept = None;
        for (&id, bytes) in contents.iter().cycle().take_while(|_| !done.load(Relaxed)) {
            let Ok(pin) = shared.pin(id) else { continue };
            assert!(*pin == **bytes);
            assert!(kept.replace((pin, bytes)).is_none_or(|(pin, bytes)| *pin == **bytes));
            hits.fetch_add(1, Relaxed);
        }
    };
    thread::scope(|scope| {
        let readers = [shared.clone(), shared.clone()].map(|shared| scope.spawn(|| read(shared)));
        let is_enough = |world: &World| world.stats().bytes_moved > 50 << 20 && hits.load(Relaxed) > 50_000;
        let mut rng = Rng::with_seed(1);
        while !is_enough(&world) && !readers.iter().any(|reader| reader.is_finished()) {
            world.move_source(camera, [rng.f64(), 0.0, rng.f64()].map(|at| at * TOWN.width())).unwrap();
            for _ in 0..3 {
                world.update(FRAME);
                while jobs.pump() || world.next_event().is_some() {}
            }
            assert_agree(&world, &shared, contents.keys());
        }
        done.store(true, Relaxed);
    });

    world.remove_source(camera);
    world.settle(|_, _| {});
    assert!(world.failures().next().is_none());
    assert_agree(&world, &shared, contents.keys());
}

#[test]
fn a_handle_outlives_its_world_and_a_pin_outlives_both() {
    let site = site();
    site.asset("bell", "dong", "root = true");
    site.cook();
    let mut host = Host::plain(&site);
    let (shared, bell) = (host.world.shared_assets(), host.request("bell"));
    assert_eq!(shared.pin(bell).unwrap_err(), Miss::Absent);
    host.settle();
    let pin = shared.pin(bell).unwrap();
    assert_eq!(shared.pin(AssetId::named("whistle")).unwrap_err(), Miss::Absent);

    drop(host);
    assert_eq!(shared.pin(bell).unwrap_err(), Miss::Absent);
    drop(shared);
    assert_eq!(&*pin, b"dong");
}

#[test]
fn once_the_table_has_grown_neither_frames_nor_readers_allocate() {
    in_own_process("sharing::once_the_table_has_grown_neither_frames_nor_readers_allocate", || {
        let site = site();
        let (pack, contents) = (TOWN.cook(&site), contents(&site));
        let builder = World::builder(&inline_jobs()).io(Backend::Simulated(disk(0)));
        let mut world = builder.memory_budget(8 << 20).build(Understated(pack)).unwrap();
        let (camera, shared) = (world.add_source(Source::at([0.0; 3])).unwrap(), world.shared_assets());
        let mut lap = || {
            for step in 0..100 {
                world.move_source(camera, [step % 10, 0, step / 10].map(|at| f64::from(at) * 25.0)).unwrap();
                world.settle(|_, _| {});
                assert_agree(&world, &shared, contents.keys());
            }
        };
        lap();
        assert_eq!(measure(lap).1.calls, 0);
    });
}
