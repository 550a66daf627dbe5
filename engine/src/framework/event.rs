//! What a game is told.

use super::{Call, ControllerId, Disconnection, Phase, PlayerId, SeatId};
use crate::ActorId;

/// Something that has just happened in an instance. `docs/framework.md` gives the order of a start, a join and a leave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// One of the current world's own.
    World(crate::Event),
    /// Another world is the current one. None of its actors has arrived.
    WorldOpened,
    /// The current world is about to be dropped, with no events for its actors and assets.
    WorldClosing,
    /// A local player is in this world.
    Seated(SeatId),
    /// The session has refused a local player that a client has added. Its seat is free again.
    Unseated(SeatId, String),
    /// There is a new controller. A client hears only of its own.
    ControllerCreated(ControllerId),
    /// A controller is gone.
    ControllerDestroyed(ControllerId),
    /// The world has its game mode.
    ModeCreated,
    /// The session is open to players of this world.
    SessionOpened,
    /// The game state is new.
    GameStateCreated,
    /// The game mode has begun play. Actors follow.
    BeganPlay,
    /// The server takes clients.
    Listening,
    /// The session has let in a remote player of this name, whose client is now loading the world.
    Admitted(String),
    /// A client has opened the same packs as the server.
    ClientLoaded,
    /// There is a new player state, or a parked one is back.
    PlayerJoined(PlayerId),
    /// A player is tied to a seat of its own machine.
    Linked(PlayerId, SeatId),
    /// A player's client has been sent, or has received, all the state around it.
    Replicated(PlayerId),
    /// A player's machine has loaded the world around it.
    Ready(PlayerId),
    /// A player state is gone, or parked until the player comes back.
    PlayerLeft(PlayerId),
    /// A controller has a pawn.
    Possessed(ControllerId, ActorId),
    /// It no longer has.
    Unpossessed(ControllerId, ActorId),
    /// A local player has a controller to show a HUD for.
    HudBegan(SeatId, ControllerId),
    /// That controller is about to go.
    HudEnded(SeatId, ControllerId),
    /// The match is in another phase.
    PhaseChanged(Phase),
    /// A procedure has been called: by this player's client, or else by the authority.
    Called(Call, Option<PlayerId>),
    /// A client has called a procedure on what it does not own, or no longer does.
    CallRefused(Call),
    /// The game mode allows this client to see less than it streams. Beyond that, it has the world as it was cooked.
    ViewTrimmed,
    /// The server has lost or dropped a client. Its players have left.
    ClientDropped(Disconnection),
    /// An actor that was to be kept in seamless travel is not in this world: it was not spawned, or this pack lacks its prefab.
    LeftBehind(ActorId),
}
