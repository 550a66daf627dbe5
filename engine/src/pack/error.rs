//! Why a pack cannot be read or written. Each message names the file and the remedy.

use std::io;
use std::path::{Path, PathBuf};

use super::Malformed;
use super::index::VERSION;

/// A fault in a pack's folder or files.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum PackError {
    #[error("`{path}` is not a pack; name a folder that `cellstream cook` or `sync` has written")]
    NotAPack { path: PathBuf },
    #[error(
        "`{path}` has format version {found}, and this build reads {VERSION}; use a build that matches it"
    )]
    Version { path: PathBuf, found: u32 },
    #[error("`{path}` is damaged: {cause}; cook or install the pack again")]
    Damaged { path: PathBuf, cause: Malformed },
    #[error("`{path}` is only partly installed, and this needs a part that is not; sync or cook all of it")]
    NotInstalled { path: PathBuf },
    #[error("cannot read `{path}`: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write `{path}`: {cause}")]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("`{path}` is a file, and a pack is a folder; name a new folder, or a pack to update")]
    NotAFolder { path: PathBuf },
    #[error("another cook or sync is writing `{path}`; wait for it to end")]
    Busy { path: PathBuf },
    #[error("{what} would take {len} bytes, over the limit of {limit}; split it")]
    TooLarge { what: String, len: u64, limit: u64 },
}

impl PackError {
    pub(crate) fn damaged(path: &Path) -> impl Fn(Malformed) -> Self {
        move |cause| Self::Damaged { path: path.into(), cause }
    }

    pub(crate) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => Self::damaged(path)(Malformed("it is cut short")),
            _ => Self::Unreadable { path: path.into(), cause },
        }
    }

    pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Unwritable { path: path.into(), cause }
    }
}
