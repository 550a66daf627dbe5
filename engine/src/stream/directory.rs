//! Where each announced asset lies, in a table that other threads read without a lock.
//!
//! The table is open-addressed and an id never leaves it, so a probe needs no tombstones and a second visit
//! to a place changes entries in place. It is replaced, through an epoch, only when it is full. The next one lacks
//! the ids that have been forgotten, so endless generated land does not make it grow.
//!
//! Every access is Relaxed. To another thread an entry is only a hint, which may be stale or torn: the bytes
//! are ordered by pinning the block, a stale block misses, and the object found there is checked for its id.
//! A thread that has been told of an asset's event is ordered after its entry by whatever told it.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cellstream_io::{AtomicBlock, Block};
use cellstream_jobs::memory::{Publisher, Subscriber};
use foldhash::fast::RandomState;

use crate::pack::{AssetId, GroupId};

/// The place of an entry that has no id yet.
const UNCLAIMED: u64 = u64::MAX;
/// That of one whose id is not expected back.
const FORGOTTEN: u64 = u64::MAX - 1;

/// Where an announced object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Home {
    pub group: GroupId,
    pub position: u32,
    pub block: Block,
}

impl Home {
    fn place(self) -> u64 {
        u64::from(self.group.0) << 32 | u64::from(self.position)
    }
}

#[derive(Debug)]
struct Entry {
    id: AtomicU64,
    /// The group, then the position in it.
    place: AtomicU64,
    /// None unless the object is announced.
    block: AtomicBlock,
}

impl Entry {
    fn unclaimed() -> Self {
        Self { id: AtomicU64::new(0), place: AtomicU64::new(UNCLAIMED), block: AtomicBlock::default() }
    }

    fn is_claimed(&self) -> bool {
        self.place.load(Relaxed) != UNCLAIMED
    }

    fn id(&self) -> AssetId {
        bytemuck::cast(self.id.load(Relaxed))
    }

    fn home(&self) -> Option<Home> {
        let (block, place) = (self.block.load()?, self.place.load(Relaxed));
        Some(Home { group: GroupId((place >> 32) as u32), position: place as u32, block })
    }

    fn set(&self, id: AssetId, place: u64, block: Option<Block>) {
        self.id.store(id.into(), Relaxed);
        self.place.store(place, Relaxed);
        self.block.store(block);
    }
}

#[derive(Debug)]
pub(super) struct Table {
    /// A power of two of them, at most half claimed.
    entries: Box<[Entry]>,
    /// Ids are hashes already, but a pack could choose ones that collide.
    hasher: RandomState,
}

impl Table {
    fn for_ids(ids: usize) -> Self {
        let entries = (0..2 * ids.next_power_of_two()).map(|_| Entry::unclaimed()).collect();
        Self { entries, hasher: RandomState::default() }
    }

    pub(super) fn get(&self, id: AssetId) -> Option<Home> {
        self.entry(id).home()
    }

    /// The entry of `id`, or else the one that it would claim.
    fn entry(&self, id: AssetId) -> &Entry {
        let (before, from) =
            self.entries.split_at(self.hasher.hash_one(id) as usize & (self.entries.len() - 1));
        let mut probes = from.iter().chain(before);
        probes.find(|entry| !entry.is_claimed() || entry.id() == id).expect("half the entries are unclaimed")
    }
}

/// The one writer of the table.
#[derive(Debug)]
pub(super) struct Directory {
    table: Publisher<Table>,
    claimed: usize,
}

impl Directory {
    /// A directory that grows once more than `expected` different assets have been announced.
    pub(super) fn new(expected: usize) -> Self {
        Self { table: Publisher::new(Table::for_ids(expected)), claimed: 0 }
    }

    pub(super) fn get(&self, id: AssetId) -> Option<Home> {
        self.table.get(id)
    }

    pub(super) fn insert(&mut self, id: AssetId, home: Home) {
        self.claimed += usize::from(!self.table.entry(id).is_claimed());
        if 2 * self.claimed > self.table.entries.len() {
            self.grow();
        }
        self.table.entry(id).set(id, home.place(), Some(home.block));
    }

    pub(super) fn remove(&mut self, id: AssetId) {
        self.table.entry(id).block.store(None);
    }

    /// Removes an id, and lets the next table do without it.
    pub(super) fn forget(&mut self, id: AssetId) {
        Some(self.table.entry(id))
            .filter(|entry| entry.is_claimed())
            .inspect(|entry| entry.set(id, FORGOTTEN, None));
    }

    pub(super) fn renumber(&mut self, successor: impl Fn(GroupId) -> GroupId) {
        for entry in &self.table.entries {
            if let Some(home) = entry.home() {
                entry.place.store(Home { group: successor(home.group), ..home }.place(), Relaxed);
            }
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = AssetId> {
        self.table.entries.iter().filter(|entry| entry.block.load().is_some()).map(Entry::id)
    }

    pub(super) fn subscriber(&self) -> Subscriber<Table> {
        self.table.subscriber()
    }

    /// Frees the outgrown tables that readers have left.
    pub(super) fn reclaim(&mut self) {
        self.table.reclaim();
    }

    #[cold]
    fn grow(&mut self) {
        let (old, room) = (&self.table.entries, self.table.entries.len() / 2);
        let kept = || old.iter().filter(|entry| entry.place.load(Relaxed) < FORGOTTEN);
        self.claimed = kept().count() + 1;
        let larger = Table::for_ids(if 2 * self.claimed > room { 2 * room } else { room });
        for old in kept() {
            larger.entry(old.id()).set(old.id(), old.place.load(Relaxed), old.block.load());
        }
        self.table.publish(larger);
    }
}
