//! `cellstream save`.

mod diff;
mod entry;
mod show;

use std::fs;
use std::path::PathBuf;

use cellstream::persist::Save;
use serde::Serialize;

use crate::console::{Format, Outcome, counted, row, size};
use crate::error::{Error, Result};

/// Show, compare or convert saves
///
/// Each reads either form of a save, and needs no pack.
#[derive(Debug, clap::Subcommand)]
pub(crate) enum SaveCommand {
    Show(show::Show),
    Diff(diff::Diff),
    Convert(Convert),
}

impl SaveCommand {
    pub(super) fn run(self, format: Format) -> Result {
        match self {
            Self::Show(command) => command.run(format),
            Self::Diff(command) => command.run(format),
            Self::Convert(command) => command.run(format),
        }
    }
}

/// Write a save again, in the binary or the editable form
#[derive(Debug, clap::Args)]
pub(crate) struct Convert {
    /// The save to read
    input: PathBuf,
    /// The file to write or replace; a name ending in .json gets the editable form
    output: PathBuf,
}

impl Convert {
    fn run(self, format: Format) -> Result {
        let save = Save::read(&self.input)?;
        save.write(&self.output)?;
        let bytes = fs::metadata(&self.output).map_err(Error::file(&self.output))?.len();
        format.print(&Converted { actors: save.actor_count(), bytes })
    }
}

#[derive(Debug, Serialize)]
struct Converted {
    actors: usize,
    bytes: u64,
}

impl Outcome for Converted {
    fn lines(&self) -> Vec<String> {
        vec![row(
            "wrote",
            format_args!("{}, with {}", size(self.bytes), counted(self.actors, "changed actor")),
        )]
    }
}
