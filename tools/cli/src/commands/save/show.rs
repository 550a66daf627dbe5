//! `cellstream save show`.

use std::path::PathBuf;

use cellstream::persist::Save;
use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::entry;
use crate::console::{Format, Outcome};
use crate::error::Result;

/// Check a save, and print all that it holds
#[derive(Debug, clap::Args)]
pub(crate) struct Show {
    /// The save
    file: PathBuf,
}

impl Show {
    pub(super) fn run(self, format: Format) -> Result {
        format.print(&Shown(Save::read(&self.file)?))
    }
}

struct Shown(Save);

/// The editable form, on one line.
impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let line = self.0.to_json().lines().map(str::trim_start).collect();
        RawValue::from_string(line).map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl Outcome for Shown {
    fn lines(&self) -> Vec<String> {
        let mut actors = Vec::from_iter(self.0.actors());
        actors.sort_unstable_by(|a, b| (&a.owner, &a.name).cmp(&(&b.owner, &b.name)));
        let of_actors = actors.into_iter().flat_map(|changes| entry::of_actor(&changes, &self.0));
        entry::of_world(&self.0)
            .into_iter()
            .chain(of_actors)
            .map(|(key, entry)| key.line(&entry.text))
            .collect()
    }
}
