//! A tile's terrain: a function of the plane, sampled where its neighbours sample it too.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::{Site, TileError};
use crate::pack::Lattice;

/// The most squares along a side. It also divides a metre into the finest steps that keep every sum exact.
const MAX_SQUARES: u32 = 1024;

/// Where a tile's ground is sampled, and how heights become samples.
///
/// A sample's x and z are multiples of 2⁻¹⁰ m below 2³¹ m, so nothing rounds, and two tiles ask for the same
/// points along their common edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub lattice: Lattice,
}

/// A place on the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footing {
    pub position: DVec3,
    pub normal: DVec3,
}

impl Ground {
    pub(super) fn new(site: Site, squares: u32, heights: &RangeInclusive<f64>) -> Result<Self, TileError> {
        let is_exact = (u64::from(site.size) * u64::from(MAX_SQUARES)).is_multiple_of(squares.into());
        if !(is_exact && (1..=MAX_SQUARES).contains(&squares)) {
            return Err(TileError::Squares { squares, size: site.size });
        }
        let (low, high) = ordered(heights)?;
        let (corner, spacing) = (site.corner(), f64::from(site.size) / f64::from(squares));
        let lattice = Lattice {
            origin: DVec3::new(corner.x, low, corner.y),
            step: DVec3::new(spacing, (high - low) / f64::from(u16::MAX), spacing),
            size: UVec2::splat(squares + 1),
        };
        Ok(Self { lattice })
    }

    /// Every sample, row by row.
    pub(super) fn samples(&self, mut height: impl FnMut(DVec2) -> f64) -> Result<Vec<u16>, TileError> {
        let size = self.lattice.size;
        let mut samples = Vec::with_capacity(size.element_product() as usize);
        for at in (0..size.y).flat_map(|row| (0..size.x).map(move |column| UVec2::new(column, row))) {
            let point = self.point(at);
            let height = height(point);
            let sample = self.quantise(height);
            if !(0.0..=f64::from(u16::MAX)).contains(&sample) {
                return Err(TileError::Height(DVec3::new(point.x, height, point.y)));
            }
            samples.push(sample as u16);
        }
        Ok(samples)
    }

    /// The place over `spot` on the triangle that [`Self::samples`] would give, from its three corners alone.
    pub(super) fn footing(&self, spot: DVec2, height: impl Fn(DVec2) -> f64) -> Footing {
        let Lattice { origin, step, size } = self.lattice;
        let steps = (spot - origin.xz()) / step.xz();
        let first = steps.as_uvec2().min(size - 2);
        let along = steps - first.as_dvec2();
        let beside = first + if along.x >= along.y { UVec2::X } else { UVec2::Y };
        let [first, beside, opposite] = [first, beside, first + 1].map(|corner| {
            let point = self.point(corner);
            DVec3::new(point.x, origin.y + self.quantise(height(point)) * step.y, point.y)
        });
        let (out, across) = (beside - first, opposite - beside);
        let normal = out.cross(across).normalize();
        let y = first.y + out.y * along.max_element() + across.y * along.min_element();
        Footing { position: DVec3::new(spot.x, y, spot.y), normal: normal * normal.y.signum() }
    }

    fn point(&self, at: UVec2) -> DVec2 {
        self.lattice.origin.xz() + at.as_dvec2() * self.lattice.step.xz()
    }

    fn quantise(&self, height: f64) -> f64 {
        let above = height - self.lattice.origin.y;
        // Flat ground has a step of zero.
        if above == 0.0 { 0.0 } else { (above / self.lattice.step.y).round() }
    }
}

/// The ends of a range of heights, if it is one.
pub(super) fn ordered(heights: &RangeInclusive<f64>) -> Result<(f64, f64), TileError> {
    let (low, high) = (*heights.start(), *heights.end());
    let is_sound = low <= high && low.abs().max(high.abs()) <= crate::stream::MAX_METRES;
    if is_sound { Ok((low, high)) } else { Err(TileError::Heights { low, high }) }
}
