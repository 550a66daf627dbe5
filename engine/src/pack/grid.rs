//! Grids, and sets of them.

use derive_setters::Setters;
use glam::{DVec3, Vec3Swizzles};

use super::GridId;

/// A partition of the ground plane into squares, or of space into cubes. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Grid {
    /// The name by which actors and sources choose the grid.
    pub name: String,
    /// The side of a cell at level 0. Each level doubles it.
    pub cell_size: f64,
    /// How far a source reaches.
    pub loading_range: f64,
    /// How far beyond a source's reach a cell stays wanted, once it is.
    pub unload_margin: f64,
    /// A corner that cells of every level share.
    pub origin: DVec3,
    /// Whether height counts, both for an actor's cell and for its distance from a source.
    pub is_3d: bool,
    /// Among one source's cells, those of a higher priority load first and are evicted last.
    pub priority: i32,
    /// Whether the game should wait for its cells when they are late.
    pub blocking: bool,
    /// Whether a server leaves its cells out.
    pub client_only: bool,
    /// For a proxy layer, the grids of the actors that its cells stand for.
    pub proxy_of: Option<GridSet>,
    /// The name of the place that its coordinates are in, such as an interior. Only portals lead from one to another.
    pub space: String,
}

impl Grid {
    /// Whether it is a proxy layer: its cells are drawn in place of others that are not activated.
    pub fn is_proxy(&self) -> bool {
        self.proxy_of.is_some()
    }

    /// How far beyond a source's reach a cell can stay. A wedge's margin is a box, whose corners reach further.
    pub(crate) fn widest_margin(&self) -> f64 {
        self.unload_margin * 3_f64.sqrt()
    }

    /// Leaves a vector only the axes that count on this grid.
    #[inline]
    pub fn flatten(&self, vector: DVec3) -> DVec3 {
        if self.is_3d { vector } else { vector.xz().extend(0.0).xzy() }
    }
}

/// The grid of a world that declares none.
impl Default for Grid {
    fn default() -> Self {
        Self {
            name: "main".into(),
            cell_size: 64.0,
            loading_range: 192.0,
            unload_margin: 16.0,
            origin: DVec3::ZERO,
            is_3d: false,
            priority: 0,
            blocking: false,
            client_only: false,
            proxy_of: None,
            space: "world".into(),
        }
    }
}

/// Some grids. `!set` is all the others, those of packs that are yet to be mounted included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GridSet(pub(super) u64);

impl GridSet {
    /// Every grid.
    pub const ALL: Self = Self(u64::MAX);
    /// No grid.
    pub const NONE: Self = Self(0);

    /// Whether `grid` is one of them.
    #[inline]
    pub fn contains(self, grid: GridId) -> bool {
        self.0.unbounded_shr(grid.0) & 1 == 1
    }
}

impl FromIterator<GridId> for GridSet {
    fn from_iter<I: IntoIterator<Item = GridId>>(grids: I) -> Self {
        Self(grids.into_iter().fold(0, |bits, grid| bits | 1_u64.unbounded_shl(grid.0)))
    }
}

impl std::ops::Not for GridSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl std::ops::BitAnd for GridSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
