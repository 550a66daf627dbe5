//! What the scheduler promises, tested through its public API.

mod background;
mod forks;
mod graphs;
mod rig;
mod scopes;
