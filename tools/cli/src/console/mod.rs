//! All that reaches the user: results on standard output, and messages on standard error.
//!
//! Names come from authors' files, so every line is made [`printable`] on its way out.

mod plain;
pub(crate) mod tell;
mod wording;

use std::io::{self, ErrorKind, Write};

pub(crate) use plain::Plain;
use serde::Serialize;
use wording::printable;
pub(crate) use wording::{counted, full_name, kind_name, row, sample, size, sorted, state_name, suggestion};

use crate::error::{Error, Result};

/// A result that programs read as one JSON value, and people as a few lines.
pub(crate) trait Outcome: Serialize {
    fn lines(&self) -> Vec<String>;
}

/// Who reads standard output.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Format {
    Text,
    Json,
}

impl Format {
    /// A reader that has gone is no error: the command carries on, and its status keeps its meaning.
    pub(crate) fn print(self, outcome: &impl Outcome) -> Result {
        match self.write(outcome) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Output(error)),
            _ => Ok(()),
        }
    }

    fn write(self, outcome: &impl Outcome) -> io::Result<()> {
        let lines = match self {
            Self::Text => outcome.lines(),
            Self::Json => vec![serde_json::to_string(outcome)?],
        };
        let text: String = lines.iter().map(|line| printable(line) + "\n").collect();
        io::stdout().write_all(text.as_bytes())
    }
}
