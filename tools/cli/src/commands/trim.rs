//! `cellstream trim`.

use std::path::PathBuf;

use bytesize::ByteSize;
use cellstream_cook::{Trimmed, trim_cache};

use crate::console::{Format, Outcome, row, size};
use crate::error::{Error, Result};

/// Shrink a cook's cache, deleting what has gone unused the longest
///
/// It deletes nothing but the cache's own entries, and cooks may run meanwhile.
#[derive(Debug, clap::Args)]
pub(crate) struct Trim {
    /// The cache's folder, such as WORLD/.cellstream-cache
    cache: PathBuf,
    /// The most to keep, such as 20GiB
    #[arg(long, value_name = "SIZE")]
    to: ByteSize,
}

impl Trim {
    pub(super) fn run(self, format: Format) -> Result {
        format.print(&trim_cache(&self.cache, self.to.0).map_err(Error::file(&self.cache))?)
    }
}

impl Outcome for Trimmed {
    fn lines(&self) -> Vec<String> {
        vec![row("kept", size(self.kept_bytes)), row("deleted", size(self.deleted_bytes))]
    }
}
