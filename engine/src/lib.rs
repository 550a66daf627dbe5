//! Open-world streaming for custom game engines.
//!
//! Its goals, in order:
//!
//! 1. **Never wrong.** Every byte is checked as it loads, and no file can make the API unsound.
//! 2. **Never a hitch.** A frame does not wait for the disk, does not allocate, and takes events only for
//!    as long as the host allows.
//! 3. **The host stays in charge.** There are no globals, callbacks or hidden copies.
//!
//! ```no_run
//! use cellstream::{Event, Source, World, jobs::Scheduler};
//!
//! let jobs = Scheduler::builder().build()?;
//! let mut world = World::builder(&jobs).memory_budget(512 << 20).mount("harbour.pack")?;
//! let player = world.add_source(Source::at([120.0, 0.0, -40.0]))?;
//!
//! // Once a frame:
//! world.move_source(player, [121.5, 0.0, -40.0])?;
//! world.update(std::time::Duration::from_millis(16));
//! while let Some(event) = world.next_event() {
//!     if let Event::Arrived(batch) = event {
//!         for actor in world.actors(batch).iter() {
//!             println!("{} is at {}", actor.name(), actor.position());
//!         }
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`World`] and [`Event`]. [`entity`] reads actors, [`Asset`] and [`pack::model`] read what they
//! draw, and the crate `cellstream-cook` makes packs.
#![forbid(unsafe_code)]

mod bits;
pub mod entity;
#[cfg(feature = "framework")]
pub mod framework;
pub mod gameplay;
#[cfg(feature = "sync")]
pub mod install;
pub mod lod;
pub mod nav;
#[cfg(feature = "net")]
pub mod net;
mod os;
pub mod pack;
mod paving;
pub mod persist;
pub mod procgen;
#[cfg(feature = "record")]
pub mod record;
mod stream;
mod world;

pub use cellstream_io as io;
pub use cellstream_jobs as jobs;
pub use glam;
pub use pack::{ActorId, AssetId, CellId, Shape, State};
pub use paving::{NavPolicy, NavStats, ObstacleId};
pub use stream::{
    Asset, Batch, Cause, Colouring, Counts, Failure, Lag, Line, Motion, MountError, MountId, Progress,
    Provider, Reason, RequestError, SharedAssets, Source, SourceError, SourceId, Stats, Subject, Supply,
    Swap, UploadError, Watch, WatchId,
};
pub use world::{Enrolment, Event, LoadError, Pace, PopulationError, PopulationId, World, WorldBuilder};
