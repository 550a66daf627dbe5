//! The will behind a pawn: a player's, or the game's.

use glam::DVec3;

use super::pawns::Steering;
use super::{Body, Driver, Input, PlayerId, SeatId};
use crate::entity::Placement;
use crate::persist::Facts;
use crate::{ActorId, Source, SourceId};

/// Names a controller until it is destroyed, through seamless travel too. An instance never uses it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ControllerId(pub(crate) u32);

/// How far the machine of a controller's player is with the current world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Readiness {
    Joined,
    /// It has the state around the player.
    Replicated,
    /// It has loaded the cells too.
    Ready,
}

/// Possesses a pawn. The authority has all controllers, and a client only those of its own players.
#[derive(Debug)]
pub struct Controller {
    /// Where it looks from: at its pawn, or else where the game or its start has put it.
    pub viewpoint: DVec3,
    /// What it streams around its viewpoint, on this machine. A player's has a default source, and an AI's none.
    pub source: Option<Source>,
    /// What it asks of its pawn. The game sets an AI's, and a player's comes from its seat or its client.
    pub input: Input,
    /// What the authority tells this player alone, such as an inventory.
    pub values: Facts,
    pub(crate) player: Option<PlayerId>,
    /// On the player's own machine.
    pub(crate) seat: Option<SeatId>,
    pub(crate) pawn: Option<ActorId>,
    pub(crate) steering: Steering,
    pub(super) streams: Option<SourceId>,
    pub(crate) readiness: Readiness,
    /// The game mode is to give it a pawn, here.
    pub(super) start: Option<Placement>,
}

impl Controller {
    pub(crate) fn new(driver: Driver, seat: Option<SeatId>) -> Self {
        Self {
            viewpoint: DVec3::ZERO,
            source: seat.map(|_| Source::at(DVec3::ZERO)),
            input: Input::default(),
            values: Facts::default(),
            player: None,
            seat,
            pawn: None,
            steering: Steering::new(driver),
            streams: None,
            readiness: Readiness::Joined,
            start: None,
        }
    }

    /// Its player; `None` for an AI.
    pub fn player(&self) -> Option<PlayerId> {
        self.player
    }

    /// Its player's seat, if that is at this machine.
    pub fn local_seat(&self) -> Option<SeatId> {
        self.seat.filter(|_| self.steering.driver != Driver::Remote)
    }

    /// What it possesses.
    pub fn pawn(&self) -> Option<ActorId> {
        self.pawn
    }

    /// How its pawn moves: in truth on the authority, and as predicted on a client.
    pub fn body(&self) -> Option<&Body> {
        self.steering.body.as_ref()
    }

    /// Adds to that body's velocity, unless the sum is impossible. A client's push is corrected.
    ///
    /// To put a pawn elsewhere, use [`World::place`](crate::World::place).
    pub fn push(&mut self, velocity: DVec3) {
        let pushed = self.body().map(|&body| Body { velocity: body.velocity + velocity, ..body });
        self.steering.body = pushed.filter(Body::is_sound).or(self.steering.body);
    }

    /// Where to draw its pawn and put its camera: between the last two steps, and with corrections eased in.
    pub fn eye(&self) -> DVec3 {
        self.body().map_or(self.viewpoint, |body| body.position + self.steering.lag + self.steering.error)
    }

    /// The world's id for its source, once it has been added in a tick.
    pub fn source_id(&self) -> Option<SourceId> {
        self.streams
    }
}
