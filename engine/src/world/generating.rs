//! Generated tiles in a [`World`].

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::{Event, World};
use crate::pack::{ActorId, CellId};
use crate::procgen::{
    Atlas, Generator, GeneratorError, GeneratorId, Landmark, Maker, News, TileCache, Tract,
};
use crate::stream::{Cause, Failure, Streamer, Subject, Tiling};

/// The world's seed, and its generators.
#[derive(Debug)]
pub(super) struct Generation {
    seed: u64,
    cache: Option<TileCache>,
    /// By generator.
    atlases: Vec<Atlas>,
}

impl Generation {
    pub(super) fn new(seed: u64, cache: Option<TileCache>) -> Self {
        Self { seed, cache, atlases: Vec::new() }
    }

    /// Comes before the streamer's update. A tile waits for its survey, so that the host hears of that first.
    pub(super) fn supply(&self, streamer: &mut Streamer) {
        streamer.collect_tiles(|tract| self.atlases[tract.generator.index()].awaits(tract.tile));
    }

    /// Comes after it.
    pub(super) fn survey(&mut self, streamer: &Streamer) {
        self.atlases.iter_mut().for_each(|atlas| atlas.update(streamer));
    }

    pub(super) fn next_event(&mut self, streamer: &Streamer) -> Option<Event> {
        (0..).map(GeneratorId).zip(&mut self.atlases).find_map(|(generator, atlas)| {
            Some(match atlas.take_news()? {
                News::Surveyed(tile) => Event::Surveyed(Tract { generator, tile }),
                News::Forgotten(tile) => Event::Forgotten(Tract { generator, tile }),
                News::Failed(tile, cause) => Event::Failed(Failure::new(
                    Subject::Survey(Tract { generator, tile }),
                    cause,
                    &streamer.catalog,
                )),
            })
        })
    }

    pub(super) fn landmarks(&self) -> impl Iterator<Item = &Landmark> {
        self.atlases.iter().flat_map(Atlas::landmarks)
    }

    pub(super) fn landmarks_in(&self, tract: Tract) -> &[Landmark] {
        self.atlases.get(tract.generator.index()).map_or(&[], |atlas| atlas.landmarks_in(tract.tile))
    }

    pub(super) fn is_busy(&self) -> bool {
        self.atlases.iter().any(Atlas::is_busy)
    }

    pub(super) fn is_settled(&self) -> bool {
        self.atlases.iter().all(Atlas::is_settled)
    }
}

/// Generated tiles. [`procgen`](crate::procgen) is about making them.
impl World {
    /// Adds an endless plane of tiles, which stream as cells: from the same sources, under the same budget and with
    /// the same events.
    ///
    /// It can use the grids, layers, components and prefabs of the packs that are mounted now. This blocks while it
    /// reads the prefabs.
    ///
    /// ```
    /// use cellstream::procgen::{Landscape, Layout};
    /// use cellstream::{Source, World, jobs::Scheduler, pack::Settings};
    ///
    /// let jobs = Scheduler::builder().build()?;
    /// let mut world = World::builder(&jobs).seed(7).empty(Settings::default())?;
    /// world.add_generator(Landscape::new(Layout::named("hills")))?;
    /// world.add_source(Source::at([1e7, 0.0, 0.0]))?;
    /// world.settle(|_, _| {});
    /// assert!(world.terrain_height([1e7, 0.0, 0.0]).is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_generator(&mut self, generator: impl Generator) -> Result<GeneratorId, GeneratorError> {
        let mut maker = Maker::new(Arc::new(generator), self.settings(), self.generation.cache.clone())?;
        if self.streamer.catalog.has_owner(maker.name()) {
            return Err(GeneratorError::NameTaken(maker.name().to_string()));
        }
        while let Some(name) = maker.missing_prefab() {
            let unreadable = |cause: Cause| GeneratorError::Prefab { name: name.clone(), cause };
            let read = self.streamer.catalog.read_prefab(&name, &self.jobs, |actors, scope| {
                maker.give_prefab(name.clone(), actors, scope);
            });
            read.ok_or_else(|| GeneratorError::UnknownPrefab(name.clone()))?.map_err(unreadable)?;
        }
        let maker = Arc::new(maker.with_seed(self.generation.seed));
        self.generation.atlases.push(Atlas::new(maker.clone(), &self.jobs));
        let generator = self.streamer.add_tiling(maker, &self.jobs);
        self.owners_changed();
        Ok(generator)
    }

    /// What generated tiles follow from. [`WorldBuilder::seed`](super::WorldBuilder::seed) sets it.
    pub fn seed(&self) -> u64 {
        self.generation.seed
    }

    /// Has every generated tile leave and every landmark be forgotten, for those of another seed.
    pub(crate) fn reseed(&mut self, seed: u64) {
        if std::mem::replace(&mut self.generation.seed, seed) == seed {
            return;
        }
        for (generator, atlas) in (0..).map(GeneratorId).zip(&mut self.generation.atlases) {
            let maker = Arc::new(atlas.maker.with_seed(seed));
            self.streamer.replace_tiling(generator, maker.clone());
            atlas.restart(maker);
        }
    }

    /// The generated tile that a cell is, if it is one.
    pub fn tract_of(&self, cell: CellId) -> Option<Tract> {
        self.streamer.tract_of(cell)
    }

    /// A generated tile's cell. It has one only while a source is near, and the id then goes to another.
    pub fn cell_of(&self, tract: Tract) -> Option<CellId> {
        self.streamer.cell_of(tract)
    }

    /// Every landmark of the tiles that are [surveyed](Event::Surveyed), as it was generated.
    pub fn landmarks(&self) -> impl Iterator<Item = &Landmark> {
        self.generation.landmarks()
    }

    /// Those of one tile.
    pub fn landmarks_in(&self, tract: Tract) -> &[Landmark] {
        self.generation.landmarks_in(tract)
    }

    /// Those within `radius` of a point, in x and z.
    pub fn landmarks_near(&self, point: impl Into<DVec3>, radius: f64) -> impl Iterator<Item = &Landmark> {
        let centre = point.into().xz();
        self.generation.atlases.iter().flat_map(move |atlas| atlas.landmarks_near(centre, radius))
    }

    /// The one with this id, such as the other end of a [tie](crate::procgen::Tie).
    pub fn landmark(&self, id: ActorId) -> Option<&Landmark> {
        self.generation.atlases.iter().find_map(|atlas| atlas.landmark(id))
    }
}
