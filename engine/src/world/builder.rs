//! The settings of a world, and mounting it.

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cellstream_io::Backend;
use cellstream_jobs::Scheduler;

use super::generating::Generation;
use super::keeping::Kept;
use super::pace::{Pace, Pacer};
use super::saving::Saving;
use super::walkers::Walkers;
use super::{Navigation, Populations, Viewers, World};
use crate::gameplay::Director;
use crate::pack::index::validate::validate_settings;
use crate::pack::{Pack, Settings};
use crate::paving::Paver;
use crate::persist::Persistence;
use crate::procgen::TileCache;
use crate::stream::{Cost, Empty, MountError, Options, Provider, Streamer};

/// The settings of a [`World`].
#[derive(Clone, Debug)]
#[must_use]
pub struct WorldBuilder {
    jobs: Scheduler,
    options: Options,
    pace: Pace,
    seed: u64,
    tile_cache: Option<TileCache>,
}

impl WorldBuilder {
    pub(super) fn new(jobs: &Scheduler) -> Self {
        let options = Options {
            budget: Cost { memory: 1 << 30, device: usize::MAX },
            without: Vec::new(),
            backend: Backend::Auto,
            batch: 256,
            is_server: false,
        };
        Self {
            jobs: jobs.clone(),
            options,
            pace: Pace::Time(Duration::from_millis(2)),
            seed: 0,
            tile_cache: None,
        }
    }

    /// Sets the most bytes that cells and assets may take. The default is 1 GiB.
    /// They are reserved at once, and touched as far as the pack could fill them.
    pub fn memory_budget(mut self, bytes: usize) -> Self {
        self.options.budget.memory = bytes;
        self
    }

    /// Sets the most bytes that the host's own copies of assets may take, such as on a GPU. The default is no
    /// limit. See [`World::charge`].
    pub fn device_budget(mut self, bytes: usize) -> Self {
        self.options.budget.device = bytes;
        self
    }

    /// Leaves a [class](crate::pack::ClassId) of assets out of every pack, so that none of them is ever read.
    pub fn without(mut self, class: impl Into<String>) -> Self {
        self.options.without.push(class.into());
        self
    }

    /// Sets how files are read. The default is io_uring where it works, and a thread pool elsewhere.
    pub fn io(mut self, backend: Backend) -> Self {
        self.options.backend = backend;
        self
    }

    /// Sets when [`World::next_event`] stops for the frame. The default is after 2 ms.
    pub fn pace(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    /// Sets the most actors in one [`Batch`](crate::Batch). The default is 256.
    pub fn batch_size(mut self, actors: NonZero<u32>) -> Self {
        self.options.batch = actors.get();
        self
    }

    /// Sets whether the world is a dedicated server's, which leaves out client-only grids, proxies and the
    /// class `render`.
    pub fn server(mut self, is_server: bool) -> Self {
        self.options.is_server = is_server;
        self
    }

    /// Sets what [generated tiles](World::add_generator) follow from. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps generated tiles, and the navmesh tiles that are baked while the game runs, on the disk. By default each is built again whenever it is needed.
    pub fn tile_cache(self, cache: TileCache) -> Self {
        Self { tile_cache: Some(cache), ..self }
    }

    /// Starts a world with no pack, for generators and mounts to fill.
    pub fn empty(self, settings: Settings) -> Result<World, MountError> {
        validate_settings(&settings).map_err(MountError::Settings)?;
        self.build(Empty(settings))
    }

    /// Opens the pack in `folder` and starts a world on it, with the packs that its `world.toml` mounts.
    /// Nothing loads before the first update.
    pub fn mount(self, folder: impl AsRef<Path>) -> Result<World, MountError> {
        let base = Arc::new(Pack::open(folder)?);
        let mut world = self.build(base.clone())?;
        for nested in &base.settings().mounts {
            let id = world.mount_as(&nested.name, base.open_nested(nested)?, nested.at)?;
            world.declared.push(id);
        }
        Ok(world)
    }

    /// Starts a world on an open [`Pack`], or on any other provider, and mounts no other.
    pub fn build(mut self, provider: impl Provider + 'static) -> Result<World, MountError> {
        self.options.without.extend(self.options.is_server.then(|| "render".into()));
        let batch = self.options.batch;
        let streamer = Streamer::new(Arc::new(provider), &self.jobs, self.options)?;
        let navigation = streamer.catalog.settings.nav.as_ref().map(|settings| {
            let paver = Paver::new(settings, &streamer, &self.jobs, self.tile_cache.clone());
            Box::new(Navigation { paver, walkers: Walkers::new(settings.sizes.len()) })
        });
        let generation = Generation::new(self.seed, self.tile_cache);
        let start = streamer.catalog.settings.gameplay.calendar.start.after(Duration::ZERO);
        let mut world = World {
            state: Persistence::new(&streamer.catalog.settings, &self.jobs, batch),
            systems: Default::default(),
            kept: Kept::default(),
            saving: Saving::default(),
            streamer,
            generation,
            viewers: Viewers::default(),
            tiering: None,
            populations: Populations::default(),
            director: Director::default(),
            navigation,
            pacer: Pacer::new(self.pace),
            jobs: self.jobs,
            declared: Vec::new(),
        };
        world.advance_clock(start);
        world.direct(Director::open_books);
        Ok(world)
    }
}
