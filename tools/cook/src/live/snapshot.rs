//! Notices that a world's files have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::{DirEntry, WalkDir};

use crate::store::{Key, Stamp};

/// A date that is further ahead than this is wrong, and is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// The stamp of each file.
#[derive(Debug, PartialEq)]
pub(super) struct Snapshot {
    stamps: BTreeMap<PathBuf, Key>,
    /// The files that the world has named, and that a walk of its folder does not find.
    elsewhere: Vec<PathBuf>,
}

impl Snapshot {
    /// Passes over hidden files and the cache. It returns once any further write would change a stamp.
    pub(super) fn take(world: &Path, cache: Option<&Path>, elsewhere: &[PathBuf]) -> Self {
        let cache = cache.and_then(|cache| std::path::absolute(cache).ok());
        let is_source = |entry: &DirEntry| {
            let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            !(is_hidden || entry.file_type().is_dir() && std::path::absolute(entry.path()).ok() == cache)
        };
        let inside = WalkDir::new(world).follow_links(true).into_iter().filter_entry(is_source).flatten();
        let mut snapshot = Self { stamps: BTreeMap::new(), elsewhere: elsewhere.into() };
        let paths = inside.map(DirEntry::into_path).chain(elsewhere.iter().cloned());
        let settles = paths.filter_map(|path| snapshot.stamp(path)?.duration_since(SystemTime::now()).ok());
        std::thread::sleep(settles.filter(|&wait| wait <= LONGEST_WAIT).max().unwrap_or_default());
        snapshot
    }

    pub(super) fn elsewhere(&self) -> &[PathBuf] {
        &self.elsewhere
    }

    pub(super) fn extend<'a>(&mut self, named: impl Iterator<Item = &'a Path>) {
        for path in named {
            if !self.stamps.contains_key(path) && self.stamp(path.into()).is_some() {
                self.elsewhere.push(path.into());
            }
        }
    }

    /// Returns when it settles, if it is a file.
    fn stamp(&mut self, path: PathBuf) -> Option<SystemTime> {
        let Stamp { key, settles } = Stamp::of(&path, &path.metadata().ok().filter(|it| it.is_file())?);
        self.stamps.insert(path, key);
        Some(settles)
    }
}
