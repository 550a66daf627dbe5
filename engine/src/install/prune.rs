//! Deletes the files of a site that only old releases need.

use std::cmp::Reverse;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use cellstream_jobs::CancelToken;
use foldhash::HashSet;

use super::origin::Origin;
use super::session::Session;
use super::site::{Parcel, Pieces, SiteFile};
use super::{InstallError, Release};
use crate::pack::index::Index;
use crate::pack::{PackError, folder};

/// Keeps `latest` and the releases before it, `keep` in all. Returns how many files it deleted.
pub(super) fn prune(site: &Path, latest: Release, keep: NonZero<usize>) -> Result<usize, InstallError> {
    let never = CancelToken::new();
    let session = Session::new(Origin::Folder(site.into()), (1, 0), &never, &|_| {});
    let names = |folder: &Path| folder::list(folder).map_err(PackError::unreadable(folder));

    // A head that this build cannot read counts as too old.
    let releases = names(&site.join(SiteFile::HEADS))?.into_iter().flat_map(|name| name.parse());
    let mut heads = Vec::from_iter(releases.flat_map(|release| session.head(Some(release))));
    heads.sort_by_key(|head| Reverse((head.release() == latest, head.serial)));
    let (mut pieces, mut live) = (Pieces::default(), Vec::new());
    for head in heads.iter().take(keep.get()) {
        let file = SiteFile::Head(head.release());
        let index =
            Index::from_portable(&session.index(head, &mut pieces)?).map_err(session.damaged(file))?;
        live.extend(
            Parcel::all_of(&index).iter().map(|parcel| SiteFile::Parcel(parcel.name())).chain([file]),
        );
    }
    live.extend(pieces.0.keys().map(|piece| SiteFile::Piece(piece.hash)));
    let live: HashSet<PathBuf> = live.iter().map(|file| site.join(file.to_string())).collect();

    // Heads go first, so that none is left without its files.
    let shards = (0..=u8::MAX).map(|shard| format!("{}/{shard:02x}", SiteFile::PARCELS));
    let folders = [SiteFile::HEADS, SiteFile::PIECES].map(String::from).into_iter().chain(shards);
    let mut deleted = 0;
    for folder in folders.map(|name| site.join(name)).filter(|folder| folder.is_dir()) {
        let ours =
            names(&folder)?.into_iter().filter(|name| folder::is_hash(name) || folder::is_unfinished(name));
        for path in ours.map(|name| folder.join(name)).filter(|path| !live.contains(path)) {
            fs::remove_file(&path).map_err(PackError::unwritable(&path))?;
            deleted += 1;
        }
    }
    Ok(deleted)
}
