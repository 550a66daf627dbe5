//! A directed graph in two flat arrays, and its strongly connected components.

/// Marks a node that no start reaches.
pub(super) const UNREACHED: u32 = u32::MAX;

/// Nodes are numbered from zero in the order that they are pushed.
#[derive(Debug)]
pub(super) struct Graph {
    /// By node, and one more: where its targets start.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    pub(super) fn new() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }

    pub(super) fn push(&mut self, targets: impl IntoIterator<Item = u32>) {
        self.targets.extend(targets);
        self.starts.push(self.targets.len() as u32);
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn links(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// The components that `starts` reach, each after all that it links to. This is Tarjan's algorithm,
    /// with a stack of its own so that a chain of any length is safe.
    pub(super) fn components(&self, starts: impl IntoIterator<Item = u32>) -> Components {
        let mut found = Components { of: vec![UNREACHED; self.len()], members: Self::new() };
        // By node: its position in `open`, or `UNREACHED`. It is stale once the node has a component.
        let mut opened_at = vec![UNREACHED; self.len()];
        let (mut open, mut path) = (Vec::new(), Vec::<Step<'_>>::new());
        for start in starts {
            let mut next = Some(start).filter(|&start| opened_at[start as usize] == UNREACHED);
            loop {
                if let Some(node) = next.take() {
                    opened_at[node as usize] = open.len() as u32;
                    path.push(Step { node, lowest: open.len() as u32, links: self.links(node).iter() });
                    open.push(node);
                }
                let Some(step) = path.last_mut() else { break };
                match step.links.next() {
                    Some(&to) if opened_at[to as usize] == UNREACHED => next = Some(to),
                    Some(&to) if found.of[to as usize] == UNREACHED => {
                        step.lowest = step.lowest.min(opened_at[to as usize]);
                    }
                    Some(_) => {}
                    None => {
                        let Step { node, lowest, .. } = *step;
                        path.pop();
                        match path.last_mut() {
                            Some(parent) if lowest < opened_at[node as usize] => {
                                parent.lowest = parent.lowest.min(lowest);
                            }
                            _ => found.push(open.drain(lowest as usize..).as_slice()),
                        }
                    }
                }
            }
        }
        found
    }
}

/// A node on the path of the search.
struct Step<'a> {
    node: u32,
    /// The earliest open node that it is known to reach.
    lowest: u32,
    links: std::slice::Iter<'a, u32>,
}

#[derive(Debug)]
pub(super) struct Components {
    /// By node: its component, or [`UNREACHED`].
    pub of: Vec<u32>,
    /// From each component to its nodes.
    pub members: Graph,
}

impl Components {
    fn push(&mut self, members: &[u32]) {
        members.iter().for_each(|&member| self.of[member as usize] = self.members.len() as u32);
        self.members.push(members.iter().copied());
    }
}
