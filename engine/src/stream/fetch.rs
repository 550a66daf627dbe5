//! Starts the loads that admitted cells and roots are waiting for, most urgent first.
//!
//! A *pass* takes the waiting demands by rank and walks the groups of each. Only a window of loads, counted
//! from the most urgent, is started. That keeps the disk's queue short enough to reorder every frame.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cellstream_io::{Block, Heap, MoveAllowance, Room, Shape, Writer};
use cellstream_jobs::memory::Tag;

use super::Provider;
use super::demand::EXPECTED;
use super::loader::{LANES, Loader, Verdict};
use super::residency::{ASSETS, Bytes, Residency};
use crate::pack::{GroupId, GroupInfo, PackError};

/// Refilled once a frame, this keeps a disk of nearly 4 GB/s busy.
const WINDOW_BYTES: usize = 64 << 20;
/// The other lanes are for loads that have been overtaken, so that they keep no urgent one waiting.
const WINDOW_LOADS: usize = LANES / 2;
/// How much of the heap one pass may slide to make room.
const MOVE_BYTES: usize = 4 << 20;

/// What one pass has used up.
#[derive(Debug)]
pub(super) struct Pass {
    bytes: usize,
    loads: usize,
    moves: MoveAllowance,
    /// A load could not start, so none that is less urgent may.
    closed: bool,
    /// That was for want of a gap in the heap.
    pub starved: bool,
    /// And sliding cannot make one.
    pub blocked: bool,
}

impl Pass {
    fn allocate(&mut self, heap: &mut Heap, shape: Shape, tag: Tag) -> Option<(Block, Writer)> {
        heap.allocate_tagged(shape, tag).or_else(|| {
            self.blocked = heap.make_room(shape, &mut self.moves) == Room::Blocked;
            let placed = heap.allocate_tagged(shape, tag);
            self.starved = placed.is_none();
            placed
        })
    }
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
    files: Vec<PathBuf>,
    /// By group: the last pass that walked all of it and found it waiting.
    walked: Vec<u64>,
    passes: u64,
    path: Vec<Step>,
    /// The groups whose loads have failed since the last pass.
    failed: Vec<GroupId>,
}

impl Fetcher {
    pub(super) fn new(loader: Loader, files: Vec<PathBuf>, groups: usize) -> Self {
        Self {
            loader,
            files,
            walked: vec![0; groups],
            passes: 0,
            path: Vec::with_capacity(groups.min(EXPECTED)),
            failed: Vec::new(),
        }
    }

    /// Takes in the loads that have ended, and returns whether there were any.
    pub(super) fn collect(
        &mut self,
        elapsed: Duration,
        residency: &mut Residency,
        provider: &dyn Provider,
    ) -> bool {
        let mut any = false;
        self.loader.collect(elapsed, |load, verdict| {
            let path = || &self.files[provider.group(load.group).file.0 as usize];
            let bytes = match verdict {
                Verdict::Intact => Bytes::Ready(load.block),
                Verdict::Cancelled => Bytes::Absent,
                Verdict::Damaged(cause) => Bytes::Failed(PackError::damaged(path())(cause).into()),
                Verdict::Unreadable(cause) => Bytes::Failed(PackError::unreadable(path())(cause).into()),
            };
            if !matches!(bytes, Bytes::Ready(_)) {
                residency.heap.free(load.block);
            }
            self.failed.extend(matches!(bytes, Bytes::Failed(_)).then_some(load.group));
            residency.settle(load.group, bytes);
            any = true;
        });
        any
    }

    /// The file that holds a group.
    pub(super) fn file(&self, info: &GroupInfo<'_>) -> &PathBuf {
        &self.files[info.file.0 as usize]
    }

    pub(super) fn begin_pass(&mut self) -> Pass {
        self.passes += 1;
        Pass {
            bytes: 0,
            loads: 0,
            moves: MoveAllowance::new(MOVE_BYTES),
            closed: false,
            starved: false,
            blocked: false,
        }
    }

    /// Cancels what nothing holds, and hands the rest to the disk. The pass has told every waiter of the
    /// faults that it met, so they are forgotten: whoever asks next gets a new read.
    pub(super) fn end_pass(&mut self, residency: &mut Residency) {
        self.failed.drain(..).for_each(|group| residency.settle(group, Bytes::Absent));
        self.loader.cancel_all_but(|group| residency.held.contains(group));
        self.loader.flush();
    }

    /// Starts and prioritises the loads of a held group and of all that it needs. Returns whether it is whole.
    /// `tag` is for the group itself: what it needs are always assets.
    pub(super) fn fetch(
        &mut self,
        group: GroupId,
        tag: Tag,
        priority: u32,
        pass: &mut Pass,
        residency: &mut Residency,
        provider: &dyn Provider,
    ) -> Result<bool, Arc<PackError>> {
        self.path.clear();
        self.enter(group, tag, priority, pass, residency, provider)?;
        while let Some(step) = self.path.last_mut() {
            let Some(&need) = provider.group(step.group).needs.get(step.needs_done) else {
                let Step { group, whole, .. } = *step;
                (residency.groups[group.index()].whole, self.walked[group.index()]) = (whole, self.passes);
                self.path.pop();
                self.path.last_mut().into_iter().for_each(|dependant| dependant.whole &= whole);
                continue;
            };
            step.needs_done += 1;
            let depth = self.path.len() - 1;
            if !self.enter(need, ASSETS, priority, pass, residency, provider)? {
                self.path[depth].whole &= residency.groups[need.index()].whole;
            }
        }
        Ok(residency.groups[group.index()].whole)
    }

    /// Sees to a group's own load. Returns whether it went on the path, to have its needs walked.
    fn enter(
        &mut self,
        group: GroupId,
        tag: Tag,
        priority: u32,
        pass: &mut Pass,
        residency: &mut Residency,
        provider: &dyn Provider,
    ) -> Result<bool, Arc<PackError>> {
        let Residency { groups, heap, .. } = residency;
        let state = &mut groups[group.index()];
        if state.whole || self.walked[group.index()] == self.passes {
            return Ok(false);
        }
        let info = provider.group(group);
        if matches!(state.bytes, Bytes::Absent) && !pass.closed {
            let open = pass.bytes < WINDOW_BYTES && pass.loads < WINDOW_LOADS && self.loader.has_idle_lane();
            match open.then(|| pass.allocate(heap, info.shape(), tag)).flatten() {
                Some((block, into)) => {
                    state.bytes = Bytes::Loading(self.loader.start(group, &info, block, into));
                }
                None => pass.closed = true,
            }
        }
        match state.bytes {
            Bytes::Absent => return Ok(false),
            Bytes::Failed(ref error) => return Err(error.clone()),
            Bytes::Loading(lane) => {
                self.loader.prioritise(lane, priority);
                (pass.bytes, pass.loads) = (pass.bytes + info.len, pass.loads + 1);
            }
            Bytes::Ready(_) => {}
        }
        self.path.push(Step { group, needs_done: 0, whole: matches!(state.bytes, Bytes::Ready(_)) });
        Ok(true)
    }
}
