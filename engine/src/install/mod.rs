//! Publishing a pack to a static site, and installing or updating it from there. It needs the feature `sync`.
//!
//! ```no_run
//! use cellstream::install::Installer;
//! use cellstream::pack::Selection;
//!
//! let synced = Installer::new("https://example.com/harbour")
//!     .select(Selection::nothing().set("demo"))
//!     .on_progress(|progress| println!("{} of {} bytes", progress.done, progress.total))
//!     .sync("harbour.pack")?;
//! println!("fetched {} groups", synced.downloaded.groups);
//! # Ok::<(), cellstream::install::InstallError>(())
//! ```
//!
//! `docs/installing.md` is the manual.

mod draft;
mod error;
mod fill;
mod installer;
mod key;
mod origin;
mod patch;
mod plan;
mod prune;
mod publish;
mod session;
mod site;
mod stock;

pub use error::InstallError;
pub use installer::{Installer, Synced};
pub use key::{InvalidText, PublicKey, Release, SecretKey};
pub use patch::Patch;
pub use publish::{Published, Publisher};
pub use session::{Progress, Stage};
