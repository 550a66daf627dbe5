//! Binds a Rust type to a component that `world.toml` declares, once their layouts are seen to match.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::Field;
use crate::pack::{ALIGN, ComponentId, ComponentSchema, FieldType, Settings};

/// A Rust type that is laid out like the rows of a declared component. [`component!`](crate::component)
/// implements it.
pub trait Component: Pod {
    /// The name in `[component.NAME]`.
    const NAME: &'static str;
    /// Every declared field, in order.
    const FIELDS: &'static [FieldLayout<'static>];
}

/// The name, type and offset of one field of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldLayout<'a> {
    name: &'a str,
    ty: FieldType,
    is_list: bool,
    offset: usize,
}

impl<'a> FieldLayout<'a> {
    /// The field that `_project` picks, which lies `offset` bytes into its row.
    pub const fn new<Row, F: Field>(name: &'a str, offset: usize, _project: fn(&Row) -> &F) -> Self {
        Self { name, ty: F::TYPE, is_list: F::IS_LIST, offset }
    }
}

/// Implements [`Component`](crate::entity::Component) for a `#[repr(C)]` struct, given the component's name
/// and its fields in their declared order. Padding is an extra field that the list leaves out.
///
/// ```
/// use cellstream::entity::{Flag, Text};
///
/// // [component.door]
/// // fields = { open = "bool", hp = "f32", label = "string" }
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Door {
///     open: Flag,
///     hp: f32,
///     label: Text,
/// }
/// cellstream::component!(Door = "door" { open, hp, label });
/// ```
#[macro_export]
macro_rules! component {
    ($row:ty = $name:literal { $($field:ident),* $(,)? }) => {
        impl $crate::entity::Component for $row {
            const NAME: &'static str = $name;
            const FIELDS: &'static [$crate::entity::FieldLayout<'static>] = &[$(
                $crate::entity::FieldLayout::new(
                    stringify!($field),
                    ::core::mem::offset_of!($row, $field),
                    |row: &$row| &row.$field,
                )
            ),*];
        }
    };
}

/// Why a Rust type cannot stand for a component.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum BindError {
    #[error("the pack has no component `{name}`; declare `[component.{name}]` in world.toml and cook again")]
    Undeclared { name: &'static str },
    #[error("component `{name}` is cooked as {cooked}, but the Rust type is {rust}; make them match")]
    Layout { name: &'static str, cooked: String, rust: String },
}

/// Proof that `T` matches a component of one world. [`World::bind`](crate::World::bind) gives it.
pub struct Binding<T>(ComponentId, PhantomData<fn() -> T>);

impl<T: Component> Binding<T> {
    pub(crate) fn new(settings: &Settings) -> Result<Self, BindError> {
        const { assert!(align_of::<T>() <= ALIGN, "columns are aligned to 16 bytes") };
        let id = settings.find_component(T::NAME).ok_or(BindError::Undeclared { name: T::NAME })?;
        let schema = &settings.components[id.index()];
        let rust = || {
            T::FIELDS.iter().map(|field| FieldLayout { name: field.name.trim_start_matches("r#"), ..*field })
        };
        if schema.row_size() == size_of::<T>() && declared(schema).eq(rust()) {
            return Ok(Self(id, PhantomData));
        }
        let (cooked, rust) =
            (describe(declared(schema), schema.row_size()), describe(rust(), size_of::<T>()));
        Err(BindError::Layout { name: T::NAME, cooked, rust })
    }

    pub(super) fn id(self) -> ComponentId {
        self.0
    }
}

fn declared(schema: &ComponentSchema) -> impl Iterator<Item = FieldLayout<'_>> {
    schema.layout().map(|(field, offset)| {
        let ty = if field.ty.is_actor() { FieldType::Actor } else { field.ty };
        FieldLayout { name: &field.name, ty, is_list: field.is_list, offset }
    })
}

fn describe<'a>(fields: impl Iterator<Item = FieldLayout<'a>>, size: usize) -> String {
    let fields = Vec::from_iter(fields.map(|FieldLayout { name, ty, is_list, offset }| match is_list {
        true => format!("{name}: [{ty}] at {offset}"),
        false => format!("{name}: {ty} at {offset}"),
    }));
    format!("{{ {} }} in {size} bytes", fields.join(", "))
}

impl<T> Clone for Binding<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Binding<T> {}

impl<T> fmt::Debug for Binding<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Binding").field(&self.0).finish()
    }
}
