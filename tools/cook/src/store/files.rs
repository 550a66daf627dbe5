//! The digests of the files that a cook reads.
//!
//! A file has one digest for a whole cook, and reading it as anything else is an error. So a file that is
//! edited meanwhile cannot leave a result under the wrong key.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use bytemuck::{Pod, Zeroable};
use cellstream::pack::PackError;
use foldhash::HashMap;

use super::{Digest, Key, Stamp, lock};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    stamp: Key,
    digest: Digest,
}

#[derive(Debug)]
pub(crate) struct Files {
    began: SystemTime,
    /// By stamp, from the last cook.
    remembered: HashMap<Key, Digest>,
    /// Each with its stamp, if that can be trusted.
    seen: Mutex<HashMap<PathBuf, (Digest, Option<Key>)>>,
}

impl Files {
    /// Takes what [`Self::memory`] gave in an earlier cook.
    pub(super) fn new(memory: &[u8]) -> Self {
        let records = memory.chunks_exact(size_of::<Record>()).map(bytemuck::pod_read_unaligned);
        let remembered = records.map(|Record { stamp, digest }| (stamp, digest)).collect();
        Self { began: SystemTime::now(), remembered, seen: Mutex::default() }
    }

    /// What the next cook should remember, unless that is nothing new.
    pub(super) fn memory(&self) -> Option<Vec<u8>> {
        let seen = lock(&self.seen);
        let records = Vec::from_iter(
            seen.values().filter_map(|&(digest, stamp)| Some(Record { stamp: stamp?, digest })),
        );
        let is_news = records.iter().any(|record| !self.remembered.contains_key(&record.stamp));
        is_news.then(|| bytemuck::pod_collect_to_vec(&records))
    }

    /// This reads the file only if its stamp has changed since the last cook.
    pub(crate) fn digest(&self, path: &Path) -> Result<Digest, PackError> {
        if let Some(&(digest, _)) = lock(&self.seen).get(path) {
            return Ok(digest);
        }
        let found = self.take_digest(path).map_err(unreadable(path))?;
        Ok(lock(&self.seen).entry(path.into()).or_insert(found).0)
    }

    /// Whether a file has been as it is since before this cook began.
    pub(crate) fn is_settled(&self, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|file| Stamp::of(path, &file).settles < self.began)
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, PackError> {
        let bytes = regular(path).and_then(|_| fs::read(path)).map_err(unreadable(path))?;
        let promised = lock(&self.seen).get(path).copied();
        match promised {
            Some((digest, _)) if digest != Digest::of(&bytes) => Err(changed(path)),
            _ => Ok(bytes),
        }
    }

    fn take_digest(&self, path: &Path) -> io::Result<(Digest, Option<Key>)> {
        let stamp = Stamp::of(path, &regular(path)?);
        if let Some(&digest) = self.remembered.get(&stamp.key) {
            return Ok((digest, Some(stamp.key)));
        }
        let (is_settled, mut hasher) = (stamp.settles < SystemTime::now(), blake3::Hasher::new());
        hasher.update_reader(File::open(path)?)?;
        Ok((Digest { hash: hasher.finalize().into(), len: hasher.count() }, is_settled.then_some(stamp.key)))
    }
}

/// Opening a pipe would block.
fn regular(path: &Path) -> io::Result<fs::Metadata> {
    Some(fs::metadata(path)?)
        .filter(fs::Metadata::is_file)
        .ok_or_else(|| io::Error::other("it is not a regular file"))
}

pub(crate) fn changed(path: &Path) -> PackError {
    unreadable(path)(io::Error::other("it has changed since the world was read; cook or reload it again"))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> PackError {
    move |cause| PackError::Unreadable { path: path.into(), cause }
}
