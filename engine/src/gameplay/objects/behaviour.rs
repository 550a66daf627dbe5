//! What takes over the agent of a slot.

use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use super::{Claim, ClaimEnd};
use crate::entity::{Entities, Entity, Placement};
use crate::pack::gameplay::{ObjectDefinition, SlotDefinition};

/// What an agent does in the slots that name this behaviour.
///
/// While it uses one, the agent does not walk. Each update puts it at the slot, and then calls [`Self::update`], which may
/// move it on from there. Each [`Self::begin`] has one [`Self::end`], unless the world is dropped first.
pub trait Behaviour: Send + Sync + 'static {
    /// The agent has started to use the slot; or it was using it in a save, and both are in play again.
    fn begin(&mut self, usage: Usage<'_>, entities: &mut Entities) {
        let _ = (usage, entities);
    }

    /// A frame has passed. To break ends the claim.
    fn update(&mut self, usage: Usage<'_>, elapsed: Duration, entities: &mut Entities) -> ControlFlow<()>;

    /// The claim has ended. The agent's entity is still there.
    fn end(&mut self, usage: Usage<'_>, reason: ClaimEnd, entities: &mut Entities) {
        let _ = (usage, reason, entities);
    }
}

impl fmt::Debug for dyn Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Behaviour")
    }
}

/// One agent's use of a slot.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Usage<'a> {
    /// Which slot, and whose.
    pub claim: Claim,
    /// The agent's entity.
    pub agent: Entity,
    /// The definition of the slot's object.
    pub object: &'a ObjectDefinition,
    /// That of the slot.
    pub slot: &'a SlotDefinition,
    /// Where the slot is.
    pub placement: Placement,
    /// The sum of the frames for which it has been used. Saves keep it.
    pub time: Duration,
}
