//! The model object: where each mesh of a model file stands.

use bytemuck::{Pod, Zeroable};

use super::LinkIndex;
use crate::pack::sections::{Malformed, SectionWriter, Sections};
use crate::pack::{Bounds, Transform};

/// One placed mesh.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// From the mesh's space to the model's. A negative determinant reverses the winding of its triangles.
    pub transform: Transform,
    /// The [`Mesh`](super::Mesh) to draw.
    pub mesh: LinkIndex,
}

/// A set of placed meshes, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    bounds: &'a Bounds,
    instances: &'a [Instance],
}

impl<'a> Model<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self { bounds: sections.record(0)?, instances: sections.array(1)? })
    }

    pub(crate) fn validate(&self, link_count: usize) -> Result<(), Malformed> {
        self.instances.iter().try_for_each(|instance| instance.mesh.validate(link_count))
    }

    /// The box around every instance, in the model's space.
    pub fn bounds(&self) -> Bounds {
        *self.bounds
    }

    /// The placed meshes.
    pub fn instances(&self) -> &'a [Instance] {
        self.instances
    }
}

/// What a [`Model`] is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelDescription {
    /// The box around every instance, in the model's space.
    pub bounds: Bounds,
    /// The placed meshes.
    pub instances: Vec<Instance>,
}

impl ModelDescription {
    /// The bytes of the object.
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = SectionWriter::new(2);
        writer.push(&[self.bounds]).push(&self.instances);
        writer.finish()
    }
}
