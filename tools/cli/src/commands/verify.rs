//! `cellstream verify`.

use std::path::PathBuf;

use cellstream::pack::Pack;
use serde::Serialize;

use crate::console::{Format, Outcome, counted, size};
use crate::error::{Error, Result};
use crate::options::Threads;
use crate::progress;

/// Read and check every byte of a pack
///
/// It names each file that is missing or damaged.
#[derive(Debug, clap::Args)]
pub(crate) struct Verify {
    /// A folder that `cook` has written
    pack: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Verify {
    pub(super) fn run(self, format: Format) -> Result {
        let (pack, jobs) = (Pack::open(&self.pack)?, self.threads.for_batch()?);
        let bar = progress::bar("Verifying", pack.groups().len() as u64);
        pack.verify(&jobs, move |_| bar.inc(1)).map_err(Error::Damage)?;
        format.print(&Verified {
            segments: pack.segments().len(),
            groups: pack.groups().len(),
            bytes: pack.segments().map(|(_, len)| len).sum(),
        })
    }
}

#[derive(Debug, Serialize)]
struct Verified {
    segments: usize,
    groups: usize,
    bytes: u64,
}

impl Outcome for Verified {
    fn lines(&self) -> Vec<String> {
        let (groups, segments) = (counted(self.groups, "group"), counted(self.segments, "segment"));
        vec![format!("intact: {groups} in {segments}, {}", size(self.bytes))]
    }
}
