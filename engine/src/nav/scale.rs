//! The three lattices of a navmesh: cells, tiles of cells, and patches of tiles.
//!
//! Within the module, x and z are in cells and y is in voxels. Every corner is then a whole number, so two tiles agree
//! on their seam to the bit, however far they are from the origin.
//!
//! The origin is in the middle of a cell. So a wall at a round coordinate is not on the line between two, where rounding
//! would choose its cell, and a level and its mirror image bake alike.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::pack::{Bounds, NavSettings};

/// About the side of a patch, in metres.
const PATCH_METRES: f64 = 64.0;
/// Keys stop here, so that their neighbours' can be worked out.
const LAST_KEY: f64 = (1 << 30) as f64;
/// What rounding may have added to a whole number of cells.
pub(super) const NOISE: f64 = 1e-6;

/// Where the world's origin is, in cells.
pub(super) const ORIGIN: DVec3 = DVec3::new(0.5, 0.0, 0.5);

/// The step to the neighbour on each side. Going round anticlockwise in (x, z), side `n` comes before side `n + 1`.
pub(super) const SIDES: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

pub(super) fn opposite(side: usize) -> usize {
    (side + 2) % 4
}

macro_rules! keys {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name {
            /// Its row, from the origin.
            pub z: i32,
            /// Its column.
            pub x: i32,
        }

        impl $name {
            pub(super) fn at(IVec2 { x, y: z }: IVec2) -> Self {
                Self { x, z }
            }

            pub(super) fn xz(self) -> IVec2 {
                IVec2::new(self.x, self.z)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{},{}", self.x, self.z)
            }
        }
    )*};
}

keys! {
    /// A square that is baked and replaced as one.
    TileKey,
    /// A square of tiles, about 64 m across, that is streamed and summed up as one.
    PatchKey
}

impl PatchKey {
    pub(super) fn beside(self, side: usize) -> Self {
        Self::at(self.xz().wrapping_add(SIDES[side]))
    }
}

/// Where the tiles and patches of some settings lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// In metres.
    pub(super) voxel: DVec3,
    pub(super) tile_cells: i32,
    pub(super) patch_tiles: i32,
    /// In metres.
    margin: f64,
}

impl Scale {
    /// That of settings that pass their [check](NavSettings::check).
    pub fn of(settings: &NavSettings) -> Self {
        let NavSettings { cell_size, cell_height, tile_size, .. } = *settings;
        let tile_cells = 8 * ((tile_size / cell_size / 8.0 - NOISE).ceil() as i32).clamp(1, 64);
        let patch_tiles = ((PATCH_METRES / (f64::from(tile_cells) * cell_size)).round() as i32).clamp(1, 16);
        // A coarse bake looks furthest: a radius, which it rounds up, and two more of its double cells.
        let margin = settings.sizes.iter().map(|size| size.radius).fold(0.0, f64::max) + 6.0 * cell_size;
        Self { voxel: DVec3::new(cell_size, cell_height, cell_size), tile_cells, patch_tiles, margin }
    }

    /// The side of a tile, in metres.
    pub fn tile_size(&self) -> f64 {
        f64::from(self.tile_cells) * self.voxel.x
    }

    /// The side of a patch, in metres.
    pub fn patch_size(&self) -> f64 {
        f64::from(self.patch_cells()) * self.voxel.x
    }

    /// The tile over or under a point.
    pub fn tile_at(&self, point: DVec3) -> TileKey {
        TileKey::at(key(self.to_cells(point).xz() / f64::from(self.tile_cells)))
    }

    /// The patch that a tile is in.
    pub fn patch_of(&self, tile: TileKey) -> PatchKey {
        PatchKey::at(tile.xz().div_euclid(IVec2::splat(self.patch_tiles)))
    }

    /// A patch's tiles, row by row. There are at most 256.
    pub fn tiles_of(&self, patch: PatchKey) -> impl Iterator<Item = TileKey> + use<> {
        let first = patch.xz().wrapping_mul(IVec2::splat(self.patch_tiles));
        squares(first, first.saturating_add(IVec2::splat(self.patch_tiles - 1))).map(TileKey::at)
    }

    /// A tile's position among those of its patch.
    pub fn seat_of(&self, tile: TileKey) -> usize {
        let within = tile.xz().rem_euclid(IVec2::splat(self.patch_tiles));
        (within.y * self.patch_tiles + within.x) as usize
    }

    /// A tile's square, at a height of zero.
    pub fn tile_bounds(&self, tile: TileKey) -> Bounds {
        self.square(tile.xz(), self.tile_cells)
    }

    /// A patch's square, at a height of zero.
    pub fn patch_bounds(&self, patch: PatchKey) -> Bounds {
        self.square(patch.xz(), self.patch_cells())
    }

    /// Grows a box by as far as geometry can affect a mesh.
    pub fn with_margin(&self, bounds: Bounds) -> Bounds {
        Bounds { min: bounds.min - self.margin, max: bounds.max + self.margin }
    }

    /// The first and the last of the patches that geometry within a box can affect.
    pub fn patches_near(&self, bounds: Bounds) -> [PatchKey; 2] {
        self.tiles_near(bounds).map(|tile| self.patch_of(tile))
    }

    /// The first and the last of the tiles that it can.
    pub fn tiles_near(&self, bounds: Bounds) -> [TileKey; 2] {
        let Bounds { min, max } = self.with_margin(bounds);
        [min, max].map(|corner| self.tile_at(corner))
    }

    #[inline]
    pub(super) fn to_cells(self, metres: DVec3) -> DVec3 {
        metres / self.voxel + ORIGIN
    }

    #[inline]
    pub(super) fn to_metres(self, cells: DVec3) -> DVec3 {
        (cells - ORIGIN) * self.voxel
    }

    fn square(&self, key: IVec2, side: i32) -> Bounds {
        let [min, max] = [0.0, 1.0]
            .map(|corner| self.to_metres(((key.as_dvec2() + corner) * f64::from(side)).extend(0.0).xzy()));
        Bounds { min, max }
    }

    pub(super) fn patch_cells(&self) -> i32 {
        self.tile_cells * self.patch_tiles
    }

    /// The first corner of a patch, in cells.
    pub(super) fn origin(&self, patch: PatchKey) -> DVec2 {
        patch.xz().as_dvec2() * f64::from(self.patch_cells())
    }
}

/// The square that holds a point, which is in sides from the origin.
#[inline]
pub(super) fn key(point: DVec2) -> IVec2 {
    // `floor` is a call on processors that a build cannot assume more of.
    let point = point.max(DVec2::splat(-LAST_KEY)).min(DVec2::splat(LAST_KEY));
    let truncated = point.as_ivec2();
    truncated - IVec2::from(truncated.as_dvec2().cmpgt(point))
}

/// Those from `first` to `last`, row by row.
#[inline]
pub(super) fn squares(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}
