//! Allocators that a frame can use without calling the global one, and the terms in which they report.
//!
//! | To hold | Use |
//! |---|---|
//! | scratch that all ends at once | [`Arena`] |
//! | values that come and go, named by handles that may go stale | [`Pool`] |
//!
//! Each reports its [`Usage`] under a [`Tag`], poisons what it has freed when built with
//! [AddressSanitizer](asan), and has a `validate` that checks its whole structure.
//!
//! A [`Publisher`] shares a table with threads that must never wait for a lock.

mod arena;
pub mod asan;
#[cfg(all(test, loom, crossbeam_loom))]
mod models;
mod pool;
mod prefetch;
mod publish;
mod scratch;
mod usage;

pub use arena::Arena;
pub use pool::{Handle, Pool};
pub use prefetch::prefetch;
pub use publish::{Publisher, Subscriber};
pub(crate) use scratch::ScratchPeak;
pub use usage::{Tag, Usage};
