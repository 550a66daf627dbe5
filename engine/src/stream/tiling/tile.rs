//! The coordinates of tiles.

use std::fmt;

use glam::DVec2;

/// How far from the origin tiles go along x and z, as cooked actors do.
pub(crate) const MAX_METRES: f64 = 1e9;

/// A square of a generator's plane, counted in tiles from the world's origin. It displays as `3,-2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId {
    /// Its column.
    pub x: i32,
    /// Its row.
    pub z: i32,
}

impl TileId {
    /// The one in this column and row.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The one that holds a point's x and z, where tiles are `size` metres wide.
    pub fn at(point: DVec2, size: u32) -> Self {
        let square = (point / f64::from(size)).floor().as_ivec2();
        Self::new(square.x, square.y)
    }

    /// The one that a generated actor's name starts with.
    pub fn of_actor(name: &str) -> Option<Self> {
        let (x, z) = name.split_once('/')?.0.split_once(',')?;
        Some(Self::new(x.parse().ok()?, z.parse().ok()?))
    }

    /// The whole name of its actor that is called `local` within it.
    pub fn name_of(self, local: &str) -> String {
        format!("{self}/{local}")
    }

    /// Its corner of least x and z, which is exact.
    pub(crate) fn corner(self, size: u32) -> DVec2 {
        DVec2::new(self.x.into(), self.z.into()) * f64::from(size)
    }

    pub(crate) fn is_in_world(self, size: u32) -> bool {
        self.corner(size).abs().max_element() <= MAX_METRES
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.z)
    }
}

/// Names a generator of one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeneratorId(pub(crate) u32);

impl GeneratorId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// One tile of one generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tract {
    /// Whose it is.
    pub generator: GeneratorId,
    /// Where it is.
    pub tile: TileId,
}
