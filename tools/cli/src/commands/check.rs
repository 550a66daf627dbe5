//! `cellstream check`.

use std::path::PathBuf;

use cellstream_cook::{CookError, Cooker, Diagnostic, Diagnostics, Severity};
use serde::Serialize;

use super::Extend;
use crate::console::{Format, Outcome, counted, tell};
use crate::error::{Error, Result};
use crate::options::{AddOn, Threads};
use crate::progress;

/// Report every mistake in a world, each with its file and line
///
/// It does all of a cook but the building and the writing, so models are imported too. Warnings alone leave
/// the status 0.
#[derive(Debug, clap::Args)]
pub(crate) struct Check {
    /// A folder with a world.toml, or a .gltf, .glb or .obj file
    world: PathBuf,
    #[command(flatten)]
    add_on: AddOn,
    #[command(flatten)]
    threads: Threads,
}

impl Check {
    pub(super) fn run(self, format: Format, extend: Extend<'_>) -> Result {
        let jobs = self.threads.for_batch()?;
        let checked =
            self.add_on.apply(extend(Cooker::new(&jobs))).on_progress(progress::of_cook()).check(&self.world);
        let diagnostics = match checked {
            Ok(diagnostics) | Err(CookError::Authoring(diagnostics)) => diagnostics,
            Err(other) => return Err(other.into()),
        };
        let findings = Findings::of(&diagnostics);
        if diagnostics.has_errors() {
            format.print(&findings)?;
            return Err(Error::Mistakes(diagnostics));
        }
        tell::diagnostics(&diagnostics);
        format.print(&findings)
    }
}

#[derive(Debug, Serialize)]
struct Findings {
    errors: usize,
    warnings: usize,
    diagnostics: Vec<Diagnostic>,
}

impl Findings {
    fn of(all: &Diagnostics) -> Self {
        let [errors, warnings] = [Severity::Error, Severity::Warning].map(|severity| all.count(severity));
        Self { errors, warnings, diagnostics: all.iter().collect() }
    }
}

impl Outcome for Findings {
    /// A failure has its own last word.
    fn lines(&self) -> Vec<String> {
        Vec::from_iter(
            (self.errors == 0).then(|| format!("no mistakes, {}", counted(self.warnings, "warning"))),
        )
    }
}
