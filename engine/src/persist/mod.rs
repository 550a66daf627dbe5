//! State that outlives cells: how actors differ from what was cooked or generated, facts, and saves.

mod changes;
mod codec;
mod facts;
#[cfg(test)]
mod samples;
mod save;
mod store;
mod words;

pub(crate) use changes::OriginRef;
pub use changes::{Changes, Fate, FieldChange, Origin, Unsavable};
pub use facts::{FactId, Facts};
pub(crate) use save::Section;
pub use save::{BadSave, Checkpoint, Checkpoints, Save, SaveError, SaveId, Saver};
pub(crate) use store::{Draft, Record, Store};
