//! The schemas of components: their fields, and how a row lays them out.

use std::fmt;

use derive_setters::Setters;

use super::{Span, Value};

/// A component's fields. A row holds them in order, laid out like a `#[repr(C)]` struct.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct ComponentSchema {
    /// The name in `[component.NAME]`.
    pub name: String,
    /// Whether the component is declared to be kept in saves.
    pub persist: bool,
    /// Whether the component is declared to be sent to clients.
    pub replicate: bool,
    /// The fields, as declared.
    pub fields: Vec<FieldSchema>,
    /// The names that it has in older saves.
    pub renamed_from: Vec<String>,
}

impl ComponentSchema {
    /// A component that is neither saved nor sent.
    pub fn new(name: impl Into<String>, fields: impl IntoIterator<Item = FieldSchema>) -> Self {
        Self { name: name.into(), fields: Vec::from_iter(fields), ..Self::default() }
    }

    /// The position of the field of this name.
    pub fn find_field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    /// Each field with its offset in a row, in bytes.
    pub fn layout(&self) -> impl Iterator<Item = (&FieldSchema, usize)> {
        self.fields.iter().scan(0_usize, |end, field| {
            let offset = end.next_multiple_of(field.align());
            *end = offset + field.size();
            Some((field, offset))
        })
    }

    /// The size of a row in bytes, padding included.
    pub fn row_size(&self) -> usize {
        let end = self.layout().last().map_or(0, |(field, offset)| offset + field.size());
        end.next_multiple_of(self.fields.iter().map(FieldSchema::align).max().unwrap_or(1))
    }

    /// Whether a row of one means the same as a row of the other.
    pub(crate) fn has_rows_of(&self, other: &Self) -> bool {
        fn meaning(field: &FieldSchema) -> impl PartialEq {
            (&field.name, field.ty, field.is_list, &field.variants)
        }
        self.fields.len() == other.fields.len()
            && self.fields.iter().zip(&other.fields).all(|(one, other)| meaning(one) == meaning(other))
    }
}

/// One field of a component. It displays as its type does in `world.toml`.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct FieldSchema {
    /// The field's name.
    pub name: String,
    /// What it holds, or what each element does if it is a list.
    pub ty: FieldType,
    /// Whether it holds any number of values.
    pub is_list: bool,
    /// The names of an enum's values, at least one. A row holds a position among them.
    pub variants: Vec<String>,
    /// What it holds when an actor omits it.
    pub default: Value,
    /// The names that it has in older saves.
    pub renamed_from: Vec<String>,
}

impl FieldSchema {
    /// The most variants that an enum may have, and the most bytes in the name of one.
    pub const MAX_VARIANTS: usize = 1024;

    /// A field that is zero or empty by default. An enum comes from [`Self::choice`].
    pub fn new(name: impl Into<String>, ty: FieldType) -> Self {
        let (name, default) = (name.into(), Value::zero(ty));
        Self { name, ty, is_list: false, variants: Vec::new(), default, renamed_from: Vec::new() }
    }

    /// An enum, which is the first of `variants` by default.
    pub fn choice(name: impl Into<String>, variants: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let variants: Vec<String> = variants.into_iter().map(Into::into).collect();
        let default = Value::Enum(variants.first().cloned().unwrap_or_default());
        Self { variants, default, ..Self::new(name, FieldType::Enum) }
    }

    /// A list of what this holds, empty by default.
    pub fn list(self) -> Self {
        Self { is_list: true, default: Value::List(Vec::new()), ..self }
    }

    /// The bytes that it takes in a row.
    pub(crate) fn size(&self) -> usize {
        if self.is_list { size_of::<Span>() } else { self.ty.size() }
    }

    /// Whether a row holds only the place of its content.
    pub(crate) fn is_pooled(&self) -> bool {
        self.is_list || self.ty == FieldType::String
    }

    fn align(&self) -> usize {
        use FieldType::{Actor, Asset, DVec3, F64, I64, SoftActor, U64};
        let is_wide = matches!(self.ty, I64 | U64 | F64 | DVec3 | Actor | SoftActor | Asset);
        if is_wide && !self.is_list { 8 } else { 4 }
    }
}

impl fmt::Display for FieldSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_list { write!(f, "[{}]", self.ty) } else { self.ty.fmt(f) }
    }
}

/// What a field holds. Every type takes a multiple of four bytes, so rows seldom need padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the others are the Rust or `glam` type of that name")]
pub enum FieldType {
    Bool,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    String,
    Vec2,
    Vec3,
    Vec4,
    DVec3,
    /// One of [`FieldSchema::variants`].
    Enum,
    /// An actor that is loaded whenever this one is, or none.
    Actor,
    /// An actor that may be unloaded, or none.
    SoftActor,
    /// An asset that is resident whenever the actor is, or none.
    Asset,
}

impl FieldType {
    /// Every type, in the order of their codes in the index.
    pub const ALL: &[Self] = &[
        Self::Bool,
        Self::I32,
        Self::U32,
        Self::I64,
        Self::U64,
        Self::F32,
        Self::F64,
        Self::String,
        Self::Vec2,
        Self::Vec3,
        Self::Vec4,
        Self::DVec3,
        Self::Enum,
        Self::Actor,
        Self::SoftActor,
        Self::Asset,
    ];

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
            Self::Vec2 => "vec2",
            Self::Vec3 => "vec3",
            Self::Vec4 => "vec4",
            Self::DVec3 => "dvec3",
            Self::Enum => "enum",
            Self::Actor => "actor",
            Self::SoftActor => "soft_actor",
            Self::Asset => "asset",
        }
    }

    /// Whether it names an actor, as a hard or a soft reference.
    pub fn is_actor(self) -> bool {
        matches!(self, Self::Actor | Self::SoftActor)
    }

    pub(crate) fn size(self) -> usize {
        match self {
            Self::Bool | Self::I32 | Self::U32 | Self::F32 | Self::Enum => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::String | Self::Vec2 => 8,
            Self::Actor | Self::SoftActor | Self::Asset => 8,
            Self::Vec3 => 12,
            Self::Vec4 => 16,
            Self::DVec3 => 24,
        }
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
