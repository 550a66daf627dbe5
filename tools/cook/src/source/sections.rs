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

/// What some consecutive sections hold.
#[derive(Debug)]
struct Batch<T> {
    entries: Vec<T>,
    lost: Lost,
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
    let header = format!("\n[[{}]]", T::KEY);
    let texts = files.iter().filter_map(|file| file.text);
    let sections: Vec<_> = texts.flat_map(|file| split(file, &header, diagnostics)).collect();
    let batches: Vec<_> = sections.chunks(BATCH).collect();
    let batches = jobs.map(&batches, |sections| read_batch(sections, diagnostics, &reader));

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
    let (mut entries, mut lost) = (Vec::with_capacity(sections.len()), Lost::default());
    for &section in sections {
        let first = entries.len();
        if table::read(diagnostics, section, |top| entries.extend(reader(top))).is_none() {
            lost.add_values_in(diagnostics.text(section));
            entries[first..].iter_mut().for_each(T::doubt);
        }
    }
    Batch { entries, lost }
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
