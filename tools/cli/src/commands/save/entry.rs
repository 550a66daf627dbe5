//! A save as a flat, sorted list of what it says, for showing and for comparing.

use std::collections::BTreeMap;

use cellstream::glam::Mat3;
use cellstream::pack::Value;
use cellstream::persist::{Changes, Fate, Origin, Save};
use serde::Serialize;

use crate::console::{row, size, state_name};

pub(super) type Entries = BTreeMap<Key, Entry>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Seed,
    Clock,
    Layer,
    Fact,
    Block,
    Section,
    Actor,
}

/// What an entry is about. The parts that do not apply are empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Key {
    kind: Kind,
    owner: String,
    name: String,
    component: String,
    field: String,
}

impl Key {
    fn of(kind: Kind, name: &str) -> Self {
        Self { kind, owner: String::new(), name: name.into(), component: String::new(), field: String::new() }
    }

    /// Such as `actor  mill_door door.open: true`.
    pub(super) fn line(&self, text: &str) -> String {
        let (label, actor) = (format!("{:?}", self.kind).to_lowercase(), actor_name(&self.owner, &self.name));
        let dot = if self.component.is_empty() { "" } else { "." };
        match self.kind {
            Kind::Seed | Kind::Clock => row(&label, text),
            Kind::Actor => row(&label, format_args!("{actor} {}{dot}{}: {text}", self.component, self.field)),
            _ => row(&label, format_args!("{}: {text}", self.name)),
        }
    }
}

#[derive(Debug)]
pub(super) struct Entry {
    /// For people.
    pub text: String,
    /// For comparing: with the type, and with ids in place of names.
    pub exact: String,
}

impl Entry {
    fn plain(text: impl ToString) -> Self {
        Self { text: text.to_string(), exact: text.to_string() }
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        let checksum = crc32fast::hash(bytes);
        let text = format!("{}, CRC-32 {checksum:08x}", size(bytes.len()));
        Self { text, exact: format!("{} bytes, CRC-32 {checksum:08x}", bytes.len()) }
    }

    fn of_value(value: &Value, save: &Save) -> Self {
        Self { text: describe(value, save), exact: format!("{value:?}") }
    }
}

/// All but those of the actors.
pub(super) fn of_world(save: &Save) -> Entries {
    let mut entries = Entries::new();
    let mut add = |kind, name, entry| entries.insert(Key::of(kind, name), entry);
    add(Kind::Seed, "", Entry::plain(save.seed));
    add(Kind::Clock, "", Entry::plain(format!("{:?}", save.clock)));
    for (name, &state) in &save.layers {
        add(Kind::Layer, name, Entry::plain(state_name(state)));
    }
    for (name, value) in save.facts.iter() {
        add(Kind::Fact, name, Entry::of_value(value, save));
    }
    for (name, bytes) in &save.blocks {
        add(Kind::Block, name, Entry::of_bytes(bytes));
    }
    for (name, bytes) in save.sections() {
        add(Kind::Section, name, Entry::of_bytes(&bytes));
    }
    entries
}

pub(super) fn of_actor(changes: &Changes, save: &Save) -> Entries {
    let origin = match &changes.origin {
        Origin::Listed => None,
        Origin::Spawned { prefab: None } => Some("spawned".into()),
        Origin::Spawned { prefab: Some(prefab) } => Some(format!("spawned from {prefab:?}")),
        Origin::Child { prefab, child } => Some(format!("{child:?} of a spawned {prefab:?}")),
        other => Some(format!("{other:?}")),
    };
    let placement = if let Fate::Moved(placement) = changes.fate { Some(placement) } else { None };
    let basis = placement.map(|placement| placement.basis).filter(|&basis| basis != Mat3::IDENTITY);
    let own = [
        ("tags", changes.tags.as_ref().map(|tags| format!("{tags:?}"))),
        ("origin", origin),
        ("position", placement.map(|placement| format!("{:?}", placement.position.to_array()))),
        ("basis", basis.map(|basis| format!("{:?}", basis.to_cols_array_2d()))),
        ("destroyed", (changes.fate == Fate::Destroyed).then(|| true.to_string())),
    ];
    let key = |component: &str, field: &str| Key {
        owner: changes.owner.clone(),
        component: component.into(),
        field: field.into(),
        ..Key::of(Kind::Actor, &changes.name)
    };
    let own = own.into_iter().filter_map(|(field, text)| Some((key("", field), Entry::plain(text?))));
    let fields =
        changes.fields.iter().map(|it| (key(&it.component, &it.field), Entry::of_value(&it.value, save)));
    own.chain(fields).collect()
}

/// Gives a reference its actor's name, if the save has it.
fn describe(value: &Value, save: &Save) -> String {
    match value {
        Value::Actor(Some(id)) if let Some(actor) = save.actor(*id) => {
            format!("actor {}", actor_name(&actor.owner, &actor.name))
        }
        Value::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|it| describe(it, save))).join(", "))
        }
        _ => value.to_string(),
    }
}

fn actor_name(owner: &str, name: &str) -> String {
    if owner.is_empty() { name.into() } else { format!("{name} (of {owner})") }
}
