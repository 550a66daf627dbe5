//! `cellstream save diff`.

use std::path::PathBuf;

use cellstream::persist::Save;
use serde::Serialize;

use super::entry::{self, Entries, Entry, Key};
use crate::console::{Format, Outcome};
use crate::error::Result;

/// Say what differs between two saves
#[derive(Debug, clap::Args)]
pub(crate) struct Diff {
    /// The earlier save
    old: PathBuf,
    /// The later one
    new: PathBuf,
}

impl Diff {
    pub(super) fn run(self, format: Format) -> Result {
        let (old, new) = (Save::read(&self.old)?, Save::read(&self.new)?);
        let mut all = Differences::default();
        all.compare(entry::of_world(&old), entry::of_world(&new));
        for then in old.actors() {
            let now = new.actor(then.id());
            all.compare(
                entry::of_actor(&then, &old),
                now.map(|it| entry::of_actor(&it, &new)).unwrap_or_default(),
            );
        }
        for now in new.actors().filter(|now| old.actor(now.id()).is_none()) {
            all.compare(Entries::new(), entry::of_actor(&now, &new));
        }
        all.differences.sort_unstable();
        format.print(&all)
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Difference {
    #[serde(flatten)]
    key: Key,
    old: Option<String>,
    new: Option<String>,
}

#[derive(Debug, Default, Serialize)]
struct Differences {
    differences: Vec<Difference>,
}

impl Differences {
    fn compare(&mut self, old: Entries, mut new: Entries) {
        for (key, old) in old {
            let (old, new) = match new.remove(&key) {
                Some(new) if new.exact == old.exact => continue,
                Some(new) if new.text == old.text => (old.exact, Some(new.exact)),
                new => (old.text, new.map(|new| new.text)),
            };
            self.differences.push(Difference { key, old: Some(old), new });
        }
        let added = |(key, new): (_, Entry)| Difference { key, old: None, new: Some(new.text) };
        self.differences.extend(new.into_iter().map(added));
    }
}

impl Outcome for Differences {
    fn lines(&self) -> Vec<String> {
        let line = |Difference { key, old, new }: &Difference| {
            let [old, new] = [old, new].map(|text| text.as_deref().unwrap_or("(absent)"));
            key.line(&format!("{old} -> {new}"))
        };
        match &self.differences[..] {
            [] => vec!["The saves hold the same.".into()],
            all => all.iter().map(line).collect(),
        }
    }
}
