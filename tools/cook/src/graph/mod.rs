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

// The labelling is public for its benchmark, and is no part of the API.
#[doc(hidden)]
pub use adjacency::Graph;
pub(crate) use copies::{Payload, originals};
#[doc(hidden)]
pub use grouping::Grouping;
pub use importer::{Content, Importer, Link, Object, Objects};
pub(crate) use importer::{Make, Supply};
