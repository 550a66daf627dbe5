//! A folder of results, each in a file that is named by its key.
//!
//! An entry appears whole or not at all, and carries a checksum that covers its key. So cooks can share the
//! folder, anything in it can be deleted at any time, and an entry that is damaged or misplaced is a miss.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cellstream::pack::write::MAX_GROUP_BYTES;

use super::key::Key;

#[derive(Debug)]
pub(crate) struct Cache {
    folder: PathBuf,
    /// Why an entry could not be written, if one could not.
    fault: OnceLock<io::Error>,
}

impl Cache {
    /// The folder is made by the first write.
    pub(crate) fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), fault: OnceLock::new() }
    }

    pub(crate) fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let path = self.path(key);
        fs::metadata(&path).ok().filter(|entry| entry.is_file() && entry.len() <= MAX_GROUP_BYTES)?;
        let mut bytes = fs::read(path).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
        (blake3::keyed_hash(key, &bytes) == checksum[..]).then_some(bytes)
    }

    pub(crate) fn put(&self, key: &Key, bytes: &[u8]) {
        if let Err(fault) = self.write(key, bytes) {
            self.fault.get_or_init(|| fault);
        }
    }

    /// What to warn of, if some result was not kept.
    pub(crate) fn complaint(&self) -> Option<String> {
        let fault = self.fault.get()?;
        Some(format!("cannot write to the cache `{}`: {}", self.folder.display(), fault.kind()))
    }

    /// Nothing is flushed: an entry that a power cut tears fails its checksum.
    fn write(&self, key: &Key, bytes: &[u8]) -> io::Result<()> {
        let path = self.path(key);
        let shelf = path.parent().expect("an entry is in a folder");
        fs::create_dir_all(shelf)?;
        // Made like any file, since a temporary one is private to its owner.
        let mut file = tempfile::Builder::new().make_in(shelf, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.write_all(blake3::keyed_hash(key, bytes).as_bytes())?;
        file.persist(path)?;
        Ok(())
    }

    fn path(&self, key: &Key) -> PathBuf {
        let name = blake3::Hash::from_bytes(*key).to_hex();
        self.folder.join(&name[..2]).join(&name[2..])
    }
}
