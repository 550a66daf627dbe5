//! Graphs of jobs that are built once and run every frame.
//!
//! | Stage | Files |
//! |---|---|
//! | declaring | `builder`, with `resource` and `access` for data, and `loops` for nodes that divide it |
//! | checking | `outline` derives the edges and an order, `cycle` explains a failure, `dot` draws the result |
//! | running | `bindings` lends the data, `lead` starts alone, `run` counts dependencies down |
//! | profiling | `arrows` records the nodes, and the edges that cross threads |
//!
//! A `gate` is a node that waits for an outside event without holding a thread.

mod access;
mod arrows;
mod bindings;
mod builder;
mod context;
mod cycle;
mod dot;
mod gate;
mod lead;
mod loops;
mod node;
mod outline;
mod resource;
mod run;
mod runnable;

pub use access::{Access, Columns, Reads};
pub use bindings::Bindings;
pub use builder::{GraphBuilder, NodeId};
pub use context::Context;
pub use cycle::CycleError;
pub use gate::Gate;
pub(crate) use gate::Signals;
pub use loops::Piece;
pub use resource::{Read, Resource, Write};
pub use runnable::Graph;
