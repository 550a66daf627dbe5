//! Why a pack cannot be published or installed.

use std::io;
use std::path::PathBuf;

use super::Release;
use crate::pack::{Malformed, PackError, SelectionError};

/// Why a sync or a publication stopped. The pack or the site that was there before is whole.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum InstallError {
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Selection(#[from] SelectionError),
    #[error("cannot use the address `{site}`: {cause}")]
    Address { site: String, cause: &'static str },
    #[error("`{site}` is not a site; name a folder that `cellstream publish` has written, or its address")]
    NotASite { site: String },
    #[error("`{site}` has {what} version {found}, and this build reads {known}; use a build that matches it")]
    Version { site: String, what: &'static str, found: u32, known: u32 },
    #[error("`{site}` has no release {release}; it may have been pruned")]
    NoRelease { site: String, release: Release },
    #[error("cannot fetch `{file}`: {cause}; a later sync carries on from here")]
    Unreachable { file: String, cause: io::Error },
    #[error("`{file}` is missing; sync again if the site has just been pruned, or else publish it again")]
    Missing { file: String },
    #[error("`{file}` is damaged: {cause}; publish the pack again, and clear any cache in front of the site")]
    Damaged { file: String, cause: Malformed },
    #[error("`{site}` is not signed with a trusted key; check the address and the public key")]
    Untrusted { site: String },
    #[error("`{site}` offers an older release than the one installed; try later, or pin that release")]
    Rollback { site: String },
    #[error("`{path}` holds the world `{installed}`, and the site has `{offered}`; name another folder")]
    OtherWorld { path: PathBuf, installed: String, offered: String },
    #[error(
        "the pack would take at least {needed} bytes, over the cap of {cap}; select less, or raise the cap"
    )]
    TooLarge { needed: u64, cap: u64 },
    #[error(
        "`{path}` is signed, and games may insist on that; give the key, or delete the file to stop signing"
    )]
    KeyNeeded { path: PathBuf },
    #[error("another publisher is writing `{path}`; wait for it to end")]
    Busy { path: PathBuf },
    #[error("cancelled; a later sync carries on from here")]
    Cancelled,
}
