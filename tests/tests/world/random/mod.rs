//! One seeded run, in which a host does everything in any order while the disk does its worst.
//!
//! The ledger checks every event, the world is audited after every step, and the oracle judges it whenever
//! it settles.

use std::f64::consts::TAU;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use cellstream::glam::{DVec2, DVec3};
use cellstream::io::{Fault, Pin, SimulatedDisk};
use cellstream::pack::{GridId, LayerId, Pack};
use cellstream::{AssetId, CellId, Event, Pace, Sector, SourceId, State, Stats};
use cellstream_tests::{Host, Site, Town};
use fastrand::Rng;

use crate::oracle::{Oracle, Viewer};

const STATES: [State; 4] = [State::Unloaded, State::Loaded, State::Activated, State::Activated];

/// What a run leaves to compare with another.
#[derive(Debug, PartialEq)]
pub(crate) struct Record {
    pub events: Vec<String>,
    pub stats: Stats,
    /// How often it settled short of memory.
    pub shortfalls: usize,
    /// How many failed cells and roots it retried.
    pub retries: usize,
}

pub(crate) struct Run<'a> {
    rng: Rng,
    town: Town,
    host: Host,
    oracle: Oracle<'a>,
    /// In the order of the oracle's viewers.
    sources: Vec<SourceId>,
    pins: Vec<(Pin, u32)>,
    /// Whether the disk has faults now, and whether a failure that it caused may still be listed.
    is_faulty: Arc<AtomicBool>,
    was_faulty: bool,
    log: Vec<Event>,
    shortfalls: usize,
    retries: usize,
}

/// Gives four reads in `odds` a fault.
fn fault(seed: u64, odds: usize) -> Option<Fault> {
    let mut rng = Rng::with_seed(seed);
    let delay = Fault::Delay(Duration::from_millis(rng.u64(..2000)));
    [Fault::Error, Fault::FlipBit(rng.usize(..)), Fault::Short(rng.usize(1..4)), delay]
        .get(rng.usize(..odds))
        .copied()
}

impl<'a> Run<'a> {
    pub(crate) fn new(site: &Site, pack: &'a Pack, town: Town, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (was_faulty, salt, odds) = (rng.bool(), rng.u64(..), rng.usize(5..40));
        let is_faulty = Arc::new(AtomicBool::new(was_faulty));
        let seen = is_faulty.clone();
        let disk = SimulatedDisk::new(Duration::from_millis(rng.u64(..40)), rng.usize(1..8))
            .with_faults(move |read| fault(salt ^ read.nth, odds).filter(|_| seen.load(Relaxed)));
        let budget = [16 << 20, rng.usize(60_000..400_000), rng.usize(400_000..1_200_000)][rng.usize(..3)];
        let (pace, batch) = (Pace::Events(rng.usize(1..40)), NonZero::new(rng.u32(1..6)).unwrap());
        let host =
            Host::simulated(site, disk, |world| world.memory_budget(budget).pace(pace).batch_size(batch));
        let (oracle, sources, pins, log) = (Oracle::new(pack), Vec::new(), Vec::new(), Vec::new());
        Self { rng, town, host, oracle, sources, pins, is_faulty, was_faulty, log, shortfalls: 0, retries: 0 }
    }

    pub(crate) fn play(mut self) -> Record {
        for _ in 0..400 {
            match self.rng.u8(..100) {
                0..6 => self.place_source(),
                6..16 => self.move_source(),
                16..18 => self.remove_source(),
                18..23 => self.set_layer(),
                23..33 => self.request_or_release(),
                33..39 => self.hold_or_allow(),
                39..45 => self.pin_or_drop(),
                45..80 => self.frame(),
                80..91 => self.take(3),
                91..93 => self.retry(),
                93 => self.break_or_mend_disk(),
                _ => self.settle(),
            }
            self.host.audit();
            assert!(self.pins.iter().all(|(pin, crc)| crc32fast::hash(pin) == *crc), "pinned bytes changed");
        }
        self.pins.clear();
        for &(root, count) in &self.oracle.requests {
            assert!((0..count).all(|_| self.host.world.release(root)));
        }
        let stats = self.host.world.stats();
        self.host.unload();
        let events = self.log.iter().map(|event| format!("{event:?}")).collect();
        Record { events, stats, shortfalls: self.shortfalls, retries: self.retries }
    }

    fn anywhere(&mut self) -> DVec2 {
        (DVec2::new(self.rng.f64(), self.rng.f64()) * 1.4 - 0.2) * self.town.width()
    }

    fn place_source(&mut self) {
        let (at, rng) = (self.anywhere(), &mut self.rng);
        let facing = DVec3::new(rng.f64() - 0.5, rng.f64(), rng.f64() - 0.5);
        let viewer = Viewer {
            range: rng.bool().then(|| rng.f64() * 120.0),
            state: STATES[rng.usize(..4)],
            priority: rng.i32(-1..2),
            only_grid: (rng.u8(..5) == 0).then(|| GridId(rng.u32(..2))),
            sector: (rng.u8(..3) == 0).then(|| Sector { facing, angle: 360.0 - rng.f64() * 359.0 }),
            ..Viewer::at(at)
        };
        let nth = rng.usize(..3);
        if let Some(&source) = self.sources.get(nth) {
            self.oracle.replace(nth, viewer);
            self.host.world.set_source(source, viewer.source()).unwrap();
        } else {
            self.oracle.viewers.push(viewer);
            self.sources.push(self.host.add(viewer.source()));
        }
    }

    /// Takes a step, which may be shorter or longer than a margin, or teleports.
    fn move_source(&mut self) {
        let Some(nth) = self.rng.choice(0..self.sources.len()) else { return };
        let (old, step) = (self.oracle.viewers[nth], DVec2::from_angle(self.rng.f64() * TAU));
        let at = if self.rng.u8(..5) == 0 { self.anywhere() } else { old.at + step * self.rng.f64() * 20.0 };
        self.oracle.replace(nth, Viewer { at, ..old });
        self.host.world.move_source(self.sources[nth], [at.x, 0.0, at.y]).unwrap();
    }

    fn remove_source(&mut self) {
        if let Some(nth) = self.rng.choice(0..self.sources.len()) {
            self.oracle.viewers.remove(nth);
            assert!(self.host.world.remove_source(self.sources.remove(nth)).is_some());
        }
    }

    fn set_layer(&mut self) {
        let (layer, state) = (self.rng.usize(..self.oracle.layers.len()), STATES[self.rng.usize(..4)]);
        self.oracle.layers[layer] = state;
        self.host.world.set_layer(LayerId(layer as u32), state);
    }

    fn request_or_release(&mut self) {
        let (root, requests) =
            (AssetId::named(&format!("prop{}", self.rng.u32(4..10))), &mut self.oracle.requests);
        let known = requests.iter_mut().find(|request| request.0 == root);
        if self.rng.u8(..5) < 2 {
            self.host.world.request(root).unwrap();
            match known {
                Some((_, count)) => *count += 1,
                None => requests.push((root, 1)),
            }
        } else {
            assert_eq!(self.host.world.release(root), known.map(|(_, count)| *count -= 1).is_some());
            requests.retain(|&(_, count)| count > 0);
        }
    }

    fn hold_or_allow(&mut self) {
        let hidden = self.host.world.cells().filter(|&(_, state)| state == State::Loaded);
        let mut hidden: Vec<CellId> = hidden.map(|(cell, _)| cell).collect();
        hidden.sort_unstable();
        let Some(cell) = self.rng.choice(hidden) else { return };
        if self.oracle.held.insert(cell) {
            self.host.world.hold_activation(cell);
        } else {
            self.oracle.held.remove(&cell);
            self.host.world.allow_activation(cell);
        }
    }

    fn pin_or_drop(&mut self) {
        let mut assets = Vec::from_iter(self.host.world.assets());
        assets.sort_unstable_by_key(|asset| asset.id());
        if let Some(asset) = self.rng.choice(assets).filter(|_| self.rng.u8(..3) > 0) {
            self.pins.push((asset.pin(), crc32fast::hash(asset.bytes())));
        } else if let Some(nth) = self.rng.choice(0..self.pins.len()) {
            self.pins.remove(nth);
        }
    }

    fn retry(&mut self) {
        self.retries += self.host.world.failures().count();
        self.host.world.retry_failures();
        assert_eq!(self.host.world.failures().count(), 0);
    }

    /// Once the reads of a mended disk have ended, a retry must bring back all that it failed.
    fn break_or_mend_disk(&mut self) {
        self.was_faulty = true;
        if self.is_faulty.fetch_not(Relaxed) {
            self.settle();
            self.retry();
            self.was_faulty = false;
            self.settle();
        }
    }

    fn frame(&mut self) {
        self.oracle.update();
        self.host.update();
        let most = [0, 2, 100, 100][self.rng.usize(..4)];
        self.take(most);
    }

    fn take(&mut self, most: usize) {
        let events = Vec::from_iter(std::iter::from_fn(|| self.host.next_event()).take(most));
        self.note(events);
    }

    fn settle(&mut self) {
        self.oracle.update();
        let events = self.host.settle();
        self.note(events);
        assert!(self.pins.iter().all(|(pin, crc)| crc32fast::hash(pin) == *crc), "pinned bytes changed");
        self.pins.clear();
        let events = self.host.settle();
        self.note(events);
        self.oracle.check(&self.host.world, self.was_faulty);
        self.shortfalls += usize::from(self.host.world.stats().shortfall_bytes > 0);
    }

    fn note(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Left(batch) if batch.rows().start == 0 => _ = self.oracle.held.remove(&batch.cell()),
                Event::Swap(swap) => assert!(swap.shown().all(|cell| !self.oracle.held.contains(&cell))),
                _ => {}
            }
            self.log.push(event);
        }
    }
}
