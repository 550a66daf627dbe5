//! Every call that differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod ring;

use std::fs::File;
use std::io;

#[cfg(not(target_os = "linux"))]
pub(crate) use elsewhere::*;
#[cfg(target_os = "linux")]
pub(crate) use {linux::*, ring::start_ring};

/// How many files a reader keeps open where the process has descriptors to spare.
const OPEN_FILES: usize = 256;

/// Reads at `offset`, whatever other threads do with the file.
pub(crate) fn read_at(file: &File, into: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, into, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, into, offset);
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::io;
    use std::sync::Arc;
    use std::thread::JoinHandle;

    use crate::read::{Completion, Exchange};

    pub(crate) fn prefer_huge_pages(_: &memmap2::MmapMut) {}

    /// macOS starts a process with 256 descriptors.
    pub(crate) fn default_open_files() -> usize {
        super::OPEN_FILES / 4
    }

    pub(crate) fn start_ring<T: Completion>(_: &Arc<Exchange<T>>) -> io::Result<JoinHandle<()>> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "io_uring exists only on Linux"))
    }
}
