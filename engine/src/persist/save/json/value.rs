//! Values. Flags, `i64`, finite `f64`, strings and lists are bare, and any other is `{"TYPE": ...}`.

use super::float;
use super::node::{Node, Result, or_default};
use crate::pack::{ActorId, AssetId, Value};
use crate::persist::{Store, Unsavable};

const TYPES: &str = "bool, i32, u32, i64, u64, f32, f64, string, vec2, vec3, vec4, dvec3, enum, actor, asset";

pub(super) fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("any string is JSON")
}

/// A reference has a name if its actor is among `actors`.
pub(super) fn write(value: &Value, actors: &Store) -> String {
    let by_id = |id: u64| format!(r#"{{"id": "{id:016x}"}}"#);
    let (ty, text) = match value {
        Value::Bool(flag) => return flag.to_string(),
        Value::I64(number) => return number.to_string(),
        Value::F64(number) if number.is_finite() => return float::write(*number),
        Value::String(text) => return quoted(text),
        Value::List(items) => {
            return format!("[{}]", Vec::from_iter(items.iter().map(|item| write(item, actors))).join(", "));
        }
        Value::I32(number) => ("i32", number.to_string()),
        Value::U32(number) => ("u32", number.to_string()),
        Value::U64(number) => ("u64", number.to_string()),
        Value::F32(number) => ("f32", float::write(*number)),
        Value::F64(number) => ("f64", float::write(*number)),
        Value::Vec2(vector) => ("vec2", float::write_all(vector)),
        Value::Vec3(vector) => ("vec3", float::write_all(vector)),
        Value::Vec4(vector) => ("vec4", float::write_all(vector)),
        Value::DVec3(vector) => ("dvec3", float::write_all(vector)),
        Value::Enum(variant) => ("enum", quoted(variant)),
        Value::Actor(None) => ("actor", "null".into()),
        Value::Actor(Some(id)) => match actors.get(*id).map(|record| (record.owner(), record.name())) {
            None => ("actor", by_id((*id).into())),
            Some(("", name)) => ("actor", quoted(name)),
            Some((owner, name)) => {
                ("actor", format!(r#"{{"name": {}, "owner": {}}}"#, quoted(name), quoted(owner)))
            }
        },
        Value::Asset(id) => ("asset", id.map_or("null".into(), |id| by_id(id.into()))),
    };
    format!(r#"{{"{ty}": {text}}}"#)
}

pub(super) fn read(node: Node<'_>) -> Result<Value> {
    match node.text.starts_with('[') {
        true => node.items()?.map(read_item).collect::<Result<_>>().map(Value::List),
        false => read_item(node),
    }
}

fn read_item(node: Node<'_>) -> Result<Value> {
    match node.text.as_bytes()[0] {
        b'[' => {
            Err(node
                .mistake(format_args!(r#"{}; write a vector as {{"vec3": [...]}}"#, Unsavable::NestedList)))
        }
        b'n' => Err(node.is_not(r#"a value, such as {"actor": null}"#)),
        b'{' => match &Vec::from_iter(node.map(Ok)?)[..] {
            [(ty, inner)] => read_typed(ty, *inner),
            _ => Err(node.is_not(r#"one type with its value, such as {"f32": 1.5}"#)),
        },
        b't' | b'f' => read_typed("bool", node),
        b'"' => read_typed("string", node),
        _ if node.text.contains(['.', 'e', 'E']) => read_typed("f64", node),
        _ if node.text.starts_with('-') || node.text.parse::<i64>().is_ok() => read_typed("i64", node),
        _ => read_typed("u64", node),
    }
}

fn read_typed(ty: &str, node: Node<'_>) -> Result<Value> {
    let reference = Some(node).filter(|node| node.text != "null");
    Ok(match ty {
        "bool" => Value::Bool(node.parse("true or false")?),
        "i32" => Value::I32(node.parse("an i32")?),
        "u32" => Value::U32(node.parse("a u32")?),
        "i64" => Value::I64(node.parse("an i64")?),
        "u64" => Value::U64(node.parse("a u64")?),
        "f32" => Value::F32(float::read(node)?),
        "f64" => Value::F64(float::read(node)?),
        "string" => Value::String(node.string()?),
        "vec2" => Value::Vec2(node.array(float::read)?),
        "vec3" => Value::Vec3(node.array(float::read)?),
        "vec4" => Value::Vec4(node.array(float::read)?),
        "dvec3" => Value::DVec3(node.array(float::read)?),
        "enum" => Value::Enum(node.string()?),
        "actor" => Value::Actor(reference.map(|node| read_id(node, ActorId::owned)).transpose()?),
        "asset" => Value::Asset(reference.map(|node| read_id(node, owned_asset)).transpose()?),
        _ => return Err(node.mistake(format_args!("unknown type `{ty}`; the choices are {TYPES}"))),
    })
}

fn owned_asset(owner: &str, name: &str) -> AssetId {
    if owner.is_empty() { AssetId::named(name) } else { AssetId::named(name).in_pack(owner) }
}

/// `"NAME"`, `{"name": ..., "owner": ...}` or `{"id": "HEX"}`.
fn read_id<T: bytemuck::Pod>(node: Node<'_>, owned: fn(&str, &str) -> T) -> Result<T> {
    if !node.text.starts_with('{') {
        return Ok(owned("", &node.string()?));
    }
    match node.keys(["name", "owner", "id"])? {
        [Some(name), owner, None] => Ok(owned(&or_default(owner, Node::string)?, &name.string()?)),
        [None, None, Some(id)] => u64::from_str_radix(&id.string()?, 16)
            .map(bytemuck::cast)
            .map_err(|_| id.is_not("16 hexadecimal digits")),
        _ => Err(node.is_not("either a `name` or an `id`")),
    }
}
