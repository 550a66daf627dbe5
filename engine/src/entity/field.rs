//! The Rust types that a component's fields can have.

use bytemuck::{Pod, Zeroable};

use crate::pack::{FieldType, Span, Value};

/// A `bool` field. It takes four bytes, and every bit pattern is valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flag(u32);

impl Flag {
    /// Whether it is set.
    pub fn get(self) -> bool {
        self.0 != 0
    }
}

/// A `string` field: a place in its cell's text. Read it with [`Actors::text`](super::Actors::text).
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Text(pub(super) Span);

/// A Rust type that is laid out like a field of `world.toml`.
pub trait Field: Pod {
    /// The declared type that it matches.
    const TYPE: FieldType;
}

macro_rules! fields {
    ($($rust:ty => $declared:ident),*) => {$(
        impl Field for $rust {
            const TYPE: FieldType = FieldType::$declared;
        }
    )*};
}

fields!(Flag => Bool, i32 => I32, u32 => U32, i64 => I64, u64 => U64, f32 => F32, f64 => F64, Text => String);

/// The value of type `ty` at the start of `bytes`.
pub(super) fn read<'a>(ty: FieldType, bytes: &[u8], text: impl Fn(Text) -> &'a str) -> Value {
    fn first<T: Pod>(bytes: &[u8]) -> T {
        bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])
    }
    match ty {
        FieldType::Bool => Value::Bool(first::<Flag>(bytes).get()),
        FieldType::I32 => Value::I32(first(bytes)),
        FieldType::U32 => Value::U32(first(bytes)),
        FieldType::I64 => Value::I64(first(bytes)),
        FieldType::U64 => Value::U64(first(bytes)),
        FieldType::F32 => Value::F32(first(bytes)),
        FieldType::F64 => Value::F64(first(bytes)),
        FieldType::String => Value::String(text(first(bytes)).into()),
    }
}
