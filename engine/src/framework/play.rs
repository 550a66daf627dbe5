//! The current world of an instance, with all that plays in it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Duration;

use super::ownership::Owners;
use super::{
    Call, Controller, ControllerId, Driver, Error, Event, GameState, Movement, NetMode, Owner, PlayerId,
    PlayerState, Travel,
};
use crate::persist::ActorName;
use crate::{ActorId, World};

/// A world with its game state, players and controllers: what a [`Game`](super::Game) and a
/// [`GameMode`](super::GameMode) work on.
pub struct Play {
    pub(crate) world: World,
    pub(crate) name: String,
    pub(crate) net_mode: NetMode,
    pub(crate) state: GameState,
    pub(crate) players: BTreeMap<PlayerId, PlayerState>,
    pub(crate) controllers: BTreeMap<ControllerId, Controller>,
    pub(crate) owners: Owners,
    pub(crate) events: VecDeque<Event>,
    /// Those that are to be sent: each to the client of one controller, or else to all the other ends.
    pub(crate) calls: Vec<(Call, Option<ControllerId>)>,
    pub(crate) kicks: Vec<(PlayerId, String)>,
    pub(super) restarts: Vec<PlayerId>,
    pub(super) travel: Option<Travel>,
    pub(super) movement: Box<dyn Movement>,
    /// The time that pawns have yet to step through.
    pub(super) unstepped: Duration,
    /// How many controllers the instance has made.
    pub(super) issued: u32,
    /// The world was opened for no local player, with nothing to draw.
    pub(super) is_dedicated: bool,
}

/// The world and the match.
impl Play {
    pub(super) fn new(name: String, world: World, movement: Box<dyn Movement>, net_mode: NetMode) -> Self {
        let (state, players, controllers, owners, events, calls, kicks, restarts) = Default::default();
        let (travel, unstepped, issued, is_dedicated) = Default::default();
        Self {
            world,
            name,
            net_mode,
            state,
            players,
            controllers,
            owners,
            events,
            calls,
            kicks,
            restarts,
            travel,
            movement,
            unstepped,
            issued,
            is_dedicated,
        }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, to change. The instance updates it, and takes its events.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The name by which the world was opened.
    pub fn world_name(&self) -> &str {
        &self.name
    }

    /// The instance's part in the game.
    pub fn net_mode(&self) -> NetMode {
        self.net_mode
    }

    /// The state of the match.
    pub fn state(&self) -> &GameState {
        &self.state
    }

    /// The same, for the authority to change.
    pub fn state_mut(&mut self) -> &mut GameState {
        &mut self.state
    }

    /// Has the instance leave for another world as this tick ends, with its clients.
    pub fn travel(&mut self, travel: Travel) -> Result<(), Error> {
        self.require_authority().map(|()| self.travel = Some(travel))
    }

    pub(super) fn require_authority(&self) -> Result<(), Error> {
        if self.net_mode == NetMode::Client { Err(Error::NotAuthority) } else { Ok(()) }
    }

    /// Destroys an actor, unless it is gone or is terrain.
    pub(super) fn destroy(&mut self, actor: ActorId) {
        if let Some([owner, name]) = self.world.name_of(actor).map(|it| [it.owner, it.name].map(String::from))
        {
            let _ = self.world.destroy(ActorName::owned(&owner, &name));
        }
    }
}

/// Players.
impl Play {
    /// The state of every player, near or far.
    pub fn players(&self) -> impl Iterator<Item = &PlayerState> {
        self.players.values()
    }

    /// That of one.
    pub fn player(&self, id: PlayerId) -> Option<&PlayerState> {
        self.players.get(&id)
    }

    /// The same, for the authority to change.
    pub fn player_mut(&mut self, id: PlayerId) -> Option<&mut PlayerState> {
        self.players.get_mut(&id)
    }

    /// Has the game mode give a player a new start and a new pawn, in the next tick.
    pub fn restart(&mut self, player: PlayerId) -> Result<(), Error> {
        self.require_player(player).map(|()| self.restarts.push(player))
    }

    /// Drops the client of a remote player as this tick ends, with all its players, and tells it why.
    pub fn kick(&mut self, player: PlayerId, reason: impl Into<String>) -> Result<(), Error> {
        self.require_player(player).map(|()| self.kicks.push((player, reason.into())))
    }

    fn require_player(&self, player: PlayerId) -> Result<(), Error> {
        self.require_authority().and(self.player(player).map(drop).ok_or(Error::NoPlayer))
    }
}

/// Controllers.
impl Play {
    /// Each that this machine has.
    pub fn controllers(&self) -> impl Iterator<Item = (ControllerId, &Controller)> {
        self.controllers.iter().map(|(&id, controller)| (id, controller))
    }

    /// One of them.
    pub fn controller(&self, id: ControllerId) -> Option<&Controller> {
        self.controllers.get(&id)
    }

    /// The same, to change.
    pub fn controller_mut(&mut self, id: ControllerId) -> Option<&mut Controller> {
        self.controllers.get_mut(&id)
    }

    /// The id of a player's controller.
    pub fn controller_of(&self, player: PlayerId) -> Option<ControllerId> {
        self.controllers().find(|(_, it)| it.player == Some(player)).map(|(id, _)| id)
    }

    /// Adds a controller that the game steers.
    pub fn add_ai(&mut self) -> Result<ControllerId, Error> {
        self.require_authority().map(|()| self.add_controller(Controller::new(Driver::Here, None)))
    }

    /// Destroys such a controller, and leaves its pawn.
    pub fn remove_ai(&mut self, id: ControllerId) -> Result<(), Error> {
        self.controller(id).filter(|it| it.seat.is_none()).ok_or(Error::NoController)?;
        self.remove_controller(id);
        Ok(())
    }

    /// Has a controller steer and own an actor, which is taken from any other. It lets go when the actor is destroyed.
    pub fn possess(&mut self, id: ControllerId, pawn: ActorId) -> Result<(), Error> {
        self.require_authority()?;
        self.controller(id).ok_or(Error::NoController)?;
        self.world.whereabouts(pawn).ok_or(Error::NoActor)?;
        let rival = self.controllers().find(|&(other, it)| other != id && it.pawn == Some(pawn));
        rival.map(|(rival, _)| rival).into_iter().for_each(|rival| self.set_pawn(rival, None));
        self.set_pawn(id, Some(pawn));
        Ok(())
    }

    /// Has a controller let go of its pawn, and returns that.
    pub fn unpossess(&mut self, id: ControllerId) -> Result<Option<ActorId>, Error> {
        self.require_authority()?;
        let pawn = self.controller(id).ok_or(Error::NoController)?.pawn;
        self.set_pawn(id, None);
        Ok(pawn)
    }

    pub(super) fn add_controller(&mut self, controller: Controller) -> ControllerId {
        let id = ControllerId(self.issued);
        self.issued += 1;
        self.insert_controller(id, controller);
        id
    }

    pub(crate) fn insert_controller(&mut self, id: ControllerId, controller: Controller) {
        self.controllers.insert(id, controller);
        self.events.push_back(Event::ControllerCreated(id));
    }

    pub(super) fn remove_controller(&mut self, id: ControllerId) {
        self.set_pawn(id, None);
        let Some(controller) = self.controllers.remove(&id) else { return };
        controller.streams.into_iter().for_each(|source| _ = self.world.remove_source(source));
        self.owners.disown(Owner::Controller(id));
        self.events.push_back(Event::ControllerDestroyed(id));
    }

    pub(crate) fn set_pawn(&mut self, id: ControllerId, pawn: Option<ActorId>) {
        let Some(controller) = self.controllers.get_mut(&id).filter(|it| it.pawn != pawn) else { return };
        controller.steering.let_go();
        if let Some(old) = std::mem::replace(&mut controller.pawn, pawn) {
            self.owners.set(old, None);
            self.events.push_back(Event::Unpossessed(id, old));
        }
        if let Some(pawn) = pawn {
            controller.start = None;
            self.owners.set(pawn, Some(Owner::Controller(id)));
            self.events.push_back(Event::Possessed(id, pawn));
        }
        controller
            .player
            .and_then(|player| self.players.get_mut(&player))
            .into_iter()
            .for_each(|it| it.pawn = pawn);
    }
}

impl fmt::Debug for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Play")
            .field("world", &self.name)
            .field("players", &self.players)
            .finish_non_exhaustive()
    }
}
