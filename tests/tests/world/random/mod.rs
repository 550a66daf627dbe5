//! One seeded run, in which a host does everything in any order while the disk does its worst.
//!
//! The ledger checks every event, the world is audited after every step, and the oracle judges it whenever
//! it settles.

mod renderer;
mod sources;
mod stage;

use std::f64::consts::TAU;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use cellstream::glam::{DAffine3, DQuat};
use cellstream::io::{Fault, Pin, SimulatedDisk};
use cellstream::{AssetId, CellId, Event, Pace, SourceId, State, Stats, Watch, World};
use cellstream_tests::Host;
use fastrand::Rng;
pub(crate) use stage::Stage;

use crate::oracle::Oracle;

const STATES: [State; 4] = [State::Unloaded, State::Loaded, State::Activated, State::Activated];

/// What a run leaves to compare with another.
#[derive(Debug, PartialEq)]
pub(crate) struct Record {
    pub events: Vec<String>,
    pub stats: Stats,
    pub met: Met,
}

/// How often a run met what is hardest to get right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Met {
    /// It settled short of memory, or with a cache.
    pub shortfalls: usize,
    pub caches: usize,
    /// It retried a failed cell or root.
    pub retries: usize,
    /// A swap both showed and hid.
    pub exchanges: usize,
    /// It settled with some detail; short of memory that only the device lacked; or with an asset discarded.
    pub details: usize,
    pub device_shortfalls: usize,
    pub discards: usize,
}

pub(crate) struct Run<'a> {
    rng: Rng,
    stage: &'a Stage,
    host: Host,
    oracle: Oracle<'a>,
    /// In the order of the oracle's viewers.
    sources: Vec<SourceId>,
    pins: Vec<(Pin, u32)>,
    /// Whether the disk has faults now, and whether a failure that it caused may still be listed.
    is_faulty: Arc<AtomicBool>,
    was_faulty: bool,
    /// Whether its host ever discards.
    discards: bool,
    log: Vec<Event>,
    met: Met,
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
    pub(crate) fn new(stage: &'a Stage, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (was_faulty, salt, odds) = (rng.bool(), rng.u64(..), rng.usize(5..40));
        let is_faulty = Arc::new(AtomicBool::new(was_faulty));
        let seen = is_faulty.clone();
        let disk = SimulatedDisk::new(Duration::from_millis(rng.u64(..40)), rng.usize(1..8))
            .with_faults(move |read| fault(salt ^ read.nth, odds).filter(|_| seen.load(Relaxed)));
        let budget = [16 << 20, rng.usize(60_000..400_000), rng.usize(400_000..1_200_000)][rng.usize(..3)];
        let (pace, batch) = (Pace::Events(rng.usize(1..40)), NonZero::new(rng.u32(1..6)).unwrap());
        let (device, discards) =
            (if rng.bool() { rng.usize(30_000..400_000) } else { usize::MAX }, rng.bool());
        let host = Host::simulated(&stage.sites[0], disk, |world| {
            world.memory_budget(budget).device_budget(device).pace(pace).batch_size(batch)
        });
        let (oracle, sources, pins, log) = (Oracle::new(&stage.packs), Vec::new(), Vec::new(), Vec::new());
        Self {
            rng,
            stage,
            host,
            oracle,
            sources,
            pins,
            is_faulty,
            was_faulty,
            discards,
            log,
            met: Met::default(),
        }
    }

    pub(crate) fn play(mut self) -> Record {
        for _ in 0..400 {
            match self.rng.u8(..112) {
                0..6 => self.place_source(),
                6..16 => self.move_source(),
                16..18 => self.remove_source(),
                18..23 => self.set_layer(),
                23..33 => self.request_or_release(),
                33..39 => self.hold_or_allow(),
                39..45 => self.pin_or_drop(),
                45..48 => self.mount_or_unmount(),
                48..51 => self.prepare_or_commit(),
                51 => _ = self.host.world.watch(Watch::World),
                52..80 => self.frame(),
                80..91 => self.take(3),
                91..93 => self.retry(),
                93 => self.break_or_mend_disk(),
                94..104 => self.upload(),
                104 => self.request_detail(),
                105 if self.rng.u8(..3) == 0 => self.lose_device(),
                _ => self.settle(),
            }
            self.host.audit();
            assert!(self.pins.iter().all(|(pin, crc)| crc32fast::hash(pin) == *crc), "pinned bytes changed");
        }
        self.pins.clear();
        self.oracle.detail_requests.keys().for_each(|&asset| _ = self.host.world.request_detail(asset, 0));
        for &(root, count) in &self.oracle.requests {
            assert!((0..count).all(|_| self.host.world.release(root)));
        }
        let stats = self.host.world.stats();
        self.oracle.mounted().into_iter().for_each(|id| assert!(self.host.world.unmount(id)));
        self.host.unload();
        let events = self.log.iter().map(|event| format!("{event:?}")).collect();
        Record { events, stats, met: self.met }
    }

    fn mount_or_unmount(&mut self) {
        let mounted = self.oracle.mounted();
        if let Some(&id) = mounted.get(self.rng.usize(..3)) {
            self.oracle.unmount(id);
            assert!(self.host.world.unmount(id) && !self.host.world.unmount(id));
        } else {
            let (nth, turn) =
                (self.rng.usize(..self.stage.packs.len()), DQuat::from_rotation_y(self.rng.f64() * TAU));
            let at = if self.rng.bool() {
                DAffine3::from_rotation_translation(turn, self.anywhere())
            } else {
                DAffine3::IDENTITY
            };
            let id = self.host.world.mount(self.stage.open(nth), at).unwrap();
            self.oracle.mount(id, nth, at, &self.host.world);
        }
    }

    fn set_layer(&mut self) {
        let name = self.rng.choice(&self.host.world.settings().layers).unwrap().name.clone();
        let state = STATES[self.rng.usize(..4)];
        self.host.set_layer(&name, state);
        self.oracle.layers.insert(name, state);
    }

    fn request_or_release(&mut self) {
        let root = AssetId::named(&format!("prop{}", self.rng.u32(4..9)));
        let root =
            if self.rng.u8(..4) == 0 { root.in_pack(["annex", "winter"][self.rng.usize(..2)]) } else { root };
        if self.oracle.root(root).is_none() {
            return assert!(self.host.world.request(root).is_err() && !self.host.world.release(root));
        }
        let requests = &mut self.oracle.requests;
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
        let hidden = self
            .host
            .world
            .cells()
            .filter(|&(cell, state)| state == State::Loaded && !self.host.world.is_proxy(cell));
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
        self.met.retries += self.host.world.failures().count();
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
        self.oracle.update(&self.host.world);
        self.host.update();
        let most = [0, 2, 100, 100][self.rng.usize(..4)];
        self.take(most);
    }

    fn take(&mut self, most: usize) {
        for _ in 0..most {
            let Some(event) = self.host.next_event() else { break };
            note(&self.host.world, &event, &mut self.oracle, &mut self.met);
            self.log.push(event);
        }
    }

    fn settle(&mut self) {
        self.oracle.update(&self.host.world);
        for _ in ["with the pins", "without them"] {
            self.host.settle_with(|world, event| {
                note(world, &event, &mut self.oracle, &mut self.met);
                self.log.push(event);
            });
            assert!(
                self.pins.drain(..).all(|(pin, crc)| crc32fast::hash(&pin) == crc),
                "pinned bytes changed"
            );
        }
        self.oracle.check(&self.host.world, self.was_faulty);
        self.met.shortfalls += usize::from(self.host.world.stats().shortfall_bytes > 0);
        let (world, stats) = (&self.host.world, self.host.world.stats());
        self.met.details += world.assets().filter(|asset| asset.refines().is_some()).count();
        self.met.discards += world.assets().filter(|asset| asset.is_discarded()).count();
        self.met.device_shortfalls += usize::from(stats.shortfall_bytes > 0 && stats.budget == 16 << 20);
        self.met.caches += usize::from(self.host.world.stats().cached_bytes > 0);
    }
}

fn note(world: &World, event: &Event, oracle: &mut Oracle<'_>, met: &mut Met) {
    match *event {
        Event::Left(batch) if batch.rows().start == 0 => _ = oracle.held.remove(&batch.cell()),
        Event::Swap(swap) => {
            assert!(world.shown(swap).iter().all(|cell| !oracle.held.contains(cell)));
            met.exchanges += usize::from(!world.shown(swap).is_empty() && !world.hidden(swap).is_empty());
        }
        _ => {}
    }
}
