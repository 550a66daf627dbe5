//! Imports, partitions and packages worlds for cellstream.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let (world, pack) = (folder.path().join("harbour"), folder.path().join("harbour.pack"));
//! # std::fs::create_dir(&world)?;
//! # std::fs::write(world.join("world.toml"), "")?;
//! let jobs = cellstream::jobs::Scheduler::builder().build()?;
//! for warning in cellstream_cook::Cooker::new(&jobs).cook(&world, &pack)?.warnings.iter() {
//!     eprintln!("{warning}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod atlas;
mod build;
mod cooker;
mod detail;
mod diagnostic;
pub mod graph;
mod import;
mod live;
mod model;
mod os;
mod package;
mod partition;
mod planned;
mod progress;
mod shard;
mod source;
mod store;

pub use atlas::{Atlas, Fate, Listing};
pub use build::{ActorView, BuildCount, Builder, CellEdit, CellView, Output, Transformer};
pub use cooker::{CookError, Cooked, Cooker};
pub use detail::{TextureEncoder, TextureUsage};
pub use diagnostic::{Diagnostic, Diagnostics, Location, Place, Report, Severity, Style};
pub use live::{LiveWorld, Unpacked};
pub use progress::{Progress, Stage};
pub use shard::{NotAShard, Shard};
pub use source::table;
pub use store::{BuildError, Trimmed, trim_cache};
