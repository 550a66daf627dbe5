//! The start of a run, which the caller makes alone.
//!
//! Sharing a node costs a few cache misses, which is more than a very short node takes. So the caller
//! *leads*: it runs the nodes in their stored order, with no counters and no queues, and only advances a
//! cursor. An idle worker watches the cursor, and as soon as it moves slowly enough for help to pay, or
//! stands still, *splits* the run: it does the counting that the leader left out, and queues whatever is
//! ready. The rest of the run is as in `run`. A graph of real work splits during its first node.
//!
//! The cursor is the position of the node that the leader has. Both sides change it with a
//! read-modify-write, so they agree on that node: the splitter counts for all before it, and the
//! leader, once it sees the split, for that one. Model: `a_split_takes_over_where_the_leader_is`.

use std::ptr::NonNull;
use std::time::{Duration, Instant};

use super::node::Action;
use super::run::Run;
use crate::frame::{Header, JobRef};
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::{Priority, Worker};

/// The bit of the cursor that ends the lead.
const SPLIT: usize = 1 << (usize::BITS - 1);

/// The watcher looks this often, since each look costs the leader a cache miss.
const GLANCE: Duration = Duration::from_micros(2);
/// A leader that runs this many nodes between two looks is faster alone.
const BRISK: usize = 24;

impl<In> Run<'_, '_, '_, In> {
    /// Does the whole run, with whatever help comes.
    ///
    /// # Safety
    /// `worker` must have just opened its call. The graph must be borrowed exclusively, with slots that
    /// cover every claim, and the input must be `Sync`. The caller must abort if this unwinds.
    pub(super) unsafe fn lead(&self, worker: &Worker<'_>) {
        worker.set_context(self);
        let watcher = Header::new(Self::watch);
        if worker.shared && self.graph.nodes.len() > 1 {
            worker.count_job();
            // SAFETY: we cannot leave before the counted jobs have run.
            worker.push(unsafe { JobRef::new(NonNull::from(&watcher)) }, Priority::Normal);
        }
        for node in &self.graph.nodes {
            // SAFETY: the cursor gives us this node, whose parents all come before it.
            unsafe {
                let Action::Call(work) = &node.action else {
                    self.split(worker);
                    self.run_from(node, worker);
                    break;
                };
                let succeeded = self.call(node, work, worker.index(), worker);
                // Release publishes the node's writes to the splitter.
                if !succeeded || self.cursor.fetch_add(1, Release) & SPLIT != 0 {
                    self.split(worker);
                    self.finish(node, succeeded, worker).inspect(|next| self.run_from(next, worker));
                    break;
                }
            }
        }
        worker.finish_call();
    }

    /// # Safety
    /// The job must be counted in the run that is the context of `worker`.
    unsafe fn watch(_: JobRef, worker: &Worker<'_>) {
        // SAFETY: by the contract.
        let run = unsafe { &*worker.context::<Self>() };
        // The time that a model takes means nothing, so there every watcher splits.
        if cfg!(loom) || run.leader_slows() {
            // SAFETY: as above.
            unsafe { run.split(worker) };
        }
        worker.finish_job();
    }

    /// Waits until the leader could do with help, and returns false if the lead ends first.
    fn leader_slows(&self) -> bool {
        // Relaxed: these looks only decide whether to split.
        let mut seen = self.cursor.load(Relaxed);
        while seen < self.graph.nodes.len() {
            let start = Instant::now();
            while start.elapsed() < GLANCE {
                std::hint::spin_loop();
            }
            let before = std::mem::replace(&mut seen, self.cursor.load(Relaxed));
            if seen - before < BRISK {
                return true;
            }
        }
        false
    }

    /// Ends the lead, unless it has ended, and queues the ready nodes after the leader's.
    ///
    /// # Safety
    /// `worker` must be of this run's call.
    #[cold]
    unsafe fn split(&self, worker: &Worker<'_>) {
        // Acquire shows us, and so whoever runs what we queue, the writes of the nodes before the cursor.
        // Model: `a_thief_of_the_splitter_sees_the_leaders_writes`.
        let cursor = self.cursor.fetch_or(SPLIT, Acquire);
        let nodes = &self.graph.nodes;
        if cursor >= nodes.len() {
            return;
        }
        let roots = self.graph.roots.iter().filter(|&&root| root > cursor).map(|&root| &nodes[root]);
        let edges = nodes[..cursor].iter().flat_map(|node| self.edges(node));
        let released =
            edges.filter(|edge| edge.successor() > cursor).filter_map(|&edge| self.count_down(edge));
        let mut pushed = 0;
        for node in roots.chain(released) {
            // SAFETY: only one thread splits, so these nodes are ours.
            unsafe { Self::push(node, worker) };
            pushed += 1;
        }
        worker.announce(pushed);
    }
}
