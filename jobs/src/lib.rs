//! A work-stealing job system for game engines.

mod background;
mod frame;
mod inbox;
mod os;
mod panic;
mod scheduler;
mod sleep;
mod sync;

pub use background::BackgroundJob;
pub use bumpalo::Bump;
pub use frame::Worker;
pub use scheduler::{Scheduler, SchedulerBuilder};
