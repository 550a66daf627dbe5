//! A model host: it drives a world, and checks every event that it takes.

use std::collections::BTreeMap;
use std::time::Duration;

use cellstream::io::{Backend, SimulatedDisk};
use cellstream::jobs::Scheduler;
use cellstream::pack::LayerId;
use cellstream::{AssetId, Event, Pace, Progress, Source, SourceId, State, Watch, World, WorldBuilder};

use crate::Site;
use crate::ledger::Ledger;

/// The simulated time that a frame takes.
pub const FRAME: Duration = Duration::from_millis(16);

/// A scheduler with no threads, on which a run repeats exactly.
pub fn inline_jobs() -> Scheduler {
    Scheduler::builder().workers(0).background_workers(0).build().unwrap()
}

/// A scheduler with threads of both kinds.
pub fn threaded_jobs() -> Scheduler {
    Scheduler::builder().workers(1).background_workers(2).build().unwrap()
}

/// A simulated disk that serves four reads at once.
pub fn disk(latency_ms: u64) -> SimulatedDisk {
    SimulatedDisk::new(Duration::from_millis(latency_ms), 4)
}

/// What is resident.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// Each actor's state, by name. Those of proxies are left out.
    pub actors: BTreeMap<String, State>,
    /// The CRC-32 of each asset's bytes, by name.
    pub assets: BTreeMap<String, u32>,
}

/// A world whose events go through a ledger. Take them only through the host's own methods.
#[derive(Debug)]
pub struct Host {
    /// The world.
    pub world: World,
    jobs: Scheduler,
    ledger: Ledger,
    sources: Vec<SourceId>,
    requested: Vec<AssetId>,
}

impl Host {
    /// Mounts the site's pack, with no limit on a frame's events unless `configure` sets one.
    pub fn mount(
        site: &Site,
        jobs: &Scheduler,
        configure: impl FnOnce(WorldBuilder) -> WorldBuilder,
    ) -> Self {
        Self::start(jobs, |builder| configure(builder).mount(site.pack()).unwrap())
    }

    /// Drives the world that `build` makes.
    pub fn start(jobs: &Scheduler, build: impl FnOnce(WorldBuilder) -> World) -> Self {
        let world = build(World::builder(jobs).memory_budget(64 << 20).pace(Pace::Events(usize::MAX)));
        Self { world, jobs: jobs.clone(), ledger: Ledger::new(), sources: Vec::new(), requested: Vec::new() }
    }

    /// Mounts it on a simulated disk and no threads.
    pub fn simulated(
        site: &Site,
        disk: SimulatedDisk,
        configure: impl FnOnce(WorldBuilder) -> WorldBuilder,
    ) -> Self {
        Self::mount(site, &inline_jobs(), |builder| configure(builder.io(Backend::Simulated(disk))))
    }

    /// Mounts it on a simulated disk that has no faults and takes no time.
    pub fn plain(site: &Site) -> Self {
        Self::simulated(site, disk(0), |builder| builder)
    }

    /// Says whether the world is a server's, whose actors have no models.
    pub fn server(mut self, is_server: bool) -> Self {
        self.ledger.draws = !is_server;
        self
    }

    /// Allows for actors that are moved, spawned or destroyed, and for saves that are loaded.
    pub fn changing(mut self) -> Self {
        self.ledger.has_whole_cells = false;
        self
    }

    /// Adds a source, which [`Self::unload`] removes.
    pub fn add(&mut self, source: Source) -> SourceId {
        *self.sources.push_mut(self.world.add_source(source).unwrap())
    }

    /// Requests a root, which [`Self::unload`] releases.
    pub fn request(&mut self, name: &str) -> AssetId {
        self.world.request(AssetId::named(name)).unwrap();
        *self.requested.push_mut(AssetId::named(name))
    }

    /// Sets a layer's own state.
    pub fn set_layer(&mut self, name: &str, state: State) {
        self.world.set_layer(self.world.settings().find_layer(name).unwrap(), state);
    }

    /// Charges the device budget for an asset that has had its event.
    pub fn charge(&mut self, id: AssetId, bytes: usize) {
        self.world.charge(id, bytes).unwrap();
        self.ledger.charge(id, bytes);
    }

    /// Discards such an asset, and returns whether it is of a kind that can be.
    pub fn discard(&mut self, id: AssetId) -> bool {
        self.world.discard(id).inspect(|()| self.ledger.discard(id)).is_ok()
    }

    /// Runs frames until the world is settled. `upload` is given each asset as it becomes ready.
    pub fn settle_uploading(&mut self, mut upload: impl FnMut(&mut Self, AssetId)) -> Vec<Event> {
        let mut events = Vec::new();
        self.update();
        while !self.world.is_settled() {
            while let Some(event) = self.next_event() {
                if let Event::AssetReady(id) = *events.push_mut(event) {
                    upload(self, id);
                }
            }
            self.update();
        }
        self.ledger.audit_at_rest(&self.world);
        events
    }

    /// Starts a frame, and takes no event.
    pub fn update(&mut self) {
        self.world.update(FRAME);
        while self.jobs.background_workers() == 0 && self.jobs.pump() {}
    }

    /// Takes one event.
    pub fn next_event(&mut self) -> Option<Event> {
        self.world.next_event().inspect(|event| self.ledger.record(&self.world, event))
    }

    /// Runs a frame, and returns its events.
    pub fn frame(&mut self) -> Vec<Event> {
        self.update();
        std::iter::from_fn(|| self.next_event()).collect()
    }

    /// Settles the world, and returns the events on the way.
    pub fn settle(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.settle_with(|_, event| events.push(event));
        events
    }

    /// Settles the world, and shows `handle` each event once it has been checked.
    pub fn settle_with(&mut self, mut handle: impl FnMut(&mut World, Event)) {
        self.world.settle(|world, event| {
            self.ledger.record(world, &event);
            handle(world, event);
        });
        self.ledger.audit_at_rest(&self.world);
    }

    /// Blocks until a watch is over.
    pub fn wait_for(&mut self, watch: Watch) -> Progress {
        self.world.wait_for(watch, |world, event| self.ledger.record(world, &event)).unwrap()
    }

    /// Blocks while a late cell blocks.
    pub fn catch_up(&mut self) {
        self.world.catch_up(|world, event| self.ledger.record(world, &event));
    }

    /// Checks that the world agrees with the events taken so far.
    pub fn audit(&self) {
        self.ledger.audit(&self.world);
    }

    /// What is resident now.
    pub fn snapshot(&self) -> Snapshot {
        let actors =
            self.world.cells().filter(|&(cell, _)| !self.world.is_proxy(cell)).flat_map(|(cell, state)| {
                self.world
                    .entities_in(cell)
                    .flat_map(|it| self.world.actor(it))
                    .map(move |actor| (actor.name().to_owned(), state))
            });
        let assets = self
            .world
            .assets()
            .map(|asset| (format!("{:?} {}", asset.kind(), asset.name()), crc32fast::hash(asset.bytes())));
        Snapshot { actors: actors.collect(), assets: assets.collect() }
    }

    /// The names of the actors in this state, sorted.
    pub fn actors(&self, state: State) -> Vec<String> {
        self.snapshot().actors.into_iter().filter(|actor| actor.1 == state).map(|actor| actor.0).collect()
    }

    /// Stops wanting anything, and checks that nothing is left.
    pub fn unload(mut self) {
        self.sources.iter().for_each(|&source| _ = self.world.remove_source(source));
        self.requested.iter().for_each(|&root| _ = self.world.release(root));
        for layer in 0..self.world.settings().layers.len() {
            self.world.set_layer(LayerId(layer as u32), State::Unloaded);
        }
        self.settle();
        let stats = self.world.stats();
        assert_eq!(self.snapshot(), Snapshot::default());
        assert_eq!(
            (stats.resident_bytes + stats.cached_bytes, stats.shortfall_bytes, self.world.failures().count()),
            (0, 0, 0)
        );
    }
}
