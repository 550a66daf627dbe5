//! Finding a cycle among a graph's edges, by a depth-first search that keeps its own stack.

/// The edges of a graph form a loop, so none of the nodes on it could ever start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("nodes wait for each other in a cycle: {} -> {}; remove one of these edges", names.join(" -> "), names[0])]
pub struct CycleError {
    pub(super) names: Vec<String>,
}

impl CycleError {
    /// The names of the nodes on one cycle. Each has an edge to the next, and the last to the first.
    pub fn nodes(&self) -> &[String] {
        &self.names
    }
}

#[derive(Clone, Copy)]
enum Mark {
    Unseen,
    /// On the current path, at this depth.
    OnPath(usize),
    Finished,
}

/// Returns the nodes of one cycle in order, if there is any.
pub(super) fn find(successors: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut marks = vec![Mark::Unseen; successors.len()];
    let mut path = Vec::new();
    for start in 0..successors.len() {
        let mut reached = Some(start);
        loop {
            if let Some(node) = reached {
                match marks[node] {
                    Mark::Unseen => {
                        marks[node] = Mark::OnPath(path.len());
                        path.push((node, successors[node].iter()));
                    }
                    Mark::OnPath(depth) => return Some(path.drain(depth..).map(|(node, _)| node).collect()),
                    Mark::Finished => {}
                }
            }
            let Some((node, unexplored)) = path.last_mut() else { break };
            reached = unexplored.next().copied();
            if reached.is_none() {
                marks[*node] = Mark::Finished;
                path.pop();
            }
        }
    }
    None
}
