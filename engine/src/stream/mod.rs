//! Decides what is resident, loads it, and tells the host.
//!
//! ```text
//! sources, layers, requests -> select -> admit -> fetch -> [reads, jobs] -> transitions -> events
//! ```
//!
//! Each step works on the *demands*: the cells and roots that are wanted or still resident. None walks the
//! whole world, and none calls the global allocator once its lists have reached their working size.

mod admit;
mod asset;
mod demand;
mod directory;
mod event;
mod fetch;
mod layers;
mod loader;
mod provider;
mod residency;
mod sector;
mod select;
mod shared;
mod source;
mod streamer;
mod tally;
mod transitions;

pub use asset::Asset;
pub use event::{Batch, Cause, Event, Failure, Subject, Swap};
pub use provider::{Counts, Provider};
pub(crate) use residency::{ASSETS, CELLS};
pub use sector::Sector;
pub use shared::SharedAssets;
pub use source::{Source, SourceError, SourceId};
pub use streamer::Stats;
pub(crate) use streamer::{Options, Streamer};
