//! A folder of results, each in a file that is named by its key.
//!
//! An entry appears whole or not at all. Its head has a checksum that covers its key, and the hash of the rest.
//! So cooks can share the folder, anything in it can be deleted at any time, and an entry that is damaged or
//! misplaced is a miss.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use bytemuck::{Pod, Zeroable};

use super::{Digest, Head, Key};

/// Starts the name of an entry that is being written.
pub(super) const UNFINISHED_PREFIX: &str = ".unfinished-";
/// An entry's date is that of its last use, to within this.
const DATE_STEP: Duration = Duration::from_hours(1);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sealed {
    head: Head,
    checksum: Key,
}

impl Sealed {
    fn new(key: &Key, head: Head) -> Self {
        Self { head, checksum: blake3::keyed_hash(key, bytemuck::bytes_of(&head)).into() }
    }
}

#[derive(Debug)]
pub(super) struct Cache {
    folder: PathBuf,
    /// Why an entry could not be written, if one could not.
    fault: OnceLock<io::Error>,
}

impl Cache {
    /// The folder is made by the first write.
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), fault: OnceLock::new() }
    }

    /// Reads only the head, so the rest may yet prove damaged.
    pub(super) fn peek(&self, key: &Key) -> Option<Head> {
        self.open(key).map(|(head, _)| head)
    }

    pub(super) fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let (head, mut file) = self.open(key)?;
        let mut bytes = vec![0; head.digest.len as usize];
        file.read_exact(&mut bytes).ok()?;
        (Digest::of(&bytes) == head.digest).then_some(bytes)
    }

    /// Returns whether it could.
    pub(super) fn put(&self, key: &Key, head: Head, bytes: &[u8]) -> bool {
        self.write(key, head, bytes).map_err(|fault| self.fault.get_or_init(|| fault)).is_ok()
    }

    /// What to warn of, if some result was not kept.
    pub(super) fn complaint(&self) -> Option<String> {
        let fault = self.fault.get()?;
        Some(format!("cannot write to the cache `{}`: {}", self.folder.display(), fault.kind()))
    }

    fn open(&self, key: &Key) -> Option<(Head, File)> {
        let path = self.path(key);
        // Opening a pipe would block.
        let entry = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let (mut file, mut sealed) = (File::open(&path).ok()?, Sealed::zeroed());
        file.read_exact(bytemuck::bytes_of_mut(&mut sealed)).ok()?;
        let is_whole = entry.len().checked_sub(size_of::<Sealed>() as u64) == Some(sealed.head.digest.len);
        if entry.modified().is_ok_and(|date| date.elapsed().is_ok_and(|age| age > DATE_STEP)) {
            // In a folder that is read-only, the date stays, and only trimming is the worse for it.
            let _ = File::options().append(true).open(path).and_then(|it| it.set_modified(SystemTime::now()));
        }
        (is_whole && Sealed::new(key, sealed.head).checksum == sealed.checksum).then_some((sealed.head, file))
    }

    /// Nothing is flushed: an entry that a power cut tears fails its checks.
    fn write(&self, key: &Key, head: Head, bytes: &[u8]) -> io::Result<()> {
        let path = self.path(key);
        let shelf = path.parent().expect("an entry is in a folder");
        fs::create_dir_all(shelf)?;
        // Made like any file, since a temporary one is private to its owner.
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .make_in(shelf, |path| File::create_new(path))?;
        file.write_all(bytemuck::bytes_of(&Sealed::new(key, head)))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    }

    fn path(&self, key: &Key) -> PathBuf {
        let name = blake3::Hash::from_bytes(*key).to_hex();
        self.folder.join(&name[..2]).join(&name[2..])
    }
}
