//! The strongly connected components of a graph.
//!
//! This is Tarjan's algorithm with one word for each node, and a stack of its own so that a chain of any length
//! is safe.

use super::Graph;

/// The mark of a node that no start reaches.
pub(super) const UNREACHED: u32 = u32::MAX;
/// The mark of any other. It is above every position, so a link to a closed component lowers nothing.
pub(super) const REACHED: u32 = u32::MAX - 1;

/// Set in the first member of each component.
const FIRST: u32 = 1 << 31;

/// The members of the components, each component after all that it links to.
#[derive(Debug)]
pub(super) struct Components(Vec<u32>);

/// A node on the path of the search.
struct Step<'a> {
    /// Its position among the open nodes.
    opened_at: u32,
    /// That of the earliest open node that it is known to reach.
    lowest: u32,
    links: std::slice::Iter<'a, u32>,
}

impl Components {
    /// Those that `starts` reach, and each node's mark.
    pub(super) fn find(graph: &Graph, starts: &[u32]) -> (Self, Vec<u32>) {
        // An open node is marked with its position in `open`.
        let mut marks = vec![UNREACHED; graph.len()];
        let (mut closed, mut open, mut path) = (Vec::with_capacity(graph.len()), Vec::new(), Vec::new());
        // The starts are the links of a node that is never closed.
        let mut step = Step { opened_at: 0, lowest: 0, links: starts.iter() };
        loop {
            while let Some(&node) = step.links.next() {
                let mark = &mut marks[node as usize];
                if *mark != UNREACHED {
                    step.lowest = step.lowest.min(*mark);
                    continue;
                }
                *mark = open.len() as u32;
                open.push(node);
                let next = Step { opened_at: *mark, lowest: *mark, links: graph.links(node).iter() };
                path.push(std::mem::replace(&mut step, next));
            }
            let Some(parent) = path.pop() else { return (Self(closed), marks) };
            let Step { opened_at, lowest, .. } = std::mem::replace(&mut step, parent);
            if lowest < opened_at {
                step.lowest = step.lowest.min(lowest);
                continue;
            }
            let mut flag = FIRST;
            for &member in &open[opened_at as usize..] {
                marks[member as usize] = REACHED;
                closed.push(member | std::mem::take(&mut flag));
            }
            open.truncate(opened_at as usize);
        }
    }

    /// Visits the members of each component, before those of any that it links to.
    pub(super) fn for_each_from_above(mut self, mut visit: impl FnMut(&[u32])) {
        while let Some(first) = self.0.iter().rposition(|&member| member & FIRST != 0) {
            self.0[first] &= !FIRST;
            visit(&self.0[first..]);
            self.0.truncate(first);
        }
    }
}
