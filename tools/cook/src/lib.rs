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
mod diagnostic;
mod import;
mod model;
mod package;
mod partition;
mod progress;
mod source;

pub use atlas::{Atlas, Fate, Listing};
pub use build::{ActorView, BuildCount, BuildError, Builder, CellEdit, CellView, Output, Transformer};
pub use cooker::{CookError, Cooked, Cooker};
pub use diagnostic::{Diagnostic, Diagnostics, Location, Place, Report, Severity, Style};
pub use progress::{Progress, Stage};
pub use source::table;
