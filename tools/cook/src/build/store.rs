//! Holds the results of one cook in a temporary file, so that memory holds only those in use.
//!
//! What the cache gives is copied here too: from then on the cook does not depend on the cache.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

use super::BuildError;
use super::cache::Cache;
use super::key::Key;

/// The most bytes that a builder may give for a cell or as an output.
pub(super) const MAX_RESULT_BYTES: usize = 1 << 30;

/// Where a result lies in its [`Store`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored {
    offset: u64,
    pub len: u64,
    /// Whether it came from the cache.
    pub was_cached: bool,
}

type Shared = Arc<OnceLock<Result<Stored, String>>>;

#[derive(Debug, Default)]
pub(crate) struct Store {
    pub(super) cache: Option<Cache>,
    /// Made by the first result. It has no name, so it goes with the process.
    file: Mutex<Option<File>>,
    shared: Mutex<HashMap<Key, Shared>>,
}

impl Store {
    pub(super) fn new(cache: Option<Cache>) -> Self {
        Self { cache, ..Self::default() }
    }

    /// The result of `key`: from the cache, or else from `build`. A failure is not kept.
    pub(super) fn obtain(
        &self,
        key: &Key,
        build: impl FnOnce() -> Result<Vec<u8>, BuildError>,
    ) -> Result<Stored, BuildError> {
        let cached = self.cache.as_ref().and_then(|cache| cache.get(key));
        let was_cached = cached.is_some();
        let bytes = cached.map_or_else(build, Ok)?;
        if bytes.len() > MAX_RESULT_BYTES {
            return Err(format!("it gives {} bytes, over the limit of 1 GiB", bytes.len()).into());
        }
        if let Some(cache) = self.cache.as_ref().filter(|_| !was_cached) {
            cache.put(key, &bytes);
        }
        let offset = self.append(&bytes).map_err(out_of_scratch)?;
        Ok(Stored { offset, len: bytes.len() as u64, was_cached })
    }

    /// A step that several cells have in common. It runs at most once in a cook, and others wait for it.
    pub(super) fn shared(&self, key: &Key, build: impl FnOnce() -> Vec<u8>) -> Result<Vec<u8>, BuildError> {
        let slot = Arc::clone(lock(&self.shared).entry(*key).or_default());
        let stored = slot.get_or_init(|| self.obtain(key, || Ok(build())).map_err(|it| it.to_string()));
        self.read(stored.clone()?).map_err(out_of_scratch)
    }

    pub(crate) fn read(&self, stored: Stored) -> io::Result<Vec<u8>> {
        let (mut bytes, mut file) = (vec![0; stored.len as usize], lock(&self.file));
        let file = file.as_mut().expect("a result has been stored");
        file.seek(SeekFrom::Start(stored.offset))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }

    fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut slot = lock(&self.file);
        let file = match &mut *slot {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| offset)
    }
}

pub(super) fn out_of_scratch(cause: io::Error) -> BuildError {
    let folder = std::env::temp_dir();
    format!("cannot use the temporary folder `{}`: {cause}; make room, or set `TMPDIR`", folder.display())
        .into()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
