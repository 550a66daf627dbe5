//! Open-world streaming for custom game engines.
#![forbid(unsafe_code)]

pub mod entity;
mod os;
pub mod pack;
mod stream;
mod world;

pub use cellstream_io as io;
pub use cellstream_jobs as jobs;
pub use glam;
pub use pack::{ActorId, AssetId, CellId, State};
pub use stream::{
    Asset, Batch, Cause, Counts, Event, Failure, Provider, Sector, Source, SourceError, SourceId, Stats,
    Subject, Swap,
};
pub use world::{MountError, NotARoot, Pace, World, WorldBuilder};
