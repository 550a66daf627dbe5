//! Memory advice, descriptor limits and direct files on Linux.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Resource, getrlimit};

/// Huge pages make a direct read far cheaper to submit. They are a hint, so a refusal is no error.
pub(crate) fn prefer_huge_pages(mapping: &memmap2::MmapMut) {
    let _ = mapping.advise(memmap2::Advice::HugePage);
}

/// Leaves three quarters of the process's descriptors to the host.
pub(crate) fn default_open_files() -> usize {
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    (limit / 4).min(super::OPEN_FILES as u64) as usize
}

/// Opens a file to bypass the page cache, if its file system allows that.
pub(super) fn open_direct(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    let _ = fcntl_setfl(&file, OFlags::DIRECT);
    Ok(file)
}

/// Sends later reads through the page cache, for a device that wants coarser alignment than a page.
pub(super) fn stop_direct(file: &File) {
    let _ = fcntl_setfl(file, OFlags::empty());
}
