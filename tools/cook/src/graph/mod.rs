//! The object graph: what importers add to it, and how it is cut into groups. `docs/packaging.md` is the manual.

mod adjacency;
mod components;
mod copies;
mod grouping;
mod importer;
mod labels;
mod root_sets;
#[cfg(test)]
mod tests;

pub use adjacency::Graph;
pub(crate) use copies::{Payload, originals};
pub use grouping::Grouping;
pub use importer::{Content, Importer, Link, Object, Objects};
pub(crate) use importer::{Make, Supply};
