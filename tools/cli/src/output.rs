//! Files and folders that appear whole or not at all, even if the command fails or is interrupted.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

/// That of a process that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove(path: &Path) {
    // Another thread may be adding to a folder, and nothing more can be done about a failure.
    (0..100).find(|_| fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).is_ok() || !path.exists());
}

/// A file or a folder that is removed unless it is [kept](Self::keep): when this is dropped, or on Ctrl-C.
#[derive(Debug)]
pub(crate) struct Provisional(PathBuf);

impl Provisional {
    pub(crate) fn new(path: PathBuf) -> Self {
        // This fails if there is a handler already: ours, or that of a program that wraps the command line.
        let _ = ctrlc::set_handler(|| {
            let paths = unfinished();
            paths.iter().for_each(|path| remove(path));
            std::process::exit(INTERRUPTED);
        });
        unfinished().push(path.clone());
        Self(path)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn keep(self) {
        unfinished().retain(|path| *path != self.0);
    }
}

impl Drop for Provisional {
    fn drop(&mut self) {
        unfinished().extract_if(.., |path| *path == self.0).for_each(|path| remove(&path));
    }
}

/// A file that is yet to be written. It is made early, so that a bad path is known before the work and not after it.
#[derive(Debug)]
pub(crate) struct Output {
    path: PathBuf,
    file: File,
    /// Where it is written until then. A device or a pipe has no such place.
    draft: Option<Provisional>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let (failed, path) = (Error::file(path), fs::canonicalize(path).unwrap_or(path.into()));
        if path.exists() && !path.is_file() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok(Self { file: File::create(&path).map_err(failed)?, path, draft: None });
        }
        let draft = Provisional::new(path.with_file_name(format!(".unfinished-{:016x}", fastrand::u64(..))));
        Ok(Self { file: File::create_new(draft.path()).map_err(failed)?, path, draft: Some(draft) })
    }

    pub(crate) fn finish(self, bytes: impl AsRef<[u8]>) -> Result {
        let Self { path, mut file, draft } = self;
        let written = file.write_all(bytes.as_ref());
        drop(file);
        written
            .and_then(|()| draft.map_or(Ok(()), |draft| fs::rename(draft.path(), &path)))
            .map_err(Error::file(&path))
    }
}

pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result {
    Output::create(path)?.finish(bytes)
}

/// Writes a file of a folder that is provisional, with the folders that lead to it.
pub(crate) fn write_into(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> Result {
    let path = folder.join(name);
    // Nothing is added while Ctrl-C clears the folder away.
    let _unfinished = unfinished();
    fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| fs::write(&path, content))
        .map_err(Error::file(&path))
}
