//! Keeps a cache to a size.

use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use walkdir::WalkDir;

use super::cache::UNFINISHED_PREFIX;

/// An unfinished entry of this age was left by a cook that was killed.
const ABANDONED: Duration = Duration::from_hours(1);

/// What [`trim_cache`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Trimmed {
    /// The bytes of the entries that are left.
    pub kept_bytes: u64,
    /// The bytes of those that it deleted.
    pub deleted_bytes: u64,
}

/// Deletes the entries that have gone unused the longest, until at most `max_bytes` of them are left.
///
/// It touches no other file, and cooks may use the folder meanwhile.
pub fn trim_cache(folder: impl AsRef<Path>, max_bytes: u64) -> io::Result<Trimmed> {
    let is_hex = |name: &str, len| name.len() == len && name.bytes().all(|digit| digit.is_ascii_hexdigit());
    let walk = WalkDir::new(folder).max_depth(2).into_iter();
    let mut entries = Vec::new();
    for entry in walk.filter_entry(|it| it.depth() != 1 || is_hex(&it.file_name().to_string_lossy(), 2)) {
        let entry = entry?;
        // A cook may have renamed it by now.
        let Some(file) = entry.metadata().ok().filter(|it| it.is_file() && entry.depth() == 2) else {
            continue;
        };
        let (name, used) = (entry.file_name().to_string_lossy(), file.modified()?);
        if is_hex(&name, 62) {
            entries.push((Some(used), file.len(), entry.into_path()));
        } else if name.starts_with(UNFINISHED_PREFIX) && used + ABANDONED < SystemTime::now() {
            entries.push((None, file.len(), entry.into_path()));
        }
    }
    entries.sort_unstable();
    let mut trimmed = Trimmed { kept_bytes: entries.iter().map(|&(_, len, _)| len).sum(), deleted_bytes: 0 };
    for (used, len, path) in entries {
        if used.is_some() && trimmed.kept_bytes <= max_bytes {
            break;
        }
        match fs::remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => {
                trimmed = Trimmed {
                    kept_bytes: trimmed.kept_bytes - len,
                    deleted_bytes: trimmed.deleted_bytes + len,
                }
            }
        }
    }
    Ok(trimmed)
}
