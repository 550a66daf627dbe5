//! A game that notes all that it is told, a world to play it in, and ways to run both.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use cellstream::entity::Placement;
use cellstream::framework::{
    Body, Controller, Error, Event, FreeRoam, Game, GameMode, Instance, InstanceId, LocalPlayer, OpenError,
    Play, PlayerId, SeatId, View,
};
use cellstream::glam::DVec3;
use cellstream::io::Backend;
use cellstream::net::{Conditions, Dial, Limits, Network, Playtest};
use cellstream::persist::StateError;
use cellstream::{ActorId, Pace, World, WorldBuilder};
use cellstream_tests::{Site, disk, inline_jobs};

pub(crate) const FAR: f64 = 5000.0;
const SETTINGS: &str = "
layer = [{ name = 'fair' }, { name = 'night' }]
schedule = [{ name = 'night', layers = ['night'], environment.weather = 'fog' }]
grid = [
    { name = 'main', cell_size = 64, loading_range = 192 },
    { name = 'dust', cell_size = 64, loading_range = 192, client_only = true },
]
component.door = { persist = true, replicate = true, fields = { hp = 'u32', label = 'string' } }
component.glow = { replicate = true, fields = { level = 'u32' } }
component.secret = { persist = true, fields = { code = 'u32' } }
";
pub(crate) const DOOR: &str = "components = { door.hp = 100, glow.level = 0, secret.code = 0 }";

/// A floor and some doors at the origin and far away, and the prefab `cart` with its `wheel`.
pub(crate) fn village() -> Site {
    let site = crate::site();
    site.write("world.toml", SETTINGS);
    site.write("prefabs/cart.toml", format!("spawnable = true\n[[actor]]\nid = 'wheel'\n{DOOR}"));
    for (name, x) in [("near", 0.0), ("far", FAR)] {
        site.write(
            &format!("actors/{name}.toml"),
            format!("id = '{name}'\nposition = [{x}, -1, 0]\nextent = [60, 1, 60]\ncollider = 'box'"),
        );
    }
    [("gate", 1.0), ("vase", 2.0), ("vault", FAR)]
        .into_iter()
        .for_each(|(name, x)| site.actor(name, x, DOOR));
    site.actor("stall", 3.0, "layers = ['fair']");
    site.actor("lamp", 4.0, "layers = ['night']");
    site.actor("mote", 5.0, "grid = 'dust'");
    site.actor("post", 6.0, "spawner = { prefab = 'cart', actor = 'guard', when.fact = 'alarm' }");
    site
}

#[derive(Clone, Debug)]
pub(crate) struct Diary {
    pub packs: BTreeMap<&'static str, PathBuf>,
    pub mode: fn() -> Box<dyn GameMode>,
    pub events: Vec<Event>,
}

impl Diary {
    /// Cooks the site, as the world `village`.
    pub(crate) fn of(site: &Site) -> Self {
        site.cook();
        Self {
            packs: [("village", site.pack())].into(),
            mode: || Box::new(FreeRoam::with_pawn("cart")),
            events: Vec::new(),
        }
    }

    /// With no pawns, and views anywhere.
    pub(crate) fn spectating(site: &Site) -> Self {
        Self { mode: || Box::new(Spectators), ..Self::of(site) }
    }

    /// An instance with these local players.
    pub(crate) fn seating(&self, players: &[&str]) -> Instance<Self> {
        let mut instance = Instance::new(&inline_jobs(), self.clone());
        players.iter().for_each(|&name| _ = instance.seats_mut().add(LocalPlayer::named(name)).unwrap());
        instance
    }

    /// The kinds of the framework's own events since the last call.
    pub(crate) fn take_kinds(&mut self) -> Vec<String> {
        let own = self.events.drain(..).filter(|event| !matches!(event, Event::World(_)));
        own.map(|event| format!("{event:?}").split('(').next().unwrap().to_owned()).collect()
    }
}

impl Game for Diary {
    fn open(&mut self, name: &str, builder: WorldBuilder) -> Result<World, OpenError> {
        let builder = builder.memory_budget(4 << 20).io(Backend::Simulated(disk(20))).pace(Pace::Events(64));
        Ok(builder.mount(self.packs.get(name).ok_or("there is no such world")?)?)
    }

    fn mode(&mut self, _: &str) -> Box<dyn GameMode> {
        (self.mode)()
    }

    fn event(&mut self, _: &mut Play, event: Event) {
        self.events.push(event);
    }
}

struct Spectators;

impl GameMode for Spectators {
    fn spawn_pawn(&mut self, _: &mut Play, _: PlayerId, _: Placement) -> Result<Option<ActorId>, StateError> {
        Ok(None)
    }

    fn approve_view(&mut self, play: &mut Play, player: PlayerId, view: View) -> Option<View> {
        play.controller_mut(play.controller_of(player)?)?.viewpoint = view.centre;
        Some(view)
    }
}

/// 20% loss and 200 ms each way, with reordering.
pub(crate) fn bad() -> Conditions {
    Conditions::default().loss(0.2).delay(Duration::from_millis(200)).jitter(Duration::from_millis(50))
}

pub(crate) fn at(x: f64) -> Placement {
    Placement::at([x, 0.0, 0.0])
}

pub(crate) fn tick(instance: &mut Instance<Diary>, ticks: usize) {
    (0..ticks).for_each(|_| instance.tick(Body::STEP).unwrap());
}

pub(crate) fn first_seat(instance: &Instance<Diary>) -> SeatId {
    instance.seats().iter().next().unwrap().0
}

/// That of the first local player.
pub(crate) fn controller(instance: &Instance<Diary>) -> &Controller {
    let id = instance.seats().get(first_seat(instance)).unwrap().controller().unwrap();
    instance.play().unwrap().controller(id).unwrap()
}

/// The names of the actors in play, sorted.
pub(crate) fn cast(world: &World) -> Vec<String> {
    let mut names =
        Vec::from_iter(world.entities().ids().iter().map(|&id| world.name_of(id).unwrap().name.to_owned()));
    names.sort();
    names
}

/// A server and its clients.
pub(crate) struct Party {
    pub test: Playtest<Diary>,
    pub diary: Diary,
    pub failures: Vec<(InstanceId, Error)>,
}

impl Party {
    pub(crate) fn dedicated(diary: Diary, conditions: Conditions) -> Self {
        Self::around(diary.seating(&[]), Limits::default(), Network::new(1, conditions))
    }

    pub(crate) fn around(server: Instance<Diary>, limits: Limits, network: Network) -> Self {
        let diary = server.game().clone();
        let mut test = Playtest::around(&inline_jobs(), server, limits, network).unwrap();
        test.engine[test.server].open("village").unwrap();
        Self { test, diary, failures: Vec::new() }
    }

    pub(crate) fn dial(&mut self, players: &[&str], configure: impl FnOnce(Dial) -> Dial) -> InstanceId {
        self.test.connect(self.diary.seating(players), configure).unwrap()
    }

    /// A client that has had the time to join.
    pub(crate) fn join(&mut self, player: &str) -> InstanceId {
        let client = self.dial(&[player], |dial| dial);
        self.settle();
        client
    }

    pub(crate) fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.failures.extend(self.test.tick(Body::STEP)));
    }

    /// Runs until every client has been answered and has loaded, a few times over.
    pub(crate) fn settle(&mut self) {
        for _ in 0..3 {
            self.run(20);
            self.test.clients.iter().for_each(|&client| self.test.engine[client].synchronize());
            let is_settled = |it: &Instance<Diary>| {
                !it.is_online() || it.is_synchronized() && it.play().unwrap().world().is_settled()
            };
            let ticks = (0..3000).take_while(|_| {
                self.run(1);
                !self.test.engine.iter().all(|(_, it)| is_settled(it))
            });
            assert!(ticks.count() < 3000, "the party does not settle");
        }
    }

    /// Why a client has lost its server.
    pub(crate) fn farewell(&mut self, client: InstanceId) -> Option<cellstream::framework::Disconnection> {
        self.settle();
        match self.failures.extract_if(.., |(id, _)| *id == client).next()? {
            (_, Error::Disconnected(reason)) => Some(reason),
            (_, other) => panic!("{other}"),
        }
    }

    pub(crate) fn server(&mut self) -> &mut Play {
        self.play(self.test.server)
    }

    pub(crate) fn play(&mut self, id: InstanceId) -> &mut Play {
        self.test.engine[id].play_mut().unwrap()
    }

    pub(crate) fn world(&mut self, id: InstanceId) -> &mut World {
        self.play(id).world_mut()
    }

    pub(crate) fn kinds(&mut self, id: InstanceId) -> Vec<String> {
        self.test.engine[id].game_mut().take_kinds()
    }

    /// Moves the viewpoint of a spectator.
    pub(crate) fn look(&mut self, client: InstanceId, x: f64) {
        let own = self.test.engine[client].play_mut().into_iter().filter_map(|play| {
            let id = play.controllers().next()?.0;
            play.controller_mut(id)
        });
        own.for_each(|controller| controller.viewpoint = DVec3::X * x);
    }
}

impl Drop for Party {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.failures.is_empty(), "{:?}", self.failures);
    }
}
