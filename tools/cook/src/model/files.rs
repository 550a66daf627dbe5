//! Finding and reading the files of a model. Only regular files are opened, so a pipe cannot stall a cook.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use super::error::{ModelError, Result};

const MAX_FILE_BYTES: u64 = 1 << 30;

/// The file that a model in `folder` calls `name`, with either kind of slash.
///
/// An absolute path holds only on the machine that exported it, so it stands for its file name in `folder`.
pub(super) fn beside(folder: &Path, name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    let relative = match name.as_bytes() {
        [b'/', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..] => {
            name.rsplit(['/', ':']).next().unwrap_or_default()
        }
        _ => &name,
    };
    folder.join(relative).components().collect()
}

/// The length of the regular file at `path`, or `None` if there is no such file.
pub(super) fn len_if_present(path: &Path) -> Result<Option<u64>> {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    match len(path) {
        Err(ModelError::NotAFile(_)) => Ok(None),
        Err(ModelError::Unreadable { cause, .. })
            if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput) =>
        {
            Ok(None)
        }
        len => len.map(Some),
    }
}

/// The bytes of the regular file at `path`.
pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    len(path)?;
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
    if !metadata.is_file() {
        return Err(ModelError::NotAFile(path.into()));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let what = format!("`{}`", path.display());
        return Err(ModelError::TooLarge { what, limit: MAX_FILE_BYTES >> 30, unit: "GiB" });
    }
    Ok(metadata.len())
}

fn unreadable(path: &Path, cause: io::Error) -> ModelError {
    ModelError::Unreadable { path: path.into(), cause }
}

/// The name that the world's own files would give to `path`.
pub(super) fn name_within(folder: &Path, path: &Path) -> String {
    let mut parts = Vec::new();
    for part in
        path.strip_prefix(folder).unwrap_or(path).components().filter(|&part| part != Component::CurDir)
    {
        if part != Component::ParentDir || parts.pop_if(|last| *last != Component::ParentDir).is_none() {
            parts.push(part);
        }
    }
    parts.iter().map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
