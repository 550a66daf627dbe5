//! A finished graph: its flat layout, and what each run sets up and clears away.

use std::fmt;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::GraphBuilder;
use super::arrows::Arrows;
use super::gate::Signals;
use super::node::{Action, Edge, Node, narrow};
use super::outline::Outline;
use super::resource::Slot;
use super::run::Run;
use crate::frame::Header;
use crate::memory::{Arena, Tag, Usage};
use crate::profile::Name;
use crate::sync::atomic::{AtomicBool, AtomicU32};
use crate::{CancelToken, Cancelled, Profiler, Scheduler, panic};

/// Jobs with dependencies, built once and run any number of times.
///
/// Nodes declare which [resources](crate::Resource) they read and write, and the edges follow. Each run
/// borrows the data anew, and supplies an input that all nodes share. Nodes may also capture borrows
/// for `'env`, and keep state between runs.
///
/// ```
/// use cellstream_jobs::{Graph, Scheduler};
///
/// let jobs = Scheduler::builder().build()?;
///
/// let mut builder = Graph::<f32>::builder();
/// let (speeds, heights) = (builder.resource::<[f32]>("speeds"), builder.resource::<[f32]>("heights"));
/// builder.node_with("fall", speeds.write(), |cx, speeds| speeds.iter_mut().for_each(|v| *v -= 10.0 * cx.input));
/// builder.for_each("step", (heights.write(), speeds.read()), (), |piece, (heights, speeds), ()| {
///     heights.iter_mut().zip(speeds).for_each(|(height, speed)| *height += speed * piece.input);
/// });
/// let mut frame = builder.build()?;
///
/// let (mut v, mut y) = (vec![0.0; 1000], vec![100.0; 1000]);
/// for dt in [0.5, 0.5] {
///     frame.bind(speeds, &mut v).bind(heights, &mut y).run(&jobs, &dt);
/// }
/// assert_eq!(y, [92.5; 1000]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Graph<'env, In = ()> {
    pub(super) outline: Outline,
    /// In an order that one thread can run them in. All positions refer to it.
    pub(super) nodes: Box<[Node<'env, In>]>,
    pub(super) edges: Box<[Edge]>,
    /// The positions of the nodes without parents, in order.
    pub(super) roots: Box<[usize]>,
    /// The positions of the pinned nodes.
    pinned: Box<[usize]>,
    pub(super) signals: Signals,
    pub(super) slots: Box<[Slot]>,
    /// One for each [`Worker::index`](crate::Worker::index), and then one for each named thread.
    pub(super) arenas: Vec<CachePadded<Arena>>,
    arena_bytes: usize,
    arena_tag: Tag,
    /// What `profiler` calls each node of the outline.
    pub(super) names: Vec<Name>,
    profiler: Option<Profiler>,
    pub(super) arrows: Arrows,
}

// SAFETY: a shared reference reaches only the outline. All else is used under an exclusive borrow.
unsafe impl<In> Sync for Graph<'_, In> {}

impl<'env, In> Graph<'env, In> {
    /// `order` must come from finishing the builder's outline.
    pub(super) fn new(builder: GraphBuilder<'env, In>, order: &[usize]) -> Self {
        let GraphBuilder { outline, actions, arena_bytes, arena_tag } = builder;
        let signal = |action: &Action<'env, In>| match action {
            Action::Await(signal) => Some(Arc::clone(signal)),
            Action::Call(_) | Action::Pinned(_) => None,
        };
        let signals = actions.iter().filter_map(signal).collect();

        let mut positions = vec![0; order.len()];
        order.iter().enumerate().for_each(|(position, &node)| positions[node] = position);
        let mut actions: Vec<_> = actions.into_iter().enumerate().collect();
        actions.sort_unstable_by_key(|&(node, _)| positions[node]);

        let (parents, mut edges) = (outline.parents(), Vec::new());
        let lay_out = |(node, action): (usize, Action<'env, In>)| {
            let first_edge = narrow(edges.len());
            edges.extend(
                outline.successors[node].iter().map(|&to| Edge::new(positions[to], parents[to] == 1)),
            );
            Node {
                header: Header::new(Run::<In>::run_job),
                action: if outline.nodes[node].thread.is_some() { action.pinned() } else { action },
                edges: first_edge..narrow(edges.len()),
                declared: narrow(node),
                parents: parents[node],
                parents_left: AtomicU32::new(parents[node]),
                skipped: AtomicBool::new(false),
                priority: outline.nodes[node].priority,
            }
        };
        let nodes: Box<[_]> = actions.into_iter().map(lay_out).collect();
        Self {
            roots: (0..nodes.len()).filter(|&at| nodes[at].parents == 0).collect(),
            pinned: (0..nodes.len()).filter(|&at| matches!(nodes[at].action, Action::Pinned(_))).collect(),
            arrows: Arrows::new(nodes.len()),
            nodes,
            edges: edges.into(),
            signals,
            slots: vec![Slot::EMPTY; outline.resources.len()].into(),
            outline,
            arenas: Vec::new(),
            arena_bytes,
            arena_tag,
            names: Vec::new(),
            profiler: None,
        }
    }

    /// The use of each thread's arena. Between runs they are empty, and the peak is what tells.
    pub fn arena_usage(&mut self) -> impl Iterator<Item = Usage> {
        self.arenas.iter().map(|arena| arena.usage())
    }

    /// # Safety
    /// The slots must cover every claim, with borrows that outlast this call.
    pub(super) unsafe fn run_bound(
        &mut self,
        jobs: &Scheduler,
        input: &In,
        token: Option<&CancelToken>,
    ) -> Result<(), Cancelled>
    where
        In: Sync,
    {
        self.adapt_to(jobs);
        self.arrows.begin_run(self.nodes.len(), jobs.profiler());
        let run = Run::new(self, jobs, input, token);
        // SAFETY: we borrow the graph exclusively, and the caller vouches for the slots.
        let call = || panic::forbid(|| jobs.frame().call(|worker| unsafe { run.lead(worker) }));
        match token {
            Some(token) => token.interrupting(&self.signals, call),
            None => call(),
        }
        let outcome = run.outcome;
        self.signals.rearm();
        self.arenas.iter_mut().for_each(|arena| arena.reset());
        outcome.conclude()
    }

    fn adapt_to(&mut self, jobs: &Scheduler) {
        for &position in &self.pinned {
            let Node { action, declared, .. } = &mut self.nodes[position];
            if let (Action::Pinned(pinned), Some(thread)) =
                (action, &self.outline.nodes[*declared as usize].thread)
            {
                pinned.mailbox = jobs.frame().mailbox(thread);
            }
        }
        let threads = self.arenas.len().max(jobs.workers() + 1 + jobs.frame().named_threads());
        self.arenas.resize_with(threads, || Arena::with_capacity(self.arena_tag, self.arena_bytes).into());
        let profiler = jobs.profiler();
        if self.profiler.as_ref() != Some(profiler) {
            self.names.clear();
            self.names.extend(self.outline.nodes.iter().map(|node| profiler.intern(&node.name)));
            self.profiler = Some(profiler.clone());
        }
    }
}

impl<In> fmt::Debug for Graph<'_, In> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("nodes", &self.outline).finish_non_exhaustive()
    }
}
