//! The format of a site. Every file but `latest` is named by a hash, and never changes what it means.
//!
//! A [`Head`] names the top of a tree of [`Pieces`], which hold the index. The index names the groups, which are
//! served as [`Part`]s, and the small ones in bundles as well. So trusting a head is trusting every byte.

mod head;
mod parts;
mod pieces;

use std::fmt;

pub(super) use head::Head;
pub(super) use parts::{Parcel, Part, parcels_for};
pub(super) use pieces::{Piece, Pieces, Tree};

use super::Release;
use crate::pack::ContentHash;

/// A file of a site. Its path is made of fixed words and digits, so no server can choose one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SiteFile {
    /// A copy of the newest release's head.
    Latest,
    Head(Release),
    Piece(ContentHash),
    Parcel(ContentHash),
}

impl SiteFile {
    pub(super) const HEADS: &str = "releases";
    pub(super) const PIECES: &str = "index";
    pub(super) const PARCELS: &str = "groups";
}

/// Its path within the site.
impl fmt::Display for SiteFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Latest => f.write_str("latest"),
            Self::Head(release) => write!(f, "{}/{release}", Self::HEADS),
            Self::Piece(hash) => write!(f, "{}/{hash}", Self::PIECES),
            Self::Parcel(hash) => write!(f, "{}/{:.2}/{hash}", Self::PARCELS, hash.to_string()),
        }
    }
}
