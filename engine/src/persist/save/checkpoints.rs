//! A folder of saves that go by names, which may be any text.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

use super::SaveError;
use crate::pack::folder;

/// Around a file's escaped name. The first keeps it clear of `con`, `nul` and the like, which Windows reserves.
const AFFIXES: (&str, &str) = ("at-", ".sav");
/// The longest name of a file, on every common disk.
const MAX_FILE_NAME: usize = 255;

/// A folder of named saves. The first save makes it.
///
/// ```
/// use cellstream::persist::{Checkpoints, Save};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let checkpoints = Checkpoints::at(folder.path());
/// Save::default().write(checkpoints.path("Act 2: the mill")?)?;
/// assert_eq!(checkpoints.list()?[0].name, "Act 2: the mill");
/// # Ok::<(), cellstream::persist::SaveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checkpoints {
    folder: PathBuf,
}

/// One of a folder's [`Checkpoints`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The name that it was saved under.
    pub name: String,
    /// Its file.
    pub path: PathBuf,
    /// When it was last written.
    pub written: SystemTime,
}

impl Checkpoints {
    /// Those in `folder`. Other files there are left alone.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The file of the checkpoint of this name, to save or to load. It lies in the folder, and no other name
    /// has it, even on a disk that ignores case. Any name of up to 80 bytes has one.
    pub fn path(&self, name: &str) -> Result<PathBuf, SaveError> {
        let file = Some(file_name(name)).filter(|file| file.len() <= MAX_FILE_NAME);
        Ok(self.folder.join(file.ok_or_else(|| SaveError::NameTooLong { name: name.into() })?))
    }

    /// Every checkpoint, the newest first. It opens none of them.
    pub fn list(&self) -> Result<Vec<Checkpoint>, SaveError> {
        let files = match folder::list(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            listed => listed.map_err(SaveError::unreadable(&self.folder))?,
        };
        let mut all = Vec::from_iter(files.iter().filter_map(|file| {
            let (name, path) = (name_of(file)?, self.folder.join(file));
            let written = path.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?;
            Some(Checkpoint { name, path, written })
        }));
        all.sort_unstable_by(|a, b| (b.written, &a.name).cmp(&(a.written, &b.name)));
        Ok(all)
    }

    /// Deletes a checkpoint, and returns whether there was one.
    pub fn remove(&self, name: &str) -> Result<bool, SaveError> {
        let path = self.path(name)?;
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(SaveError::unwritable(&path)),
        }
    }
}

/// Escapes as a URL does, and capitals too.
fn file_name(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).into(),
        _ => format!("%{byte:02x}"),
    };
    format!("{}{}{}", AFFIXES.0, String::from_iter(name.bytes().map(escape)), AFFIXES.1)
}

/// The name whose file this is, if any.
fn name_of(file: &str) -> Option<String> {
    let mut parts = file.strip_prefix(AFFIXES.0)?.strip_suffix(AFFIXES.1)?.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (escaped, plain) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(escaped, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    String::from_utf8(bytes).ok().filter(|name| file_name(name) == file)
}
