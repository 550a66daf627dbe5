//! What a host knows from events alone, and the rules that each event must keep.
//!
//! Its tables are reserved up front, so a test that counts allocations can use it too.

use std::collections::HashMap;
use std::ops::Range;

use cellstream::pack::{Kind, LayerId};
use cellstream::{AssetId, Batch, CellId, Event, Lag, State, World};

use crate::roll::Roll;

const RESERVED: usize = 1 << 11;

#[derive(Debug, Default)]
struct Payload {
    ready: bool,
    /// The ready assets, arrived actors and ready roots that need it.
    users: usize,
    /// A range of [`Ledger::links`]. They cannot be read from the world once it is released.
    links: Range<usize>,
    crc: u32,
    /// What the host has charged for it, and whether it has discarded it, since it became ready.
    charge: usize,
    is_discarded: bool,
}

#[derive(Debug, Default)]
struct Cell {
    actors: usize,
    arrived: usize,
    shown: bool,
}

impl Cell {
    fn state(&self) -> State {
        match self {
            Self { shown: true, .. } => State::Activated,
            Self { actors, arrived, .. } if actors == arrived => State::Loaded,
            _ => State::Unloaded,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Ledger {
    payloads: HashMap<AssetId, Payload>,
    links: Vec<AssetId>,
    cells: HashMap<CellId, Cell>,
    roll: Roll,
    /// Whether each run of rows that has ever arrived is here now.
    batches: HashMap<Batch, bool>,
    roots: HashMap<AssetId, bool>,
    layers: HashMap<LayerId, State>,
    lag: Lag,
    closure: Vec<AssetId>,
    /// Whether the world has the class `render`.
    pub draws: bool,
    /// Whether cells come and go whole, because no actor is moved or destroyed and no save is loaded.
    pub has_whole_cells: bool,
}

impl Ledger {
    pub(crate) fn new() -> Self {
        Self {
            payloads: HashMap::with_capacity(RESERVED),
            links: Vec::with_capacity(RESERVED),
            cells: HashMap::with_capacity(RESERVED),
            batches: HashMap::with_capacity(RESERVED),
            roots: HashMap::with_capacity(RESERVED),
            layers: HashMap::with_capacity(RESERVED),
            lag: Lag::None,
            draws: true,
            has_whole_cells: true,
            roll: Roll::new(),
            closure: Vec::with_capacity(RESERVED),
        }
    }

    pub(crate) fn record(&mut self, world: &World, event: &Event) {
        match *event {
            Event::AssetReady(id) => self.asset_ready(world, id),
            Event::AssetReleased(id) => self.asset_released(world, id),
            Event::Arrived(batch) => self.batch(world, batch, true),
            Event::Left(batch) => self.batch(world, batch, false),
            Event::Swap(swap) => {
                world.shown(swap).iter().for_each(|&cell| self.swap(world, cell, true));
                world.hidden(swap).iter().for_each(|&cell| self.swap(world, cell, false));
                for (&cell, _) in self.cells.iter().filter(|(_, cell)| cell.shown) {
                    assert!(!self.is_under_a_shown_proxy(world, cell), "{cell:?} is shown twice over");
                }
                assert!(world.shown(swap).len() + world.hidden(swap).len() > 0, "an empty swap");
            }
            Event::RootReady(id) => self.root(world, id, true),
            Event::RootReleased(id) => self.root(world, id, false),
            Event::LayerChanged(layer, state) => {
                assert_eq!(world.layer_state(layer), state);
                assert_ne!(self.layers.insert(layer, state), Some(state), "{layer:?} has not changed");
            }
            Event::Lag(lag) => assert_ne!(std::mem::replace(&mut self.lag, lag), lag),
            Event::Watched(_, progress) => assert!(progress.is_over()),
            Event::Unmounted(_) | Event::Reloaded => {
                // The ids of its cells may come to mean others.
                self.cells.retain(|_, cell| cell.arrived > 0 || cell.shown);
                self.batches.retain(|_, &mut is_here| is_here);
                if matches!(event, Event::Reloaded) {
                    self.payloads.retain(|_, payload| payload.ready);
                }
            }
            Event::Absent(cell) => assert_eq!(world.cell_state(cell), State::Unloaded),
            Event::Surveyed(tract) | Event::Forgotten(tract) => {
                let (landmarks, is_known) = (world.landmarks_in(tract), matches!(event, Event::Surveyed(_)));
                assert!(!landmarks.is_empty(), "{tract:?} has no landmark to tell of");
                assert!(landmarks.iter().all(|it| world.landmark(it.id) == is_known.then_some(it)));
            }
            Event::BeginPlay(batch) => {
                assert!(self.cells[&batch.cell()].shown, "{batch:?} plays unseen");
                self.roll.play(world, batch, true);
            }
            Event::EndPlay(batch, _) => self.roll.play(world, batch, false),
            Event::Saved(_) | Event::SaveFailed(..) => {}
            Event::Failed(_)
            | Event::PopulationFailed(_)
            | Event::FactChanged(_)
            | Event::SchedulesChanged
            | Event::UseBegan(_)
            | Event::ClaimEnded(..)
            | Event::Recalled(_)
            | Event::Ownerless(_) => {}
            _ => panic!("the model host has no rule for {event:?}"),
        }
        let stats = world.stats();
        assert!(
            stats.resident_bytes + stats.cached_bytes <= stats.peak_bytes && stats.peak_bytes <= stats.budget,
            "{stats:?}"
        );
    }

    /// Checks that the world's own account is the one that its events have given, down to the bytes.
    pub(crate) fn audit(&self, world: &World) {
        let here = self.cells.iter().filter(|(_, cell)| cell.state() > State::Unloaded);
        if self.has_whole_cells {
            assert_eq!(world.cells().count(), here.count(), "cells came or went without an event");
            self.cells
                .iter()
                .for_each(|(&id, cell)| assert_eq!(world.cell_state(id), cell.state(), "{id:?}"));
        }
        let ready = || self.payloads.iter().filter(|(_, payload)| payload.ready);
        let resident = world.assets().filter(|asset| has_events(asset.kind())).count();
        assert_eq!(resident, ready().count(), "assets came or went without an event");
        for (&id, payload) in ready() {
            let asset = world.asset(id).expect("a ready asset can be read");
            let expected = (payload.is_discarded, if payload.is_discarded { 0 } else { payload.crc });
            assert_eq!(
                (asset.is_discarded(), crc32fast::hash(asset.bytes())),
                expected,
                "the bytes of {asset:?} changed"
            );
        }
        assert_eq!(world.stats().device_bytes, ready().map(|(_, payload)| payload.charge).sum::<usize>());
        for (&id, &ready) in &self.roots {
            assert_eq!(world.is_ready(id), ready, "{id:?}");
        }
    }

    /// Checks that nothing is half done, and that no asset is resident for nobody. A load that pins block
    /// is a shortfall, and keeps what it shares with those that have left. Detail has no user, and keeps the whole
    /// group of its asset.
    pub(crate) fn audit_at_rest(&self, world: &World) {
        self.audit(world);
        assert_eq!(world.lag(), self.lag);
        self.roll.audit_at_rest(world, |cell| self.cells.get(&cell).is_some_and(|cell| cell.shown));
        assert!(self.layers.iter().all(|(&layer, &state)| world.layer_state(layer) == state));
        assert!(
            self.cells.values().all(|cell| [0, cell.actors].contains(&cell.arrived)),
            "a cell is half here"
        );
        // A patch's tiles belong to its cell, and no actor names them.
        let is_of_patch = |id| {
            let patch = world.asset(id).and_then(|asset| asset.name().strip_suffix("#nav"));
            patch.is_some_and(|name| world.cells().any(|(cell, _)| *world.cell_name(cell) == *name))
        };
        let all_used = self.payloads.iter().all(|(&id, it)| it.ready == (it.users > 0) || is_of_patch(id));
        let has_detail = || world.assets().any(|asset| asset.refines().is_some());
        assert!(
            all_used || has_detail() || !self.has_whole_cells || world.stats().shortfall_bytes > 0,
            "an asset is resident for nobody"
        );
    }

    pub(crate) fn charge(&mut self, id: AssetId, bytes: usize) {
        self.payloads.get_mut(&id).expect("it is ready").charge = bytes;
    }

    pub(crate) fn discard(&mut self, id: AssetId) {
        self.payloads.get_mut(&id).expect("it is ready").is_discarded = true;
    }

    fn asset_ready(&mut self, world: &World, id: AssetId) {
        let asset = world.asset(id).expect("a ready asset can be read");
        if let Some((coarsest, level)) = asset.refines() {
            assert_eq!(
                world.detail(coarsest.id()).map(|it| it.0),
                Some(level),
                "{asset:?} comes out of turn"
            );
        }
        let payload = self.payloads.entry(id).or_insert_with(|| {
            let start = self.links.len();
            self.links.extend(asset.links());
            Payload {
                links: start..self.links.len(),
                crc: crc32fast::hash(asset.bytes()),
                ..Payload::default()
            }
        });
        assert!(!std::mem::replace(&mut payload.ready, true), "{asset:?} is announced twice");
        assert_eq!(crc32fast::hash(asset.bytes()), payload.crc, "{asset:?} came back with other bytes");
        asset.links().iter().for_each(|link| count(&mut self.payloads, link, true));
    }

    fn asset_released(&mut self, world: &World, id: AssetId) {
        let payload = self.payloads.get_mut(&id).expect("a released asset was announced");
        assert!(std::mem::take(&mut payload.ready), "{id:?} is released twice");
        (payload.charge, payload.is_discarded) = (0, false);
        assert_eq!(payload.users, 0, "{id:?} is released before what needs it");
        assert!(world.asset(id).is_none(), "{id:?} can be read after its release");
        self.links[payload.links.clone()].iter().for_each(|link| count(&mut self.payloads, link, false));
    }

    fn batch(&mut self, world: &World, batch: Batch, arrives: bool) {
        let (actors, rows) = (world.actors(batch), batch.rows());
        assert!(!rows.is_empty() && actors.len() == rows.len(), "{batch:?} cannot be read");
        if arrives {
            self.roll.arrive(world, batch);
        } else {
            self.roll.leave(world, batch);
        }
        if self.has_whole_cells {
            self.count_in_turn(world, batch, arrives);
        }
        for actor in actors.iter() {
            let model = actor.model().filter(|_| self.draws);
            model
                .iter()
                .chain(&actor.collider())
                .chain(&actor.footing().map(|footing| footing.shape))
                .chain(actor.assets())
                .for_each(|&id| self.require(world, id, arrives));
        }
    }

    fn count_in_turn(&mut self, world: &World, batch: Batch, arrives: bool) {
        let was_here = self.batches.insert(batch, arrives).unwrap_or(false);
        assert_ne!(was_here, arrives, "{batch:?} arrives twice, or leaves without having arrived");
        let (cell, rows) = (self.cells.entry(batch.cell()).or_default(), batch.rows());
        assert!(!cell.shown, "{batch:?} comes or goes in plain sight");
        let (before, after) = if arrives { (rows.start, rows.end) } else { (rows.end, rows.start) };
        assert_eq!(cell.arrived, before, "{batch:?} skips or repeats actors");
        (cell.actors, cell.arrived) = (world.actors_in(batch.cell()).len(), after);
        assert_eq!(world.cell_state(batch.cell()), cell.state());
    }

    fn swap(&mut self, world: &World, id: CellId, shown: bool) {
        let is_patch = || world.cell(id).place.is_some_and(|it| Some(it.grid) == world.settings().nav_grid);
        assert!(
            self.cells.contains_key(&id) || !self.has_whole_cells || is_patch(),
            "{id:?} is swapped before it arrives"
        );
        let cell = self.cells.entry(id).or_default();
        assert_eq!(cell.arrived, cell.actors, "{id:?} is swapped while some of its actors are missing");
        assert_ne!(std::mem::replace(&mut cell.shown, shown), shown, "{id:?} is swapped the same way twice");
        assert_eq!(world.cell_state(id), if shown { State::Activated } else { State::Loaded });
    }

    fn is_under_a_shown_proxy(&self, world: &World, cell: CellId) -> bool {
        let is_shown = |proxy| self.cells.get(&proxy).is_some_and(|proxy| proxy.shown);
        world.proxies_of(cell).any(|proxy| is_shown(proxy) || self.is_under_a_shown_proxy(world, proxy))
    }

    fn root(&mut self, world: &World, id: AssetId, ready: bool) {
        assert_ne!(self.roots.insert(id, ready).unwrap_or(false), ready, "{id:?} repeats its last event");
        assert_eq!(world.is_ready(id), ready);
        self.require(world, id, ready);
    }

    /// Adds or removes a user of all that `id` leads to.
    fn require(&mut self, world: &World, id: AssetId, adds: bool) {
        self.closure.clear();
        self.closure.push(id);
        let mut done = 0;
        while let Some(id) = self.closure.get(done) {
            let asset = world.asset(*id).expect("what an actor or a root needs can be read");
            if has_events(asset.kind()) {
                count(&mut self.payloads, id, adds);
            }
            for link in asset.links() {
                if !self.closure.contains(link) {
                    self.closure.push(*link);
                }
            }
            done += 1;
        }
    }
}

fn has_events(kind: Kind) -> bool {
    !matches!(kind, Kind::Entry | Kind::Prefab)
}

fn count(payloads: &mut HashMap<AssetId, Payload>, id: &AssetId, adds: bool) {
    let payload = payloads.get_mut(id).filter(|payload| payload.ready);
    let payload = payload.unwrap_or_else(|| panic!("{id:?} is needed while it is not ready"));
    payload.users = if adds { payload.users + 1 } else { payload.users - 1 };
}
