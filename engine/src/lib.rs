//! Open-world streaming for custom game engines.
#![forbid(unsafe_code)]

pub mod pack;

pub use cellstream_jobs as jobs;
pub use glam;
