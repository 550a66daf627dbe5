//! Where a cook keeps what it has worked out, each result under a hash of its inputs.
//! `docs/incremental.md` is the manual.
//!
//! A result goes to the cache if there is one, and to a temporary file if not. Whoever asks for one also says
//! how to make it, so the cache may lose anything at any time, and the pack has the same bytes either way.

mod cache;
mod files;
mod key;
mod spill;
mod stamp;
mod trim;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, Zeroable};
use cache::Cache;
use files::Files;
pub(crate) use files::changed;
use foldhash::HashMap;
pub(crate) use key::{Digest, Inputs, Key};
use serde::Serialize;
use serde::de::DeserializeOwned;
use spill::Spill;
pub(crate) use spill::out_of_scratch;
pub(crate) use stamp::Stamp;
pub use trim::{Trimmed, trim_cache};

/// Why a step of a studio's own failed. The cook reports it with what the step was working on.
pub type BuildError = Box<dyn std::error::Error + Send + Sync>;

/// The most bytes that a step may give.
const MAX_RESULT_BYTES: usize = 1 << 30;

/// What can be known of a result without reading it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Head {
    pub digest: Digest,
    /// A number of its maker's choosing.
    pub tally: u64,
}

/// A result, with its [`Head::tally`].
#[derive(Debug)]
pub(crate) struct Made {
    pub bytes: Vec<u8>,
    pub tally: u64,
}

impl From<Vec<u8>> for Made {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, tally: 0 }
    }
}

#[derive(Debug)]
pub(crate) struct Store {
    pub files: Files,
    /// With the key of what it remembers of this world's files.
    cache: Option<(Cache, Key)>,
    spill: Mutex<Spill>,
    /// Whoever makes a result holds its lock, so that others wait and do not make it too.
    making: Mutex<HashMap<Key, Arc<Mutex<()>>>>,
}

impl Default for Store {
    fn default() -> Self {
        Self { files: Files::new(&[]), cache: None, spill: Mutex::default(), making: Mutex::default() }
    }
}

impl Store {
    /// One for a cook of `world`, with its cache in `folder`.
    pub(crate) fn with_cache(folder: &Path, world: &Path) -> Self {
        let (cache, world) = (Cache::new(folder), std::path::absolute(world).unwrap_or_default());
        let key = Inputs::of("digests", 1).list(world.as_os_str().as_encoded_bytes()).key();
        Self {
            files: Files::new(&cache.get(&key).unwrap_or_default()),
            cache: Some((cache, key)),
            ..Self::default()
        }
    }

    pub(crate) fn has_cache(&self) -> bool {
        self.cache.is_some()
    }

    /// Tells the cache the digests of this cook's files. Returns what to warn of, if it has not taken everything.
    pub(crate) fn finish(&self) -> Option<String> {
        let (cache, key) = self.cache.as_ref()?;
        self.files.memory().inspect(|memory| self.note(key, memory));
        cache.complaint()
    }

    /// The result of `key`, which `make` gives unless it is here. A failure is not kept.
    pub(crate) fn fetch<M: Into<Made>>(
        &self,
        key: &Key,
        make: impl FnOnce() -> Result<M, BuildError>,
    ) -> Result<Vec<u8>, BuildError> {
        self.once(key, || self.get(key), || self.put(key, make()?.into()).map(|(_, bytes)| bytes))
    }

    /// As [`Self::fetch`], but returns only the result's head, and whether it was here already.
    pub(crate) fn measure<M: Into<Made>>(
        &self,
        key: &Key,
        make: impl FnOnce() -> Result<M, BuildError>,
    ) -> Result<(Head, bool), BuildError> {
        let peek = || {
            let spilled = lock(&self.spill).peek(key);
            spilled.or_else(|| self.cache.as_ref()?.0.peek(key)).map(|head| (head, true))
        };
        self.once(key, peek, || self.put(key, make()?.into()).map(|(head, _)| (head, false)))
    }

    /// Stores bytes under their own hash.
    pub(crate) fn keep(&self, bytes: Vec<u8>) -> Result<Digest, BuildError> {
        let head = Head { digest: Digest::of(&bytes), tally: 0 };
        if lock(&self.spill).peek(&head.digest.hash).is_none() {
            self.place(&head.digest.hash, head, &bytes)?;
        }
        Ok(head.digest)
    }

    /// As [`Self::keep`], for bytes that cannot be made again, and so are not trusted to the cache.
    pub(crate) fn hold(&self, bytes: &[u8]) -> Result<Digest, BuildError> {
        let head = Head { digest: digest_of_result(bytes)?, tally: 0 };
        lock(&self.spill).put(&head.digest.hash, head, bytes).map_err(out_of_scratch)?;
        Ok(head.digest)
    }

    pub(crate) fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let spilled = lock(&self.spill).get(key);
        spilled.or_else(|| self.cache.as_ref()?.0.get(key))
    }

    /// Stores what only a later cook can use.
    pub(crate) fn note(&self, key: &Key, bytes: &[u8]) {
        if let Some((cache, _)) = &self.cache {
            cache.put(key, Head { digest: Digest::of(bytes), tally: 0 }, bytes);
        }
    }

    pub(crate) fn note_value(&self, key: &Key, value: &impl Serialize) {
        // Only a path that is not Unicode fails.
        postcard::to_stdvec(value).iter().for_each(|bytes| self.note(key, bytes));
    }

    pub(crate) fn get_value<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        postcard::from_bytes(&self.get(key)?).ok()
    }

    fn put(&self, key: &Key, Made { bytes, tally }: Made) -> Result<(Head, Vec<u8>), BuildError> {
        let head = Head { digest: digest_of_result(&bytes)?, tally };
        self.place(key, head, &bytes).map(|()| (head, bytes))
    }

    fn place(&self, key: &Key, head: Head, bytes: &[u8]) -> Result<(), BuildError> {
        if self.cache.as_ref().is_some_and(|(cache, _)| cache.put(key, head, bytes)) {
            return Ok(());
        }
        lock(&self.spill).put(key, head, bytes).map_err(out_of_scratch)
    }

    fn once<T>(
        &self,
        key: &Key,
        find: impl Fn() -> Option<T>,
        make: impl FnOnce() -> Result<T, BuildError>,
    ) -> Result<T, BuildError> {
        if let Some(found) = find() {
            return Ok(found);
        }
        let turn = Arc::clone(lock(&self.making).entry(*key).or_default());
        let _turn = lock(&turn);
        find().map_or_else(make, Ok)
    }
}

fn digest_of_result(bytes: &[u8]) -> Result<Digest, BuildError> {
    if bytes.len() > MAX_RESULT_BYTES {
        return Err(format!("it gives {} bytes, over the limit of 1 GiB", bytes.len()).into());
    }
    Ok(Digest::of(bytes))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
