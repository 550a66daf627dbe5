//! Writes a save as JSON: sorted, with one fact or field a line, so that any tool can compare two.

use std::fmt::{Display, Write};

use bytemuck::bytes_of;
use glam::Mat3;

use super::value::{self, quoted};
use super::{STATES, float};
use crate::persist::save::{Save, VERSION};
use crate::persist::{Fate, OriginRef, Record, Store};

pub(in crate::persist::save) fn encode(save: &Save) -> String {
    let mut json = Printer::default();
    json.nest(None, "{}", |json| {
        json.entry("version", VERSION);
        json.entry("seed", save.seed);
        let nanoseconds = format!("{:09}", save.clock.subsec_nanos());
        json.entry(
            "clock",
            format_args!("{}.{:0<1}", save.clock.as_secs(), nanoseconds.trim_end_matches('0')),
        );
        json.map("layers", &save.layers, |&state| quoted(STATES[state as usize].0));
        json.map("facts", save.sorted_facts(), |value| value::write(value, &save.actors));
        json.map("blocks", &save.blocks, |bytes| write_bytes(bytes));
        json.map("sections", save.sections(), |bytes| write_bytes(&bytes));
        json.nest(Some("actors"), "[]", |json| {
            let mut names = Vec::from_iter(save.actors.iter().map(|(id, it)| (it.owner(), it.name(), id)));
            names.sort_unstable();
            for record in names.into_iter().filter_map(|(.., id)| save.actors.get(id)) {
                json.nest(None, "{}", |json| write_actor(json, record, &save.actors));
            }
        });
    });
    json.text + "\n"
}

fn write_bytes(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if text.chars().all(|it| it.is_whitespace() || !it.is_control()) => quoted(text),
        _ => format!(r#"{{"hex": "{}"}}"#, hex::encode(bytes)),
    }
}

fn write_actor(json: &mut Printer, record: Record<'_>, actors: &Store) {
    json.entry("name", quoted(record.name()));
    if !record.owner().is_empty() {
        json.entry("owner", quoted(record.owner()));
    }
    if let Some(tags) = record.tags() {
        json.entry("tags", format_args!("[{}]", Vec::from_iter(tags.map(quoted)).join(", ")));
    }
    match record.origin() {
        OriginRef::Listed => {}
        OriginRef::Spawned { prefab } => {
            json.entry("spawned", true);
            prefab.into_iter().for_each(|prefab| json.entry("prefab", quoted(prefab)));
        }
        OriginRef::Child { prefab, child } => {
            json.entry("prefab", quoted(prefab));
            json.entry("child", quoted(child));
        }
    }
    match record.fate() {
        Fate::InPlace => {}
        Fate::Destroyed => json.entry("destroyed", true),
        Fate::Moved(placement) => {
            json.entry("position", float::write_all(&placement.position.to_array()));
            if bytes_of(&placement.basis) != bytes_of(&Mat3::IDENTITY) {
                let axes = placement.basis.to_cols_array_2d().map(|axis| float::write_all(&axis));
                json.entry("basis", format_args!("[{}]", axes.join(", ")));
            }
        }
    }
    let fields = Vec::from_iter(record.fields());
    if !fields.is_empty() {
        json.nest(Some("components"), "{}", |json| {
            for run in fields.chunk_by(|a, b| a.0 == b.0) {
                let values = run.iter().map(|(_, field, value)| (field, value));
                json.map(run[0].0, values, |value| value::write(value, actors));
            }
        });
    }
}

/// Indents, and puts the commas in.
#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
    /// Whether the innermost object or list has something in it.
    has_entries: bool,
}

impl Printer {
    /// `value` is JSON already.
    fn entry(&mut self, key: &str, value: impl Display) {
        self.begin(Some(key));
        write!(self.text, "{value}").expect("a string takes any text");
    }

    fn map<T>(
        &mut self,
        key: &str,
        map: impl IntoIterator<Item = (impl AsRef<str>, T)>,
        write: impl Fn(T) -> String,
    ) {
        self.nest(Some(key), "{}", |json| {
            map.into_iter().for_each(|(key, value)| json.entry(key.as_ref(), write(value)));
        });
    }

    fn nest(&mut self, key: Option<&str>, brackets: &str, fill: impl FnOnce(&mut Self)) {
        self.begin(key);
        self.text += &brackets[..1];
        (self.depth, self.has_entries) = (self.depth + 1, false);
        fill(self);
        self.depth -= 1;
        if std::mem::replace(&mut self.has_entries, true) {
            self.new_line();
        }
        self.text += &brackets[1..];
    }

    fn begin(&mut self, key: Option<&str>) {
        if std::mem::replace(&mut self.has_entries, true) {
            self.text.push(',');
        }
        if self.depth > 0 {
            self.new_line();
        }
        if let Some(key) = key {
            self.text.extend([&quoted(key), ": "]);
        }
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.depth));
    }
}
