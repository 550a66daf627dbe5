//! Gradient noise (Perlin, "Improving Noise", 2002) over hashed integer coordinates.
//!
//! It has no table and so no period, and uses only the operations that IEEE 754 rounds alike everywhere.

use std::f64::consts::{FRAC_1_SQRT_2 as SLANT, SQRT_2};

use glam::{DVec2, I64Vec2};

use super::random::{labelled, mix};

const GRADIENTS: [[f64; 2]; 8] = [
    [1.0, 0.0],
    [SLANT, SLANT],
    [0.0, 1.0],
    [-SLANT, SLANT],
    [-1.0, 0.0],
    [-SLANT, -SLANT],
    [0.0, -1.0],
    [SLANT, -SLANT],
];

/// Takes one octave's coordinates to the next one's: twice as fine, and turned so that no lattice shows.
const FINER: DVec2 = DVec2::new(1.6, 1.2);

/// A smooth random function of x and z. It knows nothing of tiles, so it is the same on both sides of an edge.
#[derive(Clone, Copy, Debug)]
pub struct Noise(u64);

impl Noise {
    /// The one for this seed and this purpose.
    pub fn new(seed: u64, label: &str) -> Self {
        Self(labelled(seed, label))
    }

    /// From -1 to 1, with features about one unit across.
    #[inline]
    pub fn at(self, point: DVec2) -> f64 {
        let floor = point.floor();
        let (first, along) = (floor.as_i64vec2(), point - floor);
        let [a, b, c, d] = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].map(|step| {
            let corner = first.wrapping_add(step).as_u64vec2();
            let gradient = GRADIENTS[(mix(mix(self.0, corner.x), corner.y) >> 61) as usize];
            DVec2::from(gradient).dot(along - step.as_dvec2())
        });
        let fade = along * along * along * (along * (along * 6.0 - 15.0) + 10.0);
        let (near, far) = (a + (b - a) * fade.x, c + (d - c) * fade.x);
        ((near + (far - near) * fade.y) * SQRT_2).clamp(-1.0, 1.0)
    }

    /// From -1 to 1: the sum of `octaves`, each twice as fine as the last and `roughness` times as strong.
    pub fn fractal(self, mut point: DVec2, octaves: u32, roughness: f64) -> f64 {
        let (mut sum, mut total, mut strength) = (0.0, 0.0, 1.0);
        for octave in 0..octaves.max(1) {
            sum += strength * Self(self.0.wrapping_add(u64::from(octave) << 48)).at(point);
            (total, strength, point) = (total + strength, strength * roughness, FINER.rotate(point));
        }
        sum / total
    }
}
