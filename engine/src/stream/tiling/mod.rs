//! Endless planes of runtime cells, whose content is made as it is wanted.
//!
//! A tile has a cell for as long as it is near a source. Selection and admission treat that like any other, and ask
//! for its content, which a background job then makes.

mod cache;
mod lanes;
mod tile;
mod window;

use std::fmt;
use std::sync::Arc;

pub use cache::{CacheStats, TileCache};
use glam::{DVec2, DVec3, Vec3Swizzles};
pub(crate) use lanes::Lanes;
pub(crate) use tile::MAX_METRES;
pub use tile::{GeneratorId, TileId, Tract};
pub(crate) use window::{Block, Window};

use super::{Cause, Made};
use crate::pack::{Bounds, CellId, GridId, LayerId};

/// How many tiles from a source are wanted at most, along x and along z, whatever its range.
pub(crate) const MAX_REACH: u32 = 64;

/// What makes the tiles of one generator under one seed.
pub(crate) trait Tiling: fmt::Debug + Send + Sync {
    /// The owner of its actors.
    fn name(&self) -> &Arc<str>;

    /// The grid and the layers of all its tiles.
    fn terms(&self) -> (GridId, &[LayerId]);

    /// In metres.
    fn tile_size(&self) -> u32;

    /// Those of a tile, unless there is none there. They are its square in x and z.
    fn bounds(&self, tile: TileId) -> Option<Bounds>;

    /// A tile's content, in the world's space. It may block, and must not panic.
    fn make(&self, tile: TileId) -> Result<Made, Cause>;
}

/// A tiling in a world.
#[derive(Debug)]
pub(super) struct Plane {
    pub tiling: Arc<dyn Tiling>,
    /// The cell of each tile near a source; none where there is no tile.
    pub window: Window<Option<CellId>>,
}

impl Plane {
    pub(super) fn grid(&self) -> GridId {
        self.tiling.terms().0
    }

    /// Those of the tiles within `radius` of `centre` along x and z, as far as the limit.
    pub(super) fn cells(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = CellId> {
        self.block(centre, DVec2::splat(radius)).tiles().filter_map(|tile| *self.window.tiles.get(&tile)?)
    }

    pub(super) fn block(&self, centre: DVec3, reach: DVec2) -> Block {
        Block::around(centre.xz(), reach, self.tiling.tile_size(), MAX_REACH)
    }

    /// The bounds of the tiles within `reach` of `centre` that have no cell, as far as the limit.
    pub(super) fn unopened(&self, centre: DVec3, reach: DVec2) -> impl Iterator<Item = Bounds> {
        let tiles = self.block(centre, reach).tiles();
        tiles.filter(|tile| !self.window.tiles.contains_key(tile)).filter_map(|tile| self.tiling.bounds(tile))
    }

    pub(super) fn is_past_the_limit(&self, reach: DVec2) -> bool {
        reach.max_element() > f64::from(MAX_REACH * self.tiling.tile_size())
    }
}
