//! Running a graph: each node counts down its successors, and whoever reaches zero runs that one.
//!
//! A thread keeps one ready successor for itself and pushes the others, and a node with one parent
//! needs no counter, so a chain runs with no atomic read-modify-write and no queue. A node resets
//! its own counter, and only nodes without successors count towards the end of the run.

use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

use bumpalo::Bump;
use crossbeam_utils::CachePadded;

use super::Context;
use super::gate::{Poll, Signal};
use crate::frame::{Header, JobRef, Latch, Suspended};
use crate::panic::{self, FirstPanic, Payload};
use crate::sync::UnsafeCell;
use crate::sync::atomic::Ordering::{AcqRel, Relaxed};
use crate::sync::atomic::{AtomicBool, AtomicU32};
use crate::{Scheduler, Worker};

/// Jobs with dependencies, built once and run any number of times.
///
/// Nodes may borrow for `'env`, keep state between runs, and share an input that each run supplies.
///
/// ```
/// use std::sync::Mutex;
/// use cellstream_jobs::{Graph, Scheduler};
///
/// let jobs = Scheduler::builder().build()?;
/// let (speed, position) = (Mutex::new(0.0), Mutex::new(0.0));
///
/// let mut builder = Graph::<f32>::builder();
/// let fall = builder.node("fall", |cx| *speed.lock().unwrap() += 10.0 * cx.input);
/// let step = builder.node("step", |cx| *position.lock().unwrap() += *speed.lock().unwrap() * cx.input);
/// builder.edge(fall, step);
/// let mut frame = builder.build()?;
///
/// for dt in [0.5, 0.5] {
///     frame.run(&jobs, &dt);
/// }
/// assert_eq!(*position.lock().unwrap(), 7.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Graph<'env, In = ()> {
    nodes: Box<[Node<'env, In>]>,
    names: Box<[String]>,
    roots: Box<[usize]>,
    /// How many nodes have no successor.
    sinks: usize,
    signals: Box<[Arc<Signal>]>,
    /// One for each thread, by [`Worker::index`].
    arenas: Vec<CachePadded<Bump>>,
    arena_bytes: usize,
}

// SAFETY: a shared reference reaches only the names. Closures and arenas are used by `run` alone,
// which borrows the graph exclusively.
unsafe impl<In> Sync for Graph<'_, In> {}

type Work<'env, In> = Box<dyn FnMut(Context<'_, In>) + Send + 'env>;

pub(super) enum Action<'env, In> {
    Call(UnsafeCell<Work<'env, In>>),
    Await(Arc<Signal>),
}

#[repr(C)]
struct Node<'env, In> {
    header: Header,
    action: Action<'env, In>,
    successors: Box<[u32]>,
    index: u32,
    parents: u32,
    parents_left: AtomicU32,
    /// Whether a parent has panicked or been skipped in this run.
    skipped: AtomicBool,
}

impl<'env, In> Graph<'env, In> {
    /// `successors` must have no cycle and no repeated edge.
    pub(super) fn new(
        names: Vec<String>,
        actions: Vec<Action<'env, In>>,
        successors: Vec<Vec<u32>>,
        arena_bytes: usize,
    ) -> Self {
        let mut parents = vec![0; actions.len()];
        successors.iter().flatten().for_each(|&node| parents[node as usize] += 1);
        let node = |((action, successors), index): ((_, Vec<u32>), u32)| Node {
            header: Header::new(Run::<In>::run_from),
            action,
            successors: successors.into(),
            index,
            parents: parents[index as usize],
            parents_left: AtomicU32::new(parents[index as usize]),
            skipped: AtomicBool::new(false),
        };
        let nodes: Box<[_]> = actions.into_iter().zip(successors).zip(0..).map(node).collect();
        let signal = |node: &Node<'env, In>| match &node.action {
            Action::Await(signal) => Some(Arc::clone(signal)),
            Action::Call(_) => None,
        };
        Self {
            names: names.into(),
            roots: (0..nodes.len()).filter(|&node| parents[node] == 0).collect(),
            sinks: nodes.iter().filter(|node| node.successors.is_empty()).count(),
            signals: nodes.iter().filter_map(signal).collect(),
            nodes,
            arenas: Vec::new(),
            arena_bytes,
        }
    }

    /// Runs every node once, each after its parents, and helps until all have finished.
    /// The first run allocates the arenas. Later ones allocate only if an arena has to grow, or if
    /// `jobs` has more workers than before.
    ///
    /// # Panics
    /// If a node panics, the nodes after it are skipped, as are those after a gate that has not been
    /// released. The rest run, and then the first panic resumes here. The graph can run again.
    pub fn run(&mut self, jobs: &Scheduler, input: &In)
    where
        In: Sync,
    {
        let threads = self.arenas.len().max(jobs.workers() + 1);
        self.arenas.resize_with(threads, || Bump::with_capacity(self.arena_bytes).into());

        let run =
            Run { graph: self, input, unfinished: Latch::new(self.sinks), panic: FirstPanic::default() };
        jobs.frame().call(|worker| {
            worker.set_context(&run);
            for &root in &self.roots {
                // SAFETY: nobody counts a root down, so this is its only `JobRef`.
                worker.push(unsafe { self.nodes[root].job() });
            }
            worker.help_until(&run.unfinished);
        });

        let panicked = run.panic.take();
        self.arenas.iter_mut().for_each(|arena| arena.reset());
        if let Some(payload) = panicked {
            self.signals.iter().for_each(|signal| signal.rearm());
            panic::resume(payload);
        }
    }
}

impl<In> fmt::Debug for Graph<'_, In> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("nodes", &self.names).finish_non_exhaustive()
    }
}

impl<In> Node<'_, In> {
    /// # Safety
    /// The node must be ready in a run that is under way, and have no other `JobRef`.
    #[inline]
    unsafe fn job(&self) -> JobRef {
        // SAFETY: closures are `Send` and the input is `Sync`. The run cannot end before this node
        // has, since every node is a sink or comes before one.
        unsafe { JobRef::new(NonNull::from(self)) }
    }
}

/// The state of one run, on the stack of [`Graph::run`].
///
/// A node's last count may let the run end and the graph be freed. So the functions that count take
/// pointers, where a reference would have to stay valid until they return.
struct Run<'run, 'env, In> {
    graph: &'run Graph<'env, In>,
    input: &'run In,
    unfinished: Latch,
    panic: FirstPanic,
}

impl<'env, In> Run<'_, 'env, In> {
    /// Runs a node, and then the successors that it keeps for itself.
    ///
    /// # Safety
    /// `job` must be a node of the run that is the context of `worker`.
    unsafe fn run_from(job: JobRef, worker: &Worker<'_>) {
        let run = worker.context::<Self>();
        let mut next = Some(job);
        while let Some(job) = next {
            let node = job.as_ptr::<Node<'env, In>>();
            // SAFETY: we hold the job of an unfinished node, so the run and the graph are alive.
            next = unsafe {
                let succeeded = Self::act(run, job, worker);
                succeeded.and_then(|succeeded| Self::finish(run, node, succeeded, worker))
            };
        }
    }

    /// Does what the node is for. Returns whether that succeeded, or nothing if it is suspended.
    ///
    /// # Safety
    /// `job` must be a node of `run`, and `worker` a thread of its call.
    #[inline]
    unsafe fn act(run: *const Self, job: JobRef, worker: &Worker<'_>) -> Option<bool> {
        // SAFETY: both are alive until the node finishes, which a suspended one may do at once.
        let (run, node) = unsafe { (&*run, job.as_ptr::<Node<'env, In>>().as_ref()) };
        // Relaxed: a parent sets the flag before the count or push that makes the node ready.
        if node.skipped.load(Relaxed) {
            node.skipped.store(false, Relaxed);
            return Some(false);
        }
        let outcome = match &node.action {
            Action::Call(work) => {
                // No other thread of the call has this index, so none shares the arena.
                let context = Context { input: run.input, arena: &run.graph.arenas[worker.index()], worker };
                // SAFETY: we hold the node's only job, and `Graph::run` borrows the graph exclusively.
                panic::catch(|| work.with_mut(|work| unsafe { (*work)(context) }))
            }
            // The clone keeps the signal alive to the end of `poll`, should the run end first.
            // SAFETY: `job` is this signal's node.
            Action::Await(signal) => match unsafe { Arc::clone(signal).poll(Suspended::new(job, worker)) } {
                Poll::Suspended => return None,
                Poll::Interrupted => return Some(false),
                Poll::Released => Ok(()),
                Poll::Dropped => {
                    let name = &run.graph.names[node.index as usize];
                    panic::catch(|| {
                        panic!("gate `{name}` was dropped; keep it for as long as the graph runs")
                    })
                }
            },
        };
        Some(outcome.map_err(|payload| run.fail(payload)).is_ok())
    }

    /// Counts the node's successors down. Pushes those that become ready, but for one that it returns.
    ///
    /// # Safety
    /// `node` must be a node of `run` that this thread has just acted on.
    #[inline]
    unsafe fn finish(
        run: *const Self,
        node: NonNull<Node<'env, In>>,
        succeeded: bool,
        worker: &Worker<'_>,
    ) -> Option<JobRef> {
        // SAFETY: both are alive until our last count, and unused after it.
        let (run, node) = unsafe { (&*run, node.as_ref()) };
        // Relaxed: every parent has counted, and the end of the run publishes this to the next.
        node.parents_left.store(node.parents, Relaxed);
        if node.successors.is_empty() {
            // SAFETY: the latch counts every sink.
            unsafe { Latch::count_down(&raw const run.unfinished, worker) };
            return None;
        }
        let mut kept = None;
        for &successor in &node.successors {
            let successor = &run.graph.nodes[successor as usize];
            if !succeeded {
                // Relaxed: whatever makes the successor ready publishes this.
                successor.skipped.store(true, Relaxed);
            }
            // Release publishes our writes; Acquire shows the last finisher everyone else's.
            // Model: `the_last_parent_sees_both_writes`.
            if successor.parents == 1 || successor.parents_left.fetch_sub(1, AcqRel) == 1 {
                // SAFETY: the count reaches zero once a run, so exactly one thread gets here.
                if let Some(other) = kept.replace(unsafe { successor.job() }) {
                    worker.push(other);
                }
            }
        }
        kept
    }

    /// Keeps a node's panic, and stops the run from waiting for events that may now never come.
    #[cold]
    fn fail(&self, payload: Payload) {
        self.panic.record(payload);
        self.graph.signals.iter().for_each(|signal| signal.interrupt());
    }
}
