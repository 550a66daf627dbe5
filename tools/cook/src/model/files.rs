//! Finding and reading the files of a model. Only regular files are opened, so a pipe cannot stall a cook.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::error::{ModelError, Result};

const MAX_FILE_BYTES: u64 = 2 << 30;

/// The file that a model in `folder` calls `name`, with either kind of slash.
pub(super) fn beside(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/")).components().collect()
}

/// The length of the regular file at `path`, or `None` if nothing is there.
pub(super) fn len_if_present(path: &Path) -> Result<Option<u64>> {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match len(path) {
        Err(ModelError::Unreadable { cause, .. })
            if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) =>
        {
            Ok(None)
        }
        len => len.map(Some),
    }
}

/// The bytes of the regular file at `path`.
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    if len(path)? > MAX_FILE_BYTES {
        let what = format!("`{}`", path.display());
        return Err(ModelError::TooLarge { what, limit: MAX_FILE_BYTES >> 30, unit: "GiB" });
    }
    let bytes = fs::read(path).map_err(|cause| unreadable(path, cause))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(ModelError::LfsPointer(path.into()));
    }
    Ok(bytes)
}

/// `text` without the byte order mark that Windows editors add.
pub(super) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

fn len(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path).map_err(|cause| unreadable(path, cause))?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(ModelError::NotAFile(path.into())) }
}

fn unreadable(path: &Path, cause: io::Error) -> ModelError {
    ModelError::Unreadable { path: path.into(), cause }
}
