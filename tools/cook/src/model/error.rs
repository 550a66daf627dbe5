//! Why a model cannot be imported. Each message gives the place, the cause and the remedy.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

pub(super) type Result<T, E = ModelError> = std::result::Result<T, E>;

/// The first fault found in a model, or in a file that it names.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ModelError {
    #[error("the name does not end in .gltf, .glb or .obj; export the model in one of those formats")]
    UnknownFormat,
    #[error("the name does not end in .gltf or .glb; export the scene in one of those formats")]
    NotAScene,
    #[error("cannot read `{path}`: {cause}; restore the file or correct the path")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("`{0}` is not a regular file; correct the path")]
    NotAFile(PathBuf),
    #[error("`{0}` is a Git LFS pointer; run `git lfs pull`")]
    LfsPointer(PathBuf),
    #[error("the URI `{0}` has a scheme; save the file beside the model and use a relative path")]
    Scheme(String),
    #[error("{0} is not supported; export the model without it")]
    Unsupported(String),
    #[error("{what} is over the limit of {limit} {unit}; split or simplify the model")]
    TooLarge { what: String, limit: u64, unit: &'static str },
    #[error("{0}; correct the file or export it again")]
    Invalid(String),
    #[error("{place}: {fault}")]
    Within { place: String, fault: Box<ModelError> },
}

impl ModelError {
    /// Adds where the fault is, such as `mesh 3` or `line 12`.
    pub(super) fn within(self, kind: &str, which: impl Display) -> Self {
        Self::Within { place: format!("{kind} {which}"), fault: Box::new(self) }
    }
}

/// Refuses `what` if it has more than `limit` of `unit`.
pub(super) fn at_most(count: usize, limit: u64, what: impl Display, unit: &'static str) -> Result<()> {
    if count as u64 > limit {
        Err(ModelError::TooLarge { what: what.to_string(), limit, unit })
    } else {
        Ok(())
    }
}

/// The start of `text`, short enough to quote. In a file that is not text, one word can fill megabytes.
pub(super) fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(80)]
}

/// A [`ModelError::Invalid`] with a formatted cause.
macro_rules! invalid {
    ($($cause:tt)+) => {
        $crate::model::ModelError::Invalid(format!($($cause)+))
    };
}

/// Returns a [`ModelError::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($cause:tt)+) => {
        if !$holds {
            return Err($crate::model::error::invalid!($($cause)+));
        }
    };
}

pub(super) use {ensure, invalid};
