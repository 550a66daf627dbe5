//! Collecting resources, nodes and edges, and checking them once so that runs need not.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::gate::Signal;
use super::node::Action;
use super::outline::Outline;
use super::resource::Stamp;
use super::{Access, Context, CycleError, Gate, Graph, Resource};
use crate::Priority;
use crate::memory::Tag;
use crate::sync::UnsafeCell;

/// Names a node to the [`GraphBuilder`] that made it. Any other builder panics if it is given this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(Stamp, usize);

/// A [`Graph`] under construction.
pub struct GraphBuilder<'env, In = ()> {
    pub(super) outline: Outline,
    pub(super) actions: Vec<Action<'env, In>>,
    pub(super) arena_bytes: usize,
    pub(super) arena_tag: Tag,
}

impl<'env, In> Graph<'env, In> {
    /// Starts an empty graph.
    pub fn builder() -> GraphBuilder<'env, In> {
        let (arena_bytes, arena_tag) = (64 << 10, Tag::new("graph"));
        GraphBuilder { outline: Outline::new(), actions: Vec::new(), arena_bytes, arena_tag }
    }
}

impl<'env, In> GraphBuilder<'env, In> {
    /// Declares data that each run [borrows](Graph::bind) anew. The name appears in errors and drawings.
    pub fn resource<T: ?Sized>(&mut self, name: impl Into<String>) -> Resource<T> {
        Resource {
            stamp: self.outline.stamp,
            index: self.outline.add_resource(name.into()),
            data: PhantomData,
        }
    }

    /// Adds a node that calls `work` once in each run. The name appears in errors, drawings and profiles.
    ///
    /// Two nodes cannot both capture one variable to change it. Make it a [resource](Self::resource).
    /// ```compile_fail,E0499
    /// let mut score = 0;
    /// let mut builder = cellstream_jobs::Graph::<()>::builder();
    /// builder.node("add", |_| score += 1);
    /// builder.node("double", |_| score *= 2);
    /// builder.build();
    /// ```
    pub fn node(
        &mut self,
        name: impl Into<String>,
        mut work: impl FnMut(Context<'_, In>) + Send + 'env,
    ) -> NodeId {
        self.node_with(name, (), move |context, ()| work(context))
    }

    /// Adds a node that gets references to the resources in `access`.
    ///
    /// It waits for the earlier nodes that write what it uses, and for those that read what it writes.
    /// A run therefore leaves the resources as if its nodes had run one by one, in the order of adding.
    ///
    /// # Panics
    /// If a resource is another graph's, or `access` both writes one and names it a second time.
    pub fn node_with<A: Access>(
        &mut self,
        name: impl Into<String>,
        access: A,
        mut work: impl for<'a> FnMut(Context<'a, In>, A::Refs<'a>) + Send + 'env,
    ) -> NodeId {
        let mut claims = Vec::new();
        access.claim(&mut claims);
        let node = self.outline.add_node(name.into(), claims);
        let work = move |context: Context<'_, In>| {
            // SAFETY: only a run calls this, as the node that made these claims.
            let refs = unsafe { access.fetch(context.slots) };
            work(context, refs);
        };
        self.actions.push(Action::Call(UnsafeCell::new(Box::new(work))));
        NodeId(self.outline.stamp, node)
    }

    /// Adds a node that, in each run, finishes only once the [`Gate`] has been released.
    pub fn gate(&mut self, name: impl Into<String>) -> (NodeId, Gate) {
        let (node, signal) = (self.outline.add_node(name.into(), Vec::new()), Arc::new(Signal::new()));
        self.outline.nodes[node].is_gate = true;
        self.actions.push(Action::Await(Arc::clone(&signal)));
        (NodeId(self.outline.stamp, node), Gate(signal))
    }

    /// Makes `after` wait for `before`, and see all that it wrote.
    pub fn edge(&mut self, before: NodeId, after: NodeId) -> &mut Self {
        let (before, after) = (self.index(before), self.index(after));
        self.outline.successors[before].push(after);
        self
    }

    /// Ranks `node` against the other ready nodes. The nodes that it waits for rank at least as high.
    pub fn priority(&mut self, node: NodeId, priority: Priority) -> &mut Self {
        let node = self.index(node);
        self.outline.nodes[node].priority = priority;
        self
    }

    /// Has `node` run on the thread called `thread`, as [`Scope::spawn_on`](crate::Scope::spawn_on)
    /// does. What the node forks, a loop's pieces included, may still run on any worker.
    ///
    /// # Panics
    /// If the node is a gate, which has nothing to run.
    pub fn pin(&mut self, node: NodeId, thread: impl Into<String>) -> &mut Self {
        let node = self.index(node);
        let node = &mut self.outline.nodes[node];
        assert!(!node.is_gate, "gate `{}` runs nothing; pin the node after it", node.name);
        node.thread = Some(thread.into());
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

    /// Sets the tag under which the arenas [report their use](Graph::arena_usage). The default is `graph`.
    pub fn arena_tag(&mut self, tag: Tag) -> &mut Self {
        self.arena_tag = tag;
        self
    }

    /// Finishes the graph.
    ///
    /// # Errors
    /// If the edges, explicit or derived, form a cycle.
    pub fn build(mut self) -> Result<Graph<'env, In>, CycleError> {
        let order = self.outline.finish()?;
        Ok(Graph::new(self, &order))
    }

    fn index(&self, NodeId(stamp, node): NodeId) -> usize {
        assert!(stamp == self.outline.stamp, "node {node} comes from another graph's builder");
        node
    }
}

impl<In> fmt::Debug for GraphBuilder<'_, In> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphBuilder").field("nodes", &self.outline).finish_non_exhaustive()
    }
}
