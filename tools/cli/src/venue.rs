//! Where a command's world runs: alone, or in the instance of a client.

use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use cellstream::entity::Placement;
use cellstream::framework::{self, Game, GameMode, Instance, LocalPlayer, OpenError, Play, PlayerId, View};
use cellstream::jobs::Scheduler;
use cellstream::net::Dial;
use cellstream::persist::StateError;
use cellstream::{ActorId, Event, Source, World, WorldBuilder};

use crate::console::tell;
use crate::error::{Error, Result};

/// The furthest that `serve` lets a client see, in metres.
const RANGE: f64 = 4096.0;
/// The time between two ticks of a client that waits.
const NAP: Duration = Duration::from_millis(2);

#[derive(Debug)]
pub(crate) enum Venue {
    Alone(Box<World>),
    Joined(Box<Guest>),
}

impl Deref for Venue {
    type Target = World;

    fn deref(&self) -> &World {
        match self {
            Self::Alone(world) => world,
            Self::Joined(guest) => guest.instance.play().expect(JOINED).world(),
        }
    }
}

impl DerefMut for Venue {
    fn deref_mut(&mut self) -> &mut World {
        match self {
            Self::Alone(world) => world,
            Self::Joined(guest) => guest.instance.play_mut().expect(JOINED).world_mut(),
        }
    }
}

const JOINED: &str = "a guest has joined, and keeps its world";

/// The game of `serve` and `join`: one world that has been built beforehand, and players who only look.
#[derive(Debug)]
pub(crate) struct Gallery {
    world: Option<World>,
    /// The world's, until the command takes them.
    pub events: Vec<Event>,
}

impl Gallery {
    pub(crate) fn instance(venue: Venue, jobs: &Scheduler) -> Instance<Self> {
        let world = if let Venue::Alone(world) = venue { Some(*world) } else { None };
        Instance::new(jobs, Self { world, events: Vec::new() })
    }
}

impl Game for Gallery {
    fn open(&mut self, _: &str, _: WorldBuilder) -> std::result::Result<World, OpenError> {
        Ok(self.world.take().ok_or("the server has travelled, and this command has only one pack")?)
    }

    fn mode(&mut self, _: &str) -> Box<dyn GameMode> {
        Box::new(Sightseeing)
    }

    fn event(&mut self, play: &mut Play, event: framework::Event) {
        match event {
            framework::Event::World(event) => self.events.push(event),
            // A script's own sources are its viewpoints.
            framework::Event::ControllerCreated(id) => {
                play.controller_mut(id).into_iter().for_each(|it| it.source = None);
            }
            framework::Event::Admitted(name) => {
                tell::note(format_args!("`{name}` is joining"));
            }
            framework::Event::ClientDropped(reason) => {
                tell::note(format_args!("a client is gone: {reason}"));
            }
            framework::Event::ViewTrimmed => {
                tell::note("the server shows less than the sources reach; the rest is as it was cooked");
            }
            _ => {}
        }
    }
}

struct Sightseeing;

impl GameMode for Sightseeing {
    fn spawn_pawn(
        &mut self,
        _: &mut Play,
        _: PlayerId,
        _: Placement,
    ) -> std::result::Result<Option<ActorId>, StateError> {
        Ok(None)
    }

    fn approve_view(&mut self, play: &mut Play, player: PlayerId, mut view: View) -> Option<View> {
        let controller = play.controller_mut(play.controller_of(player)?)?;
        (controller.viewpoint, controller.source) = (view.centre, Some(Source::at(view.centre)));
        view.range = view.range.min(RANGE);
        Some(view)
    }
}

/// A client, which ticks in real time.
#[derive(Debug)]
pub(crate) struct Guest {
    pub instance: Instance<Gallery>,
    ticked: Instant,
    /// Why it has no server any more.
    pub lost: Option<Error>,
}

impl Guest {
    /// Blocks until it has the server's state.
    pub(crate) fn join(mut instance: Instance<Gallery>, name: &str, dial: Dial) -> Result<Self> {
        instance.seats_mut().add(LocalPlayer::named(name))?;
        instance.connect(dial)?;
        let mut guest = Self { instance, ticked: Instant::now(), lost: None };
        guest.settle();
        guest.lost.take().map_or(Ok(guest), Err)
    }

    /// Ticks once `least` has passed since the last tick.
    pub(crate) fn tick(&mut self, least: Duration) {
        std::thread::sleep(least.saturating_sub(self.ticked.elapsed()));
        let elapsed = std::mem::replace(&mut self.ticked, Instant::now()).elapsed();
        self.lost = self.lost.take().or(self.instance.tick(elapsed).err().map(Error::from));
    }

    pub(crate) fn settle(&mut self) {
        self.instance.synchronize();
        let is_settled = |it: &Instance<Gallery>| {
            it.is_synchronized() && it.play().is_some_and(|play| play.world().is_settled())
        };
        while self.lost.is_none() && !is_settled(&self.instance) {
            self.tick(NAP);
        }
    }
}
