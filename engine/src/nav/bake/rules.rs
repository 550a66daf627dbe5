//! The settings of one size of agent, in cells and voxels.

use glam::{DVec3, IVec2};

use crate::nav::Scale;
use crate::nav::scale::NOISE;
use crate::pack::{AgentSize, NavSettings};

/// How far an outline may stray from the cells that it stands for, in cells.
const SLACK: f32 = 1.3;

#[derive(Clone, Debug)]
pub(super) struct Rules {
    /// In metres.
    pub voxel: DVec3,
    /// How many of the mesh's cells one of these is across.
    pub coarseness: i32,
    /// The side of a tile.
    pub cells: usize,
    /// The cells around a tile that can affect it, or what it knows of its neighbours' edges.
    pub halo: usize,
    pub radius: u8,
    pub height: i32,
    pub climb: i32,
    /// What the steepest floor can rise by over two cells, with its rounding.
    pub rise: i32,
    /// The cosine of that slope, and the square of its tangent.
    pub flatness: f32,
    pub steepness: f64,
    /// In cells.
    pub min_island: u32,
    /// How far an edge may be from its cracks: aside, and up or down.
    pub slack: f32,
    pub sag: f32,
}

impl Rules {
    pub(super) fn new(settings: &NavSettings, size: &AgentSize, coarseness: i32) -> Self {
        let scale = Scale::of(settings);
        let voxel = scale.voxel * DVec3::new(coarseness.into(), 1.0, coarseness.into());
        let radius = ((size.radius / voxel.x - NOISE).ceil() as u8).max(1);
        let height = (size.height / voxel.y - NOISE).ceil() as i32;
        let slope = size.max_slope.to_radians() + 1e-3;
        Self {
            voxel,
            coarseness,
            cells: (scale.tile_cells / coarseness) as usize,
            halo: usize::from(radius) + 2,
            radius,
            height,
            climb: ((size.climb / voxel.y + NOISE) as i32).min(height - 1),
            rise: (2.0 * libm::tan(slope) * voxel.x / voxel.y) as i32 + 1,
            flatness: libm::cos(slope) as f32,
            steepness: libm::tan(slope).powi(2),
            min_island: (settings.min_island / (voxel.x * voxel.z) - NOISE).ceil() as u32,
            // An edge stays within what erosion has taken, so it cannot cut a wall.
            slack: SLACK.min(0.72 * f32::from(radius)),
            // Two sides of a seam then differ by less than half of what two storeys do.
            sag: height as f32 / 5.0,
        }
    }

    /// That of a field.
    pub(super) fn side(&self) -> usize {
        self.cells + 2 * self.halo
    }

    /// The column of a cell of the tile.
    #[inline]
    pub(super) fn column(&self, x: usize, z: usize) -> usize {
        (z + self.halo) * self.side() + x + self.halo
    }

    /// That of one that may be in the halo.
    #[inline]
    pub(super) fn column_at(&self, cell: IVec2) -> usize {
        let within = cell + self.halo as i32;
        within.y as usize * self.side() + within.x as usize
    }
}
