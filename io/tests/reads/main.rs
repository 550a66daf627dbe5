//! The read interface, on real files.
#![cfg(not(loom))]

mod backends;
mod bench;
#[cfg(target_os = "linux")]
mod uring;
