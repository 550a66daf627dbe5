//! Plays `claim`, `use` and `unclaim`.

use cellstream::World;
use cellstream::gameplay::{ClaimError, Slot, SlotStatus, SmartObject};
use serde::Serialize;

use super::Search;
use crate::console::{Outcome, full_name, row};
use crate::error::{Error, Result};
use crate::script::state::Named;

/// The slot that an agent wants.
#[derive(Debug)]
pub(crate) enum Request {
    /// The one of this name; or with none, the first that it can have.
    Of(Named, Option<String>),
    /// A search with no `at` starts where the agent is.
    Nearest(Search),
}

/// What `claim` prints. A refusal is an answer, and no mistake.
#[derive(Debug, Serialize)]
pub(super) struct Answer {
    actor: String,
    claimed: bool,
    object: Option<String>,
    slot: Option<String>,
    reason: Option<String>,
}

impl Request {
    pub(super) fn claim(self, agent: &Named, world: &World) -> Result<Answer> {
        let entity = world.entities().find(agent.borrowed().id());
        let user = entity
            .and_then(|entity| world.user(entity))
            .ok_or_else(|| Error::OutOfPlay(agent.name.clone()))?;
        let claimed = match self {
            Self::Of(object, name) => {
                let mut refusal = "the object has been destroyed, or its layers are not activated".into();
                let mut slots = slots_of(&object, world)
                    .filter(|it| name.as_ref().is_none_or(|name| it.definition().name == *name));
                slots
                    .find(|slot| slot.claim(user).map_err(|cause| refusal = cause.to_string()).is_ok())
                    .ok_or(refusal)
            }
            Self::Nearest(search) => {
                let place = entity.and_then(|entity| world.cell(world.cell_with(entity)?).place);
                let space = search.space.or(place.map(|place| world.settings().space_of(place.grid)));
                let at = search.at.unwrap_or(world.placement(agent.borrowed())?.position);
                let slot = Search { at: Some(at), space, ..search }
                    .ask(|it| world.smart_objects().claim_nearest(at, it, user));
                slot.ok_or("no free slot there admits it".into())
            }
        };
        let slot = claimed.as_ref().ok();
        Ok(Answer {
            actor: full_name(agent.borrowed()),
            claimed: slot.is_some(),
            object: slot.map(|slot| full_name(slot.object().actor())),
            slot: slot.map(|slot| slot.definition().name.clone()),
            reason: claimed.err(),
        })
    }
}

fn slots_of<'w>(object: &Named, world: &'w World) -> impl Iterator<Item = Slot<'w>> + use<'w> {
    world.smart_objects().get(object.borrowed().id()).into_iter().flat_map(SmartObject::slots)
}

/// Prefers a slot that the agent is not using yet.
pub(super) fn start_using(agent: &Named, object: &Named, world: &World) -> Result {
    let id = agent.borrowed().id();
    let with = |status| slots_of(object, world).find(|slot| slot.status() == status);
    let slot = with(SlotStatus::Claimed(id)).or(with(SlotStatus::InUse(id))).ok_or(ClaimError::NotClaimed);
    let refuse = |cause| Error::Unusable { agent: agent.name.clone(), object: object.name.clone(), cause };
    slot.and_then(|slot| slot.start_using(id)).map_err(refuse)
}

pub(super) fn release(agent: &Named, object: &Named, world: &World) {
    slots_of(object, world).for_each(|slot| _ = slot.release(agent.borrowed().id()));
}

impl Outcome for Answer {
    fn lines(&self) -> Vec<String> {
        let has = self
            .slot
            .as_ref()
            .zip(self.object.as_ref())
            .map(|(slot, object)| format!("has the slot {slot} of {object}"));
        let outcome = has.or(self.reason.as_ref().map(|reason| format!("is refused: {reason}")));
        vec![row("claim", format_args!("{} {}", self.actor, outcome.unwrap_or_default()))]
    }
}
