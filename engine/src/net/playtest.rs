//! A server and its clients in one process.

use std::net::SocketAddr;
use std::time::Duration;

use cellstream_jobs::Scheduler;

use super::{Conditions, Dial, Limits, Listener, Network};
use crate::framework::{Engine, Error, Game, Instance, InstanceId, LocalPlayer};

/// A dedicated server and some clients, on a [`Network`] in memory: for tests and play-testing.
///
/// ```
/// # use cellstream::{framework::*, net::*};
/// # fn test<G: Game + Default>(jobs: &cellstream::jobs::Scheduler) -> Result<(), Error> {
/// let lossy = Conditions::default().loss(0.2).delay(std::time::Duration::from_millis(200));
/// let mut test = Playtest::start(jobs, G::default, "harbour", 4, lossy)?;
/// while !test.clients.iter().all(|&client| test.engine[client].is_synchronized()) {
///     assert!(test.tick(Body::STEP).is_empty());
/// }
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Playtest<G> {
    /// It has every instance.
    pub engine: Engine<G>,
    /// The server.
    pub server: InstanceId,
    /// The clients, the oldest first.
    pub clients: Vec<InstanceId>,
    /// What they talk over.
    pub network: Network,
    address: SocketAddr,
}

impl<G: Game> Playtest<G> {
    /// Opens `world` on a server, and connects some `clients` with one player each.
    pub fn start(
        jobs: &Scheduler,
        mut game: impl FnMut() -> G,
        world: &str,
        clients: usize,
        conditions: Conditions,
    ) -> Result<Self, Error> {
        let mut test =
            Self::around(jobs, Instance::new(jobs, game()), Limits::default(), Network::new(0, conditions))?;
        test.engine[test.server].open(world)?;
        for nth in 1..=clients {
            let mut client = Instance::new(jobs, game());
            client.seats_mut().add(LocalPlayer::named(format!("player {nth}")))?;
            test.connect(client, |dial| dial)?;
        }
        Ok(test)
    }

    /// Has any instance listen on a network, with no client yet.
    pub fn around(
        jobs: &Scheduler,
        mut server: Instance<G>,
        limits: Limits,
        network: Network,
    ) -> Result<Self, Error> {
        let (listener, mut engine) = (Listener::over(network.socket()), Engine::new(jobs));
        server.listen(&listener, limits)?;
        Ok(Self {
            server: engine.add(server),
            engine,
            clients: Vec::new(),
            network,
            address: listener.address(),
        })
    }

    /// Connects another client, with the settings that `configure` gives its dial.
    pub fn connect(
        &mut self,
        mut client: Instance<G>,
        configure: impl FnOnce(Dial) -> Dial,
    ) -> Result<InstanceId, Error> {
        client.connect(configure(self.dial()))?;
        let id = self.engine.add(client);
        self.clients.push(id);
        Ok(id)
    }

    /// A new way to the server.
    pub fn dial(&self) -> Dial {
        Dial::over(self.network.socket(), self.address)
    }

    /// Lets time pass on the network, and [ticks](Engine::tick) every instance.
    #[must_use = "an instance may have failed"]
    pub fn tick(&mut self, elapsed: Duration) -> Vec<(InstanceId, Error)> {
        self.network.advance(elapsed);
        self.engine.tick(elapsed)
    }
}
