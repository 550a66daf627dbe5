//! Graphs of jobs that are built once and run every frame.
//!
//! `builder` checks a graph and lays it out flat, `run` counts dependencies down, and `gate` is the
//! node that waits for an outside event without holding a thread.

mod builder;
mod context;
mod cycle;
mod gate;
mod run;

pub use builder::{GraphBuilder, NodeId};
pub use context::Context;
pub use cycle::CycleError;
pub use gate::Gate;
pub use run::Graph;
