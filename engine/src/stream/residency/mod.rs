//! The groups in memory: who holds them, and which of their objects the host has been told of.
//!
//! The host learns of a group after all that it needs, and loses it before any of those. So an asset that
//! can be found can always follow its links.

mod thinning;

use std::collections::BinaryHeap;
use std::io;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use cellstream_io::{Block, Heap, Pin, Shape};
use cellstream_jobs::memory::Tag;
pub(super) use thinning::Turn;

use super::catalog::{Catalog, Cost, Successors};
use super::demand::EXPECTED;
use super::directory::{Directory, Home};
use super::loader::Lane;
use super::tally::Tally;
use super::uploads::Uploads;
use super::{Counts, Made, Provider, SharedAssets};
use crate::pack::{AssetId, Group, GroupId, Kind, Object, PackError, VALIDATED};

/// The tag of a cell's own group, which holds its actors.
pub(crate) const CELLS: Tag = Tag::new("cells");
/// The tag of every other group.
pub(crate) const ASSETS: Tag = Tag::new("assets");

/// How many groups can be resident, and how many assets can ever have been, before their tables have to grow.
const EXPECTED_GROUPS: usize = 16 << 10;
const EXPECTED_ASSETS: usize = 32 << 10;

#[derive(Clone, Debug, Default)]
pub(super) enum Bytes {
    #[default]
    Absent,
    Loading(Lane),
    Ready(Block),
    /// A loose cell's.
    Shared(Made),
    /// It stays so for one pass of the fetcher, which fails all that wait for it.
    Failed(Arc<PackError>),
}

impl Bytes {
    pub(super) fn is_ready(&self) -> bool {
        matches!(self, Self::Ready(_) | Self::Shared(_))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct GroupState {
    pub bytes: Bytes,
    /// The last [`Residency::era`] in which it was found to be ready, with all that it needs.
    whole_in: u64,
    /// How many of its objects the host has been told of, and whether that is all of them.
    announced: u32,
    fully_announced: bool,
    /// What it adds to [`Residency::spare_bytes`].
    spare: u32,
    /// It is a runtime cell's.
    is_runtime: bool,
    /// It is in the queue of orphans.
    queued: bool,
    /// It is among those to thin; it has been thinned; and it has begun to leave since.
    is_to_thin: bool,
    is_thin: bool,
    is_spent: bool,
}

#[derive(Debug)]
pub(super) struct Residency {
    pub heap: Heap,
    /// By group.
    pub groups: Vec<GroupState>,
    /// The groups of what is admitted or has yet to leave, and those of what is prefetched.
    held: Tally,
    cache: Tally,
    /// The footprint of the groups that are in the heap only for the cache.
    pub spare_bytes: usize,
    /// Groups that nothing held when last seen. Runtime cells come first and then the highest id, so each before
    /// all that it needs.
    orphans: BinaryHeap<(bool, GroupId)>,
    /// The announced objects.
    assets: Directory,
    /// The announcement under way: each group with how many of its needs are done.
    path: Vec<(GroupId, usize)>,
    pub uploads: Uploads,
    to_thin: Vec<GroupId>,
    /// The thin groups that have been freed, and so will cost in full again.
    pub regrown: Vec<GroupId>,
    /// It rises, from 1, when a group is freed although it is needed. Nothing is then known to be whole.
    pub era: u64,
}

impl Residency {
    pub(super) fn new(budget: usize, provider: &dyn Provider) -> io::Result<Self> {
        let Counts { groups, assets, .. } = provider.counts();
        let footprints = (0..groups as u32).map(|group| provider.group(GroupId(group)).shape().footprint());
        Ok(Self {
            heap: Heap::partly_touched(budget, footprints.sum(), groups.min(EXPECTED_GROUPS))?,
            groups: Vec::new(),
            held: Tally::new(),
            cache: Tally::new(),
            spare_bytes: 0,
            orphans: BinaryHeap::with_capacity(EXPECTED_GROUPS),
            assets: Directory::new(assets.min(EXPECTED_ASSETS)),
            path: Vec::with_capacity(EXPECTED),
            uploads: Uploads::default(),
            to_thin: Vec::new(),
            regrown: Vec::new(),
            era: 1,
        })
    }

    /// Makes room for groups below `groups`.
    pub(super) fn grow(&mut self, groups: usize) {
        self.groups.resize(groups.max(self.groups.len()), GroupState::default());
        self.held.grow(groups);
        self.cache.grow(groups);
    }

    /// Every group in the heap must have a successor, and be held.
    pub(super) fn renumber(&mut self, groups: &Successors) {
        groups.permute(&mut self.groups);
        self.held.renumber(groups);
        self.assets.renumber(|group| groups.of(group).expect("what has no successor has left"));
        self.uploads.renumber(|group| groups.of(group));
        self.to_thin.retain_mut(|group| groups.of(*group).map(|successor| *group = successor).is_some());
        self.path.clear();
    }

    pub(super) fn reprice(&mut self, group: GroupId, costs: [Cost; 2]) {
        self.held.reprice(group, costs);
        self.cache.reprice(group, costs);
    }

    /// Takes back the memory that other threads have let go of.
    pub(super) fn reclaim(&mut self) {
        self.heap.reclaim();
        self.assets.reclaim();
    }

    pub(super) fn shared(&self) -> SharedAssets {
        SharedAssets { directory: self.assets.subscriber(), heap: self.heap.pinner() }
    }

    pub(super) fn hold(&mut self, group: GroupId, catalog: &Catalog) {
        self.held.add(group, catalog, |held| {
            self.spare_bytes -= take(&mut self.groups[held.index()].spare) as usize;
        });
    }

    /// Lets go of a group. What nothing else holds waits for [`Self::retire_next`].
    pub(super) fn release(&mut self, group: GroupId, catalog: &Catalog) {
        self.held.remove(group, catalog, |dropped| orphan(dropped, &mut self.groups, &mut self.orphans));
    }

    /// Keeps `group` and its needs in the heap, held or not, or stops doing so, so that `member` becomes `cached`.
    pub(super) fn set_cached(&mut self, member: &mut bool, cached: bool, group: GroupId, catalog: &Catalog) {
        let Self { cache, groups, orphans, .. } = self;
        cache.set(member, cached, group, catalog, |dropped| orphan(dropped, groups, orphans));
    }

    /// The footprint of the cache's groups, the held ones among them included.
    pub(super) fn cache_bytes(&self) -> usize {
        self.cache.bytes()
    }

    pub(super) fn is_needed(&self, group: GroupId) -> bool {
        self.held.contains(group) || self.cache.contains(group)
    }

    pub(super) fn is_whole(&self, group: GroupId) -> bool {
        self.groups[group.index()].whole_in == self.era
    }

    pub(super) fn set_whole(&mut self, group: GroupId, is_whole: bool) {
        self.groups[group.index()].whole_in = if is_whole { self.era } else { 0 };
    }

    pub(super) fn has_none_of(&self, groups: Range<u32>) -> bool {
        groups.into_iter().all(|group| matches!(self.groups[group as usize].bytes, Bytes::Absent))
    }

    /// The footprint of the held groups that are not in the heap, once no orphan is.
    pub(super) fn missing_bytes(&self) -> usize {
        let heap = self.heap.stats();
        self.held.bytes() - (heap.used - heap.lingering - self.spare_bytes)
    }

    pub(super) fn begin_load(&mut self, group: GroupId, lane: Lane, shape: Shape) {
        self.groups[group.index()].bytes = Bytes::Loading(lane);
        if !self.held.contains(group) {
            self.set_spare(group, shape.footprint());
        }
    }

    /// Takes in the content of a runtime cell, whose group is held.
    pub(super) fn put(&mut self, group: GroupId, bytes: Bytes) {
        let state = &mut self.groups[group.index()];
        (state.bytes, state.is_runtime) = (bytes, true);
    }

    pub(super) fn is_announced(&self, group: GroupId) -> bool {
        self.groups[group.index()].fully_announced
    }

    /// Records how a load ended.
    pub(super) fn settle(&mut self, group: GroupId, bytes: Bytes) {
        self.groups[group.index()].bytes = bytes;
        if !self.held.contains(group) {
            orphan(group, &mut self.groups, &mut self.orphans);
        }
    }

    pub(super) fn free(&mut self, group: GroupId, block: Block) {
        self.set_spare(group, 0);
        let state = &mut self.groups[group.index()];
        let was_thin = state.is_thin;
        *state = GroupState { is_to_thin: state.is_to_thin, ..GroupState::default() };
        if was_thin {
            self.regrown.push(group);
            self.era += u64::from(self.is_needed(group));
        }
        self.heap.free(block);
    }

    fn set_spare(&mut self, group: GroupId, bytes: usize) {
        self.spare_bytes -= std::mem::replace(&mut self.groups[group.index()].spare, bytes as u32) as usize;
        self.spare_bytes += bytes;
    }

    pub(super) fn has_orphans(&self) -> bool {
        !self.orphans.is_empty()
    }

    /// Frees orphans, or leaves them to the cache, until one has an asset that the host must hear is gone.
    pub(super) fn retire_next(&mut self, catalog: &Catalog) -> Option<AssetId> {
        while let Some(&(_, group)) = self.orphans.peek() {
            let state = &mut self.groups[group.index()];
            if self.held.contains(group) && !state.is_spent {
                state.queued = false;
            } else if let Some(last) = state.announced.checked_sub(1) {
                (state.announced, state.fully_announced, state.is_spent) = (last, false, state.is_thin);
                let remove = if state.is_runtime { Directory::forget } else { Directory::remove };
                let Object { id, kind, .. } = self.object(group, last).expect(VALIDATED);
                remove(&mut self.assets, id);
                self.uploads.release(id);
                match has_events(kind) {
                    true => return Some(id),
                    false => continue,
                }
            } else if self.cache.contains(group) && !state.is_thin {
                (state.queued, state.fully_announced) = (false, false);
                self.set_spare(group, catalog.group(group).shape().footprint());
            } else if let Bytes::Ready(block) = state.bytes {
                self.free(group, block);
            } else if let Bytes::Shared(_) = state.bytes {
                *state = GroupState::default();
            }
            self.orphans.pop();
        }
        None
    }

    /// Drops the announcement under way. What it has announced stays so.
    pub(super) fn restart_announcing(&mut self) {
        self.path.clear();
    }

    /// Announces the objects of a whole group and of all that it needs, until one has an event.
    /// Must be called for the same group until it returns `None`, or after a restart.
    ///
    /// Fails with a group that links to something outside those that the provider says it needs.
    pub(super) fn announce_next(
        &mut self,
        group: GroupId,
        catalog: &Catalog,
    ) -> Result<Option<AssetId>, GroupId> {
        if self.path.is_empty() && !self.groups[group.index()].fully_announced {
            self.path.push((group, 0));
        }
        while let Some((group, done)) = self.path.last_mut() {
            let (group, needs) = (*group, &catalog.group(*group).needs[*done..]);
            let next = needs.iter().position(|need| !self.groups[need.index()].fully_announced);
            *done += next.unwrap_or(needs.len());
            if let Some(next) = next {
                self.path.push((needs[next], 0));
                continue;
            }
            let position = self.groups[group.index()].announced;
            let Some(object @ Object { id, kind, .. }) = self.object(group, position) else {
                // Entries and aliases may link to later objects, so those without events are checked last.
                let objects = (0..position).filter_map(|position| self.object(group, position));
                objects
                    .filter(|object| !has_events(object.kind))
                    .try_for_each(|object| self.check_links(group, &object, catalog))?;
                self.groups[group.index()].fully_announced = true;
                self.path.pop();
                continue;
            };
            if has_events(kind) {
                self.check_links(group, &object, catalog)?;
            }
            self.groups[group.index()].announced += 1;
            if !matches!(kind, Kind::Cell | Kind::Showings) {
                let block = self.block(group).expect("a group that has objects is ready");
                self.assets.insert(id, Home { group, position, block });
            }
            if has_events(kind) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// The group of an announced object.
    pub(super) fn home(&self, id: AssetId) -> Option<GroupId> {
        self.assets.get(id).map(|home| home.group)
    }

    fn check_links(&self, group: GroupId, object: &Object<'_>, catalog: &Catalog) -> Result<(), GroupId> {
        let needs = catalog.group(group).needs;
        // A cooked pack sorts its needs, but a provider does not have to.
        let stays = |home| home == group || needs.binary_search(&home).is_ok() || needs.contains(&home);
        let is_partial = || catalog.is_partial(group);
        if object.links.iter().all(|&link| self.home(link).map_or_else(is_partial, stays)) {
            Ok(())
        } else {
            Err(group)
        }
    }

    /// A group's content, if it is ready.
    pub(super) fn group(&self, group: GroupId) -> Option<Group<'_>> {
        match &self.groups[group.index()].bytes {
            Bytes::Ready(block) => Some(Group::open(self.heap.bytes(*block)?).expect(VALIDATED)),
            Bytes::Shared(made) => Some(made.group()),
            _ => None,
        }
    }

    /// An announced object and its group.
    pub(super) fn find(&self, id: AssetId) -> Option<(GroupId, Object<'_>)> {
        let Home { group, position, .. } = self.assets.get(id)?;
        Some((group, self.object(group, position)?))
    }

    pub(super) fn announced(&self) -> impl Iterator<Item = AssetId> {
        self.assets.ids()
    }

    pub(super) fn pin(&self, group: GroupId) -> Option<Pin> {
        self.heap.pin(self.block(group)?)
    }

    fn object(&self, group: GroupId, position: u32) -> Option<Object<'_>> {
        self.group(group)?.object(position as usize).ok()
    }

    fn block(&self, group: GroupId) -> Option<Block> {
        match self.groups[group.index()].bytes {
            Bytes::Ready(block) => Some(block),
            _ => None,
        }
    }
}

fn orphan(group: GroupId, groups: &mut [GroupState], orphans: &mut BinaryHeap<(bool, GroupId)>) {
    let state = &mut groups[group.index()];
    if state.bytes.is_ready() && !std::mem::replace(&mut state.queued, true) {
        orphans.push((state.is_runtime, group));
    }
}

/// An entry, an alias or a prefab only names other assets, a cell has events of its own, and its
/// showings are not for the host.
fn has_events(kind: Kind) -> bool {
    !matches!(kind, Kind::Entry | Kind::Alias | Kind::Prefab | Kind::Cell | Kind::Showings)
}
