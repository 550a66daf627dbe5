//! Distant proxies: which are wanted, and which of a cell and its proxies is shown.
//!
//! Proxies form trees over the cells of actors (see [`StandIn`](crate::pack::StandIn)), and what is shown is a
//! cut through each tree. Two rules keep that cut whole, under any budget and on any disk:
//!
//! - A cell [pulls](pull) in the proxies above it, and their siblings, and they outrank it. So they are never
//!   evicted while it stays.
//! - A cell is not shown before those have arrived. So when it goes, one of them can take its place in the
//!   same [swap](Cut::swap).

mod cut;
mod memo;
mod pull;

pub(super) use cut::Cut;
pub(super) use memo::Memo;
pub(super) use pull::pull;
