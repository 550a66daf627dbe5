//! The schemas of components, and the values of their fields.

use std::fmt;

/// A component's fields. A row holds them in order, laid out like a `#[repr(C)]` struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComponentSchema {
    /// The name in `[component.NAME]`.
    pub name: String,
    /// Whether the component is declared to be kept in saves.
    pub persist: bool,
    /// Whether the component is declared to be sent to clients.
    pub replicate: bool,
    /// The fields, as declared.
    pub fields: Vec<FieldSchema>,
}

impl ComponentSchema {
    /// Each field with its offset in a row, in bytes.
    pub fn layout(&self) -> impl Iterator<Item = (&FieldSchema, usize)> {
        self.fields.iter().scan(0_usize, |end, field| {
            let offset = end.next_multiple_of(field.ty.align());
            *end = offset + field.ty.size();
            Some((field, offset))
        })
    }

    /// The size of a row in bytes, padding included.
    pub fn row_size(&self) -> usize {
        let end = self.layout().last().map_or(0, |(field, offset)| offset + field.ty.size());
        end.next_multiple_of(self.fields.iter().map(|field| field.ty.align()).max().unwrap_or(1))
    }
}

/// One field of a component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldSchema {
    /// The field's name.
    pub name: String,
    /// What it holds.
    pub ty: FieldType,
}

/// What a field holds. Every type takes a multiple of four bytes, so rows seldom need padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the Rust type of that name")]
pub enum FieldType {
    Bool,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    String,
}

impl FieldType {
    /// Every type, in the order of their codes in the index.
    pub const ALL: &[Self] =
        &[Self::Bool, Self::I32, Self::U32, Self::I64, Self::U64, Self::F32, Self::F64, Self::String];

    /// The type's name in `world.toml`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::String => "string",
        }
    }

    pub(crate) fn size(self) -> usize {
        match self {
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::String => 8,
        }
    }

    fn align(self) -> usize {
        if self == Self::String { 4 } else { self.size() }
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The value of a field.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each holds a value of the `FieldType` of that name")]
pub enum Value {
    Bool(bool),
    I32(i32),
    U32(u32),
    I64(i64),
    U64(u64),
    F32(f32),
    F64(f64),
    String(String),
}

impl Value {
    /// What a field holds when its actor omits it.
    pub fn zero(ty: FieldType) -> Self {
        match ty {
            FieldType::Bool => Self::Bool(false),
            FieldType::I32 => Self::I32(0),
            FieldType::U32 => Self::U32(0),
            FieldType::I64 => Self::I64(0),
            FieldType::U64 => Self::U64(0),
            FieldType::F32 => Self::F32(0.0),
            FieldType::F64 => Self::F64(0.0),
            FieldType::String => Self::String(String::new()),
        }
    }
}
