//! Collects what is wrong with an author's files, so that one run reports all of it.
//!
//! Any thread may report. Diagnostics come out ordered by file and position, each once, whichever
//! thread found them and when.

mod file;
mod message;
mod spelling;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use file::Location;
use file::SourceFile;
pub(crate) use file::read_text;
pub(crate) use message::quoted;
pub use message::{Diagnostic, Place, Severity, Style};
pub use spelling::nearest;
pub(crate) use spelling::{Dictionary, suggestion};

/// The errors and warnings of one run, with the text of the files that they point into.
#[derive(Debug, Default)]
pub struct Diagnostics {
    files: Vec<SourceFile>,
    faults: Mutex<BTreeSet<Fault>>,
}

/// A diagnostic whose lines and columns are not worked out yet. The fields' order is the report's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Fault {
    at: Location,
    severity: Severity,
    message: String,
    help: Option<String>,
    related: Vec<(Location, String)>,
}

impl Diagnostics {
    /// Starts with nothing to report.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a UTF-8 file and returns the location of all its text, or reports why it cannot.
    pub fn open(&mut self, path: &Path) -> Option<Location> {
        self.add_text(path, read_text(path))
    }

    /// The half of [`Self::open`] that follows [`read_text`], which jobs can run side by side.
    pub(crate) fn add_text(&mut self, path: &Path, text: io::Result<String>) -> Option<Location> {
        match text {
            Ok(mut text) => {
                // Editors count no column for a byte order mark.
                text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
                Some(self.add(SourceFile::new(path, Some(text))))
            }
            Err(error) => {
                let not_text = error.kind() == io::ErrorKind::InvalidData;
                self.error_in(path, format!("cannot read this file: {error}"))
                    .maybe_help(not_text.then(|| "save it as UTF-8".into()));
                None
            }
        }
    }

    /// Adds text that was written from the scene in a file, or from one of its nodes.
    pub(crate) fn add_part(&mut self, path: &Path, node: Option<&str>, text: String) -> Location {
        let mut file = SourceFile::new(path, Some(text));
        file.part = Some(node.map(|node| format!("#{node}")).unwrap_or_default());
        self.add(file)
    }

    /// Whether `at` is in such text.
    pub(crate) fn is_in_part(&self, at: Location) -> bool {
        self.files[at.file()].part.is_some()
    }

    /// A location that stands for a file or folder as a whole, and is shown with no line.
    pub fn whole_file(&mut self, path: &Path) -> Location {
        self.add(SourceFile::new(path, None))
    }

    /// Reports an error.
    pub fn error(&self, at: Location, message: impl Into<String>) -> Report<'_> {
        self.report(at, Severity::Error, message.into())
    }

    /// Reports a warning.
    pub fn warning(&self, at: Location, message: impl Into<String>) -> Report<'_> {
        self.report(at, Severity::Warning, message.into())
    }

    /// Reports an error in a file or folder as a whole.
    pub fn error_in(&mut self, path: &Path, message: impl Into<String>) -> Report<'_> {
        let at = self.whole_file(path);
        self.error(at, message)
    }

    /// Reports a warning about a file or folder as a whole.
    pub fn warning_in(&mut self, path: &Path, message: impl Into<String>) -> Report<'_> {
        let at = self.whole_file(path);
        self.warning(at, message)
    }

    /// Whether anything worse than a warning was reported.
    pub fn has_errors(&self) -> bool {
        self.faults().iter().any(|fault| fault.severity == Severity::Error)
    }

    /// How many diagnostics have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.faults().iter().filter(|fault| fault.severity == severity).count()
    }

    /// How many diagnostics there are.
    pub(crate) fn reported(&self) -> usize {
        self.faults().len()
    }

    /// Everything reported so far, by file and then by position.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Diagnostic> {
        let faults = self.faults().clone();
        faults.into_iter().map(|fault| {
            let related = fault.related.iter().map(|(at, label)| self.place(*at, Some(label)));
            let places = std::iter::once(self.place(fault.at, None)).chain(related).collect();
            Diagnostic::new(fault.severity, &fault.message, fault.help.as_deref(), places)
        })
    }

    /// The text that `at` covers.
    pub(crate) fn text(&self, at: Location) -> &str {
        self.files[at.file()].slice(at.range())
    }

    fn add(&mut self, file: SourceFile) -> Location {
        let all = Location::all_of(self.files.len(), &file);
        self.files.push(file);
        all
    }

    pub(crate) fn report(&self, at: Location, severity: Severity, message: String) -> Report<'_> {
        Report { into: self, at, severity, message, help: None, related: Vec::new() }
    }

    /// The file that `at` is in.
    pub(crate) fn path(&self, at: Location) -> &Path {
        self.files[at.file()].path()
    }

    pub(crate) fn place(&self, at: Location, label: Option<&str>) -> Place {
        let file = &self.files[at.file()];
        let mut name = file.path().as_os_str().to_owned();
        name.extend(file.part.iter().map(std::ffi::OsStr::new));
        Place::new(name.as_ref(), file.excerpt(at.range()), label)
    }

    fn faults(&self) -> MutexGuard<'_, BTreeSet<Fault>> {
        self.faults.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A diagnostic that can still take a remedy and further places. It is recorded when dropped.
#[derive(Debug)]
pub struct Report<'a> {
    into: &'a Diagnostics,
    at: Location,
    severity: Severity,
    message: String,
    help: Option<String>,
    related: Vec<(Location, String)>,
}

impl Report<'_> {
    /// Says what to do about it.
    pub fn help(self, remedy: impl Into<String>) -> Self {
        self.maybe_help(Some(remedy.into()))
    }

    /// Says what to do about it, where that is known.
    pub fn maybe_help(mut self, remedy: Option<String>) -> Self {
        self.help = remedy;
        self
    }

    /// Points at another place that is involved.
    pub fn also(mut self, at: Location, label: impl Into<String>) -> Self {
        self.related.push((at, label.into()));
        self
    }

    /// Points at each of `places` with one label.
    pub(crate) fn also_each(self, places: impl IntoIterator<Item = Location>, label: &str) -> Self {
        places.into_iter().fold(self, |report, at| report.also(at, label))
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        self.into.faults().insert(Fault {
            at: self.at,
            severity: self.severity,
            message: std::mem::take(&mut self.message),
            help: self.help.take(),
            related: std::mem::take(&mut self.related),
        });
    }
}
