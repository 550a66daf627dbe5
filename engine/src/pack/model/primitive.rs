//! A primitive: one draw call of a mesh.
//!
//! Once validated, every attribute has one value for each vertex and every index names a vertex.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use super::attribute::AttributeRecord;
use super::encoding::{VALIDATED, decode};
use super::mesh::{Mesh, MeshWriter};
use super::{Attribute, AttributeDescription, LinkIndex, Semantic};
use crate::pack::sections::{Malformed, Span, cast, require};

const NO_MATERIAL: LinkIndex = LinkIndex(u32::MAX);

/// What the indices of a primitive list. Strips, fans and loops are stored as lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum Topology {
    /// Points.
    Points = 1,
    /// Line segments.
    Lines = 2,
    /// Triangles, counter-clockwise from the front.
    Triangles = 3,
}

impl Topology {
    /// How many indices make one point, line or triangle.
    pub const fn corners(self) -> usize {
        self as usize
    }
}

/// The indices of a primitive, ready to upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indices<'a> {
    /// Used for up to 65,535 vertices, so no index is the value that restarts a strip.
    U16(&'a [u16]),
    /// Used for more.
    U32(&'a [u32]),
}

impl<'a> Indices<'a> {
    /// The indices as they are stored.
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::U16(indices) => bytemuck::cast_slice(indices),
            Self::U32(indices) => bytemuck::cast_slice(indices),
        }
    }

    /// How many indices there are.
    pub fn count(self) -> usize {
        match self {
            Self::U16(indices) => indices.len(),
            Self::U32(indices) => indices.len(),
        }
    }

    /// The indices, whatever their width.
    pub fn iter(self) -> impl Iterator<Item = u32> + 'a {
        let (narrow, wide): (&[u16], &[u32]) = match self {
            Self::U16(indices) => (indices, &[]),
            Self::U32(indices) => (&[], indices),
        };
        narrow.iter().map(|&index| index.into()).chain(wide.iter().copied())
    }

    fn highest(self) -> Option<u32> {
        match self {
            Self::U16(indices) => indices.iter().copied().max().map(u32::from),
            Self::U32(indices) => indices.iter().copied().max(),
        }
    }
}

/// The attributes of a primitive, or of one of its morph targets.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    records: &'a [AttributeRecord],
    names: &'a [u8],
    buffer: &'a [u8],
}

impl<'a> Attributes<'a> {
    fn read(span: Span, mesh: &Mesh<'a>) -> Result<Self, Malformed> {
        Ok(Self { records: span.of(mesh.attributes)?, names: mesh.names, buffer: mesh.buffer })
    }

    fn validate(self, vertex_count: u32) -> Result<(), Malformed> {
        self.records.iter().try_for_each(|record| {
            let attribute = record.read(self.names, self.buffer)?;
            let len = attribute.format().stride().checked_mul(vertex_count as usize);
            require(len == Some(attribute.bytes().len()), "an attribute does not have one value a vertex")
        })
    }

    /// Every attribute.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Attribute<'a>> {
        self.records.iter().map(move |record| record.read(self.names, self.buffer).expect(VALIDATED))
    }

    /// The attribute that means `semantic`.
    pub fn get(self, semantic: Semantic<'_>) -> Option<Attribute<'a>> {
        self.iter().find(|attribute| attribute.semantic() == semantic)
    }
}

/// Vertices and indices that are drawn with one material.
#[derive(Clone, Copy, Debug)]
pub struct Primitive<'a> {
    mesh: Mesh<'a>,
    record: &'a PrimitiveRecord,
    topology: Topology,
    indices: Indices<'a>,
    attributes: Attributes<'a>,
    targets: &'a [Span],
}

impl<'a> Primitive<'a> {
    pub(super) fn read(record: &'a PrimitiveRecord, mesh: Mesh<'a>) -> Result<Self, Malformed> {
        let indices = record.indices.of(mesh.buffer)?;
        Ok(Self {
            mesh,
            record,
            topology: decode(record.topology)?,
            indices: match record.index_size {
                2 => Indices::U16(cast(indices)?),
                4 => Indices::U32(cast(indices)?),
                _ => return Err(Malformed("an index is neither 2 nor 4 bytes")),
            },
            attributes: Attributes::read(record.attributes, &mesh)?,
            targets: record.targets.of(mesh.targets)?,
        })
    }

    pub(super) fn validate(&self, link_count: usize) -> Result<(), Malformed> {
        let vertex_count = self.vertex_count();
        self.material().map_or(Ok(()), |material| material.validate(link_count))?;
        self.attributes.validate(vertex_count)?;
        for &target in self.targets {
            Attributes::read(target, &self.mesh)?.validate(vertex_count)?;
        }
        require(self.indices.count().is_multiple_of(self.topology.corners()), "indices end within a shape")?;
        require(self.indices.highest() < Some(vertex_count), "an index is past the last vertex")
    }

    /// What the indices list.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The [`Material`](super::Material) to draw with, unless the source left that to the renderer.
    pub fn material(&self) -> Option<LinkIndex> {
        Some(self.record.material).filter(|&material| material != NO_MATERIAL)
    }

    /// How many values each attribute has.
    pub fn vertex_count(&self) -> u32 {
        self.record.vertex_count
    }

    /// The indices. A source that had none is given them.
    pub fn indices(&self) -> Indices<'a> {
        self.indices
    }

    /// Where the indices start in [`Mesh::buffer`], in bytes.
    pub fn index_offset(&self) -> usize {
        self.record.indices.start as usize
    }

    /// The vertices.
    pub fn attributes(&self) -> Attributes<'a> {
        self.attributes
    }

    /// For each morph target, what it adds to the attributes at a weight of 1.
    pub fn morph_targets(self) -> impl ExactSizeIterator<Item = Attributes<'a>> {
        self.targets.iter().map(move |&target| Attributes::read(target, &self.mesh).expect(VALIDATED))
    }
}

/// What a [`Primitive`] is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct PrimitiveDescription {
    /// What the indices list.
    pub topology: Topology,
    /// The material to draw with.
    pub material: Option<LinkIndex>,
    /// How many values each attribute has, those of the morph targets included.
    pub vertex_count: u32,
    /// Whole shapes, each index below `vertex_count`. They are stored in 16 bits where that is enough.
    pub indices: Vec<u32>,
    /// The vertices.
    pub attributes: Vec<AttributeDescription>,
    /// For each morph target, what it adds to the attributes.
    pub morph_targets: Vec<Vec<AttributeDescription>>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PrimitiveRecord {
    pub indices: Span,
    pub attributes: Span,
    pub targets: Span,
    vertex_count: u32,
    material: LinkIndex,
    topology: u8,
    index_size: u8,
    padding: [u8; 2],
}

impl PrimitiveRecord {
    pub(super) fn write(primitive: &PrimitiveDescription, mesh: &mut MeshWriter) -> Self {
        let index_size = if primitive.vertex_count <= u16::MAX.into() { 2 } else { 4 };
        Self {
            indices: mesh.indices(&primitive.indices, index_size),
            attributes: mesh.attributes(&primitive.attributes),
            targets: mesh.targets(&primitive.morph_targets),
            vertex_count: primitive.vertex_count,
            material: primitive.material.unwrap_or(NO_MATERIAL),
            topology: primitive.topology as u8,
            index_size,
            padding: [0; 2],
        }
    }
}
