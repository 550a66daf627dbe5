//! Reads files of `[[actor]]` or `[[asset]]` entries in parallel, one entry at a time.
//!
//! Parsing each entry as a document of its own spreads one huge file over every worker, keeps the
//! parser's memory to that of one entry, and confines a syntax error to the entry that has it.

use cellstream::jobs::Scheduler;

use super::names::Lost;
use super::scan::TomlFile;
use super::table::{self, Table};
use crate::diagnostic::{Diagnostics, Location};

/// Sections that one job reads.
const BATCH: usize = 256;
/// A file with this much text shares no batch with another.
const LARGE_FILE_BYTES: usize = 8 << 10;

/// What some consecutive sections hold.
#[derive(Debug)]
pub(super) struct Batch<T> {
    pub entries: Vec<T>,
    pub lost: Lost,
    pub has_errors: bool,
}

/// Something that a section declares.
pub(super) trait Entry: Send {
    /// The key that heads it in double brackets.
    const KEY: &str;

    /// Learns that its section has an error, so that some of its values may be stand-ins.
    fn doubt(&mut self) {}
}

/// Reads every section of `files`, in order. `reader` returns the entries of a section's top level.
pub(super) fn read<T: Entry>(
    files: &[TomlFile],
    jobs: &Scheduler,
    diagnostics: &Diagnostics,
    reader: impl Fn(&mut Table<'_>) -> Vec<T> + Sync,
) -> (Vec<Vec<T>>, Lost) {
    read_through(files, jobs, diagnostics, reader, |_, parse| parse())
}

/// As [`read`], but `shortcut` may give a batch of a large file without parsing its text.
pub(super) fn read_through<T: Entry>(
    files: &[TomlFile],
    jobs: &Scheduler,
    diagnostics: &Diagnostics,
    reader: impl Fn(&mut Table<'_>) -> Vec<T> + Sync,
    shortcut: impl Fn(Location, &dyn Fn() -> Batch<T>) -> Batch<T> + Sync,
) -> (Vec<Vec<T>>, Lost) {
    let (header, texts) = (
        format!("\n[[{}]]", T::KEY),
        Vec::from_iter(files.iter().flat_map(|file| file.text.iter().chain(&file.more)).copied()),
    );
    let is_large = |text| diagnostics.text(text).len() >= LARGE_FILE_BYTES;
    let runs = Vec::from_iter(texts.chunk_by(|&one, &other| !is_large(one) && !is_large(other)));
    let runs =
        jobs.map(&runs, |run| Vec::from_iter(run.iter().flat_map(|&file| split(file, &header, diagnostics))));
    let batches = Vec::from_iter(runs.iter().flat_map(|sections| sections.chunks(BATCH)));
    let batches = jobs.map(&batches, |sections| {
        let parse = || read_batch(sections, diagnostics, &reader);
        let text = sections[0].through(sections[sections.len() - 1]).filter(|&text| is_large(text));
        text.map_or_else(parse, |text| shortcut(text, &parse))
    });

    let mut lost =
        if files.iter().all(|file| file.text.is_some()) { Lost::default() } else { Lost::everything() };
    let entries = batches.into_iter().map(|batch| {
        lost.merge(batch.lost);
        batch.entries
    });
    (entries.collect(), lost)
}

fn read_batch<T: Entry>(
    sections: &[Location],
    diagnostics: &Diagnostics,
    reader: impl Fn(&mut Table<'_>) -> Vec<T>,
) -> Batch<T> {
    let (mut entries, mut lost, mut has_errors) =
        (Vec::with_capacity(sections.len()), Lost::default(), false);
    for &section in sections {
        let first = entries.len();
        if table::read(diagnostics, section, |top| entries.extend(reader(top))).is_none() {
            lost.add_values_in(diagnostics.text(section));
            entries[first..].iter_mut().for_each(T::doubt);
            has_errors = true;
        }
    }
    Batch { entries, lost, has_errors }
}

/// Cuts a file before every `header` but its first, which stays with whatever precedes it.
fn split(file: Location, header: &str, diagnostics: &Diagnostics) -> Vec<Location> {
    let text = diagnostics.text(file);
    // Only inside a multi-line string can a line look like a header and not be one.
    if text.contains("\"\"\"") || text.contains("'''") {
        return vec![file];
    }
    let opens_with_header = text.starts_with(header.trim_start());
    let headers = text.match_indices(header).map(|(newline, _)| newline + 1);
    let ends = headers.skip(usize::from(!opens_with_header)).chain([text.len()]);
    ends.scan(0, |start, end| Some(file.part(std::mem::replace(start, end)..end))).collect()
}
