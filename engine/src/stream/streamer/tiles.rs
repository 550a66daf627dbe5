//! Gives the tiles near sources their cells, and has the content of those that are wanted made.

use std::mem::take;
use std::sync::Arc;

use cellstream_jobs::Scheduler;
use foldhash::HashMap;
use glam::{DAffine3, DVec2};

use super::Streamer;
use crate::pack::CellId;
use crate::stream::catalog::Plot;
use crate::stream::tiling::{Block, GeneratorId, Lanes, Plane, Tiling, Tract, Window};
use crate::stream::{Cause, Made};

#[derive(Debug, Default)]
pub(super) struct Tiler {
    /// Of each cell that is open or leaving.
    tracts: HashMap<CellId, Tract>,
    /// The closed cells that are still resident. Their tiles wait, or an actor could be there twice.
    leaving: HashMap<Tract, CellId>,
    lanes: Lanes<CellId, Result<Made, Cause>>,
    /// Scratch.
    blocks: Vec<Block>,
}

impl Streamer {
    /// Its name must be [free](crate::stream::catalog::Catalog::has_owner).
    pub(crate) fn add_tiling(&mut self, tiling: Arc<dyn Tiling>, jobs: &Scheduler) -> GeneratorId {
        let planes = &mut self.catalog.runtime.planes;
        if planes.is_empty() {
            self.tiler.lanes = Lanes::new(jobs);
        }
        planes.push(Plane { tiling, window: Window::default() });
        self.sources.changed = true;
        GeneratorId(planes.len() as u32 - 1)
    }

    /// Has all of a generator's tiles leave, for those of another tiling of the same name.
    pub(crate) fn replace_tiling(&mut self, generator: GeneratorId, tiling: Arc<dyn Tiling>) {
        let mut tiler = take(&mut self.tiler);
        tiler.blocks.clear();
        tiler.follow(generator, self);
        self.catalog.runtime.planes[generator.index()].tiling = tiling;
        (self.tiler, self.sources.changed) = (tiler, true);
    }

    /// The one that owns actors under this name.
    pub(crate) fn tiling(&self, name: &str) -> Option<Arc<dyn Tiling>> {
        self.catalog
            .runtime
            .planes
            .iter()
            .map(|plane| &plane.tiling)
            .find(|tiling| **tiling.name() == *name)
            .cloned()
    }

    pub(crate) fn tract_of(&self, cell: CellId) -> Option<Tract> {
        self.tiler.tracts.get(&cell).copied()
    }

    pub(crate) fn cell_of(&self, tract: Tract) -> Option<CellId> {
        *self.catalog.runtime.planes.get(tract.generator.index())?.window.tiles.get(&tract.tile)?
    }

    /// Supplies the tiles that have been made, but for those that `waits` holds back.
    pub(crate) fn collect_tiles(&mut self, waits: impl Fn(Tract) -> bool) {
        while let Some((cell, content)) = self.tiler.lanes.take(|cell| !waits(self.tiler.tracts[&cell])) {
            self.supply_cell(cell, content);
        }
    }

    /// Opens the cells of the tiles that sources have come near, and closes those that they have left behind.
    /// No cell id may be used again between [`Self::forget_stale`] and this.
    pub(super) fn place_tiles(&mut self) {
        if self.catalog.runtime.planes.is_empty() {
            return;
        }
        let mut tiler = take(&mut self.tiler);
        for (_, cell) in tiler.leaving.extract_if(|_, cell| !self.is_lingering(*cell)) {
            tiler.tracts.remove(&cell);
        }
        let has_moved = self.sources.changed;
        for generator in (0..self.catalog.runtime.planes.len() as u32).map(GeneratorId).filter(|_| has_moved)
        {
            let (plane, blocks) = (&self.catalog.runtime.planes[generator.index()], &mut tiler.blocks);
            blocks.clear();
            self.for_each_reach(|grid, centre, radius| {
                blocks.extend((grid == plane.grid()).then(|| plane.block(centre, DVec2::splat(radius))));
            });
            tiler.follow(generator, self);
        }
        self.tiler = tiler;
    }

    /// Starts to make the most urgent tiles, and calls off those that are no longer wanted.
    pub(super) fn order_tiles(&mut self) {
        let mut lanes = take(&mut self.tiler.lanes);
        let (Tiler { tracts, leaving, .. }, planes) = (&self.tiler, &self.catalog.runtime.planes);
        lanes.retain(|cell| self.is_asked(cell));
        for (cell, &tract) in self.asked_cells().filter_map(|cell| Some((cell, tracts.get(&cell)?))) {
            if !lanes.has_room() {
                break;
            }
            if !lanes.has(cell) && !leaving.contains_key(&tract) {
                let tiling = planes[tract.generator.index()].tiling.clone();
                lanes.start(cell, move || tiling.make(tract.tile));
            }
        }
        self.tiler.lanes = lanes;
    }

    fn is_lingering(&self, cell: CellId) -> bool {
        self.is_wanted(cell) || self.residency.group(self.catalog.group_of(cell)).is_some()
    }
}

impl Tiler {
    /// Moves a generator's window to [`Self::blocks`].
    fn follow(&mut self, generator: GeneratorId, streamer: &mut Streamer) {
        let Self { tracts, leaving, lanes, blocks } = self;
        let mut planes = take(&mut streamer.catalog.runtime.planes);
        let Plane { tiling, window } = &mut planes[generator.index()];
        let ((grid, layers), logic) = (tiling.terms(), streamer.catalog.settings.layer_logic);
        window.follow(
            blocks,
            &mut (&mut *streamer, tracts),
            |(streamer, tracts), tile, cell| {
                let Some(cell) = cell else { return };
                lanes.retain(|other| other != cell);
                // While another cell of the tile is leaving, this one has no content.
                if *leaving.entry(Tract { generator, tile }).or_insert(cell) != cell {
                    tracts.remove(&cell);
                }
                streamer.close_cell(cell);
            },
            |(streamer, tracts), tile| {
                let cell = streamer.open_cell(&Plot {
                    bounds: tiling.bounds(tile)?,
                    name: &tile.to_string(),
                    owner: tiling.name(),
                    mount: None,
                    grid: Some(grid),
                    layers,
                    logic,
                    to_world: DAffine3::IDENTITY,
                    is_loose: false,
                });
                tracts.insert(cell, Tract { generator, tile });
                Some(cell)
            },
        );
        streamer.catalog.runtime.planes = planes;
    }
}
