//! What the benchmarks ask of Linux.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::{Advice, Mode, OFlags, fadvise};

/// Drops a file from the page cache, so that the next read of it goes to the device.
pub fn evict(path: &Path) -> Result<()> {
    Ok(fadvise(File::open(path)?, 0, None, Advice::DontNeed)?)
}

/// Opens a file to be read past the page cache.
pub fn open_direct(path: &Path) -> Result<File> {
    Ok(rustix::fs::open(path, OFlags::RDONLY | OFlags::DIRECT | OFlags::CLOEXEC, Mode::empty())?.into())
}

/// Writes out every dirty page. Those cannot be evicted, and writing them would disturb a measurement.
pub fn flush_all() {
    rustix::fs::sync();
}

/// Lowers [`peak_memory`] to what is resident now.
pub fn reset_peak_memory() -> Result<()> {
    Ok(fs::write("/proc/self/clear_refs", "5")?)
}

/// The most memory that this process has had resident, in bytes.
pub fn peak_memory() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak in the status")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? << 10)
}
