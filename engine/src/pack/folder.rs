//! The files in a pack's folder, and how each comes into being whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::ContentHash;

pub(crate) const INDEX: &str = "pack.index";
/// Empty. Every open pack holds it shared, and segments are deleted only under it exclusively.
pub(crate) const READERS_LOCK: &str = "readers.lock";
/// Empty. The one writer holds it.
pub(crate) const WRITER_LOCK: &str = "writer.lock";

const SEGMENT_SUFFIX: &str = ".segment";
/// Of what a sync has downloaded and not yet put in an index.
pub(crate) const DRAFT_SUFFIX: &str = ".draft";
const UNFINISHED_PREFIX: &str = ".unfinished-";

/// A lock file that is unlocked when dropped. Closing it is not enough: a process that any thread is
/// starting shares the lock until it has loaded its program.
#[derive(Debug)]
pub(crate) struct Lock(pub File);

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

pub(crate) fn segment_name(hash: ContentHash) -> String {
    format!("{hash}{SEGMENT_SUFFIX}")
}

/// Whether a writer made a file of this name, to be kept only while the index lists it.
pub(crate) fn is_disposable(name: &str) -> bool {
    is_unfinished(name) || is_segment(name) || name.strip_suffix(DRAFT_SUFFIX).is_some_and(is_hash)
}

pub(crate) fn is_segment(name: &str) -> bool {
    name.strip_suffix(SEGMENT_SUFFIX).is_some_and(is_hash)
}

/// Whether a file of this name is what a killed [`write_whole`] left.
pub(crate) fn is_unfinished(name: &str) -> bool {
    name.starts_with(UNFINISHED_PREFIX)
}

pub(crate) fn is_hash(name: &str) -> bool {
    name.len() == 32 && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The names in `folder`, but for those that are not text, which no writer makes.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().into_string().ok()));
    names.filter_map(Result::transpose).collect()
}

/// Does a [`write_whole`] unless the file has these bytes already, and returns whether it did.
pub(crate) fn replace(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<bool> {
    if fs::read(folder.join(name)).is_ok_and(|present| present == bytes) {
        return Ok(false);
    }
    write_whole(&folder.join(name), bytes).map(|()| true)
}

/// Puts `bytes` on the disk, and only then gives them their name.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.with_file_name("");
    let mut file =
        tempfile::Builder::new().prefix(UNFINISHED_PREFIX).make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path().persist(path)?)
}
