//! Lending a graph its data for one run.
//!
//! Every run goes through a [`Bindings`], which starts by emptying the slots. So an address left by
//! an earlier one, even one that was forgotten, is never followed.

use std::ptr::NonNull;

use super::resource::{Mode, Slot};
use super::{Graph, Resource};
use crate::{CancelToken, Cancelled, Scheduler};

/// A [`Graph`] and the data lent to it for its next run. Binding never allocates.
///
/// The data stays borrowed until that run has ended:
/// ```compile_fail,E0505
/// # let jobs = cellstream_jobs::Scheduler::builder().build().unwrap();
/// let mut builder = cellstream_jobs::Graph::builder();
/// let column = builder.resource::<[u32]>("column");
/// let (mut graph, mut data) = (builder.build().unwrap(), vec![1, 2]);
/// let bound = graph.bind(column, &mut data);
/// drop(data);
/// bound.run(&jobs, &());
/// ```
/// So one buffer cannot stand for two resources if either is written:
/// ```compile_fail,E0502
/// # let jobs = cellstream_jobs::Scheduler::builder().build().unwrap();
/// let mut builder = cellstream_jobs::Graph::builder();
/// let (old, new) = (builder.resource::<[u32]>("old"), builder.resource::<[u32]>("new"));
/// let (mut graph, mut data) = (builder.build().unwrap(), vec![1, 2]);
/// graph.bind(new, &mut data).bind_shared(old, &data).run(&jobs, &());
/// ```
#[derive(Debug)]
#[must_use = "nothing happens until `run`"]
pub struct Bindings<'run, 'env, In> {
    graph: &'run mut Graph<'env, In>,
}

impl<'env, In> Graph<'env, In> {
    /// Starts lending data for the next run, with [`Bindings::bind`].
    pub fn bind<'run, T: ?Sized>(
        &'run mut self,
        resource: Resource<T>,
        data: &'run mut T,
    ) -> Bindings<'run, 'env, In> {
        Bindings::none(self).bind(resource, data)
    }

    /// Starts lending data for the next run, with [`Bindings::bind_shared`].
    pub fn bind_shared<'run, T: ?Sized>(
        &'run mut self,
        resource: Resource<T>,
        data: &'run T,
    ) -> Bindings<'run, 'env, In> {
        Bindings::none(self).bind_shared(resource, data)
    }

    /// [`Bindings::run`], for a graph that uses no resource.
    pub fn run(&mut self, jobs: &Scheduler, input: &In)
    where
        In: Sync,
    {
        Bindings::none(self).run(jobs, input);
    }

    /// [`Bindings::run_until`], for a graph that uses no resource.
    pub fn run_until(&mut self, jobs: &Scheduler, input: &In, token: &CancelToken) -> Result<(), Cancelled>
    where
        In: Sync,
    {
        Bindings::none(self).run_until(jobs, input, token)
    }
}

impl<'run, 'env, In> Bindings<'run, 'env, In> {
    fn none(graph: &'run mut Graph<'env, In>) -> Self {
        graph.slots.fill(Slot::EMPTY);
        Self { graph }
    }

    /// Lends `data` to the nodes that read or write `resource`.
    ///
    /// # Panics
    /// If the resource is another graph's.
    pub fn bind<T: ?Sized>(self, resource: Resource<T>, data: &'run mut T) -> Self {
        self.lend(resource, data.into(), Mode::Write)
    }

    /// Like [`bind`](Self::bind), for a resource that no node writes.
    pub fn bind_shared<T: ?Sized>(self, resource: Resource<T>, data: &'run T) -> Self {
        self.lend(resource, data.into(), Mode::Read)
    }

    /// Runs every node once, each after its parents, and helps until all have finished.
    /// The first run allocates the arenas. Later ones allocate only if an arena has to grow, or if
    /// `jobs` has more threads or another profiler than before.
    ///
    /// # Panics
    /// Before any node runs, if a resource is not bound as its nodes need, or `jobs` lacks a thread that
    /// a node is pinned to.
    ///
    /// If a node panics, the nodes after it are skipped, as are those after a gate that has not been
    /// released. The rest run, and then the first panic resumes here. The graph can run again.
    pub fn run(self, jobs: &Scheduler, input: &In)
    where
        In: Sync,
    {
        self.start(jobs, input, None).expect("only a token cancels a run");
    }

    /// A [`run`](Self::run) that starts no more nodes, and waits at no gate, once `token` is cancelled.
    ///
    /// # Errors
    /// If any node was left out. The graph can run again.
    pub fn run_until(self, jobs: &Scheduler, input: &In, token: &CancelToken) -> Result<(), Cancelled>
    where
        In: Sync,
    {
        self.start(jobs, input, Some(token))
    }

    fn lend<T: ?Sized>(self, resource: Resource<T>, data: NonNull<T>, mode: Mode) -> Self {
        self.graph.outline.check_own(resource.claim(mode));
        self.graph.slots[resource.index] = Slot::new(data, mode);
        self
    }

    fn start(self, jobs: &Scheduler, input: &In, token: Option<&CancelToken>) -> Result<(), Cancelled>
    where
        In: Sync,
    {
        for (resource, slot) in self.graph.outline.resources.iter().zip(&self.graph.slots) {
            let name = &resource.name;
            assert!(slot.lent >= resource.needed.min(Some(Mode::Read)), "`{name}` has no data; `bind` it");
            assert!(slot.lent >= resource.needed, "a node writes `{name}`; use `bind`, not `bind_shared`");
        }
        // SAFETY: every claim is covered, by a borrow that lasts for `'run`.
        unsafe { self.graph.run_bound(jobs, input, token) }
    }
}
