//! State that outlives cells: how actors differ from what was cooked or generated, facts, and saves.

mod archive;
mod capture;
mod cast;
mod changes;
mod checks;
mod clerk;
#[cfg(feature = "net")]
mod conform;
mod cues;
#[cfg(feature = "net")]
mod difference;
mod dossier;
mod facts;
mod journal;
mod loading;
mod name;
mod persistence;
mod recall;
mod register;
mod reset;
mod roles;
mod rovers;
#[cfg(test)]
mod samples;
mod save;
mod seats;
mod state;
mod store;
mod words;

pub use cast::EndReason;
pub(crate) use cast::Turn;
pub(crate) use changes::OriginRef;
pub use changes::{Changes, Fate, FieldChange, Origin, Unsavable};
#[cfg(feature = "net")]
pub(crate) use difference::{Difference, FieldId, Listing, Posting, Zone};
pub use facts::{FactId, Facts};
pub use loading::Ownerless;
pub use name::{ActorName, StateError};
pub(crate) use persistence::Persistence;
pub use persistence::StateUsage;
pub use recall::RecallId;
pub use reset::Reset;
pub(crate) use roles::{Presence, Role};
pub(crate) use save::Section;
pub use save::{BadSave, Checkpoint, Checkpoints, Save, SaveError, SaveId, Saver};
pub(crate) use store::{Record, Store};
