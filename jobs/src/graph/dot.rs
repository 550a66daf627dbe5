//! Drawing a graph in Graphviz's language.

use std::fmt;

use super::Graph;
use super::outline::{NodeOutline, Outline};
use crate::Priority;

impl<In> Graph<'_, In> {
    /// The graph as Graphviz source, for `dot -Tsvg`. A gate is a diamond, and an edge is labelled with
    /// the resources that call for it.
    ///
    /// ```
    /// let mut builder = cellstream_jobs::Graph::<()>::builder();
    /// let score = builder.resource::<u32>("score");
    /// builder.node_with("count", score.write(), |_, score| *score += 1);
    /// builder.node_with("show", score.read(), |_, score| println!("{score}"));
    /// assert!(builder.build()?.to_dot().contains(r#"0 -> 1 [label="score"];"#));
    /// # Ok::<(), cellstream_jobs::CycleError>(())
    /// ```
    pub fn to_dot(&self) -> String {
        fmt::from_fn(|f| self.outline.draw(f)).to_string()
    }
}

impl Outline {
    fn draw(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph {{")?;
        for (index, node) in self.nodes.iter().enumerate() {
            let shape = if node.is_gate { "diamond" } else { "box" };
            writeln!(f, "    {index} [label={}, shape={shape}];", quote(&caption(node)))?;
        }
        for (before, successors) in self.successors.iter().enumerate() {
            for &after in successors {
                writeln!(f, "    {before} -> {after} [label={}];", quote(&self.contested(before, after)))?;
            }
        }
        writeln!(f, "}}")
    }

    /// The names of the resources that two nodes cannot use at once.
    fn contested(&self, before: usize, after: usize) -> String {
        let (before, after) = (&self.nodes[before].claims, &self.nodes[after].claims);
        let contested = before.iter().filter(|claim| after.iter().any(|other| claim.conflicts_with(other)));
        contested.map(|claim| &*self.resources[claim.resource].name).collect::<Vec<_>>().join(", ")
    }
}

fn caption(node: &NodeOutline) -> String {
    let mut lines = vec![node.name.clone()];
    lines.extend(node.thread.as_ref().map(|thread| format!("on {thread}")));
    lines.extend((node.priority != Priority::Normal).then(|| format!("{:?} priority", node.priority)));
    lines.join("\n")
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
