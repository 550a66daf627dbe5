//! Where a floor crosses the edge of a tile or of a patch, and which two such places are the same.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::scale::opposite;
use super::tile::Corner;

/// A stretch of one side of a square.
///
/// A bake marks one only where it has seen the floor go on. So two that face each other need only be told from those of
/// other storeys, and it does not matter which was baked first, or how finely.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Seam {
    /// Along the side, the lower first.
    pub ends: [u16; 2],
    pub heights: [i32; 2],
    pub side: u32,
    /// A polygon, or a gate.
    pub owner: u32,
}

impl Seam {
    pub(super) fn of(from: Corner, to: Corner, owner: u32) -> Option<Self> {
        let side = from.across.as_seam()?;
        let [low, high] = if side < 2 { [from, to] } else { [to, from] };
        let (ends, heights) = ([low, high].map(|it| it.at[side % 2]), [low.height, high.height]);
        Some(Self { ends, heights, side: side as u32, owner })
    }

    /// The stretch that it shares with one of the square beyond it, for agents this many voxels high.
    #[inline]
    pub(super) fn meets(&self, other: &Self, agent_height: f32) -> Option<[u16; 2]> {
        let shared = [self.ends[0].max(other.ends[0]), self.ends[1].min(other.ends[1])];
        let middle = f32::from(shared[0]).midpoint(shared[1].into());
        (shared[0] < shared[1]
            && other.side as usize == opposite(self.side as usize)
            && (self.height_at(middle) - other.height_at(middle)).abs() < agent_height / 2.0)
            .then_some(shared)
    }

    pub(super) fn height_at(&self, along: f32) -> f32 {
        let ([start, end], [low, high]) = (self.ends.map(f32::from), self.heights.map(|it| it as f32));
        low + (high - low) * (along - start) / (end - start).max(1.0)
    }

    /// The point this far along its side of a square.
    pub(super) fn point(&self, along: f32, square: i32) -> Vec2 {
        let across = if matches!(self.side, 1 | 2) { square as f32 } else { 0.0 };
        if self.side.is_multiple_of(2) { Vec2::new(along, across) } else { Vec2::new(across, along) }
    }
}
