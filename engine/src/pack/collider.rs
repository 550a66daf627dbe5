//! The collider object: a shape for the host's physics, as plain arrays. It links to nothing.

use bytemuck::CheckedBitPattern;
use glam::Vec3;

use super::Bounds;
use super::sections::{Malformed, SectionWriter, Sections, require};

/// What the triangles of a [`Collider`] are known to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(u32)]
#[non_exhaustive]
pub enum ColliderShape {
    /// The sides of [`Collider::bounds`].
    Box,
    /// A convex hull of at most 255 corners. One that is flat has both its sides.
    Hull,
    /// Any triangles.
    Mesh,
}

/// A shape in the space of the actors that name it, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Collider<'a> {
    shape: ColliderShape,
    bounds: &'a Bounds,
    positions: &'a [Vec3],
    triangles: &'a [[u32; 3]],
}

impl<'a> Collider<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        let shape = bytemuck::checked::try_cast(*sections.record::<u32>(0)?);
        Ok(Self {
            shape: shape.map_err(|_| Malformed("a collider has an unknown shape"))?,
            bounds: sections.record(1)?,
            positions: sections.array(2)?,
            triangles: sections.array(3)?,
        })
    }

    pub(crate) fn validate(&self) -> Result<(), Malformed> {
        require(self.positions.iter().all(|position| position.is_finite()), "a collider is not finite")?;
        let highest = self.triangles.as_flattened().iter().max();
        require(
            highest.is_none_or(|&it| (it as usize) < self.positions.len()),
            "an index is past the last vertex",
        )
    }

    /// The bytes of the object. It fails to load unless each position is finite, and each index that of one.
    pub fn encode(shape: ColliderShape, positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<u8> {
        let bounds = Bounds::from_iter(positions.iter().map(|&position| Bounds::point(position.into())));
        let mut writer = SectionWriter::new(4);
        writer.push(&[shape as u32]).push(&[bounds]).push(positions).push(triangles);
        writer.finish()
    }

    /// What the triangles are known to be, so that physics can use a simpler shape.
    pub fn shape(&self) -> ColliderShape {
        self.shape
    }

    /// The box around the positions.
    pub fn bounds(&self) -> Bounds {
        *self.bounds
    }

    /// The corners, each finite: three packed `f32`, in metres.
    pub fn positions(&self) -> &'a [Vec3] {
        self.positions
    }

    /// Three of the positions each, counter-clockwise from outside.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        self.triangles
    }
}
