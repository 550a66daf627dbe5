//! The custom properties of a node, as the keys of an actor in TOML.
//!
//! A modelling tool's fields hold text and numbers under flat names. So a dotted name is a nested key, and text
//! with commas is a list. Whatever is not an actor's key belongs to some other tool, and is passed over.

use std::collections::BTreeMap;

use cellstream::pack::FieldType;
use serde_json::Value;

use super::fields::Fields;
use crate::source::limits::MAX_NAME_BYTES;
use crate::source::table::nearest;

const LISTS: [&str; 7] =
    ["assets", "clips", "layers", "references", "renamed_from", "soft_references", "tags"];
const OTHERS: [&str; 21] = [
    "collider",
    "components",
    "editor_only",
    "extent",
    "grid",
    "id",
    "marker",
    "mesh",
    "nav",
    "overrides",
    "parent",
    "portal",
    "position",
    "prefab",
    "proxy",
    "remove",
    "rotation",
    "scale",
    "smart_object",
    "spatial",
    "spawner",
];
/// What a scene may set for the whole of a prefab.
pub(super) const MARKS: [&str; 2] = ["packed", "spawnable"];

/// The parts of the deepest key, `overrides.CHILD.components.NAME.FIELD`.
const MAX_PARTS: usize = 5;

/// A property that is passed over, and should not be in silence.
pub(super) enum Slip {
    Misspelt {
        name: String,
        meant: &'static str,
    },
    /// `start` is the first part of its key.
    TooLong {
        start: String,
    },
}

/// Values by the parts of their keys.
#[derive(Clone, Debug, Default)]
pub(super) struct Properties(BTreeMap<Vec<String>, Value>);

impl Properties {
    pub(super) fn read(extras: &str) -> (Self, Vec<Slip>) {
        let (mut properties, mut slips) = (Self::default(), Vec::new());
        let Ok(Value::Object(extras)) = serde_json::from_str(extras) else { return (properties, slips) };
        for (name, value) in extras {
            let first = name.split('.').next().unwrap_or_default();
            if is_key(first) || MARKS.contains(&first) {
                if properties.add(parts(&name), value).is_none() {
                    slips.push(Slip::TooLong { start: first.into() });
                }
            } else {
                slips.extend(
                    nearest(first, LISTS.into_iter().chain(OTHERS))
                        .map(|meant| Slip::Misspelt { name: name.clone(), meant }),
                );
            }
        }
        (properties.settled(), slips)
    }

    /// `None` if a key is too long. Each key inside another repeats it, so only a limit keeps memory linear.
    fn add(&mut self, key: Vec<String>, value: Value) -> Option<()> {
        if key.iter().map(|part| part.len() + 1).sum::<usize>() > MAX_NAME_BYTES + 1 {
            return None;
        }
        let is = |value: &Value, flag: bool| value == flag || value.as_f64() == Some(f64::from(flag));
        let own = key.get(if key[0] == "overrides" { 2 } else { 0 }..).unwrap_or_default();
        let own = Vec::from_iter(own.iter().map(String::as_str));
        let value = match (&own[..], value) {
            (_, Value::Null) => return Some(()),
            (_, Value::Object(entries)) if !entries.is_empty() && key.len() < MAX_PARTS => {
                return entries
                    .into_iter()
                    .try_for_each(|(name, value)| self.add([&key[..], &[name]].concat(), value));
            }
            ([name] | ["marker", name], Value::String(text)) if LISTS.contains(name) => split(&text),
            // A field of text cannot be unset, only emptied.
            ([_], Value::String(text)) if text.is_empty() => return Some(()),
            (["id"], Value::Number(number)) => number.to_string().into(),
            (["components", _], value) if is(&value, false) => Value::Null,
            (["components", _], value) if is(&value, true) => Value::Object(Default::default()),
            (_, value) => value,
        };
        self.0.insert(key, value);
        Some(())
    }

    /// Without the components that are switched off, which are null, and their fields; and without the empty tables
    /// that have keys after all.
    fn settled(self) -> Self {
        let (mut entries, mut kept) = (self.0.into_iter().peekable(), BTreeMap::new());
        while let Some((key, value)) = entries.next() {
            let is_inside = |(other, _): &(Vec<String>, Value)| other.starts_with(&key);
            match value {
                Value::Null => while entries.next_if(is_inside).is_some() {},
                Value::Object(table) if table.is_empty() && entries.peek().is_some_and(is_inside) => {}
                value => _ = kept.insert(key, value),
            }
        }
        Self(kept)
    }

    /// Reads text as a list where a field is a list of names.
    pub(super) fn split_lists(&mut self, fields: &Fields) {
        use FieldType::{Actor, Asset, Enum, SoftActor, String};
        for (key, value) in &mut self.0 {
            let field = fields
                .of(key)
                .filter(|it| it.is_list && matches!(it.ty, String | Enum | Actor | SoftActor | Asset));
            if let Some(text) = field.and(value.as_str()) {
                *value = split(text);
            }
        }
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.0.get(&[key.to_owned()][..])?.as_str()
    }

    /// The text that a key is set to, or each in its list.
    pub(super) fn names_in(&mut self, key: &str) -> impl Iterator<Item = &mut String> {
        self.get_mut(key).into_iter().flat_map(texts)
    }

    fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.0.get_mut(&[key.to_owned()][..])
    }

    /// Unsets a key and every key inside it, and returns them.
    pub(super) fn remove(&mut self, key: &str) -> Self {
        Self(self.0.extract_if(.., |own, _| own[0] == key).collect())
    }

    /// Sets a key, unless it or a key inside it is set.
    pub(super) fn default_to(&mut self, key: &str, value: impl Into<Value>) {
        if !self.has(key) {
            self.0.insert(vec![key.into()], value.into());
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.0.range(vec![key.to_owned()]..).next().is_some_and(|(found, _)| found[0] == key)
    }

    /// Whether it sets nothing but `keys`.
    pub(super) fn is_within(&self, keys: &[&str]) -> bool {
        self.0.keys().all(|key| keys.contains(&&*key[0]))
    }

    /// Those under any of `keys`.
    pub(super) fn only(&self, keys: &[&str]) -> Self {
        Self(
            self.0
                .iter()
                .filter(|(key, _)| keys.contains(&&*key[0]))
                .map(|(k, v)| (k.clone(), v.clone()))
                .collect(),
        )
    }

    /// Takes each key of `above` that it does not set, and adds to its layers.
    pub(super) fn inherit(&mut self, above: &Self) {
        let lacking = Vec::from_iter(above.0.iter().filter(|(key, _)| !self.has(&key[0])));
        if let (Some(Value::Array(own)), Some(Value::Array(more))) =
            (self.get_mut("layers"), above.0.get(&["layers".to_owned()][..]))
        {
            own.extend(more.iter().cloned());
        }
        self.0.extend(lacking.into_iter().map(|(key, value)| (key.clone(), value.clone())));
    }

    /// Each name of an actor that is set, in overrides too.
    pub(super) fn targets(&mut self, fields: &Fields) -> impl Iterator<Item = &mut String> {
        let names_actors = |key: &[String]| match key {
            [key] => ["parent", "portal", "references", "soft_references"].contains(&&**key),
            [first, key] => first == "portal" && key == "to",
            [first, _, key] if first == "overrides" => key.ends_with("references"),
            _ => fields.of(key).is_some_and(|field| field.ty.is_actor()),
        };
        self.0.iter_mut().filter(move |(key, _)| names_actors(key)).flat_map(|(_, value)| texts(value))
    }

    /// One key a line.
    pub(super) fn to_toml(&self) -> String {
        let line = |(key, value): (&Vec<String>, &Value)| {
            format!(
                "{} = {}\n",
                Vec::from_iter(key.iter().map(|part| toml_key(part))).join("."),
                toml_value(value)
            )
        };
        self.0.iter().map(line).collect()
    }
}

fn split(text: &str) -> Value {
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn texts(value: &mut Value) -> impl Iterator<Item = &mut String> {
    let list = match value {
        Value::Array(list) => &mut list[..],
        value => std::slice::from_mut(value),
    };
    list.iter_mut().filter_map(|value| if let Value::String(name) = value { Some(name) } else { None })
}

fn is_key(name: &str) -> bool {
    LISTS.contains(&name) || OTHERS.contains(&name)
}

/// The child of an override may have dots of its own, as in `overrides.Door.001.tags`.
fn parts(name: &str) -> Vec<String> {
    let mut parts = Vec::from_iter(name.split('.').map(String::from));
    if let Some(key) = (2..parts.len()).find(|&at| parts[0] == "overrides" && is_key(&parts[at])) {
        let child = parts[1..key].join(".");
        parts.splice(1..key, [child]);
    }
    parts
}

fn toml_key(key: &str) -> String {
    let is_bare =
        !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { key.into() } else { toml_value(&key.into()) }
}

/// JSON spells text, numbers and flags as TOML does, but for one control character.
fn toml_value(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(toml_value)).join(", ")),
        Value::Object(entries) => {
            let entries =
                entries.iter().map(|(key, value)| format!("{} = {}", toml_key(key), toml_value(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        // A new property is a float, whatever it is for.
        Value::Number(number) if number.is_f64() => {
            let text = number.to_string();
            text.strip_suffix(".0").map_or(text.clone(), String::from)
        }
        value => value.to_string().replace('\u{7f}', "\\u007f"),
    }
}
