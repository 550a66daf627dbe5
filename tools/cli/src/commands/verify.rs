//! `cellstream verify`.

use std::path::PathBuf;

use cellstream::pack::Pack;
use serde::Serialize;

use crate::console::{Format, Outcome, counted, size};
use crate::error::{Error, Result};
use crate::options::Threads;
use crate::progress;

/// Read and check every installed byte of a pack
///
/// It names each file that is missing or damaged.
#[derive(Debug, clap::Args)]
pub(crate) struct Verify {
    /// A folder that `cook` or `sync` has written
    pack: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Verify {
    pub(super) fn run(self, format: Format) -> Result {
        let (pack, jobs) = (Pack::open(&self.pack)?, self.threads.for_batch()?);
        let bar = progress::bar("Verifying", pack.groups().len() as u64);
        pack.verify(&jobs, move |_| bar.inc(1)).map_err(Error::Damage)?;
        let groups = pack.groups().filter(|&group| pack.is_installed(group)).count();
        format.print(&Verified {
            segments: pack.segments().len(),
            groups,
            absent_groups: pack.groups().len() - groups,
            bytes: pack.segments().map(|(_, len)| len).sum(),
        })
    }
}

#[derive(Debug, Serialize)]
struct Verified {
    segments: usize,
    groups: usize,
    absent_groups: usize,
    bytes: u64,
}

impl Outcome for Verified {
    fn lines(&self) -> Vec<String> {
        let (groups, segments) = (counted(self.groups, "group"), counted(self.segments, "segment"));
        let absent = (self.absent_groups > 0)
            .then(|| format!("not installed: {}", counted(self.absent_groups, "group")));
        [format!("intact: {groups} in {segments}, {}", size(self.bytes))].into_iter().chain(absent).collect()
    }
}
