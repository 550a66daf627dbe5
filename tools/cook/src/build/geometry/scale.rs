//! How much a transform magnifies, so that a tolerance in the world becomes one in a mesh's own space.

use glam::{DAffine3, DVec3};

/// No length grows by more than this. It is exact unless `transform` shears.
pub(crate) fn stretch(transform: &DAffine3) -> f64 {
    // Gershgorin's bound on the largest eigenvalue.
    let squared = transform.matrix3.transpose() * transform.matrix3;
    (squared.abs() * DVec3::ONE).max_element().sqrt()
}

/// Rounds up to one of four steps in an octave, so that copies of nearly one size share their work.
pub(in crate::build) fn round_up(scale: f64) -> f32 {
    const DROPPED: u32 = (1 << 21) - 1;
    f32::from_bits(((scale as f32).clamp(1e-30, 1e30).to_bits() + DROPPED) & !DROPPED)
}
