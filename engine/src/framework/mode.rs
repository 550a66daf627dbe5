//! The rules of a match, which only the authority has.

use std::time::Duration;

use glam::DVec3;

use super::{Call, Play, PlayerId, PlayerState};
use crate::entity::Placement;
use crate::gameplay::Query;
use crate::pack::GridId;
use crate::persist::StateError;
use crate::{ActorId, World};

/// How far a view may be from its controller's viewpoint by default, in metres.
const LEASH: f64 = 64.0;

/// How far around some point a client wants the state of one grid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// One of the world's.
    pub grid: GridId,
    /// Where one of the client's sources is.
    pub centre: DVec3,
    /// In metres.
    pub range: f64,
}

/// What becomes of the state of a player who leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parting {
    /// The session keeps it for the player's return.
    Park,
    /// It is forgotten.
    Drop,
}

/// Runs the match of one world, and spawns its players. Each method has a default.
pub trait GameMode: Send {
    /// Comes before any actor begins play.
    fn begin_play(&mut self, _play: &mut Play) {}

    /// Runs in each tick, after the pawns have moved.
    fn tick(&mut self, _play: &mut Play, _elapsed: Duration) {}

    /// Asked in each tick while the match is waiting. Players get their pawns once it has started.
    fn is_ready_to_start(&mut self, _play: &Play) -> bool {
        true
    }

    /// Asked in each tick of the match.
    fn is_over(&mut self, _play: &Play) -> bool {
        false
    }

    /// Where a player starts. Its machine loads the world around there before it gets a pawn.
    ///
    /// By default, players take turns at the markers that have the tag `player_start`, or else start at the origin.
    fn start(&mut self, world: &World, player: &PlayerState) -> Placement {
        let mut starts = Vec::from_iter(world.markers().find(Query::all().tags(&["player_start"])));
        starts.sort_by_key(|marker| marker.id());
        let turn = (player.id().0 as usize).checked_rem(starts.len());
        Placement::at(turn.map_or(DVec3::ZERO, |turn| starts[turn].position()))
    }

    /// The spawnable prefab that the default [`Self::spawn_pawn`] uses.
    fn pawn_prefab(&self) -> Option<&str> {
        None
    }

    /// Makes the pawn that a player's controller is to possess, or none for a spectator.
    ///
    /// By default it is an actor `pawn-N`, which is moved there if a save already has it.
    fn spawn_pawn(
        &mut self,
        play: &mut Play,
        player: PlayerId,
        at: Placement,
    ) -> Result<Option<ActorId>, StateError> {
        let (name, world) = (format!("pawn-{}", player.0), play.world_mut());
        match world.whereabouts(ActorId::named(&name)) {
            Some(_) => world.place(&name, at).map(|()| Some(ActorId::named(&name))),
            None => world.spawn(&name, self.pawn_prefab(), at).map(Some),
        }
    }

    /// Comes once a player has its controller and its state.
    fn joined(&mut self, _play: &mut Play, _player: PlayerId) {}

    /// Comes once a leaving player's controller is gone. By default the pawn that it had is destroyed, and its state parked.
    fn leaving(&mut self, play: &mut Play, _player: PlayerId, pawn: Option<ActorId>) -> Parting {
        pawn.into_iter().for_each(|pawn| play.destroy(pawn));
        Parting::Park
    }

    /// Hears of a call that the client of `player` has made on something that the player owns. Its bytes are untrusted.
    fn called(&mut self, _play: &mut Play, _call: &Call, _player: PlayerId) {}

    /// Says how much of a view a client gets the state of. `player` is the client's player whose viewpoint is nearest.
    ///
    /// By default the view is kept within 64 m of that viewpoint, and to its grid's loading range.
    fn approve_view(&mut self, play: &mut Play, player: PlayerId, view: View) -> Option<View> {
        let (eye, grid) = (
            play.controller(play.controller_of(player)?)?.viewpoint,
            &play.world().settings().grids[view.grid.index()],
        );
        let centre = if view.centre.distance(eye) <= LEASH { view.centre } else { eye };
        Some(View { centre, range: view.range.min(grid.loading_range), ..view })
    }
}

/// A match that starts at once and never ends.
#[derive(Clone, Debug, Default)]
pub struct FreeRoam {
    prefab: Option<String>,
}

impl FreeRoam {
    /// One whose pawns are made from a spawnable prefab, and are not bare actors.
    pub fn with_pawn(prefab: impl Into<String>) -> Self {
        Self { prefab: Some(prefab.into()) }
    }
}

impl GameMode for FreeRoam {
    fn pawn_prefab(&self) -> Option<&str> {
        self.prefab.as_deref()
    }
}
