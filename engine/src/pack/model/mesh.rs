//! The mesh object: primitives over one buffer of vertices and indices.

use super::attribute::AttributeRecord;
use super::encoding::VALIDATED;
use super::primitive::PrimitiveRecord;
use super::{AttributeDescription, Primitive, PrimitiveDescription};
use crate::pack::Bounds;
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};

/// Geometry that is ready to upload, read in place.
///
/// ```
/// use cellstream::pack::model::{Mesh, Semantic};
///
/// fn describe(mesh: Mesh<'_>) {
///     for primitive in mesh.primitives() {
///         println!("{} indices at byte {}", primitive.indices().count(), primitive.index_offset());
///         if let Some(normals) = primitive.attributes().get(Semantic::Normal) {
///             println!("normals as {:?} at byte {}", normals.format(), normals.offset());
///         }
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    bounds: &'a Bounds,
    primitives: &'a [PrimitiveRecord],
    pub(super) attributes: &'a [AttributeRecord],
    pub(super) targets: &'a [Span],
    morph_weights: &'a [f32],
    pub(super) names: &'a [u8],
    pub(super) buffer: &'a [u8],
}

impl<'a> Mesh<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self {
            bounds: sections.record(0)?,
            primitives: sections.array(1)?,
            attributes: sections.array(2)?,
            targets: sections.array(3)?,
            morph_weights: sections.array(4)?,
            names: sections.array(5)?,
            buffer: bytemuck::cast_slice(sections.array::<u32>(6)?),
        })
    }

    pub(crate) fn validate(&self, link_count: usize) -> Result<(), Malformed> {
        self.require_unshared()?;
        self.primitives.iter().try_for_each(|record| Primitive::read(record, *self)?.validate(link_count))
    }

    /// Records that shared their lists could make checking a small mesh take hours.
    fn require_unshared(&self) -> Result<(), Malformed> {
        let primitives = || self.primitives.iter();
        let attribute_lists = primitives().flat_map(|record| {
            let targets = record.targets.of(self.targets).unwrap_or_default();
            std::iter::once(record.attributes).chain(targets.iter().copied())
        });
        let apart = Span::are_apart(primitives().map(|record| record.indices))
            && Span::are_apart(primitives().map(|record| record.targets))
            && Span::are_apart(attribute_lists)
            && Span::are_apart(self.attributes.iter().map(|record| record.name));
        require(apart, "a mesh's lists overlap")
    }

    /// The box around the vertices, before morphing and skinning.
    pub fn bounds(&self) -> Bounds {
        *self.bounds
    }

    /// The draw calls.
    pub fn primitives(self) -> impl ExactSizeIterator<Item = Primitive<'a>> {
        self.primitives.iter().map(move |record| Primitive::read(record, self).expect(VALIDATED))
    }

    /// The weight of each morph target at rest. One that is not listed is zero.
    pub fn morph_weights(&self) -> &'a [f32] {
        self.morph_weights
    }

    /// Every vertex and index of the mesh, to upload in one copy.
    pub fn buffer(&self) -> &'a [u8] {
        self.buffer
    }
}

/// What a [`Mesh`] is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshDescription {
    /// The box around the vertices.
    pub bounds: Bounds,
    /// The draw calls.
    pub primitives: Vec<PrimitiveDescription>,
    /// The weight of each morph target at rest.
    pub morph_weights: Vec<f32>,
}

impl MeshDescription {
    /// The bytes of the object. One that breaks a rule stated on its fields fails to load.
    pub fn encode(&self) -> Vec<u8> {
        let mut mesh = MeshWriter::default();
        let primitives: Vec<_> =
            self.primitives.iter().map(|primitive| PrimitiveRecord::write(primitive, &mut mesh)).collect();
        let mut writer = SectionWriter::new(7);
        writer.push(&[self.bounds]).push(&primitives).push(&mesh.attributes).push(&mesh.targets);
        writer.push(&self.morph_weights).push(&mesh.names).push(&mesh.buffer);
        writer.finish()
    }
}

/// The arrays that the primitives of a mesh point into. Each method appends, and returns where.
#[derive(Default)]
pub(super) struct MeshWriter {
    attributes: Vec<AttributeRecord>,
    targets: Vec<Span>,
    names: Vec<u8>,
    buffer: Vec<u8>,
}

impl MeshWriter {
    pub(super) fn indices(&mut self, indices: &[u32], index_size: u8) -> Span {
        let indices = indices.iter();
        let span = match index_size {
            2 => Span::append(&mut self.buffer, indices.flat_map(|&index| (index as u16).to_le_bytes())),
            _ => Span::append(&mut self.buffer, indices.flat_map(|index| index.to_le_bytes())),
        };
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        span
    }

    pub(super) fn attributes(&mut self, attributes: &[AttributeDescription]) -> Span {
        let write = |attribute| AttributeRecord::write(attribute, &mut self.names, &mut self.buffer);
        Span::append(&mut self.attributes, attributes.iter().map(write))
    }

    pub(super) fn targets(&mut self, targets: &[Vec<AttributeDescription>]) -> Span {
        let targets: Vec<Span> = targets.iter().map(|target| self.attributes(target)).collect();
        Span::append(&mut self.targets, targets)
    }
}
