//! The files in a pack's folder, and how each comes into being whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::ContentHash;

pub(super) const INDEX: &str = "pack.index";
/// Empty. Every open pack holds it shared, and segments are deleted only under it exclusively.
pub(super) const READERS_LOCK: &str = "readers.lock";
/// Empty. The one writer holds it.
pub(super) const WRITER_LOCK: &str = "writer.lock";

const SEGMENT_SUFFIX: &str = ".segment";
const UNFINISHED_PREFIX: &str = ".unfinished-";

/// A lock file that is unlocked when dropped. Closing it is not enough: a process that any thread is
/// starting shares the lock until it has loaded its program.
#[derive(Debug)]
pub(super) struct Lock(pub File);

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

pub(super) fn segment_name(hash: ContentHash) -> String {
    format!("{hash}{SEGMENT_SUFFIX}")
}

/// Whether a writer made a file of this name, to be kept only while the index lists it.
pub(super) fn is_disposable(name: &str) -> bool {
    let is_hash = |stem: &str| stem.len() == 32 && u128::from_str_radix(stem, 16).is_ok();
    name.starts_with(UNFINISHED_PREFIX) || name.strip_suffix(SEGMENT_SUFFIX).is_some_and(is_hash)
}

/// Puts `bytes` on the disk, and only then gives them their name.
pub(super) fn write_whole(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut file =
        tempfile::Builder::new().prefix(UNFINISHED_PREFIX).make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path().persist(folder.join(name))?)
}
