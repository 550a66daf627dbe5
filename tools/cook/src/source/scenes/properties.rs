//! The custom properties of a node, as the keys of an actor in TOML.
//!
//! A modelling tool's fields hold text and numbers under flat names. So a dotted name is a nested key, and text
//! with commas is a list. Whatever is not an actor's key belongs to some other tool, and is passed over.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::source::table::nearest;

const LISTS: [&str; 6] = ["assets", "clips", "layers", "references", "soft_references", "tags"];
const OTHERS: [&str; 16] = [
    "collider",
    "components",
    "editor_only",
    "extent",
    "grid",
    "id",
    "mesh",
    "overrides",
    "parent",
    "position",
    "prefab",
    "proxy",
    "remove",
    "rotation",
    "scale",
    "spatial",
];
/// What a scene may set for the whole of a prefab.
pub(super) const MARKS: [&str; 2] = ["packed", "spawnable"];

/// Values by the parts of their keys.
#[derive(Clone, Debug, Default)]
pub(super) struct Properties(BTreeMap<Vec<String>, Value>);

impl Properties {
    /// Also returns each name that is passed over, though it is nearly a key; with that key.
    pub(super) fn read(extras: &str) -> (Self, Vec<(String, &'static str)>) {
        let (mut properties, mut slips) = (Self::default(), Vec::new());
        let Ok(Value::Object(extras)) = serde_json::from_str(extras) else { return (properties, slips) };
        for (name, value) in extras {
            let first = name.split('.').next().unwrap_or_default();
            if is_key(first) || MARKS.contains(&first) {
                properties.add(parts(&name), value);
            } else {
                slips.extend(
                    nearest(first, LISTS.into_iter().chain(OTHERS)).map(|meant| (name.clone(), meant)),
                );
            }
        }
        (properties, slips)
    }

    /// Recurses no deeper than the JSON parser allows.
    fn add(&mut self, key: Vec<String>, value: Value) {
        let own = key.get(if key[0] == "overrides" { 2 } else { 0 }..).unwrap_or_default();
        let own = Vec::from_iter(own.iter().map(String::as_str));
        let value = match (&own[..], value) {
            (_, Value::Null) => return,
            (_, Value::Object(entries)) if !entries.is_empty() => {
                return entries
                    .into_iter()
                    .for_each(|(name, value)| self.add([&key[..], &[name]].concat(), value));
            }
            ([name], Value::String(text)) if LISTS.contains(name) => {
                text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
            }
            // A field of text cannot be unset, only emptied.
            ([_], Value::String(text)) if text.is_empty() => return,
            (["id"], Value::Number(number)) => number.to_string().into(),
            (["components", _], value) if value == 0 || value == false => return,
            (["components", _], value) if value == 1 || value == true => Value::Object(Default::default()),
            (_, value) => value,
        };
        self.0.insert(key, value);
    }

    pub(super) fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.0.get_mut(&[key.to_owned()][..])
    }

    /// Unsets a key, and every key inside it.
    pub(super) fn remove(&mut self, key: &str) {
        self.0.retain(|own, _| own[0] != key);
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
    pub(super) fn targets(&mut self) -> impl Iterator<Item = &mut String> {
        let names_actors = |key: &[String]| match key {
            [key] => ["parent", "references", "soft_references"].contains(&&**key),
            [first, _, key] => first == "overrides" && key.ends_with("references"),
            _ => false,
        };
        let lists =
            self.0.iter_mut().filter(move |(key, _)| names_actors(key)).map(|(_, value)| match value {
                Value::Array(list) => &mut list[..],
                value => std::slice::from_mut(value),
            });
        lists.flatten().filter_map(|value| if let Value::String(name) = value { Some(name) } else { None })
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
