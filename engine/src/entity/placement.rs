//! An actor's whole transform, as a row of a column.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Mat3, Quat};

/// Where an actor is in the world, and how it is turned and scaled.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    /// Its origin, in metres.
    pub position: DVec3,
    /// Its axes.
    pub basis: Mat3,
    padding: u32,
}

impl Placement {
    /// At `position`, with these axes.
    pub fn new(position: impl Into<DVec3>, basis: Mat3) -> Self {
        Self { position: position.into(), basis, padding: 0 }
    }

    /// At `position`, neither turned nor scaled.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self::new(position, Mat3::IDENTITY)
    }

    /// The same, turned further about its origin.
    #[must_use]
    pub fn turned(self, rotation: Quat) -> Self {
        Self { basis: Mat3::from_quat(rotation) * self.basis, ..self }
    }

    /// Whether it holds no NaN and no infinity.
    pub fn is_finite(&self) -> bool {
        self.position.is_finite() && self.basis.is_finite()
    }
}

impl From<DAffine3> for Placement {
    fn from(transform: DAffine3) -> Self {
        Self::new(transform.translation, transform.matrix3.as_mat3())
    }
}

impl From<Placement> for DAffine3 {
    fn from(placement: Placement) -> Self {
        Self::from_mat3_translation(placement.basis.as_dmat3(), placement.position)
    }
}
