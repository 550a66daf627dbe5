//! Rolling ground, cut into one plain mesh for each tile.

use std::f64::consts::TAU;
use std::fmt;

use cellstream::glam::{DVec2, DVec3};
use fastrand::Rng;

/// The side of a tile and of a cell, in metres.
pub(super) const TILE: f64 = 64.0;
/// Quads along a tile's side.
const QUADS: u32 = 16;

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

    /// An OBJ file of the tile around `centre`, relative to the ground there.
    pub(super) fn mesh(&self, centre: DVec2) -> impl fmt::Display {
        let lattice = |side: u32| (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)));
        fmt::from_fn(move |f| {
            let origin = self.at(centre);
            for (x, z) in lattice(QUADS + 1) {
                let offset = (DVec2::new(x.into(), z.into()) / f64::from(QUADS) - 0.5) * TILE;
                let DVec3 { x, y, z } = self.at(centre + offset) - origin;
                writeln!(f, "v {x} {y:.3} {z}")?;
            }
            for (x, z) in lattice(QUADS) {
                let [near, far] = [z, z + 1].map(|row| 1 + row * (QUADS + 1) + x);
                writeln!(f, "f {near} {far} {} {}", far + 1, near + 1)?;
            }
            Ok(())
        })
    }
}
