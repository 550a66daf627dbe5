//! What a run tells the profiler: a span for each node, and an arrow where an edge crosses threads.
//!
//! A node cannot know where its successors will run, so each leaves a tail just before its span ends. A
//! successor follows that of its last parent, or of the run's start, if it lies on another thread.
//! All of this is behind the branch that decides on the span, so counting and queueing know nothing of it.

use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Graph;
use crate::Profiler;
use crate::profile::{AtomicFlow, Flow};

/// In place of a parent, the start of the run.
const START: usize = usize::MAX;

/// Tells living threads apart, without the two atomic operations that `thread::current` costs.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}

#[derive(Clone, Copy)]
struct Tail {
    flow: Flow,
    thread: usize,
}

impl Tail {
    fn here(profiler: &Profiler) -> Self {
        Self { flow: profiler.flow(), thread: this_thread() }
    }
}

/// Relaxed throughout: the edges order every parent's stores before its successors' loads.
#[derive(Default)]
struct Ends {
    last_parent: AtomicUsize,
    /// The two halves of the node's own tail.
    flow: AtomicFlow,
    thread: AtomicUsize,
}

/// The arrows of one run.
pub(super) struct Arrows {
    /// There is none if the run began with the profiler off. It then draws no arrows.
    start: Option<Tail>,
    /// By index in the outline.
    nodes: Vec<Ends>,
}

impl Arrows {
    pub(super) fn new(nodes: usize) -> Self {
        Self { start: None, nodes: Vec::with_capacity(nodes) }
    }

    /// Forgets the last run's arrows. Never allocates.
    #[inline]
    pub(super) fn begin_run(&mut self, nodes: usize, profiler: &Profiler) {
        self.start = profiler.is_enabled().then(|| {
            self.nodes.clear();
            self.nodes.resize_with(nodes, || Ends { last_parent: START.into(), ..Ends::default() });
            Tail::here(profiler)
        });
    }

    fn arrive(&self, node: usize, profiler: &Profiler) {
        let Some(start) = self.start else { return };
        let tail = match self.nodes[node].last_parent.load(Relaxed) {
            START => start,
            parent => {
                let Ends { flow, thread, .. } = &self.nodes[parent];
                Tail { flow: flow.load(), thread: thread.load(Relaxed) }
            }
        };
        if tail.thread != this_thread() {
            profiler.follow(tail.flow);
        }
    }

    fn leave(&self, node: usize, successors: &[usize], profiler: &Profiler) {
        if self.start.is_some() && !successors.is_empty() {
            let Tail { flow, thread } = Tail::here(profiler);
            self.nodes[node].flow.store(flow);
            self.nodes[node].thread.store(thread, Relaxed);
            self.precede(node, successors);
        }
    }

    /// Makes `node` the last parent so far. A gate does only this: it has no tail, so the arrow that the host
    /// draws from its event is the only one to reach what the gate held up.
    pub(super) fn precede(&self, node: usize, successors: &[usize]) {
        if self.start.is_some() {
            successors.iter().for_each(|&successor| self.nodes[successor].last_parent.store(node, Relaxed));
        }
    }
}

impl<In> Graph<'_, In> {
    /// Calls `work` in the span of `node`, which is an index in the outline.
    #[cold]
    #[inline(never)]
    pub(super) fn record(&self, node: usize, profiler: &Profiler, work: impl FnOnce()) {
        let _job = profiler.job(self.names[node]);
        self.arrows.arrive(node, profiler);
        work();
        self.arrows.leave(node, &self.outline.successors[node], profiler);
    }
}
