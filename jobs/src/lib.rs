//! A work-stealing job system for game engines.
//!
//! Its goals, in order:
//!
//! 1. **Sound.** Jobs borrow from the caller with no `unsafe`. A panic reaches the thread that waits
//!    and leaves the scheduler usable.
//! 2. **A frame waits only for its own work.** Background jobs have their own low-priority threads,
//!    and a waiting thread helps only with the call that it is waiting in, and with jobs pinned to it.
//! 3. **Fast, and quiet when idle.** Joins, loops, reruns of a graph and releases never allocate.
//!    Workers with nothing to do sleep.
//! 4. **The host stays in charge.** There is no global scheduler. With zero threads, everything runs
//!    on the caller in a repeatable order.
//!
//! ```
//! use cellstream_jobs::Scheduler;
//!
//! let jobs = Scheduler::builder().build()?;
//!
//! // Background work starts when something outside, such as a finished read, releases it.
//! let (done, decoded) = std::sync::mpsc::channel();
//! let decode = jobs.background_job(move |_scratch| done.send("harbour").unwrap());
//! decode.release();
//!
//! // Frame work borrows, and has finished when the call returns.
//! let mut heights = vec![2.0_f32; 10_000];
//! jobs.for_each_mut(&mut heights, |height| *height -= 0.5);
//! let above_water = jobs.map(&heights, |&height| height > 0.0);
//!
//! assert!(above_water.iter().all(|&above| above));
//! assert_eq!(decoded.recv(), Ok("harbour"));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! | To run | Use |
//! |---|---|
//! | a loop over a slice | [`Scheduler::for_each`], [`Scheduler::for_each_mut`], [`Scheduler::map`] |
//! | two things, or a recursion | [`Scheduler::join`], then [`Worker::join`] |
//! | any number of jobs | [`Scheduler::scope`] |
//! | the same dependent jobs every frame | [`Graph`], with a [`Resource`] for each column and a [`Gate`] for each outside event |
//! | a job on the main thread, or another named one | [`Scope::spawn_on`], [`GraphBuilder::pin`] |
//! | some jobs first, or not at all | [`Priority`], [`CancelToken`] |
//! | work that may outlast a frame | [`Scheduler::background_job`] |
//!
//! # Limits
//!
//! - A scheduler reserves queues for about two calls a thread at once, nested ones included. More
//!   than that allocates, once for each new peak. So does an outside thread's first call.
//! - Where other threads keep every core busy, background jobs get only a small share of the time.
//!   [`Scheduler::pump`] runs them at the caller's priority.
//! - Priority is lowered on Linux, Android, Apple systems and Windows.
//!
//! # Checking the `unsafe`
//!
//! Each concurrent module opens with its argument and names the [loom](https://docs.rs/loom) model
//! that checks it. The models run the shipped code:
//!
//! ```text
//! RUSTFLAGS="--cfg loom" cargo test -p cellstream-jobs --release --lib --target-dir target/loom
//! ```

mod background;
mod cancel;
mod frame;
mod graph;
mod inbox;
pub mod memory;
#[cfg(all(test, loom))]
mod models;
mod os;
mod outcome;
mod panic;
mod priority;
pub mod profile;
mod scheduler;
mod sleep;
mod sync;
mod threads;

pub use background::BackgroundJob;
pub use cancel::{CancelToken, Cancelled};
pub use frame::{Scope, Worker};
pub use graph::{
    Access, Bindings, Columns, Context, CycleError, Gate, Graph, GraphBuilder, NodeId, Piece, Read, Reads,
    Resource, Write,
};
pub use priority::Priority;
pub use profile::Profiler;
pub use scheduler::{Scheduler, SchedulerBuilder};
pub use threads::ThreadRole;
