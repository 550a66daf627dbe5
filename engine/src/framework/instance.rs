//! [`Instance`]: one running game, and its tick.

use std::any::Any;
use std::fmt;
use std::time::Duration;

use cellstream_jobs::Scheduler;

use super::{Error, Game, House, NetMode, Play, Seats, Session};

/// What ties an instance to other machines.
pub(crate) trait Link: Any + Send {
    fn is_client(&self) -> bool;

    /// Comes first in a tick. An error ends the link.
    fn receive(&mut self, house: &mut House, elapsed: Duration) -> Result<(), Error>;

    /// Comes last.
    fn send(&mut self, house: &mut House, elapsed: Duration);

    /// Has its remote players leave. Dropping it tells the other ends.
    fn close(&mut self, house: &mut House);
}

/// One running game: the host's [`Game`], a session, local players and, once one is open, a current world.
///
/// ```
/// # use cellstream::framework::*;
/// # fn run(game: impl Game, jobs: &cellstream::jobs::Scheduler) -> Result<(), Error> {
/// let mut instance = Instance::new(jobs, game);
/// let seat = instance.seats_mut().add(LocalPlayer::named("one"))?;
/// instance.open("harbour")?;
/// // Once a frame:
/// instance.seats_mut().steer(seat, Input::walking([0.0, 0.0, 1.0]));
/// instance.tick(std::time::Duration::from_millis(16))?;
/// # Ok(()) }
/// ```
pub struct Instance<G> {
    pub(crate) link: Option<Box<dyn Link>>,
    pub(crate) house: House<G>,
}

impl<G: Game> Instance<G> {
    /// A standalone instance with no world, no local player and a default session.
    pub fn new(jobs: &Scheduler, game: G) -> Self {
        let (session, seats, play, mode, voyage, worlds, landed) = Default::default();
        let (jobs, net_mode) = (jobs.clone(), NetMode::Standalone);
        Self {
            link: None,
            house: House { jobs, session, seats, play, mode, voyage, worlds, landed, net_mode, game },
        }
    }

    /// Replaces the session, before any world is open.
    #[must_use]
    pub fn with_session(mut self, session: Session) -> Self {
        self.house.session = session;
        self
    }

    /// Starts a world as its authority, at once. A client leaves its server, and a server's clients reconnect.
    /// If the world cannot be opened, the current one stays.
    pub fn open(&mut self, world: &str) -> Result<(), Error> {
        let (before, worlds) = (self.house.net_mode, self.house.worlds);
        if before == NetMode::Client {
            self.house.net_mode = NetMode::Standalone;
        } else {
            self.follow_link();
        }
        let started = (&mut self.house as &mut House).start(world);
        if self.house.worlds == worlds {
            self.house.net_mode = before;
        } else {
            self.link.take_if(|link| link.is_client());
        }
        started
    }

    /// Runs a frame: receives, moves pawns, ticks the game mode and the game, updates the world, takes its events, sends,
    /// and travels. It never waits for the disk or the network, but to open a world. Online, `elapsed` must be real time.
    ///
    /// An error is told once, and the instance can tick on. A client that has lost its server keeps the world as it was.
    pub fn tick(&mut self, elapsed: Duration) -> Result<(), Error> {
        self.follow_link();
        let house: &mut House = &mut self.house;
        // With no background thread, loads are decoded here or nowhere.
        while house.jobs.background_workers() == 0 && house.jobs.pump() {}
        let bounded = elapsed.min(Duration::from_secs(3600));
        let received = self.link.as_mut().map_or(Ok(()), |link| link.receive(house, bounded));
        if received.is_err() {
            self.link.take().into_iter().for_each(|mut link| link.close(house));
        }
        let ruled = if house.net_mode == NetMode::Client { Ok(()) } else { house.rule() };
        house.crew().into_iter().for_each(|mut crew| crew.tick(elapsed));
        self.link.iter_mut().for_each(|link| link.send(house, bounded));
        house.play.iter_mut().for_each(Play::drop_unsent);
        received.and(ruled).and(house.travel(elapsed))
    }

    /// Its part in the game.
    pub fn net_mode(&self) -> NetMode {
        match &self.link {
            Some(link) if link.is_client() => NetMode::Client,
            Some(_) if self.house.seats.players.is_empty() => NetMode::DedicatedServer,
            Some(_) => NetMode::ListenServer,
            None if self.house.net_mode == NetMode::Client
                && self.house.play.is_some()
                && self.house.mode.is_none() =>
            {
                NetMode::Client
            }
            None => NetMode::Standalone,
        }
    }

    /// Whether a seamless travel is loading its next world here.
    pub fn is_travelling(&self) -> bool {
        self.house.voyage.is_some()
    }

    /// The current world, with all that plays in it.
    pub fn play(&self) -> Option<&Play> {
        self.house.play.as_ref()
    }

    /// The same, to change.
    pub fn play_mut(&mut self) -> Option<&mut Play> {
        self.house.play.as_mut()
    }

    /// The host's part.
    pub fn game(&self) -> &G {
        &self.house.game
    }

    /// The same, to change.
    pub fn game_mut(&mut self) -> &mut G {
        &mut self.house.game
    }

    /// Its local players.
    pub fn seats(&self) -> &Seats {
        &self.house.seats
    }

    /// The same, to change.
    pub fn seats_mut(&mut self) -> &mut Seats {
        &mut self.house.seats
    }

    /// Its session.
    pub fn session(&self) -> &Session {
        &self.house.session
    }

    pub(crate) fn follow_link(&mut self) {
        let net_mode = self.net_mode();
        self.house.net_mode = net_mode;
        self.house.play.iter_mut().for_each(|play| play.net_mode = net_mode);
    }
}

impl House {
    /// The authority's part of a tick, before pawns move.
    fn rule(&mut self) -> Result<(), Error> {
        let reopened = self.reopen_for_players();
        let Some(mut crew) = self.crew() else { return reopened };
        crew.follow_seats();
        reopened.and(crew.run_match())
    }
}

impl Play {
    fn drop_unsent(&mut self) {
        self.calls.clear();
        self.kicks.clear();
    }
}

impl<G> fmt::Debug for Instance<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance")
            .field("session", &self.house.session)
            .field("play", &self.house.play)
            .finish_non_exhaustive()
    }
}
