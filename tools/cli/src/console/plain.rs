//! The values of fields and facts in JSON.

use std::collections::BTreeMap;

use cellstream::pack::Value;
use cellstream::pack::gameplay::Data;
use serde::{Serialize, Serializer};

use super::sample;

/// A value with nothing to tell its type.
#[derive(Debug)]
pub(crate) struct Plain(pub Value);

impl Plain {
    pub(crate) fn each(data: &Data) -> BTreeMap<&str, Self> {
        data.iter().map(|(name, value)| (&**name, Self(value.clone()))).collect()
    }

    /// The first few of those, each after its name.
    pub(crate) fn sample(values: &BTreeMap<&str, Self>) -> String {
        sample(values.iter().map(|(name, value)| format!("{name} {}", value.0)))
    }
}

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Bool(value) => value.serialize(out),
            Value::I32(value) => value.serialize(out),
            Value::U32(value) => value.serialize(out),
            Value::I64(value) => value.serialize(out),
            Value::U64(value) => value.serialize(out),
            Value::F32(value) => value.serialize(out),
            Value::F64(value) => value.serialize(out),
            Value::Vec2(value) => value.serialize(out),
            Value::Vec3(value) => value.serialize(out),
            Value::Vec4(value) => value.serialize(out),
            Value::DVec3(value) => value.serialize(out),
            Value::String(text) | Value::Enum(text) => text.serialize(out),
            Value::Actor(None) | Value::Asset(None) => out.serialize_none(),
            Value::List(items) => out.collect_seq(items.iter().cloned().map(Plain)),
            other => out.collect_str(other),
        }
    }
}
