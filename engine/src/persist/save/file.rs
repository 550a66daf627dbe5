//! Saves on the disk. A file is replaced whole or not at all, whenever the process or the power stops.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::SystemTime;

use super::{Form, Save, SaveError};
use crate::os::sync_folder;
use crate::pack::folder;

/// How much of a file is read to tell whether it is a save at all.
const GLANCE: u64 = 4096;
/// Around the random name of a save that is being written. Its writer holds a lock on it.
const UNFINISHED: (&str, &str) = (".cellstream-", ".unfinished");

impl Save {
    /// Reads a file of either form, whatever its name, and checks all of it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let path = path.as_ref();
        let bytes = read_if_save(path).map_err(SaveError::unreadable(path))?;
        Self::from_bytes(&bytes).map_err(|cause| SaveError::Refused { path: path.into(), cause })
    }

    /// Writes a file, and its folder if that is missing, and returns once they are on the disk. A name that ends
    /// in `.json` gets the editable form. The file that was there stays whole until the new one is.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        self.clone().write_once(path.as_ref())
    }

    /// Lets go of the snapshot before it waits for the disk, so that the world stops copying what they share.
    pub(super) fn write_once(self, path: &Path) -> Result<(), SaveError> {
        let bytes = self.encode_for(path);
        drop(self);
        bytes.and_then(|bytes| replace(path, &bytes)).map_err(SaveError::unwritable(path))
    }

    fn encode_for(&self, path: &Path) -> io::Result<Vec<u8>> {
        let name = path.file_name().unwrap_or_default().to_ascii_lowercase();
        match name.as_encoded_bytes().ends_with(b".json") {
            false => Ok(self.to_bytes()),
            #[cfg(feature = "json")]
            true => Ok(self.to_json().into()),
            #[cfg(not(feature = "json"))]
            true => Err(io::Error::new(io::ErrorKind::Unsupported, "JSON needs cellstream's feature `json`")),
        }
    }
}

/// All of a save, or the start of any other file.
fn read_if_save(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    Read::take(&file, GLANCE).read_to_end(&mut bytes)?;
    if Form::of(&bytes).is_ok() {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let Some(folder) = path.parent().filter(|_| path.is_file() || !path.exists()) else {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a plain file"));
    };
    create_folder(folder)?;
    sweep(folder);
    let mut unfinished =
        tempfile::Builder::new().prefix(UNFINISHED.0).suffix(UNFINISHED.1).make_in(folder, create_locked)?;
    let file = unfinished.as_file_mut();
    file.write_all(bytes)?;
    // The disk's own clock may be too coarse to tell which of two checkpoints is the newer.
    let _ = file.set_modified(SystemTime::now());
    file.sync_all()?;
    let _ = unfinished.persist(&path)?.unlock();
    sync_folder(folder)
}

fn create_folder(folder: &Path) -> io::Result<()> {
    let missing = folder.ancestors().take_while(|ancestor| !ancestor.exists()).count();
    if missing > 0 {
        fs::create_dir_all(folder)?;
    }
    folder.ancestors().skip(1).take(missing).try_for_each(sync_folder)
}

fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // A disk that has no locks refuses a sweep's too.
    let _ = file.lock();
    // Another writer's sweep may have come first. This error asks for another name.
    if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
}

/// Deletes what killed writers left. Whatever it cannot delete does not stop a save.
fn sweep(folder: &Path) {
    let names = folder::list(folder).unwrap_or_default();
    for name in names.iter().filter(|name| name.starts_with(UNFINISHED.0) && name.ends_with(UNFINISHED.1)) {
        let path = folder.join(name);
        if let Ok(file) = File::options().write(true).open(&path)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(path);
        }
    }
}
