//! One load, as the frame's thread, the I/O thread and the jobs of its blocks share it.
//!
//! Every read of a group holds a clone of one `Arc`. The job that finishes the last block links and validates
//! the group. The load is over when `Arc::get_mut` finds no other clone, which also shows the frame's thread all
//! that the jobs wrote. So there is no flag to order, and no lock for a low-priority job to hold.
//! Model: `a_cancelled_load_ends_once_and_is_whole_or_says_so`.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
#[cfg(not(loom))]
use std::sync::{Arc, atomic::AtomicU32};

use cellstream_io::{Completion, Outcome, Priority, Writer};
#[cfg(loom)]
use loom::sync::{Arc, atomic::AtomicU32};

use crate::pack::{Malformed, StoredBlock};
use crate::stream::catalog::Linker;

const CANCELLED: u32 = u32::MAX;

/// How a load ended.
#[derive(Debug)]
pub(in crate::stream) enum Verdict {
    Intact,
    Cancelled,
    Damaged(Malformed),
    Unreadable(io::Error),
}

#[derive(Debug)]
struct Shared {
    /// Relaxed throughout: it guards no data, and the flush that follows a change orders it.
    priority: AtomicU32,
    /// The first fault; or, from the last block's job, that there was none.
    verdict: OnceLock<Verdict>,
    len: usize,
    /// `None` between loads.
    linker: Option<std::sync::Arc<Linker>>,
}

/// The frame's side of a load. It is used again for one group after another.
#[derive(Debug)]
pub(super) struct Load(Arc<Shared>);

impl Load {
    pub(super) fn new() -> Self {
        Self(Arc::new(Shared { priority: AtomicU32::new(0), verdict: OnceLock::new(), len: 0, linker: None }))
    }

    /// Readies it for a group of `len` bytes, at the first priority. Its last load must be over.
    pub(super) fn begin(&mut self, len: usize, linker: std::sync::Arc<Linker>) {
        let shared = Arc::get_mut(&mut self.0).expect("no read holds a load that is over");
        (shared.len, shared.priority, shared.linker) = (len, AtomicU32::new(0), Some(linker));
    }

    /// The job for a block that decodes to `len` bytes.
    pub(super) fn job(&self, block: StoredBlock, len: usize) -> BlockJob {
        BlockJob { load: self.0.clone(), block, len }
    }

    /// Returns whether that is a change. `None` cancels; a later priority revives what has not stopped yet.
    pub(super) fn prioritise(&self, priority: Option<u32>) -> bool {
        let priority = priority.unwrap_or(CANCELLED);
        let changed = self.0.priority.load(Relaxed) != priority;
        if changed {
            self.0.priority.store(priority, Relaxed);
        }
        changed
    }

    /// How it ended, once every one of its jobs is gone.
    pub(super) fn take_verdict(&mut self) -> Option<Verdict> {
        // The count is only a hint, which spares an atomic write for each load that goes on.
        if Arc::strong_count(&self.0) > 1 {
            return None;
        }
        let lost = || Verdict::Unreadable(io::Error::other("the job that was to decode it panicked"));
        let shared = Arc::get_mut(&mut self.0)?;
        shared.linker = None;
        Some(shared.verdict.take().unwrap_or_else(lost))
    }
}

/// What follows the read of one block.
#[derive(Debug)]
pub(in crate::stream) struct BlockJob {
    load: Arc<Shared>,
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
        if let (Some(mut whole), Some(linker)) = (into.finish(), &load.linker) {
            let mut link = || linker.link(&mut whole[..load.len]);
            load.verdict.get_or_init(|| link().map_or_else(Verdict::Damaged, |()| Verdict::Intact));
        }
    }
}
