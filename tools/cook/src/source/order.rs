//! Orders things after those that they depend on, and reports cycles.
//!
//! The search keeps its own stack, so a chain of any length is safe, and takes linear time.

use crate::diagnostic::{Diagnostics, Location, quoted};

/// The most links of one cycle that a report shows.
const MAX_SHOWN: usize = 32;

/// A layer, a schedule, a prefab or an attached actor.
#[derive(Debug)]
pub(super) struct Node<'a> {
    pub name: &'a str,
    /// The nodes that this one depends on, and where each is named.
    pub needs: Vec<(usize, Location)>,
}

#[derive(Clone, Copy)]
enum Mark {
    Unseen,
    /// On the path being followed, at this depth.
    Open(usize),
    Done,
}

/// Every node once, after all that it needs but for the links that close a cycle. Those are reported as
/// "the `kind` NAME `fault`".
pub(super) fn dependencies_first(
    nodes: &[Node<'_>],
    kind: &str,
    fault: &str,
    diagnostics: &Diagnostics,
) -> Vec<usize> {
    let mut order = Vec::with_capacity(nodes.len());
    let mut marks = vec![Mark::Unseen; nodes.len()];
    // Each node on the path, with how many of its links have been followed.
    let mut path = Vec::new();
    for start in 0..nodes.len() {
        if let Mark::Unseen = marks[start] {
            marks[start] = Mark::Open(0);
            path.push((start, 0));
        }
        while let Some((node, followed)) = path.last_mut() {
            let Some(&(next, at)) = nodes[*node].needs.get(*followed) else {
                marks[*node] = Mark::Done;
                order.push(*node);
                path.pop();
                continue;
            };
            *followed += 1;
            match marks[next] {
                Mark::Unseen => {
                    marks[next] = Mark::Open(path.len());
                    path.push((next, 0));
                }
                Mark::Open(depth) => {
                    let others = path[depth..path.len() - 1].iter().take(MAX_SHOWN);
                    diagnostics
                        .error(at, format!("the {kind} {} {fault}", quoted(nodes[next].name)))
                        .also_each(
                            others.map(|&(node, followed)| nodes[node].needs[followed - 1].1),
                            "by way of this",
                        )
                        .help("remove one link of the cycle");
                }
                Mark::Done => {}
            }
        }
    }
    order
}
