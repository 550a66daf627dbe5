//! Reads the value that an actor or an override gives a field.

use cellstream::pack::{AssetId, FieldSchema, FieldType, Value};

use crate::source::asset_ids::AssetIds;
use crate::source::descriptor::AssetIndex;
use crate::source::names::Name;
use crate::source::table::Item;

/// A field's value as it is written.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(in crate::source) enum Given {
    /// With the assets that it names.
    Value(Value, Box<[AssetIndex]>),
    /// What these mean depends on where the actor is placed.
    Actors { is_hard: bool, names: Vec<Name> },
}

impl Given {
    pub(super) fn read(item: Item<'_>, field: &FieldSchema, assets: &AssetIds<'_>) -> Option<Self> {
        if field.ty.is_actor() {
            return Some(Self::Actors {
                is_hard: field.ty == FieldType::Actor,
                names: references(item, field, Name::read),
            });
        }
        if field.ty != FieldType::Asset {
            return Some(Self::Value(constant(item, field)?, Box::default()));
        }
        let asset =
            |item: Item<'_>| Some((assets.read(item)?, Value::Asset(Some(AssetId::named(item.name()?)))));
        let (indices, values): (Vec<_>, _) = references(item, field, asset).into_iter().unzip();
        Some(Self::Value(gather(values, field), indices.into()))
    }

    /// About how much memory each copy takes beyond its own size.
    pub(in crate::source) fn bytes(&self) -> usize {
        match self {
            Self::Value(value, assets) => heap_bytes(value) + size_of_val(&assets[..]),
            Self::Actors { names, .. } => names.iter().map(|name| size_of::<Name>() + name.text.len()).sum(),
        }
    }
}

/// Empty text refers to nothing, so that an override can clear a field.
fn references<'a, T>(item: Item<'a>, field: &FieldSchema, read: impl Fn(Item<'a>) -> Option<T>) -> Vec<T> {
    match field.is_list {
        true => item.list(read),
        false => item.text().filter(|name| !name.is_empty()).and_then(|_| read(item)).into_iter().collect(),
    }
}

/// The value of a field that holds these references.
pub(in crate::source) fn gather(mut values: Vec<Value>, field: &FieldSchema) -> Value {
    if field.is_list { Value::List(values) } else { values.pop().unwrap_or(Value::zero(field.ty)) }
}

/// Reads a value that refers to nothing.
pub(super) fn constant(item: Item<'_>, field: &FieldSchema) -> Option<Value> {
    let variants = Vec::from_iter(field.variants.iter().map(|name| (&**name, name)));
    let one = |item: Item<'_>| match field.ty {
        FieldType::Enum => item.choice(&variants).cloned().map(Value::Enum),
        ty => item.field(ty),
    };
    if field.is_list { Some(Value::List(item.list(one))) } else { one(item) }
}

pub(super) fn heap_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) | Value::Enum(text) => text.len(),
        Value::List(items) => items.iter().map(|item| size_of::<Value>() + heap_bytes(item)).sum(),
        _ => 0,
    }
}
