//! What outlives worlds, and the opening and closing of those.

use cellstream_jobs::Scheduler;

use super::travel::Voyage;
use super::{
    Crew, Driver, Error, Event, Game, GameMode, GameState, NetMode, Play, Readiness, Seats, Session,
};
use crate::World;

/// An instance but for its link.
pub(crate) struct House<G: ?Sized = dyn Game> {
    pub jobs: Scheduler,
    pub session: Session,
    pub seats: Seats,
    pub play: Option<Play>,
    pub(super) mode: Option<Box<dyn GameMode>>,
    /// The seamless travel that is under way.
    pub voyage: Option<Voyage>,
    /// How many worlds have been current.
    pub worlds: u32,
    /// The count as the last one was entered with no connection kept.
    pub landed: u32,
    /// What the link makes of the instance.
    pub net_mode: NetMode,
    pub game: G,
}

impl House {
    pub(crate) fn crew(&mut self) -> Option<Crew<'_>> {
        let Self { game, session, seats, play, mode, .. } = self;
        Some(Crew { game, session, seats, play: play.as_mut()?, mode })
    }

    /// Opens a world that is not the current one yet.
    pub(crate) fn build(&mut self, name: &str, seed: Option<u64>) -> Result<World, Error> {
        let builder = World::builder(&self.jobs).server(self.net_mode == NetMode::DedicatedServer);
        let world = self.game.open(name, builder.seed(seed.unwrap_or_default()));
        world.map_err(|cause| Error::Open { world: name.into(), cause })
    }

    /// Has all players leave, and ends the match.
    pub(crate) fn vacate(&mut self) {
        if let Some(mut crew) = self.crew() {
            // The world stays on show until there is another.
            crew.play.controllers.values_mut().for_each(|controller| controller.streams = None);
            Vec::from_iter(crew.play.controllers.keys().copied()).into_iter().for_each(|id| crew.leave(id));
        }
        (self.mode, self.voyage) = (None, None);
    }

    /// Makes a world the current one, with nobody in it.
    pub(crate) fn enter(&mut self, name: &str, world: World) -> Crew<'_> {
        self.vacate();
        self.crew().into_iter().for_each(|mut crew| crew.tell(Event::WorldClosing));
        let issued = self.play.take().map_or(0, |old| old.issued);
        let is_dedicated = world.is_server() && self.seats.players.is_empty();
        self.play = Some(Play {
            issued,
            is_dedicated,
            ..Play::new(name.into(), world, self.game.movement(), self.net_mode)
        });
        self.worlds += 1;
        self.landed = self.worlds;
        let mut crew = self.crew().expect("it has just got a world");
        crew.tell(Event::WorldOpened);
        crew
    }

    /// Starts a world as its authority. If that cannot be opened, the current one stays.
    pub(super) fn start(&mut self, name: &str) -> Result<(), Error> {
        let world = self.build(name, None)?;
        let mut crew = self.enter(name, world);
        let locals = crew.seat_locals();
        let mode = crew.game.mode(name);
        crew.begin(mode);
        crew.enrol_locals(locals);
        crew.run_match()
    }

    /// Opens the current world anew, as it is, if it was a dedicated server's and there is now a player to draw it for.
    pub(super) fn reopen_for_players(&mut self) -> Result<(), Error> {
        let is_due = |play: &&mut Play| play.is_dedicated && !self.seats.players.is_empty();
        let Some(play) = self.play.as_mut().filter(is_due) else { return Ok(()) };
        play.is_dedicated = false;
        let (name, save) = (play.name.clone(), play.world.snapshot());
        let mut world = self.build(&name, Some(save.seed))?;
        world.load(save).map_err(|cause| Error::Open { world: name.clone(), cause: cause.into() })?;
        self.replace_world(&name, world).tell(Event::WorldOpened);
        Ok(())
    }

    /// Exchanges the world under the players. The caller tells of the new one.
    pub(crate) fn replace_world(&mut self, name: &str, world: World) -> Crew<'_> {
        self.worlds += 1;
        let mut crew = self.crew().expect("there is a world to replace");
        crew.tell(Event::WorldClosing);
        (crew.play.name, crew.play.world, crew.play.movement) = (name.into(), world, crew.game.movement());
        for controller in crew.play.controllers.values_mut() {
            controller.streams = None;
            controller.steering.let_go();
            if controller.steering.driver != Driver::Here {
                controller.readiness = Readiness::Joined;
            }
        }
        crew
    }
}

impl Crew<'_> {
    /// From the game mode to the beginning of play.
    pub(super) fn begin(&mut self, mode: Box<dyn GameMode>) {
        *self.mode = Some(mode);
        self.tell(Event::ModeCreated);
        self.tell(Event::SessionOpened);
        self.play.state = GameState::default();
        self.tell(Event::GameStateCreated);
        self.rule(|mode, play| mode.begin_play(play));
        self.tell(Event::BeganPlay);
    }
}
