//! What a population refuses.

use glam::DVec3;

use super::{AgentRules, GameTime};
use crate::ActorId;

/// Why a population was left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum AgentError {
    #[error("the distances `near`, `hourly` and `daily` must rise from zero, unlike {}, {} and {}", .0.near, .0.hourly, .0.daily)]
    Rules(AgentRules),
    #[error("an agent or a viewer cannot be at {0}")]
    Position(DVec3),
    #[error("the clock cannot go from {} ms to {} ms: it only goes forward, for up to 1,000 years", from.millis(), to.millis())]
    Clock { from: GameTime, to: GameTime },
    #[error("the plan for {0:?} is impossible: its speed must be above zero, and its place within 10¹² m")]
    Plan(ActorId),
    #[error("there is no agent {0:?}, or it has retired")]
    Unknown(ActorId),
    #[error("the saved agents are damaged: {0}")]
    Damaged(&'static str),
    #[error(
        "the saved agents have version {found} of {what}, and this program reads up to {known}; update it"
    )]
    Newer { what: &'static str, found: u32, known: u32 },
    #[error("the saved state of {id:?} is refused: {reason}")]
    State { id: ActorId, reason: String },
}
