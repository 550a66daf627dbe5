//! What every machine knows of the match and of its players.

use super::{Account, SeatId};
use crate::ActorId;
use crate::persist::Facts;

/// How far a match is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Players may join, and have no pawns yet.
    #[default]
    Waiting,
    /// Each player who is ready gets a pawn.
    Playing,
    /// No more pawns are made.
    Over,
}

/// The state of a match. It starts afresh in each world.
#[derive(Clone, Debug, Default)]
pub struct GameState {
    pub(crate) phase: Phase,
    /// The game's own, such as the time that is left.
    pub values: Facts,
}

impl GameState {
    /// How far the match is.
    pub fn phase(&self) -> Phase {
        self.phase
    }
}

/// Names a player within a session, through travel and for as long as its state is parked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub(crate) u32);

/// The state of a player.
#[derive(Clone, Debug)]
pub struct PlayerState {
    pub(crate) id: PlayerId,
    /// As the player has typed it.
    pub name: String,
    /// The game's own, such as a score.
    pub values: Facts,
    pub(crate) pawn: Option<ActorId>,
    /// A client is not told.
    pub(crate) key: Option<(Account, SeatId)>,
}

impl PlayerState {
    /// Its id.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// The pawn of its controller.
    pub fn pawn(&self) -> Option<ActorId> {
        self.pawn
    }

    /// Whose it is. Only the authority knows.
    pub fn account(&self) -> Option<Account> {
        self.key.map(|(account, _)| account)
    }
}
