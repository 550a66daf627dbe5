//! Starts the loads that admitted cells and roots are waiting for, most urgent first.
//!
//! A *pass* takes the waiting demands in turn and walks the groups of each. Only a window of loads, counted
//! from the most urgent, is started. That keeps the disk's queue short enough to reorder every frame.

use std::sync::Arc;
use std::time::Duration;

use cellstream_io::{Block, MoveAllowance, Room, Shape, Writer};
use cellstream_jobs::memory::Tag;

use super::Made;
use super::catalog::Catalog;
use super::demand::EXPECTED;
use super::loader::{LANES, Loader, Verdict};
use super::residency::{ASSETS, Bytes, CELLS, Residency};
use crate::pack::{GroupId, GroupInfo, PackError};

/// Refilled once a frame, this keeps a disk of nearly 4 GB/s busy.
const WINDOW_BYTES: usize = 64 << 20;
/// A prefetch starts only in this much of the window, so that an urgent read finds little ahead of it.
const PREFETCH_BYTES: usize = 4 << 20;
/// The other lanes are for loads that have been overtaken, so that they keep no urgent one waiting.
const WINDOW_LOADS: usize = LANES / 2;
/// How much of the heap one pass may slide to make room.
const MOVE_BYTES: usize = 4 << 20;

/// What a group is fetched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Errand {
    Cell,
    Root,
    /// A cell that is only foreseen. It takes a gap that is there, and makes none.
    Prefetch,
}

/// A group on the path of the walk.
#[derive(Clone, Copy, Debug)]
struct Step {
    group: GroupId,
    needs_done: usize,
    whole: bool,
}

#[derive(Debug)]
pub(super) struct Fetcher {
    pub loader: Loader,
    /// By group: the last pass that walked all of it and found it waiting.
    walked: Vec<u64>,
    passes: u64,
    path: Vec<Step>,
    /// The groups whose loads have failed since the last pass.
    failed: Vec<GroupId>,
}

impl Fetcher {
    pub(super) fn new(loader: Loader) -> Self {
        Self { loader, walked: Vec::new(), passes: 0, path: Vec::with_capacity(EXPECTED), failed: Vec::new() }
    }

    /// Makes room for groups below `groups`.
    pub(super) fn grow(&mut self, groups: usize) {
        self.walked.resize(groups.max(self.walked.len()), 0);
        self.loader.grow(groups);
    }

    /// Takes in the loads that have ended, and returns whether there were any.
    pub(super) fn collect(
        &mut self,
        elapsed: Duration,
        residency: &mut Residency,
        catalog: &Catalog,
    ) -> bool {
        let mut any = false;
        self.loader.collect(elapsed, |load, verdict| {
            let path = || catalog.path(load.group);
            let bytes = match verdict {
                Verdict::Intact => Bytes::Ready(load.block),
                Verdict::Cancelled => Bytes::Absent,
                Verdict::Damaged(cause) => Bytes::Failed(PackError::damaged(path())(cause).into()),
                Verdict::Unreadable(cause) => Bytes::Failed(PackError::unreadable(path())(cause).into()),
            };
            if !matches!(bytes, Bytes::Ready(_)) {
                residency.free(load.group, load.block);
            }
            self.failed.extend(matches!(bytes, Bytes::Failed(_)).then_some(load.group));
            residency.settle(load.group, bytes);
            any = true;
        });
        any
    }

    pub(super) fn begin_pass<'a>(
        &'a mut self,
        residency: &'a mut Residency,
        catalog: &'a Catalog,
    ) -> Pass<'a> {
        self.passes += 1;
        let moves = MoveAllowance::new(MOVE_BYTES);
        Pass {
            fetcher: self,
            residency,
            catalog,
            priority: 0,
            bytes: 0,
            loads: 0,
            moves,
            closed: false,
            wanting: None,
        }
    }
}

/// One pass, and what it has used up.
#[derive(Debug)]
pub(super) struct Pass<'a> {
    fetcher: &'a mut Fetcher,
    pub residency: &'a mut Residency,
    catalog: &'a Catalog,
    priority: u32,
    bytes: usize,
    loads: usize,
    moves: MoveAllowance,
    /// A load could not start, so none that is less urgent may.
    closed: bool,
    /// If that was for want of a gap in the heap: what came of making one.
    wanting: Option<Room>,
}

impl Pass<'_> {
    /// Starts the loads of a held or cached group and of all that it needs, behind those of earlier calls.
    /// Returns whether it is whole.
    pub(super) fn fetch(&mut self, group: GroupId, errand: Errand) -> Result<bool, Arc<PackError>> {
        self.priority += 1;
        self.fetcher.path.clear();
        self.enter(group, if errand == Errand::Root { ASSETS } else { CELLS }, errand)?;
        while let Some(step) = self.fetcher.path.last_mut() {
            let Some(&need) = self.catalog.group(step.group).needs.get(step.needs_done) else {
                let Step { group, whole, .. } = *step;
                self.residency.set_whole(group, whole);
                self.fetcher.walked[group.index()] = self.fetcher.passes;
                self.fetcher.path.pop();
                self.fetcher.path.last_mut().into_iter().for_each(|dependant| dependant.whole &= whole);
                continue;
            };
            step.needs_done += 1;
            let depth = self.fetcher.path.len() - 1;
            if !self.enter(need, ASSETS, errand)? {
                self.fetcher.path[depth].whole &= self.residency.is_whole(need);
            }
        }
        Ok(self.residency.is_whole(group))
    }

    /// Cancels what nothing needs, hands the rest to the disk, and returns what came of making room for a load
    /// that found none. The pass has told every waiter of the faults that it met, so they are forgotten:
    /// whoever asks next gets a new read.
    pub(super) fn end(self) -> Option<Room> {
        let Self { fetcher, residency, .. } = self;
        fetcher.failed.drain(..).for_each(|group| residency.settle(group, Bytes::Absent));
        fetcher.loader.cancel_all_but(|group| residency.is_needed(group));
        fetcher.loader.flush();
        self.wanting
    }

    /// Sees to a group's own load. Returns whether it went on the path, to have its needs walked.
    fn enter(&mut self, group: GroupId, tag: Tag, errand: Errand) -> Result<bool, Arc<PackError>> {
        let at = group.index();
        if self.residency.is_whole(group) || self.fetcher.walked[at] == self.fetcher.passes {
            return Ok(false);
        }
        let info = self.catalog.group(group);
        if matches!(self.residency.groups[at].bytes, Bytes::Absent) && !self.closed {
            match self.catalog.runtime.of_group(group) {
                Some(slot) => slot.content.iter().for_each(|made| self.copy(group, made, slot.is_loose)),
                None => self.read(group, &info, tag, errand),
            }
        }
        let bytes = &self.residency.groups[at].bytes;
        match *bytes {
            Bytes::Absent => return Ok(false),
            Bytes::Failed(ref error) => return Err(error.clone()),
            Bytes::Loading(lane) => {
                self.fetcher.loader.prioritise(lane, self.priority);
                (self.bytes, self.loads) = (self.bytes + info.len, self.loads + 1);
            }
            Bytes::Ready(_) | Bytes::Shared(_) => {}
        }
        self.fetcher.path.push(Step { group, needs_done: 0, whole: bytes.is_ready() });
        Ok(true)
    }

    fn read(&mut self, group: GroupId, info: &GroupInfo<'_>, tag: Tag, errand: Errand) {
        let Some((block, into)) = self.allocate(info.shape(), tag, errand) else { return self.closed = true };
        let lane =
            self.fetcher.loader.start(group, (info, &self.catalog.shelf_of(group).linker), block, into);
        self.residency.begin_load(group, lane, info.shape());
    }

    /// Takes in the content of a runtime cell.
    fn copy(&mut self, group: GroupId, made: &Made, is_loose: bool) {
        if is_loose {
            return self.residency.put(group, Bytes::Shared(made.clone()));
        }
        let len = made.bytes().len();
        let Some((block, mut into)) = self.allocate(Shape::packed(len), CELLS, Errand::Cell) else {
            return self.closed = true;
        };
        into[..len].copy_from_slice(made.bytes());
        drop(into);
        self.residency.put(group, Bytes::Ready(block));
    }

    fn allocate(&mut self, shape: Shape, tag: Tag, errand: Errand) -> Option<(Block, Writer)> {
        let window = if errand == Errand::Prefetch { PREFETCH_BYTES } else { WINDOW_BYTES };
        if self.bytes >= window || self.loads >= WINDOW_LOADS || !self.fetcher.loader.has_idle_lane() {
            return None;
        }
        let heap = &mut self.residency.heap;
        let placed = heap.allocate_tagged(shape, tag);
        if placed.is_some() || errand == Errand::Prefetch {
            return placed;
        }
        let room = heap.make_room(shape, &mut self.moves);
        let placed = heap.allocate_tagged(shape, tag);
        self.wanting = placed.is_none().then_some(room);
        placed
    }
}
