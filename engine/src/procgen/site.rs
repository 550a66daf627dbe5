//! All that a tile may depend on.

use glam::DVec2;

use super::random::{labelled, mix};
use super::{Random, TileId};

/// A seed and a square of the plane. Points of the plane are x and z in the world's space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The world's seed.
    pub seed: u64,
    /// Which square.
    pub tile: TileId,
    /// Its side, in metres.
    pub size: u32,
}

impl Site {
    /// Its corner of least x and z.
    pub fn corner(self) -> DVec2 {
        self.tile.corner(self.size)
    }

    /// Its middle.
    pub fn centre(self) -> DVec2 {
        self.corner() + f64::from(self.size) / 2.0
    }

    /// Whether a point is inside it or on its edge.
    pub fn contains(self, point: DVec2) -> bool {
        (point - self.centre()).abs().cmple(DVec2::splat(f64::from(self.size) / 2.0)).all()
    }

    /// The site this many tiles further along x and z.
    #[must_use]
    pub fn offset(self, x: i32, z: i32) -> Self {
        Self { tile: TileId::new(self.tile.x.wrapping_add(x), self.tile.z.wrapping_add(z)), ..self }
    }

    /// Starts its numbers for one purpose. What is drawn under one label changes nothing under another.
    pub fn random(self, label: &str) -> Random {
        let TileId { x, z } = self.tile;
        Random(mix(
            labelled(self.seed, label),
            u64::from(x.cast_unsigned()) << 32 | u64::from(z.cast_unsigned()),
        ))
    }

    /// Draws a point inside it.
    pub fn point(self, random: &mut Random) -> DVec2 {
        self.corner() + DVec2::new(random.unit(), random.unit()) * f64::from(self.size)
    }
}
