//! Schedules, spawners, markers and smart objects: gameplay that works for places that are not loaded.
//!
//! A world folder [declares](crate::pack::gameplay) them, and a [`World`](crate::World) runs them. `docs/schedules.md`,
//! `docs/spawners.md`, `docs/markers.md` and `docs/smart-objects.md` are the manuals.

mod agenda;
mod characters;
mod chart;
mod director;
mod error;
mod gazetteer;
mod guide;
mod judge;
mod markers;
mod objects;
mod query;
#[cfg(feature = "net")]
mod replication;
mod saving;
mod schedules;
mod survey;

#[cfg(feature = "net")]
pub(crate) use agenda::Agenda;
pub use agenda::Policy;
pub(crate) use director::{Director, News, Scene};
pub use error::GameplayError;
pub use guide::{Guide, Sighting};
pub use judge::Occasion;
pub use objects::{
    Behaviour, Claim, ClaimEnd, ClaimError, Slot, SlotId, SlotStatus, SmartObject, SmartObjects, Summary,
    Usage, User,
};
pub use query::Query;
pub(crate) use saving::Remembered;
pub use survey::{Character, Marker, Markers};

pub use crate::pack::SpaceId;
pub use crate::pack::gameplay::{WeekTime, Weekday};
