//! Spending less on what is far away: detail tiers for what is loaded, and lives for what is not.
//!
//! [`Tiers`] tells each of a host's systems how much to do for each thing, and in which frames. [`Agents`] keeps a
//! population living at one pace, whether it is watched or not. Both work alone, and a [`World`](crate::World) drives
//! them for its actors.

mod agents;
mod tiers;

pub use agents::{
    Agent, AgentError, AgentRules, Agents, Approach, Budget, Census, Dice, Drift, Exempt, GameTime, Life,
    Moment, PaceCheck, Party, Place, Plan, Span, Stride, farming,
};
pub use tiers::{Change, Channel, Due, MemberId, Rung, Tier, TierError, TierRules, Tiers};
