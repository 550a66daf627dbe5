//! The object graph: what importers add to it, and how it is cut into groups. `docs/packaging.md` is the manual.

mod adjacency;
mod components;
mod grouping;
mod labels;
mod root_sets;
#[cfg(test)]
mod tests;

pub use adjacency::Graph;
pub use grouping::Grouping;
