//! How pawns move: the trait that a host's physics can implement, and the character that is used otherwise.

mod character;
mod input;
mod solids;

use std::time::Duration;

pub use character::Character;
use glam::DVec3;
pub use input::Input;
pub(crate) use input::Move;

use crate::entity::Placement;
use crate::{ActorId, Event, World};

/// What carries a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stance {
    /// It has been put where it is. It makes its first step once the cells around it are in play.
    Placed,
    /// The ground.
    Walking,
    /// Nothing.
    Falling,
    /// Water.
    Swimming,
}

/// All that a pawn's next step depends on, beside its input and the world. It is what a server corrects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Where its feet are.
    pub position: DVec3,
    /// In metres a second.
    pub velocity: DVec3,
    /// Its turn about y, in radians. At zero it faces +z.
    pub heading: f32,
    /// What carries it.
    pub stance: Stance,
    /// Whether it has ducked.
    pub is_crouched: bool,
}

impl Body {
    /// The time of one step, on every machine.
    pub const STEP: Duration = Duration::from_nanos(1_000_000_000 / 60);

    /// One that has just been placed.
    pub fn at(placement: &Placement) -> Self {
        let (position, ahead) = (placement.position, placement.basis.z_axis);
        let heading = libm::atan2f(ahead.x, ahead.z);
        Self { position, velocity: DVec3::ZERO, heading, stance: Stance::Placed, is_crouched: false }
    }

    /// The way that it faces, along the ground.
    pub fn facing(&self) -> DVec3 {
        let (x, z) = libm::sincos(self.heading.into());
        DVec3::new(x, 0.0, z)
    }

    /// Whether a pawn at `placement` shows this body.
    pub(super) fn is_at(&self, placement: &Placement) -> bool {
        self.position == placement.position && Self::at(placement).facing().abs_diff_eq(self.facing(), 1e-5)
    }

    /// Whether its numbers are finite, and fit a message.
    pub(crate) fn is_sound(&self) -> bool {
        let is_near = |vector: DVec3| vector.abs().cmplt(DVec3::splat(1e15)).all();
        is_near(self.position) && is_near(self.velocity) && self.heading.is_finite()
    }
}

/// Moves the pawns of one world.
///
/// A client makes its moves again after each correction, so a step must follow from its arguments alone.
pub trait Movement: Send {
    /// Moves a pawn's body on by [`Body::STEP`]. The pawn is in play. A result that is not finite is discarded.
    fn step(&mut self, world: &World, pawn: ActorId, body: &mut Body, input: &Input);

    /// Hears of each of the world's events, before the game does.
    fn hear(&mut self, _world: &World, _event: &Event) {}

    /// Comes after each frame's events, to follow the actors that have [moved](crate::entity::Entities::moved).
    fn follow(&mut self, _world: &World) {}
}
