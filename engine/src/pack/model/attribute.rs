//! Vertex attributes: what each means, how it is stored, and typed access to it.
//!
//! An attribute is an array of its own, in the format of its source, with a stride that is a multiple of 4.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable, pod_read_unaligned};
use glam::Vec4;

use super::encoding::decode;
use crate::pack::sections::{Malformed, Span, require};

/// What an attribute means. The numbers tell sets apart, as in `TEXCOORD_1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Semantic<'a> {
    /// Where the vertex is, in the mesh's space.
    Position,
    /// The surface normal.
    Normal,
    /// The surface tangent, with the sign of the bitangent in `w`.
    Tangent,
    /// Texture coordinates, from the top left of the image.
    TexCoord(u8),
    /// A linear colour.
    Color(u8),
    /// Four joints of a skin.
    Joints(u8),
    /// The weight of each of those joints.
    Weights(u8),
    /// Any other attribute, by its whole name, such as `_WIND`.
    Custom(&'a str),
}

impl<'a> From<&'a str> for Semantic<'a> {
    fn from(name: &'a str) -> Self {
        match (name, name.split_once('_').map(|(kind, set)| (kind, set.parse()))) {
            ("POSITION", _) => Self::Position,
            ("NORMAL", _) => Self::Normal,
            ("TANGENT", _) => Self::Tangent,
            (_, Some(("TEXCOORD", Ok(set)))) => Self::TexCoord(set),
            (_, Some(("COLOR", Ok(set)))) => Self::Color(set),
            (_, Some(("JOINTS", Ok(set)))) => Self::Joints(set),
            (_, Some(("WEIGHTS", Ok(set)))) => Self::Weights(set),
            _ => Self::Custom(name),
        }
    }
}

/// The type of one component of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub enum ScalarType {
    /// An `i8`.
    I8,
    /// A `u8`.
    U8,
    /// An `i16`.
    I16,
    /// A `u16`.
    U16,
    /// A `u32`.
    U32,
    /// An `f32`.
    F32,
}

impl ScalarType {
    /// The size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// A Rust type that a [`ScalarType`] names.
pub trait Scalar: Pod {
    /// That name.
    const TYPE: ScalarType;
}

macro_rules! scalars {
    ($($rust:ty => $name:ident),*) => {
        $(impl Scalar for $rust { const TYPE: ScalarType = ScalarType::$name; })*
    };
}
scalars!(i8 => I8, u8 => U8, i16 => I16, u16 => U16, u32 => U32, f32 => F32);

/// How one vertex of an attribute is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub struct VertexFormat {
    /// The type of each component.
    pub scalar: ScalarType,
    /// How many components there are, from 1 to 4.
    pub components: u8,
    /// Whether integers stand for 0 to 1, or for -1 to 1 if they are signed.
    pub normalized: bool,
}

impl VertexFormat {
    /// The format of `components` floats.
    pub const fn floats(components: u8) -> Self {
        Self { scalar: ScalarType::F32, components, normalized: false }
    }

    /// The bytes that one vertex's components fill.
    pub const fn size(self) -> usize {
        self.scalar.size() * self.components as usize
    }

    /// The bytes from one vertex to the next: the size, padded with zeros to a multiple of 4.
    pub const fn stride(self) -> usize {
        self.size().next_multiple_of(4)
    }

    /// Reads the vertex at the start of `bytes` as a shader would. Missing components are (0, 0, 0, 1).
    ///
    /// # Panics
    /// If `bytes` is shorter than [`size`](Self::size).
    pub fn read(self, bytes: &[u8]) -> Vec4 {
        let mut vertex = Vec4::W.to_array();
        for (component, bytes) in vertex.iter_mut().zip(bytes[..self.size()].chunks(self.scalar.size())) {
            let (value, one) = match self.scalar {
                ScalarType::I8 => (pod_read_unaligned::<i8>(bytes).into(), i8::MAX.into()),
                ScalarType::U8 => (pod_read_unaligned::<u8>(bytes).into(), u8::MAX.into()),
                ScalarType::I16 => (pod_read_unaligned::<i16>(bytes).into(), i16::MAX.into()),
                ScalarType::U16 => (pod_read_unaligned::<u16>(bytes).into(), u16::MAX.into()),
                ScalarType::U32 => (pod_read_unaligned::<u32>(bytes) as f32, u32::MAX as f32),
                ScalarType::F32 => (pod_read_unaligned::<f32>(bytes), 1.0),
            };
            *component = if self.normalized { (value / one).max(-1.0) } else { value };
        }
        vertex.into()
    }
}

/// One value for each vertex of a primitive, ready to upload.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    name: &'a str,
    format: VertexFormat,
    offset: usize,
    bytes: &'a [u8],
}

impl<'a> Attribute<'a> {
    /// The name, as glTF spells it.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// What the attribute means.
    pub fn semantic(&self) -> Semantic<'a> {
        self.name.into()
    }

    /// How each vertex is stored, and the stride.
    pub fn format(&self) -> VertexFormat {
        self.format
    }

    /// The vertices, one stride each.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Where [`bytes`](Self::bytes) start in [`Mesh::buffer`](super::Mesh::buffer).
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The vertices as they are stored, if each is exactly `N` values of type `S`.
    ///
    /// `N` counts the padding: three `i16` components are read as `[i16; 4]`.
    pub fn as_slice<S: Scalar, const N: usize>(&self) -> Option<&'a [[S; N]]> {
        let matches = S::TYPE == self.format.scalar && size_of::<[S; N]>() == self.format.stride();
        bytemuck::try_cast_slice(self.bytes).ok().filter(|_| matches)
    }

    /// The vertices in any format, as [`VertexFormat::read`] gives them.
    pub fn floats(self) -> impl ExactSizeIterator<Item = Vec4> + 'a {
        self.bytes.chunks_exact(self.format.stride()).map(move |vertex| self.format.read(vertex))
    }
}

/// What an [`Attribute`] is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct AttributeDescription {
    /// The name, as glTF spells it: `POSITION`, `TEXCOORD_0`, `_WIND`.
    pub name: String,
    /// How each vertex is stored.
    pub format: VertexFormat,
    /// The vertices, one stride each.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct AttributeRecord {
    pub name: Span,
    bytes: Span,
    format: [u8; 3],
    padding: u8,
}

impl AttributeRecord {
    pub(super) fn write(attribute: &AttributeDescription, names: &mut Vec<u8>, buffer: &mut Vec<u8>) -> Self {
        Self {
            name: Span::append(names, attribute.name.bytes()),
            bytes: Span::append(buffer, attribute.bytes.iter().copied()),
            format: bytemuck::cast(attribute.format),
            padding: 0,
        }
    }

    pub(super) fn read<'a>(&self, names: &'a [u8], buffer: &'a [u8]) -> Result<Attribute<'a>, Malformed> {
        let format: VertexFormat = decode(self.format)?;
        require((1..=4).contains(&format.components), "an attribute does not have 1 to 4 components")?;
        require(self.bytes.start.is_multiple_of(4), "an attribute is not aligned")?;
        let offset = self.bytes.start as usize;
        Ok(Attribute { name: self.name.text(names)?, format, offset, bytes: self.bytes.of(buffer)? })
    }
}
