//! Running a graph on many threads: each node counts down its successors, and whoever reaches zero has
//! that one.
//!
//! A thread keeps one ready successor for itself and pushes the others, and a node with one parent
//! needs no counter, so a chain runs with no atomic read-modify-write and no queue. A node resets its
//! own counter. Every thread in here is the caller or runs a counted job, so the run outlives it.

use std::ptr::NonNull;

use crossbeam_utils::CachePadded;

use super::gate::{Poll, Signal};
use super::node::{Action, Edge, Node, Pinned, Work};
use super::{Context, Graph};
use crate::frame::{Errand, JobRef, Suspended};
use crate::outcome::Outcome;
use crate::sync::atomic::AtomicUsize;
use crate::sync::atomic::Ordering::{AcqRel, Relaxed};
use crate::{CancelToken, Priority, Scheduler, Worker};

/// The state of one run, on the stack of its caller.
///
/// A thread *has* a node if it is the one that found the node ready, or took its job from a queue.
pub(super) struct Run<'run, 'env, 'token, In> {
    pub(super) graph: &'run Graph<'env, In>,
    jobs: &'run Scheduler,
    input: &'run In,
    pub(super) outcome: Outcome<'token>,
    /// How far the caller has got alone: see `lead`.
    pub(super) cursor: CachePadded<AtomicUsize>,
}

impl<'run, 'env, 'token, In> Run<'run, 'env, 'token, In> {
    pub(super) fn new(
        graph: &'run Graph<'env, In>,
        jobs: &'run Scheduler,
        input: &'run In,
        token: Option<&'token CancelToken>,
    ) -> Self {
        Self { graph, jobs, input, outcome: Outcome::new(token), cursor: CachePadded::default() }
    }

    /// # Safety
    /// `job` must be a node, counted in the run that is the context of `worker`.
    pub(super) unsafe fn run_job(job: JobRef, worker: &Worker<'_>) {
        // SAFETY: by the contract, both are alive and we have the node.
        unsafe { (*worker.context::<Self>()).run_from(job.as_ptr().as_ref(), worker) };
        worker.finish_job();
    }

    /// Runs a node, and then the successors that this thread keeps for itself.
    ///
    /// # Safety
    /// This thread must have `node`, and `worker` be of this run's call. The same goes for all below.
    #[inline]
    pub(super) unsafe fn run_from(&self, mut node: &'run Node<'env, In>, worker: &Worker<'_>) {
        // SAFETY: `finish` returns only a node that we have.
        while let Some(next) = unsafe { self.act(node, worker).and_then(|ok| self.finish(node, ok, worker)) }
        {
            node = next;
        }
    }

    /// Does what the node is for. Returns whether that succeeded, or nothing if the node is suspended.
    #[inline]
    unsafe fn act(&self, node: &Node<'env, In>, worker: &Worker<'_>) -> Option<bool> {
        // Relaxed: a parent sets the flag before the count or push that makes the node ready.
        if node.skipped.load(Relaxed) {
            node.skipped.store(false, Relaxed);
            return Some(false);
        }
        // The counts that follow the work would each stall on a cache miss, which the work can hide.
        self.edges(node).iter().for_each(|edge| self.graph.nodes[edge.successor()].prefetch());
        // SAFETY: we have the node. No other thread of the call has our index, so none shares the arena.
        unsafe {
            match &node.action {
                Action::Call(work) => Some(self.call(node, work, worker.index(), worker)),
                Action::Pinned(pinned) => self.send(node, pinned, worker),
                Action::Await(signal) => self.wait(node, signal, worker),
            }
        }
    }

    /// Calls the node's closure, and returns whether that succeeded. `arena` must be this thread's alone.
    #[inline]
    pub(super) unsafe fn call(
        &self,
        node: &Node<'env, In>,
        work: &Work<'env, In>,
        arena: usize,
        worker: &Worker<'_>,
    ) -> bool {
        let (graph, profiler) = (self.graph, self.jobs.profiler());
        let call = move || {
            let context =
                Context { input: self.input, arena: &graph.arenas[arena], worker, slots: &graph.slots };
            // SAFETY: we have the node, and the run borrows the graph exclusively.
            work.with_mut(|work| unsafe { (*work)(context) });
        };
        let succeeded = self.outcome.attempt(|| {
            if profiler.is_enabled() { graph.record(node.declared as usize, profiler, call) } else { call() }
        });
        if !succeeded {
            // The events that the gates wait for may now never come.
            graph.signals.interrupt();
        }
        succeeded
    }

    /// Sends a pinned node to its thread or, when it is back, tells how it went.
    #[cold]
    unsafe fn send(
        &self,
        node: &Node<'env, In>,
        pinned: &Pinned<'env, In>,
        worker: &Worker<'_>,
    ) -> Option<bool> {
        // SAFETY: we have the node, and so its cells.
        if let Some(succeeded) = pinned.succeeded.with_mut(|succeeded| unsafe { (*succeeded).take() }) {
            return Some(succeeded);
        }
        if !self.admits_a_node() {
            return Some(false);
        }
        // SAFETY: as above. The errand is next touched in another run, and `MaybeUninit` drops nothing.
        unsafe {
            let errand = Errand::new(Suspended::new(node.job(), node.priority, worker), Self::perform);
            worker
                .post(pinned.mailbox, pinned.errand.with_mut(|place| NonNull::from((*place).write(errand))));
        }
        None
    }

    /// The named thread's part of a pinned node.
    unsafe fn perform(job: &Suspended, worker: &Worker<'_>) {
        // SAFETY: the suspended job is a counted node of this run, and gives us that node.
        let (run, node) = unsafe { (&*job.context::<Self>(), job.as_ptr::<Node<'env, In>>().as_ref()) };
        if let Action::Pinned(pinned) = &node.action {
            let arena = run.jobs.workers() + 1 + pinned.mailbox;
            // SAFETY: as above, and only the mailbox's owner uses its arena.
            // Model: `a_waiting_host_runs_what_is_pinned_to_it`.
            unsafe {
                let succeeded = run.call(node, &pinned.work, arena, worker);
                pinned.succeeded.with_mut(|place| *place = Some(succeeded));
            }
        }
    }

    #[cold]
    unsafe fn wait(&self, node: &Node<'env, In>, signal: &Signal, worker: &Worker<'_>) -> Option<bool> {
        if !self.admits_a_node() {
            return Some(false);
        }
        // SAFETY: we have the node, and it is this signal's.
        let succeeded = match unsafe { signal.poll(Suspended::new(node.job(), node.priority, worker)) } {
            Poll::Suspended => return None,
            Poll::Released => {
                let gate = node.declared as usize;
                self.graph.arrows.precede(gate, &self.graph.outline.successors[gate]);
                true
            }
            Poll::Interrupted => {
                self.outcome.leave_out_a_job();
                false
            }
            Poll::Dropped => {
                let name = &self.graph.outline.nodes[node.declared as usize].name;
                self.graph.signals.interrupt();
                self.outcome
                    .attempt(|| panic!("gate `{name}` was dropped; keep it for as long as the graph runs"))
            }
        };
        // The job that was counted for the wait will never be queued.
        worker.finish_job();
        Some(succeeded)
    }

    /// Whether the run is not cancelled. Leaving a node out may rob a gate of its release.
    fn admits_a_node(&self) -> bool {
        let admitted = self.outcome.admits_a_job();
        if !admitted {
            self.graph.signals.interrupt();
        }
        admitted
    }

    /// Counts the node's successors down. Pushes those that become ready, but for one that it may return.
    #[inline]
    pub(super) unsafe fn finish(
        &self,
        node: &Node<'env, In>,
        succeeded: bool,
        worker: &Worker<'_>,
    ) -> Option<&'run Node<'env, In>> {
        // Relaxed: every parent has counted, and the end of the run publishes this to the next.
        node.parents_left.store(node.parents, Relaxed);
        let may_keep = !worker.has_urgent_job();
        let (mut kept, mut pushed, mut outranked) = (None, 0, false);
        for &edge in self.edges(node) {
            if !succeeded {
                // Relaxed: whatever makes the successor ready publishes this.
                self.graph.nodes[edge.successor()].skipped.store(true, Relaxed);
            }
            let Some(ready) = self.count_down(edge) else { continue };
            outranked |= ready.priority == Priority::High;
            if may_keep && kept.is_none() && ready.priority == Priority::Normal {
                kept = Some(ready);
            } else {
                // SAFETY: we found it ready.
                unsafe { Self::push(ready, worker) };
                pushed += 1;
            }
        }
        if let Some(ready) = kept.take_if(|_| outranked) {
            // SAFETY: as above.
            unsafe { Self::push(ready, worker) };
            pushed += 1;
        }
        worker.announce(pushed);
        kept
    }

    #[inline]
    pub(super) fn edges(&self, node: &Node<'env, In>) -> &'run [Edge] {
        &self.graph.edges[node.edges.start as usize..node.edges.end as usize]
    }

    /// Counts one parent as finished. The count reaches zero once a run, so one thread gets the node.
    #[inline]
    pub(super) fn count_down(&self, edge: Edge) -> Option<&'run Node<'env, In>> {
        let node = &self.graph.nodes[edge.successor()];
        // Release publishes our writes; Acquire shows the last finisher everyone else's.
        // Model: `the_last_parent_sees_both_writes`.
        (edge.is_only() || node.parents_left.fetch_sub(1, AcqRel) == 1).then_some(node)
    }

    /// Gives up a node to the queues. The caller announces it.
    #[inline]
    pub(super) unsafe fn push(node: &Node<'env, In>, worker: &Worker<'_>) {
        worker.count_job();
        // SAFETY: we have the node, and have counted it.
        worker.push_quietly(unsafe { node.job() }, node.priority);
    }
}
