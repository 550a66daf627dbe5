//! A directed graph in two flat arrays.

/// Numbered nodes, each with a list of links. It takes four bytes a node and four a link.
///
/// ```
/// let graph = cellstream_cook::graph::Graph::from_iter([vec![1, 2], vec![2], vec![]]);
/// assert_eq!((graph.len(), graph.links(1)), (3, &[2][..]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// By node, and one more: where its targets start.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    /// The most nodes in a graph, and the most links.
    pub const MAX_LEN: usize = 1 << 30;

    /// One with no nodes.
    pub fn new() -> Self {
        Self::with_capacity(0, 0)
    }

    /// One with no nodes, and room for these many.
    pub fn with_capacity(nodes: usize, links: usize) -> Self {
        let mut starts = Vec::with_capacity(nodes + 1);
        starts.push(0);
        Self { starts, targets: Vec::with_capacity(links) }
    }

    /// Adds the next node, counting from zero. It may link to nodes that are yet to be added.
    ///
    /// # Panics
    /// Past [`Self::MAX_LEN`] nodes or links.
    pub fn push(&mut self, targets: impl IntoIterator<Item = u32>) {
        self.targets.extend(targets);
        assert!(self.starts.len().max(self.targets.len()) <= Self::MAX_LEN, "the graph is too large");
        self.starts.push(self.targets.len() as u32);
    }

    /// How many nodes it has.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether it has no node.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What `node` links to, in the order given.
    #[inline]
    pub fn links(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// By node: whether it is one of `starts`, or some chain of links leads to it from one.
    pub fn reached(&self, starts: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.len()], Vec::from_iter(starts));
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut reached[node as usize], true) {
                open.extend(self.links(node));
            }
        }
        reached
    }

    /// The graph of `len` nodes that has these links, each given as its source and its target.
    /// A node's links keep their order.
    pub fn of_links(len: usize, links: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // Counted two places on, a node's start is its cursor one place on, and ends as the next one's start.
        let mut starts = vec![0_u32; len + 2];
        links.clone().for_each(|(source, _)| starts[source as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut targets = vec![0; starts[len + 1] as usize];
        links.for_each(|(source, target)| {
            let cursor = &mut starts[source as usize + 1];
            targets[*cursor as usize] = target;
            *cursor += 1;
        });
        starts.pop();
        Self { starts, targets }
    }
}

impl Default for Graph {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: IntoIterator<Item = u32>> FromIterator<T> for Graph {
    fn from_iter<I: IntoIterator<Item = T>>(nodes: I) -> Self {
        let mut graph = Self::new();
        nodes.into_iter().for_each(|targets| graph.push(targets));
        graph
    }
}
