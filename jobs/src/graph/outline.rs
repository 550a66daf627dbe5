//! A graph as it was declared, without its closures: the edges that claims imply, and an order to run in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::{fmt, mem};

use super::resource::{Claim, Mode, Stamp};
use super::{CycleError, cycle};
use crate::Priority;

pub(super) struct Outline {
    pub(super) stamp: Stamp,
    pub(super) resources: Vec<ResourceOutline>,
    pub(super) nodes: Vec<NodeOutline>,
    pub(super) successors: Vec<Vec<usize>>,
}

#[derive(Default)]
pub(super) struct ResourceOutline {
    pub(super) name: String,
    /// The strongest claim on it.
    pub(super) needed: Option<Mode>,
    last_writer: Option<usize>,
    readers_since: Vec<usize>,
}

#[derive(Default)]
pub(super) struct NodeOutline {
    pub(super) name: String,
    pub(super) claims: Vec<Claim>,
    pub(super) priority: Priority,
    pub(super) thread: Option<String>,
    pub(super) is_gate: bool,
}

impl Claim {
    pub(super) fn conflicts_with(&self, other: &Self) -> bool {
        self.resource == other.resource && self.mode.max(other.mode) == Mode::Write
    }
}

impl Outline {
    pub(super) fn new() -> Self {
        Self { stamp: Stamp::unique(), resources: Vec::new(), nodes: Vec::new(), successors: Vec::new() }
    }

    pub(super) fn add_resource(&mut self, name: String) -> usize {
        self.resources.push(ResourceOutline { name, ..ResourceOutline::default() });
        self.resources.len() - 1
    }

    pub(super) fn check_own(&self, claim: Claim) {
        assert!(claim.stamp == self.stamp, "resource {} comes from another graph's builder", claim.resource);
    }

    /// Adds a node after every earlier one that it conflicts with. A panic leaves the outline as it was.
    pub(super) fn add_node(&mut self, name: String, claims: Vec<Claim>) -> usize {
        for (index, claim) in claims.iter().enumerate() {
            self.check_own(*claim);
            assert!(
                !claims[..index].iter().any(|earlier| earlier.conflicts_with(claim)),
                "node `{name}` writes `{}` and names it again; a write allows reading too",
                self.resources[claim.resource].name
            );
        }
        let node = self.nodes.len();
        for claim in &claims {
            let resource = &mut self.resources[claim.resource];
            resource.needed = resource.needed.max(Some(claim.mode));
            let mut follow = |earlier: usize| self.successors[earlier].push(node);
            match claim.mode {
                Mode::Read => {
                    resource.last_writer.into_iter().for_each(follow);
                    resource.readers_since.push(node);
                }
                Mode::Write => match (resource.last_writer.replace(node), &mut resource.readers_since) {
                    (Some(writer), readers) if readers.is_empty() => follow(writer),
                    // Each of the readers already follows the last writer.
                    (_, readers) => mem::take(readers).into_iter().for_each(follow),
                },
            }
        }
        self.nodes.push(NodeOutline { name, claims, ..NodeOutline::default() });
        self.successors.push(Vec::new());
        node
    }

    /// Drops repeated edges, passes priorities up to parents, and returns the order for one thread.
    pub(super) fn finish(&mut self) -> Result<Vec<usize>, CycleError> {
        for successors in &mut self.successors {
            successors.sort_unstable();
            successors.dedup();
        }
        if let Some(cycle) = cycle::find(&self.successors) {
            let names = cycle.into_iter().map(|node| self.nodes[node].name.clone()).collect();
            return Err(CycleError { names });
        }
        for node in self.order().into_iter().rev() {
            let inherited = self.successors[node].iter().map(|&successor| self.nodes[successor].priority);
            self.nodes[node].priority = inherited.fold(self.nodes[node].priority, Priority::max);
        }
        Ok(self.order())
    }

    /// How many edges lead to each node.
    pub(super) fn parents(&self) -> Vec<u32> {
        let mut parents = vec![0; self.nodes.len()];
        self.successors.iter().flatten().for_each(|&node| parents[node] += 1);
        parents
    }

    /// Kahn's topological sort. Of the ready nodes it takes pinned ones, which keep another thread
    /// waiting, then the most urgent, then the earliest.
    fn order(&self) -> Vec<usize> {
        let rank =
            |node: usize| (self.nodes[node].thread.is_some(), self.nodes[node].priority, Reverse(node));
        let mut parents = self.parents();
        let mut ready: BinaryHeap<_> =
            (0..parents.len()).filter(|&node| parents[node] == 0).map(rank).collect();
        let mut order = Vec::with_capacity(parents.len());
        while let Some((.., Reverse(node))) = ready.pop() {
            order.push(node);
            for &successor in &self.successors[node] {
                parents[successor] -= 1;
                if parents[successor] == 0 {
                    ready.push(rank(successor));
                }
            }
        }
        order
    }
}

impl fmt::Debug for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.nodes.iter().map(|node| &node.name)).finish()
    }
}
