//! Collecting nodes and edges, and checking them once so that runs need not.

use std::fmt;
use std::sync::Arc;

use super::gate::Signal;
use super::run::{Action, Graph};
use super::{Context, CycleError, Gate, cycle};
use crate::sync::UnsafeCell;

/// Names a node to the [`GraphBuilder`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

/// A [`Graph`] under construction.
pub struct GraphBuilder<'env, In = ()> {
    names: Vec<String>,
    actions: Vec<Action<'env, In>>,
    successors: Vec<Vec<u32>>,
    arena_bytes: usize,
}

impl<'env, In> Graph<'env, In> {
    /// Starts an empty graph.
    pub fn builder() -> GraphBuilder<'env, In> {
        GraphBuilder { names: Vec::new(), actions: Vec::new(), successors: Vec::new(), arena_bytes: 64 << 10 }
    }
}

impl<'env, In> GraphBuilder<'env, In> {
    /// Adds a node that calls `work` once in each run. The name appears in errors.
    pub fn node(
        &mut self,
        name: impl Into<String>,
        work: impl FnMut(Context<'_, In>) + Send + 'env,
    ) -> NodeId {
        self.add(name.into(), Action::Call(UnsafeCell::new(Box::new(work))))
    }

    /// Adds a node that, in each run, finishes only once the [`Gate`] has been released.
    pub fn gate(&mut self, name: impl Into<String>) -> (NodeId, Gate) {
        let signal = Arc::new(Signal::new());
        (self.add(name.into(), Action::Await(Arc::clone(&signal))), Gate(signal))
    }

    /// Makes `after` wait for `before`, and see all that it wrote.
    ///
    /// # Panics
    /// If this builder has no such node.
    pub fn edge(&mut self, before: NodeId, after: NodeId) -> &mut Self {
        let last = before.0.max(after.0);
        assert!((last as usize) < self.names.len(), "node {last} comes from another graph's builder");
        self.successors[before.0 as usize].push(after.0);
        self
    }

    /// Sets the size that each thread's arena starts with. The default is 64 KiB.
    ///
    /// Arenas grow on demand, but any thread may run any node. To rule out allocation after the
    /// first run, make this as large as all that one run takes.
    pub fn arena_bytes(&mut self, bytes: usize) -> &mut Self {
        self.arena_bytes = bytes;
        self
    }

    /// Finishes the graph.
    ///
    /// # Errors
    /// If the edges form a cycle.
    pub fn build(mut self) -> Result<Graph<'env, In>, CycleError> {
        for successors in &mut self.successors {
            successors.sort_unstable();
            successors.dedup();
        }
        if let Some(cycle) = cycle::find(&self.successors) {
            return Err(CycleError {
                names: cycle.into_iter().map(|node| self.names[node].clone()).collect(),
            });
        }
        Ok(Graph::new(self.names, self.actions, self.successors, self.arena_bytes))
    }

    fn add(&mut self, name: String, action: Action<'env, In>) -> NodeId {
        let id = u32::try_from(self.names.len()).expect("a graph holds at most 2^32 nodes");
        self.names.push(name);
        self.actions.push(action);
        self.successors.push(Vec::new());
        NodeId(id)
    }
}

impl<In> fmt::Debug for GraphBuilder<'_, In> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphBuilder").field("nodes", &self.names).finish_non_exhaustive()
    }
}
