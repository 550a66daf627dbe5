//! Where a cell lies on the loose hierarchical grid.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec3};

use super::{Bounds, CellId, Grid, GridId, GroupId, LayerId, Settings};

/// A square of a grid, or a cube of a 3D one. Places sort row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellPlace {
    /// The grid.
    pub grid: GridId,
    /// The square's side is the grid's cell size, doubled this many times.
    pub level: u16,
    /// Its storey, in sides from the origin. Zero on a 2D grid.
    pub y: i64,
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
        let declared = &settings.grids[grid.index()];
        let size = declared.flatten(bounds.size()).max_element();
        let level =
            (0..Self::MAX_LEVEL).find(|&level| size <= side(declared, level)).unwrap_or(Self::MAX_LEVEL);
        let I64Vec3 { x, y, z } = square(declared, level, bounds.centre());
        Self { grid, level, y, z, x }
    }

    /// The middle of the square, which on a 2D grid is at the height of its origin.
    pub fn centre(&self, settings: &Settings) -> DVec3 {
        let (grid, corner) = (&settings.grids[self.grid.index()], I64Vec3::new(self.x, self.y, self.z));
        grid.origin + grid.flatten((corner.as_dvec3() + 0.5) * self.side(settings))
    }

    /// The side of the square, in metres.
    pub fn side(&self, settings: &Settings) -> f64 {
        side(&settings.grids[self.grid.index()], self.level)
    }
}

fn side(grid: &Grid, level: u16) -> f64 {
    grid.cell_size * (1_u64 << level) as f64
}

/// The coordinates of the square that holds `point`.
#[inline]
pub(super) fn square(grid: &Grid, level: u16, point: DVec3) -> I64Vec3 {
    (grid.flatten(point - grid.origin) / side(grid, level)).floor().as_i64vec3()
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
    /// Whether a server leaves it out.
    pub client_only: bool,
}

impl CellInfo<'_> {
    /// A name such as `main/L0/3,-2+night_market`, or `always` for actors that are not spatial.
    pub fn name(&self, settings: &Settings) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            match self.place {
                Some(CellPlace { grid, level, y, z, x }) => match &settings.grids[grid.index()] {
                    Grid { name, is_3d: true, .. } => write!(f, "{name}/L{level}/{x},{y},{z}")?,
                    Grid { name, .. } => write!(f, "{name}/L{level}/{x},{z}")?,
                },
                None if self.client_only => f.write_str("always/client")?,
                None => f.write_str("always")?,
            }
            self.layers.iter().try_for_each(|layer| write!(f, "+{}", settings.layers[layer.index()].name))
        })
    }
}

/// A cell, and a cell of a proxy layer that is drawn while it is not.
///
/// A proxy stands for one cell of actors, or for any number of proxies; it has their layers, and its bounds
/// hold theirs. A cell of actors may have several proxies, each for some of its actors. A proxy has at most
/// one, on a later grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct StandIn {
    /// The finer of the two.
    pub cell: CellId,
    /// The coarser.
    pub proxy: CellId,
}
