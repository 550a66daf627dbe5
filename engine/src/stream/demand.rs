//! The cells and roots that are wanted or still resident, and how far along each one is.

use std::cmp::Reverse;
use std::ops::{Index, IndexMut};

use super::event::{Cause, Failure, Subject};
use super::{Counts, Provider};
use crate::pack::{CellId, GroupId, RootId, State};

/// How many demands fit before their lists have to grow.
pub(super) const EXPECTED: usize = 4096;

/// A position among all cells followed by all roots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u32);

/// Who loads first and is evicted last: the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// A cell whose actors are not spatial.
    Placeless,
    /// A root, by when it was requested.
    Requested(u64),
    /// A cell, by its source's priority and then the bits of its squared distance, which order as it does.
    Reached(Reverse<i32>, u64),
    Unwanted,
}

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

#[derive(Debug)]
pub(super) struct Demand {
    pub key: Key,
    pub subject: Subject,
    pub group: GroupId,
    pub rank: Rank,
    /// What sources or requests ask of it, and what they have asked so far in the selection under way.
    pub asked: State,
    pub asking: State,
    /// The highest state that its layers allow.
    pub cap: State,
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
}

impl Demand {
    fn new(key: Key, subject: Subject, group: GroupId, cap: State) -> Self {
        Self {
            key,
            subject,
            group,
            rank: Rank::Unwanted,
            asked: State::Unloaded,
            asking: State::Unloaded,
            cap,
            requests: 0,
            counted: false,
            admitted: false,
            stage: Stage::Idle,
            actors: 0,
            arrived: 0,
            shown: false,
            activation_held: false,
            failure: None,
        }
    }

    /// The state that it would have with memory to spare.
    pub(super) fn wanted(&self) -> State {
        self.asked.min(self.cap)
    }

    /// The state that it is heading for.
    pub(super) fn target(&self) -> State {
        if self.admitted { self.wanted() } else { State::Unloaded }
    }

    /// Whether it is a root that the host has requested or released since the last selection.
    /// Its target is then out of date, so it raises no event until the next one.
    pub(super) fn is_overruled(&self) -> bool {
        matches!(self.subject, Subject::Root(_)) && (self.requests > 0) != (self.asked > State::Unloaded)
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
    pub(super) fn fail(&mut self, cause: Cause, provider: &dyn Provider) -> Failure {
        self.failure.insert(Failure::new(self.subject, cause, provider)).clone()
    }
}

/// The demands, packed, with a lookup that costs four bytes for each cell and root of the world.
#[derive(Debug)]
pub(super) struct Demands {
    list: Vec<Demand>,
    /// By key: a position in `list`, or past its end.
    positions: Vec<u32>,
    cells: u32,
}

impl Demands {
    pub(super) fn new(counts: Counts) -> Self {
        let keys = counts.cells + counts.roots;
        Self {
            list: Vec::with_capacity(keys.min(EXPECTED)),
            positions: vec![u32::MAX; keys],
            cells: counts.cells as u32,
        }
    }

    pub(super) fn cell(&self, cell: CellId) -> Option<&Demand> {
        self.list.get(self.cell_position(cell)?)
    }

    #[inline]
    pub(super) fn cell_mut(&mut self, cell: CellId) -> Option<&mut Demand> {
        self.cell_position(cell).and_then(|position| self.list.get_mut(position))
    }

    pub(super) fn root(&self, root: RootId) -> Option<&Demand> {
        self.list.get(self.positions[(self.cells + root.0) as usize] as usize)
    }

    /// Adds a cell that is not among the demands.
    pub(super) fn add_cell(&mut self, cell: CellId, group: GroupId, cap: State) -> &mut Demand {
        self.add(Demand::new(Key(cell.0), Subject::Cell(cell), group, cap))
    }

    pub(super) fn root_or_add(&mut self, root: RootId, provider: &dyn Provider) -> &mut Demand {
        let (key, info) = (Key(self.cells + root.0), provider.root(root));
        match self.root(root) {
            Some(_) => &mut self[key],
            None => self.add(Demand::new(key, Subject::Root(info.id), info.group, State::Loaded)),
        }
    }

    /// Forgets those that nobody asks for and that hold nothing.
    pub(super) fn sweep(&mut self) {
        for at in (0..self.list.len()).rev() {
            let Demand { asked, stage, counted, key, .. } = self.list[at];
            if asked == State::Unloaded && stage == Stage::Idle && !counted {
                self.positions[self.list[self.list.len() - 1].key.0 as usize] = at as u32;
                self.positions[key.0 as usize] = u32::MAX;
                self.list.swap_remove(at);
            }
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Demand> {
        self.list.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Demand> {
        self.list.iter_mut()
    }

    /// Fills `order` with those that `pick` chooses, lowest rank first.
    pub(super) fn sort_into(&self, order: &mut Vec<(Rank, Key)>, pick: impl Fn(&Demand) -> bool) {
        order.clear();
        order.extend(self.list.iter().filter(|demand| pick(demand)).map(|demand| (demand.rank, demand.key)));
        order.sort_unstable();
    }

    fn add(&mut self, demand: Demand) -> &mut Demand {
        self.positions[demand.key.0 as usize] = self.list.len() as u32;
        self.list.push_mut(demand)
    }

    fn cell_position(&self, cell: CellId) -> Option<usize> {
        (cell.0 < self.cells).then(|| self.positions[cell.index()] as usize)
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
        &mut self.list[self.positions[key.0 as usize] as usize]
    }
}
