//! Fixtures for the tests that cross crates: worlds to cook, and a host that checks every event.

mod host;
mod ledger;
mod process;
mod site;
mod town;

pub use host::{FRAME, Host, Snapshot, disk, inline_jobs, threaded_jobs};
pub use process::in_own_process;
pub use site::{Site, noise};
pub use town::Town;
