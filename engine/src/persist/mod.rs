//! State that outlives cells: how actors differ from what was cooked or generated, facts, and saves.

mod changes;
mod codec;
mod facts;
#[cfg(test)]
mod samples;
mod store;
mod words;

pub(crate) use changes::OriginRef;
pub use changes::{Changes, Fate, FieldChange, Origin, Unsavable};
pub use facts::{FactId, Facts};
pub(crate) use store::{Draft, Record, Store};
