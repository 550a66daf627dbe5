//! Why a save cannot be read or written.

use std::io;
use std::path::{Path, PathBuf};

use super::VERSION;
use crate::pack::Malformed;

/// A fault with a save's file. Each message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum SaveError {
    #[error("cannot load `{path}`: {cause}")]
    Refused { path: PathBuf, cause: BadSave },
    /// The file is sound, and the world cannot read one of its sections.
    #[error("cannot load `{path}`: {cause}")]
    Unsuited { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("cannot read `{path}`: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write `{path}`: {cause}")]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot write `{path}`: the game holds saves back for `{reason}`")]
    Held { path: PathBuf, reason: &'static str },
    #[error("the checkpoint's name `{name}` is too long for a file's; any of up to 80 bytes fits")]
    NameTooLong { name: String },
}

impl SaveError {
    pub(super) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Unreadable { path: path.into(), cause }
    }

    pub(super) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Unwritable { path: path.into(), cause }
    }
}

/// Why some bytes are not a save that this build can load.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum BadSave {
    #[error("it is not a save")]
    NotASave,
    #[error("it has format version {found}, and this build reads up to {VERSION}; use a newer build")]
    Newer { found: u32 },
    #[error("it is damaged: {0}")]
    Damaged(Malformed),
    /// In the JSON form.
    #[error("line {line}: {message}")]
    Mistake { line: usize, message: String },
    #[error("it is UTF-16 text; store it as UTF-8")]
    Utf16,
    #[error("it is JSON, which needs cellstream's feature `json`; `cellstream save convert` makes it binary")]
    NoJson,
}

impl From<Malformed> for BadSave {
    fn from(cause: Malformed) -> Self {
        Self::Damaged(cause)
    }
}
