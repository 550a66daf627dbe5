//! Endless grids of runtime cells, whose content is made as it is wanted.

use std::fmt;

use glam::I64Vec2;

use super::{Cause, Made};
use crate::pack::{Bounds, GridId, LayerId};

/// What makes the tiles of one generator under one seed.
pub(crate) trait Tiling: fmt::Debug + Send + Sync {
    /// The owner of its actors.
    fn name(&self) -> &str;

    /// The grid and the layers of all its tiles.
    fn terms(&self) -> (GridId, &[LayerId]);

    /// Those of a tile, unless there is none there.
    fn bounds(&self, tile: I64Vec2) -> Option<Bounds>;

    /// The tile that would hold the actor of this name.
    fn tile_of(&self, actor: &str) -> Option<I64Vec2>;

    /// A tile's content, in the world's space. It may block.
    fn make(&self, tile: I64Vec2) -> Result<Made, Cause>;
}
