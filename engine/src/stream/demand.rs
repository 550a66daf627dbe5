//! The cells, roots and levels of detail that are wanted or still resident, and how far along each one is.

use std::ops::{Index, IndexMut};

use super::catalog::{Catalog, Level, Root};
use super::event::{Cause, Failure, Subject};
use super::lag::Lag;
use super::layers::{Layers, Terms};
use super::proxy::Memo;
use super::rank::{Claim, Rank};
use crate::pack::{CellId, GroupId, State};

/// How many demands fit before their lists have to grow.
pub(super) const EXPECTED: usize = 4096;

const ASSET_TERMS: Terms = Terms { cap: State::Loaded, priority: 0, blocking: false };

/// A position among all cells, roots and levels of detail. That of a cell is its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(pub u32);

/// How much of what a demand needs is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// It holds no group.
    Idle,
    /// It holds its groups, and some are not loaded yet.
    Fetching,
    /// All are loaded.
    Fetched,
    /// The host has been told of all its assets.
    Present,
}

/// What its provider has said of a demand's groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stock {
    /// It has not been asked, or is making them.
    Awaited,
    Ready,
    Absent,
}

#[derive(Debug)]
pub(super) struct Demand {
    pub key: Key,
    pub subject: Subject,
    pub group: GroupId,
    pub stock: Stock,
    pub is_proxy: bool,
    /// It is a runtime cell that rests on others.
    pub is_loose: bool,
    pub terms: Terms,
    /// The state that sources or requests ask of it, which their margins keep.
    pub reached: State,
    /// What they have asked so far in the selection under way.
    pub reaching: Claim,
    /// What they ask, and what finer cells ask of a proxy.
    pub claim: Claim,
    /// How much it matters, while it is not shown.
    pub lag: Lag,
    /// For a root: the requests not yet released.
    pub requests: u32,
    /// Whether it is in the tally of wanted bytes, and in that of admitted bytes.
    pub counted: bool,
    pub admitted: bool,
    pub stage: Stage,
    /// For a fetched cell: how many actors it has, and how many of those the host has.
    pub actors: u32,
    pub arrived: u32,
    pub shown: bool,
    pub activation_held: bool,
    /// It is not tried again until it has stopped being wanted, or is requested anew.
    pub failure: Option<Failure>,
    pub memo: Memo,
}

impl Demand {
    fn new(key: Key, subject: Subject, group: GroupId, terms: Terms) -> Self {
        Self {
            key,
            subject,
            group,
            stock: Stock::Awaited,
            is_proxy: false,
            is_loose: false,
            terms,
            reached: State::Unloaded,
            reaching: Claim::NONE,
            claim: Claim::NONE,
            lag: Lag::None,
            requests: 0,
            counted: false,
            admitted: false,
            stage: Stage::Idle,
            actors: 0,
            arrived: 0,
            shown: false,
            activation_held: false,
            failure: None,
            memo: Memo::default(),
        }
    }

    pub(super) fn cell(&self) -> Option<CellId> {
        if let Subject::Cell(cell) = self.subject { Some(cell) } else { None }
    }

    pub(super) fn is_detail(&self) -> bool {
        matches!(self.subject, Subject::Detail { .. })
    }

    /// The state that it would have with memory to spare.
    pub(super) fn wanted(&self) -> State {
        self.claim.state.min(self.terms.cap)
    }

    /// The state that it is heading for.
    pub(super) fn target(&self) -> State {
        if self.admitted { self.wanted() } else { State::Unloaded }
    }

    /// Whether it is wanted, and only waits for its provider to be considered for admission.
    pub(super) fn is_awaited(&self) -> bool {
        self.stock == Stock::Awaited && self.wanted() > State::Unloaded && self.failure.is_none()
    }

    /// The state that it is heading for, if it fits once its provider has made it.
    pub(super) fn expected(&self) -> State {
        if self.admitted || self.is_awaited() { self.wanted() } else { State::Unloaded }
    }

    /// Whether it is a root that the host has requested or released since the last selection.
    /// Its target is then out of date, so it raises no event until the next one.
    pub(super) fn is_overruled(&self) -> bool {
        matches!(self.subject, Subject::Root(_)) && (self.requests > 0) != (self.reached > State::Unloaded)
    }

    /// The state that the host has been told of.
    pub(super) fn state(&self) -> State {
        match self.stage {
            Stage::Present if self.shown => State::Activated,
            Stage::Present if self.arrived == self.actors => State::Loaded,
            _ => State::Unloaded,
        }
    }

    /// Marks it as failed, and returns what to tell the host.
    pub(super) fn fail(&mut self, cause: Cause, catalog: &Catalog) -> Failure {
        self.failure.insert(Failure::new(self.subject, cause, catalog)).clone()
    }
}

/// The demands, packed, with a lookup that costs four bytes for each cell and root of the world.
#[derive(Debug)]
pub(super) struct Demands {
    list: Vec<Demand>,
    /// By key: a position in `list`, or past its end.
    positions: Vec<u32>,
    /// It rises whenever a demand may have changed.
    version: u64,
}

impl Demands {
    pub(super) fn new() -> Self {
        Self { list: Vec::with_capacity(EXPECTED), positions: Vec::new(), version: 0 }
    }

    pub(super) fn version(&self) -> u64 {
        self.version
    }

    /// Makes room for keys below `keys`.
    pub(super) fn grow(&mut self, keys: usize) {
        self.positions.resize(keys.max(self.positions.len()), u32::MAX);
    }

    pub(super) fn get(&self, key: Key) -> Option<&Demand> {
        self.list.get(*self.positions.get(key.0 as usize)? as usize)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, key: Key) -> Option<&mut Demand> {
        self.version += 1;
        self.list.get_mut(*self.positions.get(key.0 as usize)? as usize)
    }

    #[inline]
    pub(super) fn cell(&self, cell: CellId) -> Option<&Demand> {
        self.get(Key(cell.0)).filter(|demand| demand.cell().is_some())
    }

    #[inline]
    pub(super) fn cell_mut(&mut self, cell: CellId) -> Option<&mut Demand> {
        self.get_mut(Key(cell.0)).filter(|demand| demand.cell().is_some())
    }

    #[inline]
    pub(super) fn cell_or_add(&mut self, cell: CellId, layers: &Layers, catalog: &Catalog) -> &mut Demand {
        self.or_add(Key(cell.0), |key| {
            let (group, terms) = (catalog.group_of(cell), catalog.terms(cell, layers));
            let is_loose = catalog.runtime.of_cell(cell).is_some_and(|slot| slot.is_loose);
            Demand {
                is_loose,
                is_proxy: catalog.is_proxy(cell),
                ..Demand::new(key, Subject::Cell(cell), group, terms)
            }
        })
    }

    pub(super) fn root_or_add(&mut self, root: Root<'_>) -> &mut Demand {
        self.or_add(root.key, |key| Demand::new(key, Subject::Root(root.id), root.group, ASSET_TERMS))
    }

    pub(super) fn level_or_add(&mut self, level: Level) -> &mut Demand {
        self.or_add(level.key, |key| Demand::new(key, level.subject, level.group, ASSET_TERMS))
    }

    /// Forgets those that nobody asks for and that hold nothing.
    pub(super) fn sweep(&mut self) {
        self.version += 1;
        for at in (0..self.list.len()).rev() {
            let Demand { claim, stage, counted, key, .. } = self.list[at];
            if claim.state == State::Unloaded && stage == Stage::Idle && !counted {
                self.positions[self.list[self.list.len() - 1].key.0 as usize] = at as u32;
                self.positions[key.0 as usize] = u32::MAX;
                self.list.swap_remove(at);
            }
        }
    }

    /// Lets `keep` change each one's key, and forgets those that it does not keep.
    pub(super) fn rekey(&mut self, keep: impl FnMut(&mut Demand) -> bool) {
        self.version += 1;
        self.list.iter().for_each(|demand| self.positions[demand.key.0 as usize] = u32::MAX);
        self.list.retain_mut(keep);
        (0..).zip(&self.list).for_each(|(at, demand)| self.positions[demand.key.0 as usize] = at);
    }

    /// In an order that only forgetting some changes. New ones come last.
    pub(super) fn all(&self) -> &[Demand] {
        &self.list
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Demand> {
        self.list.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Demand> {
        self.version += 1;
        self.list.iter_mut()
    }

    /// Fills `order` with those that `place` gives a place, lowest first.
    pub(super) fn sort_into(&self, order: &mut Order, place: impl Fn(&Demand) -> Option<Rank>) {
        order.clear();
        order.extend(self.list.iter().filter_map(|demand| Some((place(demand)?, demand.key))));
        order.sort_unstable();
    }

    #[inline]
    fn or_add(&mut self, key: Key, new: impl FnOnce(Key) -> Demand) -> &mut Demand {
        self.version += 1;
        let position = &mut self.positions[key.0 as usize];
        if *position == u32::MAX {
            *position = self.list.len() as u32;
            self.list.push(new(key));
        }
        &mut self.list[*position as usize]
    }
}

impl Index<Key> for Demands {
    type Output = Demand;

    fn index(&self, key: Key) -> &Demand {
        &self.list[self.positions[key.0 as usize] as usize]
    }
}

impl IndexMut<Key> for Demands {
    fn index_mut(&mut self, key: Key) -> &mut Demand {
        self.version += 1;
        &mut self.list[self.positions[key.0 as usize] as usize]
    }
}

/// Some demands in order.
pub(super) type Order = Vec<(Rank, Key)>;
