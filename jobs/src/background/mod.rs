//! Background work: reusable jobs that outside events release, run by low-priority threads.
//!
//! It shares no queue, thread or lock with frame work, so a frame can neither pick up a long
//! background job nor wait for a thread that the operating system has set aside.

mod courtesy;
mod job;
mod queue;
mod task;

pub(crate) use courtesy::Courtesy;
pub use job::BackgroundJob;
pub(crate) use queue::{Queue, scratch};
