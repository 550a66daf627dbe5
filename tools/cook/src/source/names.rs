//! The names of one kind of thing: declared once each, looked up, and suggested when misspelt.
//!
//! A name whose declaration may have been lost to another error is never reported as unknown.

use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::table::{Item, Table};
use crate::diagnostic::{Diagnostics, Dictionary, Location, quoted};

/// A name as written, kept until everything that it could mean has been read.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Name {
    pub text: String,
    pub at: Location,
}

impl Name {
    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        Some(Self { text: item.name()?.into(), at: item.location() })
    }

    /// Reads a list of names, which is empty if its key is absent.
    pub(super) fn list(item: Option<Item<'_>>) -> Vec<Self> {
        item.map(|item| item.list(Self::read)).unwrap_or_default()
    }

    /// Reads `renamed_from`: one name, or a list.
    pub(super) fn old_names(table: &mut Table<'_>) -> Vec<Self> {
        table.optional("renamed_from").map(|item| item.one_or_more(Self::read)).unwrap_or_default()
    }

    /// The name of a table entry whose key the author chooses.
    pub(super) fn of_key(item: Item<'_>) -> Self {
        Self { text: item.key().into(), at: item.key_location() }
    }
}

/// The names that text with errors in it may have been meant to declare.
#[derive(Clone, Debug, Default)]
pub(super) struct Lost {
    everything: bool,
    names: HashSet<String>,
}

impl Lost {
    pub(super) fn everything() -> Self {
        Self { everything: true, ..Self::default() }
    }

    /// Loses `name`, and every id that a prefab would give its children.
    pub(super) fn add(&mut self, name: &str) {
        self.names.insert(name.into());
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.everything |= other.everything;
        self.names.extend(other.names);
    }

    /// Loses whatever follows an `=`. The text may not parse, so this is a generous guess.
    pub(super) fn add_values_in(&mut self, toml: &str) {
        let values = toml.split('=').skip(1).map(|value| value.trim_start().trim_start_matches(['"', '\'']));
        self.names
            .extend(values.filter_map(|value| value.split(['"', '\'', '\r', '\n']).next()).map(Into::into));
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.everything && self.names.is_empty()
    }

    fn contains(&self, name: &str) -> bool {
        let parents = splits(name).map(|(parent, _)| parent);
        self.everything || parents.chain([name]).any(|name| self.names.contains(name))
    }
}

#[derive(Debug)]
pub(super) struct Names<'d, T> {
    diagnostics: &'d Diagnostics,
    /// What messages call one of these, such as "layer".
    kind: String,
    declared: HashMap<Box<str>, (T, Location)>,
    pub lost: Lost,
    /// Built by the first failed look-up, which follows the last declaration.
    dictionary: OnceLock<Dictionary>,
}

impl<'d, T: Copy> Names<'d, T> {
    pub(super) fn new(kind: impl Into<String>, diagnostics: &'d Diagnostics) -> Self {
        let (declared, lost) = Default::default();
        Self { diagnostics, kind: kind.into(), declared, lost, dictionary: OnceLock::new() }
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        self.declared.reserve(additional);
    }

    /// Returns whether the name was free. If not, the first declaration stands and this one is reported.
    pub(super) fn declare(&mut self, name: &str, at: Location, meaning: T) -> bool {
        match self.declared.entry(name.into()) {
            Entry::Vacant(free) => {
                free.insert((meaning, at));
                true
            }
            Entry::Occupied(taken) => {
                self.diagnostics
                    .error(at, format!("the {} {} is declared twice", self.kind, quoted(name)))
                    .also(taken.get().1, "first declared here")
                    .help("rename or remove one of them");
                false
            }
        }
    }

    /// Changes what a declared name means.
    pub(super) fn redefine(&mut self, name: &str, meaning: T) {
        self.declared.get_mut(name).expect("the name is declared").0 = meaning;
    }

    /// What `name` means and where it was declared. Reports nothing.
    pub(super) fn get(&self, name: &str) -> Option<(T, Location)> {
        self.declared.get(name).copied()
    }

    pub(super) fn is_lost(&self, name: &str) -> bool {
        self.lost.contains(name)
    }

    pub(super) fn dictionary(&self) -> &Dictionary {
        self.dictionary.get_or_init(|| Dictionary::new(self.declared.keys().cloned()))
    }

    /// What `name` means. An unknown one is reported at `at`.
    pub(super) fn resolve(&self, name: &str, at: Location) -> Option<T> {
        let found = self.get(name);
        if found.is_none() && !self.is_lost(name) {
            self.diagnostics
                .error(at, format!("unknown {} {}", self.kind, quoted(name)))
                .maybe_help(self.dictionary().suggestion(name));
        }
        found.map(|(meaning, _)| meaning)
    }

    /// Each old name with its new one, sorted. An old name that is still declared, or that leads to two, is
    /// reported once for each place where it is written.
    pub(super) fn check_renames(&self, mut renames: Vec<(Name, String)>) -> Vec<(Name, String)> {
        let (kind, mut reported) = (&self.kind, HashSet::default());
        renames.sort_by(|one, other| one.0.text.cmp(&other.0.text));
        renames.dedup_by(|(old, new), (first, other)| {
            if old.text == first.text && new != other && reported.insert(old.at) {
                let [old_name, new, other] = [&old.text, new, other].map(|name| quoted(name));
                self.diagnostics
                    .error(old.at, format!("both {other} and {new} are renamed from the {kind} {old_name}"))
                    .also(first.at, "the other is here")
                    .help("saved state can go to only one of them");
            }
            old.text == first.text
        });
        for (old, new) in &renames {
            if let Some((_, declared)) = self.get(&old.text).filter(|_| reported.insert(old.at)) {
                let (old_name, new) = (quoted(&old.text), quoted(new));
                self.diagnostics
                    .error(old.at, format!("{new} is renamed from the {kind} {old_name}, which still exists"))
                    .also(declared, "declared here")
                    .help(
                        "a save could mean either, so give that one another name, or remove `renamed_from`",
                    );
            }
        }
        renames
    }

    /// Reads a name and resolves it.
    pub(super) fn read(&self, item: Item<'_>) -> Option<T> {
        let found = self.resolve(item.name()?, item.location());
        if found.is_none() {
            item.reject();
        }
        found
    }

    /// Declares each entry as what `meaning` makes of its place in the result, which has no repeats and
    /// at most `limit` entries.
    pub(super) fn declare_all<E>(
        &mut self,
        mut entries: Vec<(Name, E)>,
        limit: usize,
        meaning: impl Fn(u32) -> T,
    ) -> Vec<(Name, E)> {
        if let Some((name, _)) = entries.get(limit) {
            let message = format!("the {} {} is over the limit of {limit}", self.kind, quoted(&name.text));
            self.diagnostics.error(name.at, message);
            entries.drain(limit..).for_each(|(name, _)| self.lost.add(&name.text));
        }
        entries.retain(|(name, _)| self.declare(&name.text, name.at, meaning(self.declared.len() as u32)));
        entries
    }
}

/// Each way to read `id` as that of a prefab's instance and that of a child.
pub(super) fn splits(id: &str) -> impl Iterator<Item = (&str, &str)> {
    id.match_indices('/').map(|(slash, _)| (&id[..slash], &id[slash + 1..]))
}

/// Sorts `indices` and drops repeats.
pub(super) fn distinct<T: Ord>(mut indices: Vec<T>) -> Vec<T> {
    indices.sort_unstable();
    indices.dedup();
    indices
}
