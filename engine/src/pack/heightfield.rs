//! The heightfield object: one tile of terrain.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::Bounds;
use super::sections::{Malformed, SectionWriter, Sections, require};

/// Where a heightfield's samples lie, in the space of its pack.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Lattice {
    /// Where the first sample would be if it were zero.
    pub origin: DVec3,
    /// Metres from one column to the next, for one unit of a sample, and from one row to the next.
    pub step: DVec3,
    /// How many columns lie along x, and rows along z: at least two of each.
    pub size: UVec2,
}

/// Heights on a regular lattice, read in place. Neighbouring tiles repeat the samples of their common edge.
///
/// Each square is two triangles, cut from its corner of least x and z to the opposite one.
#[derive(Clone, Copy, Debug)]
pub struct Heightfield<'a> {
    lattice: &'a Lattice,
    samples: &'a [u16],
}

impl<'a> Heightfield<'a> {
    /// Views `samples`, which go row by row.
    pub fn new(lattice: &'a Lattice, samples: &'a [u16]) -> Result<Self, Malformed> {
        let Lattice { origin, step, size } = *lattice;
        let is_filled =
            size.min_element() >= 2 && size.as_u64vec2().element_product() == samples.len() as u64;
        require(is_filled, "a heightfield's samples do not fill it")?;
        let is_placed = origin.is_finite() && step.is_finite() && step.xz().min_element() > 0.0;
        require(is_placed, "a heightfield has an impossible length").map(|()| Self { lattice, samples })
    }

    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Self::new(sections.record(0)?, sections.array(1)?)
    }

    /// The bytes of the object.
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = SectionWriter::new(2);
        writer.push(&[*self.lattice]).push(self.samples);
        writer.finish()
    }

    /// Where the samples lie.
    pub fn lattice(&self) -> &'a Lattice {
        self.lattice
    }

    /// The samples, row by row, ready to upload as a texture.
    pub fn samples(&self) -> &'a [u16] {
        self.samples
    }

    /// The box around the surface. This reads every sample.
    pub fn bounds(&self) -> Bounds {
        let Lattice { origin, step, size } = *self.lattice;
        let (low, high) =
            self.samples.iter().fold((u16::MAX, 0), |(low, high), &it| (low.min(it), high.max(it)));
        let far = DVec3::new(f64::from(size.x - 1), high.into(), f64::from(size.y - 1));
        [DVec3::Y * f64::from(low), far].into_iter().map(|at| Bounds::point(origin + at * step)).collect()
    }

    /// The box around any surface on its lattice. This reads no sample.
    pub(crate) fn extent(&self) -> Bounds {
        let Lattice { origin, step, size } = *self.lattice;
        let last = (size - 1).as_dvec2().extend(u16::MAX.into()).xzy();
        Bounds::point(origin).union(Bounds::point(origin + last * step))
    }

    /// The point of the surface at a column and a row.
    ///
    /// # Panics
    /// If there is no such sample.
    pub fn vertex(&self, at: UVec2) -> DVec3 {
        let Lattice { origin, step, .. } = *self.lattice;
        origin + DVec3::new(at.x.into(), self.sample(at), at.y.into()) * step
    }

    /// The height of the surface over a point's x and z, if the tile covers it.
    pub fn height_at(&self, ground: DVec2) -> Option<f64> {
        /// Of a square. Without it, rounding could leave a point on a seam to neither tile.
        const SLACK: f64 = 1e-6;
        let Lattice { origin, step, size } = *self.lattice;
        let (at, last) = ((ground - origin.xz()) / step.xz(), (size - 1).as_dvec2());
        let at = Some(at.clamp(DVec2::ZERO, last)).filter(|inside| inside.abs_diff_eq(at, SLACK))?;
        let first = at.as_uvec2().min(size - 2);
        let along = at - first.as_dvec2();
        let beside = first + if along.x >= along.y { UVec2::X } else { UVec2::Y };
        let [first, beside, opposite] = [first, beside, first + 1].map(|corner| self.sample(corner));
        let sample =
            first + (beside - first) * along.max_element() + (opposite - beside) * along.min_element();
        Some(origin.y + sample * step.y)
    }

    fn sample(&self, at: UVec2) -> f64 {
        let columns = self.lattice.size.x as usize;
        self.samples[at.y as usize * columns..][..columns][at.x as usize].into()
    }
}
