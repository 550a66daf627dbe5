//! Where a cell lies on the loose hierarchical grid.

use std::fmt;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Bounds, Grid, GridId, GroupId, LayerId, Settings};

/// A square of a grid. Places sort row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellPlace {
    /// The grid.
    pub grid: GridId,
    /// The square's side is the grid's cell size, doubled this many times.
    pub level: u16,
    /// Its row, in sides from the origin.
    pub z: i64,
    /// Its column, in sides from the origin.
    pub x: i64,
}

impl CellPlace {
    pub(super) const MAX_LEVEL: u16 = 63;

    /// The place for something with these bounds: its size picks the level, and its centre the square.
    /// So it overhangs the square by at most half a side, and lying across a border costs nothing.
    pub fn of(bounds: &Bounds, grid: GridId, settings: &Settings) -> Self {
        let (size, declared) = (bounds.size().xz().max_element(), &settings.grids[grid.index()]);
        let level =
            (0..Self::MAX_LEVEL).find(|&level| size <= side(declared, level)).unwrap_or(Self::MAX_LEVEL);
        let square = (bounds.centre().xz() / side(declared, level)).floor();
        Self { grid, level, z: square.y as i64, x: square.x as i64 }
    }

    /// The middle of the square, at height zero.
    pub fn centre(&self, settings: &Settings) -> DVec3 {
        let centre = (DVec2::new(self.x as f64, self.z as f64) + 0.5) * self.side(settings);
        DVec3::new(centre.x, 0.0, centre.y)
    }

    /// The side of the square, in metres.
    pub fn side(&self, settings: &Settings) -> f64 {
        side(&settings.grids[self.grid.index()], self.level)
    }
}

fn side(grid: &Grid, level: u16) -> f64 {
    grid.cell_size * (1_u64 << level) as f64
}

/// What is known of a cell without loading it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellInfo<'a> {
    /// Its square; or `None` if its actors are not spatial.
    pub place: Option<CellPlace>,
    /// The runtime layers that all of its actors are on.
    pub layers: &'a [LayerId],
    /// The box around its actors. A source loads the cell when it reaches this.
    pub bounds: Bounds,
    /// The group that holds its actors, and needs their assets.
    pub group: GroupId,
}

impl CellInfo<'_> {
    /// A name such as `main/L0/3,-2+night_market`, or `always` for actors that are not spatial.
    pub fn name(&self, settings: &Settings) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            match self.place {
                Some(CellPlace { grid, level, z, x }) => {
                    write!(f, "{}/L{level}/{x},{z}", settings.grids[grid.index()].name)?;
                }
                None => f.write_str("always")?,
            }
            self.layers.iter().try_for_each(|layer| write!(f, "+{}", settings.layers[layer.index()].name))
        })
    }
}
