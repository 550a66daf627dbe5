//! Fixtures for the tests that cross crates: worlds to cook, and a host that checks every event.

mod host;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod interrupt;
mod ledger;
mod process;
mod roll;
mod seeds;
mod site;
mod textures;
mod town;
mod watchdog;

pub use host::{FRAME, Host, Snapshot, disk, inline_jobs, threaded_jobs};
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub use interrupt::{Fate, interrupt};
pub use process::in_own_process;
pub use seeds::{chosen_seeds, with_seed};
pub use site::{Site, noise};
pub use textures::dds;
pub use town::Town;
