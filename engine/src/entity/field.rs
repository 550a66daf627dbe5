//! The Rust types that a component's fields can have.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::pack::{ActorId, AssetId, FieldType, Span};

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

impl From<bool> for Flag {
    fn from(is_set: bool) -> Self {
        Self(is_set.into())
    }
}

/// An enum field: a position among its declared variants. One past the last stands for the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Variant(pub u32);

/// A `string` field: a place in a pool. The default is empty.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Text(pub(super) Span);

/// A list field: a place in a pool. The default is empty.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct List<T>(pub(super) Span, pub(super) PhantomData<T>);

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("List").field(&self.0).finish()
    }
}

macro_rules! references {
    ($($(#[$doc:meta])* $name:ident($id:ident)),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name($id);

        impl $name {
            /// Refers to nothing.
            pub const NONE: Self = Self($id::NONE);

            /// What it refers to.
            pub fn get(self) -> Option<$id> {
                (self != Self::NONE).then_some(self.0)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::NONE
            }
        }

        impl From<$id> for $name {
            fn from(id: $id) -> Self {
                Self(id)
            }
        }
    )*};
}

references! {
    /// An `actor` or a `soft_actor` field.
    ActorRef(ActorId),
    /// An `asset` field.
    AssetRef(AssetId)
}

/// A Rust type that is laid out like a field of `world.toml`.
pub trait Field: Pod {
    /// The declared type that it matches, or that each of its elements does.
    const TYPE: FieldType;
    /// Whether it is a [`List`].
    const IS_LIST: bool = false;
}

impl<T: Field> Field for List<T> {
    const TYPE: FieldType = T::TYPE;
    const IS_LIST: bool = {
        assert!(!T::IS_LIST, "a list cannot hold lists");
        true
    };
}

macro_rules! fields {
    ($($rust:ty => $declared:ident),*) => {$(
        impl Field for $rust {
            const TYPE: FieldType = FieldType::$declared;
        }
    )*};
}

fields!(Flag => Bool, i32 => I32, u32 => U32, i64 => I64, u64 => U64, f32 => F32, f64 => F64, Text => String);
fields!(Vec2 => Vec2, Vec3 => Vec3, Vec4 => Vec4, DVec3 => DVec3);
fields!([f32; 2] => Vec2, [f32; 3] => Vec3, [f32; 4] => Vec4, [f64; 3] => DVec3);
fields!(Variant => Enum, ActorRef => Actor, AssetRef => Asset);
