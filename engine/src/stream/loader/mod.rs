//! Loads groups: one read for each block, and a job for each read that checks and decodes it.

mod load;
#[cfg(all(test, loom))]
mod models;

use std::sync::Arc;
use std::time::Duration;

use cellstream_io::{Block, Read, Reader, Writer};

use super::catalog::Linker;
use crate::pack::{GroupId, GroupInfo};
pub(super) use load::Verdict;
use load::{BlockJob, Load};

/// The most groups that can be loading at once.
pub(super) const LANES: usize = 1024;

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
    loads: Vec<Load>,
    idle: Vec<Lane>,
    busy: Vec<Busy>,
    unflushed: bool,
}

impl Loader {
    pub(super) fn new(reader: Reader<BlockJob>) -> Self {
        let (idle, busy) = (Vec::with_capacity(LANES), Vec::with_capacity(LANES));
        Self { reader, loads: Vec::new(), idle, busy, unflushed: false }
    }

    /// Adds lanes until there is one for each of `groups`, or there are [`LANES`].
    pub(super) fn grow(&mut self, groups: usize) {
        for lane in self.loads.len()..groups.min(LANES) {
            self.loads.push(Load::new());
            self.idle.push(Lane(lane as u16));
        }
    }

    pub(super) fn has_idle_lane(&self) -> bool {
        !self.idle.is_empty()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.busy.is_empty()
    }

    /// Starts to load a group into `block`, at the first priority. There must be an idle lane.
    pub(super) fn start(
        &mut self,
        group: GroupId,
        (info, linker): (&GroupInfo<'_>, &Arc<Linker>),
        block: Block,
        into: Writer,
    ) -> Lane {
        let lane = self.idle.pop().expect("the caller has seen an idle lane");
        let load = &mut self.loads[usize::from(lane.0)];
        load.begin(info.len, linker.clone());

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
                then: load.job(stored, len),
            });
        }
        self.unflushed = true;
        self.busy.push(Busy { lane, group, block });
        lane
    }

    pub(super) fn prioritise(&mut self, lane: Lane, priority: u32) {
        self.unflushed |= self.loads[usize::from(lane.0)].prioritise(Some(priority));
    }

    /// Cancels the loads of groups that are not `wanted`.
    pub(super) fn cancel_all_but(&mut self, wanted: impl Fn(GroupId) -> bool) {
        for busy in self.busy.iter().filter(|busy| !wanted(busy.group)) {
            self.unflushed |= self.loads[usize::from(busy.lane.0)].prioritise(None);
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
            let Some(verdict) = self.loads[usize::from(busy.lane.0)].take_verdict() else { return true };
            ended(busy, verdict);
            self.idle.push(busy.lane);
            false
        });
    }
}
