//! Rolling ground, as a formula and as a heightmap.

use std::f64::consts::TAU;

use cellstream::glam::{DVec2, DVec3};
use fastrand::Rng;

/// The side of a tile and of a cell, in metres.
pub(super) const TILE: f64 = 64.0;
/// Metres between the heightmap's samples.
pub(super) const SPACING: f64 = 4.0;
/// The ground stays within this many metres of height zero.
pub(super) const RELIEF: f64 = 40.0;

/// A sum of waves, each half as long and half as high as the one before.
#[derive(Debug)]
pub(super) struct Terrain([Wave; 5]);

#[derive(Debug)]
struct Wave {
    radians_per_metre: DVec2,
    phase: f64,
    height: f64,
}

impl Terrain {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self([1600.0, 800.0, 400.0, 200.0, 100.0].map(|length| Wave {
            radians_per_metre: DVec2::from_angle(rng.f64() * TAU) * TAU / length,
            phase: rng.f64() * TAU,
            height: length / 80.0,
        }))
    }

    /// The point of the ground at this x and z.
    pub(super) fn at(&self, place: DVec2) -> DVec3 {
        // glam's sine is the same on every system, and so is the world of a seed.
        let rise =
            |wave: &Wave| wave.height * DVec2::from_angle(wave.radians_per_metre.dot(place) + wave.phase).y;
        DVec3::new(place.x, self.0.iter().map(rise).sum(), place.y)
    }

    /// A raw heightmap of `tiles` by `tiles` from the origin.
    pub(super) fn heightmap(&self, tiles: u32) -> Vec<u8> {
        let last = tiles * (TILE / SPACING) as u32;
        let places =
            (0..=last).flat_map(|z| (0..=last).map(move |x| DVec2::new(x.into(), z.into()) * SPACING));
        let sample = |place| ((self.at(place).y / RELIEF + 1.0) / 2.0 * f64::from(u16::MAX)).round() as u16;
        places.map(sample).flat_map(u16::to_le_bytes).collect()
    }
}
