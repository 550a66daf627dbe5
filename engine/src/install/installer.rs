//! Installs or updates a pack from a site.
//!
//! Until the last step, a sync only adds files that the installed index does not name. That step renames the new
//! index into place, so a sync that stops anywhere leaves the old pack or the new one.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use cellstream_jobs::CancelToken;
use foldhash::HashSet;

use super::fill::fill;
use super::origin::Origin;
use super::plan::Plan;
use super::session::Session;
use super::site::{Head, Pieces, SiteFile};
use super::stock::Stock;
use super::{InstallError, Patch, Progress, PublicKey, Release, draft};
use crate::pack::folder::{self, DRAFT_SUFFIX, segment_name};
use crate::pack::index::{self, Index, SegmentRecord};
use crate::pack::sections::require;
use crate::pack::write::PackWriter;
use crate::pack::{ContentHash, Pack, PackError, Selection};

/// An index is put together in memory, and a few pieces that repeat can make a large one. So a server that nothing
/// vouches for gets this much, which is enough for about a million cells.
const MAX_UNVOUCHED_INDEX: u64 = 256 << 20;

/// What a sync did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Synced {
    /// What is now installed.
    pub release: Release,
    /// What came from the site, retries included.
    pub downloaded: Patch,
    /// The bytes of the segments that it added.
    pub written_bytes: u64,
    /// The bytes of the pack: its index and its segments.
    pub pack_bytes: u64,
}

/// Makes a folder hold a selection of a site's newest release, and nothing else.
#[must_use]
pub struct Installer<'a> {
    site: OsString,
    selection: Selection,
    pinned: Option<Release>,
    trusted: Vec<PublicKey>,
    cap: u64,
    connections: usize,
    retries: u32,
    repair: bool,
    cancel: CancelToken,
    listener: Box<dyn Fn(Progress) + Send + Sync + 'a>,
}

impl<'a> Installer<'a> {
    /// The most requests that can be under way at once.
    pub const MAX_CONNECTIONS: usize = 64;

    /// Installs everything from `site`: a folder, or an address that starts with `http://` or `https://`.
    pub fn new(site: impl AsRef<OsStr>) -> Self {
        Self {
            site: site.as_ref().into(),
            selection: Selection::everything(),
            pinned: None,
            trusted: Vec::new(),
            cap: 1 << 40,
            connections: 8,
            retries: 5,
            repair: false,
            cancel: CancelToken::new(),
            listener: Box::new(|_| {}),
        }
    }

    /// Installs only this, and removes the rest.
    pub fn select(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Installs exactly this release, be it older than the newest or than the installed one.
    pub fn release(self, release: Release) -> Self {
        Self { pinned: Some(release), ..self }
    }

    /// Insists on a release that is signed with this key, or with that of another call, and that is no older than
    /// the last signed one that was installed.
    pub fn trust(mut self, key: PublicKey) -> Self {
        self.trusted.push(key);
        self
    }

    /// Keeps the pack within this many bytes, 1 TiB by default. A selection that cannot fit is refused before any
    /// group is fetched. While a sync runs, the segments that it replaces are on the disk as well.
    pub fn max_bytes(self, cap: u64) -> Self {
        Self { cap, ..self }
    }

    /// Sets how many requests are under way at once: 8 by default, and from 1 to [`Self::MAX_CONNECTIONS`].
    pub fn connections(self, count: usize) -> Self {
        Self { connections: count.clamp(1, Self::MAX_CONNECTIONS), ..self }
    }

    /// Sets how often a file is asked for again, after pauses that double from 0.1 s to 10 s. The default is 5.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets whether the installed segments are read and checked, so that damaged groups are fetched again.
    pub fn repair(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    /// Has a sync end with [`InstallError::Cancelled`] once `token` is cancelled. A silent server can delay that by 15 s.
    pub fn until(self, token: &CancelToken) -> Self {
        Self { cancel: token.clone(), ..self }
    }

    /// Has `listener` told how far a sync has come, from any thread but one at a time.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Installs or updates the pack in `folder`. It blocks, so a game calls it on a thread of its own, and may keep
    /// the pack mounted meanwhile.
    pub fn sync(&self, folder: impl AsRef<Path>) -> Result<Synced, InstallError> {
        let (folder, origin) = (folder.as_ref(), Origin::new(&self.site, self.connections)?);
        let session = Session::new(origin, (self.connections, self.retries), &self.cancel, &*self.listener);
        let head = session.head(self.pinned)?;
        let writer = PackWriter::new(folder)?;
        let old = installed(folder)?;
        let serial = self.admit(&head, old.as_ref().map_or(0, |old| old.serial), &session)?;

        let mut leftovers = leftovers(folder, old.as_ref())?;
        let portable = session.index(&head, &mut pieces_at_hand(old.as_ref(), &leftovers))?;
        let new = Index::from_portable(&portable).map_err(session.damaged(SiteFile::Head(head.release())))?;
        let mut new = Index { serial, ..new };
        if let Some(old) = old.as_ref().filter(|old| old.settings.name != new.settings.name) {
            let (installed, offered) = (old.settings.name.clone(), new.settings.name);
            return Err(InstallError::OtherWorld { path: folder.into(), installed, offered });
        }

        let wanted = self.selection.groups(&new)?;
        let plan =
            Plan::new(folder, (&new, &wanted), old.as_ref(), |it| self.is_sound(folder, it), self.cap)?;
        if plan.drafts.iter().map(|draft| draft.len).sum::<u64>() > portable.len() as u64 {
            // With more to do than that, a sync that is interrupted should not have to fetch the index again.
            let name = format!("{}{DRAFT_SUFFIX}", ContentHash::of(&portable));
            folder::replace(folder, &name, &portable).map_err(PackError::unwritable(folder))?;
            leftovers.retain(|path| !path.ends_with(&name));
        }
        let stock = Stock::new(folder, old.as_ref(), &leftovers);
        let (segments, groups) = fill(&plan.drafts, &new, &stock, &session)?;

        session.go_on()?;
        for (draft, segment) in plan.drafts.iter().zip(&segments) {
            draft.promote(segment.hash).map_err(PackError::unwritable(&draft.path))?;
        }
        plan.apply(&segments, &mut new);
        let index_len = writer.switch_to(&new)?;
        Ok(Synced {
            release: head.release(),
            downloaded: Patch { groups, ..session.traffic() },
            written_bytes: segments.iter().map(|segment| segment.len).sum(),
            pack_bytes: index_len + new.segments.iter().map(|segment| segment.len).sum::<u64>(),
        })
    }

    /// Refuses a head that should not be installed, or returns the serial to remember. Only a signature vouches for
    /// one: if any server could raise it, that would lock every later release out.
    fn admit(&self, head: &Head, installed: u64, session: &Session<'_>) -> Result<u64, InstallError> {
        let site = session.origin.name();
        if !self.trusted.is_empty() && !self.trusted.iter().any(|key| head.is_signed_by(key)) {
            return Err(InstallError::Untrusted { site });
        }
        // A portable index is under twice the size of the installed one. Past the format's limit, it is damaged.
        if (self.cap.saturating_mul(2)..=index::MAX_BYTES).contains(&head.tree.len) {
            return Err(InstallError::TooLarge { needed: head.tree.len / 2, cap: self.cap });
        }
        if self.trusted.is_empty() && self.pinned.is_none() {
            let is_modest = head.tree.len <= MAX_UNVOUCHED_INDEX;
            require(is_modest, "it is larger than any index that is neither signed nor pinned")
                .map_err(session.damaged(SiteFile::Head(head.release())))?;
        }
        match self.trusted[..] {
            [] => Ok(installed),
            _ if head.serial < installed && self.pinned.is_none() => Err(InstallError::Rollback { site }),
            _ => Ok(head.serial.max(installed)),
        }
    }

    fn is_sound(&self, folder: &Path, segment: &SegmentRecord) -> bool {
        let path = folder.join(segment_name(segment.hash));
        // Once cancelled, the sync goes no further than the plan.
        let skips = !self.repair || self.cancel.is_cancelled();
        fs::metadata(&path).is_ok_and(|file| file.len() == segment.len)
            && (skips || draft::hash_of(&path).is_ok_and(|hash| hash == segment.hash))
    }
}

impl fmt::Debug for Installer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Installer")
            .field("site", &self.site)
            .field("selection", &self.selection)
            .finish_non_exhaustive()
    }
}

/// The index in `folder`, unless there is none that this build can use.
fn installed(folder: &Path) -> Result<Option<Index>, PackError> {
    match Pack::open(folder) {
        Ok(pack) => Ok(Some(pack.index)),
        Err(PackError::NotAPack { .. } | PackError::Damaged { .. } | PackError::Version { .. }) => Ok(None),
        Err(other) => Err(other),
    }
}

/// The drafts in `folder`, and the segments that `old` does not list.
fn leftovers(folder: &Path, old: Option<&Index>) -> Result<Vec<PathBuf>, PackError> {
    let listed: HashSet<_> =
        old.iter().flat_map(|old| &old.segments).map(|it| segment_name(it.hash)).collect();
    let names = folder::list(folder).map_err(PackError::unreadable(folder))?.into_iter();
    Ok(names
        .filter(|name| folder::is_disposable(name) && !listed.contains(name))
        .map(|it| folder.join(it))
        .collect())
}

/// The pieces of the installed index, and of those that interrupted syncs have saved.
fn pieces_at_hand(old: Option<&Index>, leftovers: &[PathBuf]) -> Pieces {
    let is_index =
        |path: &&PathBuf| draft::is_draft(path) && draft::read_table(path).is_ok_and(|it| it.is_empty());
    let saved = leftovers.iter().filter(is_index).flat_map(fs::read);
    let mut pieces = Pieces::default();
    for portable in old.map(Index::to_portable).into_iter().chain(saved) {
        pieces.cut(&portable);
    }
    pieces
}
