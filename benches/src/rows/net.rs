//! A server with 64 walking clients among 100,000 actors, against the same among 10,000: the time of its tick, and what it sends.
//!
//! The small world is the middle of the large one. In both, a tenth of all actors have been changed before anybody joins, and one
//! near the players changes in each tick. The players start on a ring of 100 m, so each sees nearly all the others. One more stands
//! 520 m away, where nothing changes. Bytes are those of datagrams, with 28 each for UDP and IPv4.

use std::f32::consts::TAU;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cellstream::entity::Placement;
use cellstream::framework::{
    Body, Game, GameMode, Input, Instance, LocalPlayer, OpenError, PlayerState, Session,
};
use cellstream::glam::Vec3;
use cellstream::io::{Backend, SimulatedDisk};
use cellstream::jobs::Scheduler;
use cellstream::net::{Conditions, Dial, Limits, Listener, Network, Socket, Transport};
use cellstream::pack::Value;
use cellstream::{World, WorldBuilder};

use crate::contest::{Contest, Sample};
use crate::inputs;

const WALKERS: usize = 64;
/// A walker's lap. Each sample is one.
const TICKS: u32 = 240;

struct Arena(PathBuf);

impl Game for Arena {
    fn open(&mut self, _: &str, builder: WorldBuilder) -> Result<World, OpenError> {
        // Threads for the reads of 132 worlds would be timed too.
        let disk = Backend::Simulated(SimulatedDisk::new(Duration::ZERO, 8));
        Ok(builder.memory_budget(8 << 20).io(disk).mount(&self.0)?)
    }

    fn mode(&mut self, _: &str) -> Box<dyn GameMode> {
        Box::new(Ring)
    }
}

struct Ring;

impl GameMode for Ring {
    fn start(&mut self, _: &World, player: &PlayerState) -> Placement {
        let around = |nth: f32| Vec3::Z.rotate_y(nth / WALKERS as f32 * TAU) * 100.0;
        Placement::at(player.name.parse().map_or(Vec3::X * 520.0, around).as_dvec3())
    }
}

/// Counts what a client receives.
struct Metered(Socket, Arc<AtomicU64>);

impl Transport for Metered {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        self.0.send(to, datagram);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        // Relaxed: one thread does all.
        self.0.receive(buffer).inspect(|(len, _)| _ = self.1.fetch_add(*len as u64 + 28, Ordering::Relaxed))
    }

    fn address(&self) -> SocketAddr {
        self.0.address()
    }
}

struct Side {
    network: Network,
    server: Instance<Arena>,
    /// The one that stands is last.
    clients: Vec<(Instance<Arena>, Arc<AtomicU64>)>,
    ticks: u32,
}

struct Lap {
    tick: Duration,
    /// In a second: for the mean walker, and for the one that stands.
    bytes: [f64; 2],
    /// How many pawns are walking on the server at its end.
    walking: u64,
}

impl Side {
    fn new(actors: usize) -> Result<Self> {
        let (jobs, pack) = (
            Scheduler::builder().workers(0).background_workers(0).build()?,
            inputs::cooked(&inputs::arena(actors)?)?,
        );
        let network = Network::new(1, Conditions::default().delay(Duration::from_millis(30)));
        let (listener, session) =
            (Listener::over(network.socket()), Session::default().capacity(WALKERS + 1));
        let mut server = Instance::new(&jobs, Arena(pack.clone())).with_session(session);
        server.listen(&listener, Limits::default())?;
        server.open("arena")?;
        let world = server.play_mut().context("it is open")?.world_mut();
        for name in inputs::plain_names(actors).iter().filter(|name| name.ends_with('7')) {
            world.set_field(name, "health", "hp", &Value::F32(-1.0))?;
        }
        let client = |name: String| {
            let (mut client, bytes) = (Instance::new(&jobs, Arena(pack.clone())), Arc::default());
            client.seats_mut().add(LocalPlayer::named(name))?;
            client.connect(Dial::over(Metered(network.socket(), Arc::clone(&bytes)), listener.address()))?;
            anyhow::Ok((client, bytes))
        };
        let clients = (0..WALKERS)
            .map(|nth| nth.to_string())
            .chain(["idle".into()])
            .map(client)
            .collect::<Result<_>>()?;
        let mut side = Self { network, server, clients, ticks: 0 };
        side.lap()?;
        ensure!(side.lap()?.walking == WALKERS as u64, "not every client is walking");
        Ok(side)
    }

    fn lap(&mut self) -> Result<Lap> {
        let mut busy = Duration::ZERO;
        for _ in 0..TICKS {
            self.ticks += 1;
            self.network.advance(Body::STEP);
            let heading = self.ticks as f32 / TICKS as f32 * TAU;
            for (nth, (client, _)) in self.clients.iter_mut().enumerate() {
                let seat = client.seats().iter().find(|_| nth < WALKERS).map(|(seat, _)| seat);
                seat.into_iter().for_each(|seat| {
                    client
                        .seats_mut()
                        .steer(seat, Input::walking(Vec3::Z.rotate_y(heading)).heading(heading));
                });
                client.tick(Body::STEP)?;
            }
            let world = self.server.play_mut().context("it is open")?.world_mut();
            world.set_field(
                &format!("0,0/{}", self.ticks % 20),
                "health",
                "hp",
                &Value::F32(self.ticks as f32),
            )?;
            let start = Instant::now();
            self.server.tick(Body::STEP)?;
            busy += start.elapsed();
        }
        let seconds = (Body::STEP * TICKS).as_secs_f64();
        let rates = Vec::from_iter(
            self.clients.iter().map(|(_, bytes)| bytes.swap(0, Ordering::Relaxed) as f64 / seconds),
        );
        let bodies = self
            .server
            .play()
            .into_iter()
            .flat_map(|play| play.controllers())
            .filter_map(|(_, it)| it.body());
        let walking =
            bodies.filter(|body| body.velocity.length() > 4.0 && body.position.y.abs() < 0.01).count() as u64;
        Ok(Lap {
            tick: busy / TICKS,
            bytes: [rates[..WALKERS].iter().sum::<f64>() / WALKERS as f64, rates[WALKERS]],
            walking,
        })
    }

    fn sample(&mut self, counts_bytes: bool) -> Result<Sample> {
        let Lap { tick, bytes, walking } = self.lap()?;
        Ok(Sample { figure: if counts_bytes { bytes[0] } else { tick.as_secs_f64() * 1e6 }, answer: walking })
    }
}

struct Sizes<const BYTES: bool> {
    large: Side,
    small: Side,
}

pub(super) fn prepare<const BYTES: bool>() -> Result<Box<dyn Contest>> {
    Ok(Box::new(Sizes::<BYTES> { large: Side::new(100_000)?, small: Side::new(10_000)? }))
}

impl<const BYTES: bool> Contest for Sizes<BYTES> {
    fn ours(&mut self) -> Result<Sample> {
        self.large.sample(BYTES)
    }

    fn peer(&mut self) -> Result<Sample> {
        self.small.sample(BYTES)
    }
}

/// Prints what the client that stands is sent, in the large world.
pub fn print_idle() -> Result<()> {
    let [walker, idle] = Side::new(100_000)?.lap()?.bytes;
    println!(
        "a client among {WALKERS} that walk: {walker:.0} B/s; one that stands out of their sight: {idle:.0} B/s"
    );
    Ok(())
}
