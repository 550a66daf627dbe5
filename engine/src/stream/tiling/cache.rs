//! Keeps built tiles on the disk, under a size cap.
//!
//! A tile is one file, named for all that it depends on. It holds a checksum of that name and of its bytes, so a
//! file that is cut, changed or misplaced is a miss. That is also why nothing is flushed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use foldhash::HashMap;

use crate::pack::ContentHash;

const SUFFIX: &str = ".tile";
const UNFINISHED: &str = ".unfinished-tile-";
const CHECKSUM: usize = blake3::OUT_LEN;
/// A file counts as whole blocks of this size, as it does on most disks. That also bounds the list of them.
const BLOCK: u64 = 4096;

/// A folder of built tiles, for generators that take longer than a read, and for navmeshes. Clones share it, as may several worlds.
///
/// It only ever saves time: if a file is damaged or cannot be written, the tile is built again.
#[derive(Clone, Debug)]
pub struct TileCache(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    folder: PathBuf,
    max_bytes: u64,
    /// No frame takes it.
    ledger: Mutex<Ledger>,
}

/// What a [`TileCache`] holds, and what it has done since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// The size of its files, each rounded up to 4 KiB.
    pub bytes: u64,
    /// Tiles that it has supplied.
    pub hits: u64,
    /// Tiles that had to be built.
    pub misses: u64,
    /// Those of the misses whose file was damaged or gone.
    pub damaged: u64,
    /// Those that it could not keep: the disk refused, or the cap leaves no room.
    pub unwritten: u64,
}

/// The files, in the order of their use. Those that are being written count only in `stats.bytes`.
#[derive(Debug, Default)]
struct Ledger {
    /// Each with its turn and its length.
    files: HashMap<ContentHash, (u64, u64)>,
    by_turn: BTreeMap<u64, ContentHash>,
    turns: u64,
    stats: CacheStats,
}

impl TileCache {
    /// Opens or creates `folder`, and deletes the tiles least recently used until at most `max_bytes` are left.
    /// It touches no file but its own.
    pub fn open(folder: impl AsRef<Path>, max_bytes: u64) -> io::Result<Self> {
        let folder = std::path::absolute(folder)?;
        fs::create_dir_all(&folder)?;
        let (mut found, mut ledger) = (Vec::new(), Ledger::default());
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let name = entry.file_name().into_string().unwrap_or_default();
            if name.starts_with(UNFINISHED) {
                _ = fs::remove_file(entry.path());
            } else if let Some((key, file)) = key_of(&name).zip(entry.metadata().ok()) {
                found.push((file.modified().ok(), key, file.len()));
            }
        }
        found.sort_by_key(|&(used, ..)| used);
        found.into_iter().for_each(|(_, key, len)| ledger.add(key, len));
        let cache = Self(Arc::new(Shared { folder, max_bytes, ledger: Mutex::new(ledger) }));
        cache.reserve(0);
        Ok(cache)
    }

    /// Its size and running totals. This takes a lock that background jobs share.
    pub fn stats(&self) -> CacheStats {
        self.ledger().stats
    }

    pub(crate) fn get(&self, key: ContentHash) -> Option<Vec<u8>> {
        let len = self.ledger().touch(key);
        let bytes = len.and_then(|len| self.read(key, len).ok());
        if len.is_some() && bytes.is_none() {
            _ = fs::remove_file(self.path(key));
            let mut ledger = self.ledger();
            ledger.remove(key);
            ledger.stats.damaged += 1;
        }
        let stats = &mut self.ledger().stats;
        *(if bytes.is_some() { &mut stats.hits } else { &mut stats.misses }) += 1;
        bytes
    }

    pub(crate) fn put(&self, key: ContentHash, bytes: &[u8]) {
        let len = (bytes.len() + CHECKSUM) as u64;
        let has_room = self.reserve(footprint(len));
        let is_written = has_room && self.write(key, bytes).is_ok();
        let mut ledger = self.ledger();
        ledger.stats.bytes -= if has_room { footprint(len) } else { 0 };
        if is_written {
            ledger.add(key, len);
        } else {
            ledger.stats.unwritten += 1;
        }
    }

    /// Deletes files until `bytes` more fit, and counts those. Returns whether they do.
    fn reserve(&self, bytes: u64) -> bool {
        let Some(most) = self.0.max_bytes.checked_sub(bytes) else { return false };
        let mut ledger = self.ledger();
        while ledger.stats.bytes > most {
            let Some((_, &oldest)) = ledger.by_turn.first_key_value() else { return false };
            // Under the lock, so that no other job writes into room that is not free yet.
            _ = fs::remove_file(self.path(oldest));
            ledger.remove(oldest);
        }
        ledger.stats.bytes += bytes;
        true
    }

    fn read(&self, key: ContentHash, len: u64) -> io::Result<Vec<u8>> {
        let (path, mut bytes) = (self.path(key), Vec::new());
        bytes.try_reserve_exact(len as usize)?;
        File::open(&path)?.take(len).read_to_end(&mut bytes)?;
        let content = bytes.split_last_chunk().filter(|(content, sum)| checksum(key, content) == **sum);
        bytes.truncate(content.ok_or(io::ErrorKind::InvalidData)?.0.len());
        // The next run learns the order of use from this. A cache that is read-only still serves.
        _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Ok(bytes)
    }

    fn write(&self, key: ContentHash, bytes: &[u8]) -> io::Result<()> {
        let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&self.0.folder)?;
        file.write_all(bytes)?;
        file.write_all(&checksum(key, bytes))?;
        file.as_file().set_modified(SystemTime::now())?;
        Ok(file.persist(self.path(key)).map(drop)?)
    }

    fn path(&self, key: ContentHash) -> PathBuf {
        self.0.folder.join(format!("{key}{SUFFIX}"))
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ledger {
    /// Lists a file as the last one used.
    fn add(&mut self, key: ContentHash, len: u64) {
        self.remove(key);
        self.turns += 1;
        self.files.insert(key, (self.turns, len));
        self.by_turn.insert(self.turns, key);
        self.stats.bytes += footprint(len);
    }

    /// Returns the file's length.
    fn remove(&mut self, key: ContentHash) -> Option<u64> {
        let (turn, len) = self.files.remove(&key)?;
        self.by_turn.remove(&turn);
        self.stats.bytes -= footprint(len);
        Some(len)
    }

    fn touch(&mut self, key: ContentHash) -> Option<u64> {
        self.remove(key).inspect(|&len| self.add(key, len))
    }
}

fn footprint(len: u64) -> u64 {
    len.max(1).next_multiple_of(BLOCK)
}

fn checksum(key: ContentHash, bytes: &[u8]) -> [u8; CHECKSUM] {
    blake3::Hasher::new().update(bytemuck::bytes_of(&key)).update(bytes).finalize().into()
}

fn key_of(file_name: &str) -> Option<ContentHash> {
    let digits = file_name.strip_suffix(SUFFIX)?;
    let key = ContentHash::from(u128::from_str_radix(digits, 16).ok()?.to_be_bytes());
    (key.to_string() == digits).then_some(key)
}
