//! The temporary file that an unpacked world's groups are read from, like those of any pack.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use cellstream::io::PAGE;
use cellstream::pack::StoredBlock;
use cellstream::pack::write::SegmentWriter;

use crate::os::{self, Scratch};

/// It only grows, and all versions of a world share it. Only the jobs that make groups take its lock.
#[derive(Debug)]
pub(super) struct Spool {
    file: Mutex<Scratch>,
    pub path: PathBuf,
}

/// Where a group lies in the spool.
#[derive(Debug)]
pub(super) struct Spooled {
    pub offset: u64,
    pub len: usize,
    pub blocks: Vec<StoredBlock>,
}

impl Spool {
    pub(super) fn new() -> io::Result<Self> {
        os::scratch_with_path().map(|(file, path)| Self { file: file.into(), path })
    }

    /// Adds a segment of one group. It has whole pages to itself, so no write meets a read.
    pub(super) fn append(&self, segment: &SegmentWriter) -> io::Result<Spooled> {
        let (bytes, mut file) = (segment.bytes(), self.file.lock().unwrap_or_else(PoisonError::into_inner));
        let start = file.seek(SeekFrom::End(0))?.next_multiple_of(PAGE as u64);
        file.seek(SeekFrom::Start(start))?;
        file.write_all(bytes)?;
        file.write_all(&[0; PAGE][..bytes.len().next_multiple_of(PAGE) - bytes.len()])?;
        let group = segment.groups().next().expect("the segment has a group");
        Ok(Spooled { offset: start + group.offset, len: group.len, blocks: group.blocks.into() })
    }
}
