//! Seeded runs in which a host does everything in any order, compared with the oracle whenever they settle.

use std::f64::consts::TAU;
use std::num::NonZero;
use std::time::Duration;

use cellstream::glam::DVec2;
use cellstream::io::{Fault, Pin, SimulatedDisk};
use cellstream::pack::{GridId, LayerId, Pack};
use cellstream::{AssetId, CellId, Event, Pace, SourceId, State};
use cellstream_tests::{Host, Site, Town};
use fastrand::Rng;

use crate::oracle::{Oracle, Viewer};
use crate::site;

const STATES: [State; 4] = [State::Unloaded, State::Loaded, State::Activated, State::Activated];

struct Run<'a> {
    rng: Rng,
    town: Town,
    host: Host,
    oracle: Oracle<'a>,
    /// In the order of the oracle's viewers.
    sources: Vec<SourceId>,
    pins: Vec<(Pin, u32)>,
    is_faulty: bool,
    log: Vec<Event>,
}

fn fault(seed: u64) -> Option<Fault> {
    let mut rng = Rng::with_seed(seed);
    let faults =
        [Fault::Error, Fault::FlipBit(rng.usize(..)), Fault::Short(1), Fault::Delay(Duration::from_secs(1))];
    faults.get(rng.usize(..24)).copied()
}

impl<'a> Run<'a> {
    fn new(site: &Site, pack: &'a Pack, town: Town, seed: u64) -> Self {
        let (mut rng, is_faulty) = (Rng::with_seed(seed), seed.is_multiple_of(3));
        let disk = SimulatedDisk::new(Duration::from_millis(rng.u64(..40)), rng.usize(1..8))
            .with_faults(move |read| fault(seed << 32 | read.nth).filter(|_| is_faulty));
        let budget = [16 << 20, rng.usize(60_000..400_000), rng.usize(400_000..1_200_000)][rng.usize(..3)];
        let (pace, batch) = (Pace::Events(rng.usize(1..40)), NonZero::new(rng.u32(1..6)).unwrap());
        let host =
            Host::simulated(site, disk, |world| world.memory_budget(budget).pace(pace).batch_size(batch));
        let (oracle, sources, pins, log) = (Oracle::new(pack), Vec::new(), Vec::new(), Vec::new());
        Self { rng, town, host, oracle, sources, pins, is_faulty, log }
    }

    fn play(mut self) -> Vec<String> {
        for _ in 0..400 {
            match self.rng.u8(..100) {
                0..16 => self.place_source(),
                16..18 => self.remove_source(),
                18..23 => self.set_layer(),
                23..33 => self.request_or_release(),
                33..39 => self.hold_or_allow(),
                39..45 => self.pin_or_drop(),
                45..80 => self.frame(),
                80..94 => self.take(3),
                _ => self.settle(),
            }
            self.host.audit();
        }
        self.pins.clear();
        for &(root, count) in &self.oracle.requests {
            assert!((0..count).all(|_| self.host.world.release(root)));
        }
        self.host.unload();
        self.log.iter().map(|event| format!("{event:?}")).collect()
    }

    /// Every move is longer than a margin, so cells are ranked from where the source is.
    fn place_source(&mut self) {
        let (rng, viewers) = (&mut self.rng, &mut self.oracle.viewers);
        let (nth, at) = (rng.usize(..3), (DVec2::new(rng.f64(), rng.f64()) * 1.4 - 0.2) * self.town.width());
        let mut viewer = Viewer {
            at,
            range: rng.bool().then(|| rng.f64() * 120.0),
            state: STATES[rng.usize(..4)],
            priority: rng.i32(-1..2),
            only_grid: (rng.u8(..5) == 0).then(|| GridId(rng.u32(..2))),
        };
        let Some(old) = viewers.get_mut(nth) else {
            viewers.push(viewer);
            return self.sources.push(self.host.add(viewer.source()));
        };
        if rng.u8(..4) > 0 || old.at.distance(at) < 9.0 {
            viewer =
                Viewer { at: old.at + DVec2::from_angle(rng.f64() * TAU) * (9.0 + rng.f64() * 9.0), ..*old };
        }
        *old = viewer;
        self.host.world.set_source(self.sources[nth], viewer.source()).unwrap();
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
        self.oracle.check(&self.host.world, self.is_faulty);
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

#[test]
fn any_run_settles_on_what_brute_force_gives() {
    for towns in 0..3 {
        let (site, town) = (site(), Town { seed: 10 + towns, side: 6 });
        let pack = town.cook(&site);
        for seed in towns * 1000..towns * 1000 + 40 {
            println!("seed {seed}");
            assert!(!Run::new(&site, &pack, town, seed).play().is_empty());
        }
    }
}

#[test]
fn a_seed_replays_a_run_event_for_event() {
    let (site, town) = (site(), Town { seed: 20, side: 6 });
    let pack = town.cook(&site);
    for seed in 0..6 {
        let [first, second] = [seed; 2].map(|seed| Run::new(&site, &pack, town, seed).play());
        assert!(first.len() > 100 && first == second, "seed {seed}");
    }
}
