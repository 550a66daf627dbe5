//! Loads groups: one read for each block, and a job for each read that checks and decodes it.
//!
//! Every read of a group holds a clone of its `Arc<Load>`. The job that finishes the last block validates
//! the group. The load is over when `Arc::get_mut` finds no other clone, which also shows this thread all
//! that the jobs wrote. So there is no flag to order, and no lock for a low-priority job to hold.

use std::io;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cellstream_io::{Block, Completion, Outcome, Priority, Read, Reader, Writer};

use crate::pack::{Group, GroupId, GroupInfo, Malformed, Settings, StoredBlock};

/// The most groups that can be loading at once.
pub(super) const LANES: usize = 1024;

const CANCELLED: u32 = u32::MAX;

/// How a load ended.
#[derive(Debug)]
pub(super) enum Verdict {
    Intact,
    Cancelled,
    Damaged(Malformed),
    Unreadable(io::Error),
}

#[derive(Debug)]
struct Load {
    /// Relaxed throughout: it guards no data, and the flush that follows a change orders it.
    priority: AtomicU32,
    /// The first fault; or, from the last block's job, that there was none.
    verdict: OnceLock<Verdict>,
    len: usize,
    settings: Arc<Settings>,
}

/// What follows the read of one block.
#[derive(Debug)]
pub(super) struct BlockJob {
    load: Arc<Load>,
    block: StoredBlock,
    len: usize,
}

impl Completion for BlockJob {
    fn priority(&self) -> Option<Priority> {
        Some(self.load.priority.load(Relaxed)).filter(|&value| value != CANCELLED).map(Priority)
    }

    fn complete(self, mut into: Writer, outcome: Outcome<'_>) {
        let (load, bytes) = (&*self.load, &mut into[..self.len]);
        let fault = match outcome {
            Outcome::InPlace => self.block.check(bytes).err().map(Verdict::Damaged),
            Outcome::Staged(stored) => self.block.decode(stored, bytes).err().map(Verdict::Damaged),
            Outcome::Failed(error) => {
                Some(Verdict::Unreadable(io::Error::new(error.kind(), error.to_string())))
            }
            Outcome::Cancelled => Some(Verdict::Cancelled),
        };
        if let Some(fault) = fault {
            let _ = load.verdict.set(fault);
        }
        if let Some(whole) = into.finish() {
            load.verdict.get_or_init(|| {
                let valid = Group::open(&whole[..load.len]).and_then(|group| group.validate(&load.settings));
                valid.map_or_else(Verdict::Damaged, |()| Verdict::Intact)
            });
        }
    }
}

/// Names a load under way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lane(u16);

#[derive(Clone, Copy, Debug)]
pub(super) struct Busy {
    pub lane: Lane,
    pub group: GroupId,
    pub block: Block,
}

#[derive(Debug)]
pub(super) struct Loader {
    pub reader: Reader<BlockJob>,
    /// By lane.
    loads: Vec<Arc<Load>>,
    idle: Vec<Lane>,
    busy: Vec<Busy>,
    unflushed: bool,
}

impl Loader {
    pub(super) fn new(reader: Reader<BlockJob>, settings: &Settings, groups: usize) -> Self {
        let (settings, lanes) = (Arc::new(settings.clone()), groups.min(LANES));
        let load = |_| Load {
            priority: AtomicU32::new(0),
            verdict: OnceLock::new(),
            len: 0,
            settings: settings.clone(),
        };
        Self {
            reader,
            loads: (0..lanes).map(load).map(Arc::new).collect(),
            idle: (0..lanes as u16).map(Lane).collect(),
            busy: Vec::with_capacity(lanes),
            unflushed: false,
        }
    }

    pub(super) fn has_idle_lane(&self) -> bool {
        !self.idle.is_empty()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.busy.is_empty()
    }

    /// Starts to load a group into `block`, at the first priority. There must be an idle lane.
    pub(super) fn start(&mut self, group: GroupId, info: &GroupInfo<'_>, block: Block, into: Writer) -> Lane {
        let lane = self.idle.pop().expect("the caller has seen an idle lane");
        let load = &mut self.loads[usize::from(lane.0)];
        let fresh = Arc::get_mut(load).expect("no read holds an idle lane");
        (fresh.len, *fresh.priority.get_mut()) = (info.len, 0);

        let mut rest = Some(into);
        for (nth, (stored, offset, len)) in info.placed_blocks().enumerate() {
            // The last block takes the padding too, which a read in place needs.
            let is_last = nth + 1 == info.blocks.len();
            let into = if is_last { rest.take() } else { rest.as_mut().map(|rest| rest.split_front(len)) };
            self.reader.push(Read {
                file: info.file,
                offset,
                len: stored.len as usize,
                into: into.expect("only the last block takes the rest"),
                verbatim: stored.len as usize == len,
                then: BlockJob { load: load.clone(), block: stored, len },
            });
        }
        self.unflushed = true;
        self.busy.push(Busy { lane, group, block });
        lane
    }

    pub(super) fn prioritise(&mut self, lane: Lane, priority: u32) {
        let current = &self.loads[usize::from(lane.0)].priority;
        if current.load(Relaxed) != priority {
            current.store(priority, Relaxed);
            self.unflushed = true;
        }
    }

    /// Cancels the loads of groups that are not `wanted`. A later priority revives what has not stopped yet.
    pub(super) fn cancel_all_but(&mut self, wanted: impl Fn(GroupId) -> bool) {
        for at in 0..self.busy.len() {
            if !wanted(self.busy[at].group) {
                self.prioritise(self.busy[at].lane, CANCELLED);
            }
        }
    }

    /// Hands new reads and new priorities to the disk.
    pub(super) fn flush(&mut self) {
        if std::mem::take(&mut self.unflushed) {
            self.reader.flush();
        }
    }

    /// Lets `elapsed` pass, and tells `ended` of each load that is over.
    pub(super) fn collect(&mut self, elapsed: Duration, mut ended: impl FnMut(Busy, Verdict)) {
        self.reader.advance(elapsed);
        self.busy.retain(|&busy| {
            let load = &mut self.loads[usize::from(busy.lane.0)];
            // The count is only a hint, which spares an atomic write for each load that goes on.
            let Some(load) = Some(load).filter(|load| Arc::strong_count(load) == 1).and_then(Arc::get_mut)
            else {
                return true;
            };
            let lost = || Verdict::Unreadable(io::Error::other("the job that was to decode it panicked"));
            ended(busy, load.verdict.take().unwrap_or_else(lost));
            self.idle.push(busy.lane);
            false
        });
    }
}
