//! Reads TOML into typed values, and reports every mistake with its line and a remedy.
//!
//! A method that returns `None` for a mistake has already reported it. Keys that nobody asked for are
//! reported when their table ends, so ask for every key before giving up on a table.
//!
//! ```
//! use cellstream_cook::Diagnostics;
//! use cellstream_cook::table::{self, Item};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("script.toml");
//! std::fs::write(&path, "name = 'player'\nsped = 4\n")?;
//! let mut diagnostics = Diagnostics::new();
//! let step = diagnostics.open(&path).and_then(|text| {
//!     table::read(&diagnostics, text, |step| {
//!         let name = step.required("name").and_then(Item::name);
//!         let speed = step.required("speed").and_then(Item::number);
//!         Some((name?.to_owned(), speed?))
//!     })?
//! });
//!
//! assert_eq!(step, None);
//! let [typo] = &diagnostics.iter().collect::<Vec<_>>()[..] else { panic!("one mistake, one error") };
//! assert_eq!(typo.help.as_deref(), Some("did you mean `speed`?"));
//! assert_eq!(typo.places[0].line, Some(2));
//! # Ok::<(), std::io::Error>(())
//! ```

mod item;

use std::cell::Cell;
use std::ops::Range;

pub use super::coverage::{STATES, read_coverage, read_sector};
pub use super::gameplay::read_day_and_time;
pub use super::mounts::read_placement;
pub use item::Item;
use toml::de::DeTable;

pub use crate::diagnostic::nearest;
use crate::diagnostic::{Diagnostics, Location, Report, quoted, suggestion};

/// Parses the TOML at `text` and hands its top level to `reader`. Returns `None` if anything was at fault.
pub fn read<T>(
    diagnostics: &Diagnostics,
    text: Location,
    reader: impl FnOnce(&mut Table<'_>) -> T,
) -> Option<T> {
    let document = Document { diagnostics, text, faulty: Cell::new(false) };
    let root = DeTable::parse(diagnostics.text(text)).inspect_err(|error| document.refuse(error)).ok()?;
    let result = Table::read(&document, root.get_ref(), text.part(0..0), reader);
    (!document.faulty.get()).then_some(result)
}

#[derive(Debug)]
struct Document<'a> {
    diagnostics: &'a Diagnostics,
    text: Location,
    faulty: Cell<bool>,
}

impl<'a> Document<'a> {
    fn locate(&self, span: Range<usize>) -> Location {
        self.text.part(span)
    }

    fn error(&self, at: Location, message: impl Into<String>) -> Report<'a> {
        self.faulty.set(true);
        self.diagnostics.error(at, message)
    }

    fn refuse(&self, error: &toml::de::Error) {
        let span = error.span().unwrap_or_default();
        let before = self.diagnostics.text(self.locate(0..span.start));
        let at = self.locate(span);
        let found = self.diagnostics.text(at).trim();
        let near = if found.is_empty() { String::new() } else { format!(" at {}", quoted(found)) };
        let remedy = if before.ends_with('\\') {
            Some("write `/` in paths, or put the text in 'single quotes'".into())
        } else {
            (before.ends_with('[') && error.message() == "duplicate key")
                .then(|| format!("to declare several, head each with `[[{found}]]`"))
        };
        self.error(at, format!("invalid TOML{near}: {}", error.message())).maybe_help(remedy);
    }
}

/// A table that remembers which keys were asked for.
#[derive(Debug)]
pub struct Table<'a> {
    document: &'a Document<'a>,
    entries: &'a DeTable<'a>,
    at: Location,
    asked: Vec<&'static str>,
    missing: Vec<&'static str>,
    any_key_goes: bool,
}

impl<'a> Table<'a> {
    fn read<T>(
        document: &'a Document<'a>,
        entries: &'a DeTable<'a>,
        at: Location,
        reader: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let asked = Vec::with_capacity(16);
        let mut table = Self { document, entries, at, asked, missing: Vec::new(), any_key_goes: false };
        let result = reader(&mut table);
        table.report_keys();
        result
    }

    /// Where the table starts.
    pub fn location(&self) -> Location {
        self.at
    }

    /// The value of a key that may be left out.
    pub fn optional(&mut self, key: &'static str) -> Option<Item<'a>> {
        self.asked.push(key);
        self.entries.get_key_value(key).map(|(key, value)| Item::new(self.document, key, value))
    }

    /// The value of a key whose absence is an error.
    pub fn required(&mut self, key: &'static str) -> Option<Item<'a>> {
        let item = self.optional(key);
        if item.is_none() {
            self.missing.push(key);
        }
        item
    }

    /// Reports no key as unknown: for a table whose kind is itself at fault.
    pub fn ignore_other_keys(&mut self) {
        self.any_key_goes = true;
    }

    /// Every value in the order written, for a table whose keys are the author's own names.
    pub(crate) fn entries(&mut self) -> Vec<Item<'a>> {
        self.ignore_other_keys();
        let mut items: Vec<_> =
            self.entries.iter().map(|(key, value)| Item::new(self.document, key, value)).collect();
        items.sort_by_key(|item| item.key_location());
        items
    }

    /// The keys that are present. Looking at them does not count as asking.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entries.keys().map(|key| &**key.get_ref())
    }

    /// A misspelt key is one mistake, so the key that it stands for is not also reported as missing.
    fn report_keys(mut self) {
        let unknown = self.entries.keys().filter(|key| !self.asked.contains(&&**key.get_ref()));
        for key in unknown.filter(|_| !self.any_key_goes) {
            let (at, key) = (self.document.locate(key.span()), key.get_ref());
            let meant = nearest(key, self.missing.iter().copied());
            self.missing.retain(|&missing| Some(missing) != meant);
            let known = if meant.is_some() { meant.as_slice() } else { &self.asked };
            self.document
                .error(at, format!("unknown key {}", quoted(key)))
                .maybe_help(suggestion(key, known));
        }
        for key in self.missing {
            self.document.error(self.at, format!("the key `{key}` is missing"));
        }
    }
}
