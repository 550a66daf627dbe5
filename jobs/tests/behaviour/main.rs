//! What the scheduler promises, tested through its public API.

mod background;
mod cancellation;
mod forks;
mod graphs;
mod pinned;
mod priorities;
mod profiling;
mod resources;
mod rig;
mod scopes;
mod threads;
