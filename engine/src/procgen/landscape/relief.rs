//! The shape of a landscape's ground.

use std::ops::RangeInclusive;

use derive_setters::Setters;
use glam::DVec2;

use super::require;
use crate::procgen::{Fault, Noise};

const MAX_OCTAVES: u32 = 16;

/// Rolling ground, from fractal noise.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Relief {
    /// The lowest and the highest that the ground could be. Most of it is in the middle half.
    pub heights: RangeInclusive<f64>,
    /// How wide the largest hills are, in metres: at least 1.
    pub wavelength: f64,
    /// How many sizes of hills there are, each half as wide as the last: from 1 to 16.
    pub octaves: u32,
    /// How high each size is, as a share of the last: from 0 to 1.
    pub roughness: f64,
    /// The squares along a side of a tile, as for [`Tile::ground`](crate::procgen::Tile::ground).
    pub squares: u32,
}

/// Hills of about 60 m, with 32 squares along a tile.
impl Default for Relief {
    fn default() -> Self {
        Self { heights: -60.0..=60.0, wavelength: 800.0, octaves: 5, roughness: 0.5, squares: 32 }
    }
}

impl Relief {
    /// The height over each point, before it is sampled. It needs no tile, so it can place a player or shape
    /// another generator.
    pub fn surface(&self, seed: u64) -> impl Fn(DVec2) -> f64 + use<> {
        let Self { wavelength, octaves, roughness, .. } = *self;
        let (noise, low, high) = (Noise::new(seed, "relief"), *self.heights.start(), *self.heights.end());
        move |point| {
            let share = 0.5 + 0.5 * noise.fractal(point / wavelength, octaves, roughness);
            (low + (high - low) * share).min(high).max(low)
        }
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        require(self.wavelength >= 1.0, "the relief's `wavelength` must be at least 1 m")?;
        require((1..=MAX_OCTAVES).contains(&self.octaves), "the relief's `octaves` must be from 1 to 16")?;
        require((0.0..=1.0).contains(&self.roughness), "the relief's `roughness` must be from 0 to 1")
    }
}
