//! Feeds arbitrary bytes to the validators of the index, of groups and of saves, through the public API; and to the decoder of messages.
//!
//! Each harness gives its input a correct checksum, reads every view of what is accepted, and panics if one
//! breaks a promise. The crate leaves out the cooker, so that a fuzzer builds quickly.

mod gameplay;
mod group;
mod index;
mod sample;
mod save;
mod views;

pub use cellstream::net::fuzzing as messages;
pub use group::GroupHarness;
pub use index::IndexHarness;
pub use sample::Sample;
pub use save::SaveHarness;
