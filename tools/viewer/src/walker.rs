//! Walking: an unseen pawn that the framework's character moves, with the camera at its eyes.

use std::time::Duration;

use cellstream::entity::Placement;
use cellstream::framework::{Body, Character, Input, Movement, Stance};
use cellstream::glam::DVec3;
use cellstream::{ActorId, Event, State, World};

use crate::Error;

const PAWN: &str = "viewer:walker";
/// From the top of the head down to the eyes, in metres.
const BROW: f64 = 0.1;

#[derive(Debug)]
pub(crate) struct Walker {
    character: Character,
    pawn: ActorId,
    body: Body,
    /// Where its feet were before the last step.
    before: DVec3,
    /// The time that has passed since the last step.
    owed: Duration,
}

impl Walker {
    pub(crate) fn spawn(world: &mut World, eye: DVec3) -> Result<Self, Error> {
        let character = Character::default();
        let placement = Placement::at(eye - DVec3::Y * (character.height - BROW));
        let (pawn, body) = (world.spawn(PAWN, None, placement)?, Body::at(&placement));
        Ok(Self { character, pawn, body, before: body.position, owed: Duration::ZERO })
    }

    pub(crate) fn destroy(self, world: &mut World) -> Result<(), Error> {
        Ok(world.destroy(PAWN)?)
    }

    /// Makes the steps that fall due.
    pub(crate) fn walk(&mut self, world: &mut World, input: &Input, elapsed: Duration) -> Result<(), Error> {
        // A spawned actor is shown after the cells under it, so the pawn never falls through what is late.
        let cell = world.entities().find(self.pawn).and_then(|entity| world.cell_with(entity));
        if cell.is_none_or(|cell| world.cell_state(cell) != State::Activated) {
            return Ok(());
        }
        self.owed += elapsed;
        while let Some(left) = self.owed.checked_sub(Body::STEP) {
            (self.owed, self.before) = (left, self.body.position);
            self.character.step(world, self.pawn, &mut self.body, input);
        }
        Ok(world.place(PAWN, Placement::at(self.body.position))?)
    }

    pub(crate) fn hear(&mut self, world: &World, event: &Event) {
        self.character.hear(world, event);
    }

    pub(crate) fn follow(&mut self, world: &World) {
        self.character.follow(world);
    }

    /// Between the last two steps, so that the view is smooth at any frame rate.
    pub(crate) fn eye(&self) -> DVec3 {
        let Character { height, crouched_height, .. } = self.character;
        let feet = self.before.lerp(self.body.position, self.owed.div_duration_f64(Body::STEP));
        feet + DVec3::Y * (if self.body.is_crouched { crouched_height } else { height } - BROW)
    }

    /// Whether it is on the ground or in water, and has stopped sinking.
    pub(crate) fn has_landed(&self) -> bool {
        matches!(self.body.stance, Stance::Walking | Stance::Swimming)
            && self.before.y <= self.body.position.y
    }
}
