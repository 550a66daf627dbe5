//! Writes a pack to a site. It adds files and renames `latest` last, so a client sees the old release or the new.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cellstream_jobs::Scheduler;
use foldhash::HashSet;

use super::site::{Head, Parcel, Part, Piece, Pieces, SiteFile};
use super::stock::read_part;
use super::{InstallError, Release, SecretKey, prune};
use crate::os;
use crate::pack::folder::{self, Lock, segment_name};
use crate::pack::{Malformed, Pack, PackError};

/// Empty. The one publisher holds it.
const LOCK: &str = ".publisher.lock";

/// What a publication did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Published {
    /// What a game can pin.
    pub release: Release,
    /// How many files it added or mended, which are those to upload.
    pub written_files: usize,
    /// Their size.
    pub written_bytes: u64,
    /// How many files of older releases it deleted.
    pub pruned_files: usize,
}

/// Writes or updates a folder that any static web server can serve.
///
/// ```no_run
/// use cellstream::{install::Publisher, jobs::Scheduler, pack::Pack};
///
/// let jobs = Scheduler::builder().build()?;
/// let published = Publisher::new(&jobs).publish(&Pack::open("harbour.pack")?, "www/harbour")?;
/// println!("release {}", published.release);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Publisher<'a> {
    jobs: &'a Scheduler,
    key: Option<SecretKey>,
    keep: Option<NonZero<usize>>,
    listener: Box<dyn Fn(u64, u64) + Sync + 'a>,
}

impl<'a> Publisher<'a> {
    /// A publisher that signs nothing and deletes nothing.
    pub fn new(jobs: &'a Scheduler) -> Self {
        Self { jobs, key: None, keep: None, listener: Box::new(|_, _| {}) }
    }

    /// Signs each release with `key`.
    pub fn sign(self, key: SecretKey) -> Self {
        Self { key: Some(key), ..self }
    }

    /// Deletes what only releases before the newest `releases` need. With two or more, a client that is in the middle
    /// of a sync can finish it.
    pub fn keep(self, releases: NonZero<usize>) -> Self {
        Self { keep: Some(releases), ..self }
    }

    /// Has `listener` told, from any thread, of the bytes in each file that is done and in all of them.
    pub fn on_progress(self, listener: impl Fn(u64, u64) + Sync + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Makes `pack` the newest release in the folder `site`, and mends any of its files that are damaged there.
    pub fn publish(&self, pack: &Pack, site: impl AsRef<Path>) -> Result<Published, InstallError> {
        let (site, index) = (site.as_ref(), &pack.index);
        if index.groups.iter().any(|group| group.is_cooked() && !group.is_installed()) {
            return Err(PackError::NotInstalled { path: pack.folder.clone() }.into());
        }
        let _exclusive = lock(site)?;
        let mut pieces = Pieces::default();
        let head = self.head(site, &mut pieces, pack)?;

        let (parcels, pieces) = (Parcel::all_of(index), Vec::from_iter(pieces.0));
        let total = parcels.iter().map(|parcel| parcel.len() as u64).sum();
        let mut written = self.jobs.map(&parcels, |parcel| {
            let parts = parcel.parts.iter().map(|part| read(pack, part)).collect::<Result<Vec<_>, _>>()?;
            put(site, SiteFile::Parcel(parcel.name()), &parts.concat())
                .inspect(|_| (self.listener)(parcel.len() as u64, total))
        });
        written
            .extend(self.jobs.map(&pieces, |(piece, bytes)| {
                put(site, SiteFile::Piece(piece.hash), &Piece::encode(bytes))
            }));
        let mut written =
            Vec::from_iter(written.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        // Whatever a head leads to is on the disk before that head is.
        for file in [SiteFile::Head(head.release()), SiteFile::Latest] {
            flush_folders(site, &written)?;
            written.extend(put(site, file, bytemuck::bytes_of(&head))?);
        }
        os::sync_folder(site).map_err(PackError::unwritable(site))?;

        Ok(Published {
            release: head.release(),
            written_files: written.len(),
            written_bytes: written.iter().map(|(_, len)| len).sum(),
            pruned_files: self.keep.map_or(Ok(0), |keep| prune::prune(site, head.release(), keep))?,
        })
    }

    /// The head for `pack`, which is the site's own if nothing has changed. Adds the pieces of its index.
    fn head(&self, site: &Path, pieces: &mut Pieces, pack: &Pack) -> Result<Head, InstallError> {
        let (tree, key) = (pieces.cut(&pack.index.to_portable()), self.key.as_ref());
        let path = site.join(SiteFile::Latest.to_string());
        let latest = fs::read(&path).ok().and_then(|bytes| Head::decode(&bytes, "").ok());
        // With the time in it, a serial still rises when a site is made anew.
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        match latest {
            Some(latest) if latest.is_signed() && key.is_none() => Err(InstallError::KeyNeeded { path }),
            Some(latest) if latest == Head::new(tree, latest.serial, key) => Ok(latest),
            _ => Ok(Head::new(tree, now.max(latest.map_or(0, |it| it.serial).saturating_add(1)), key)),
        }
    }
}

impl fmt::Debug for Publisher<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Publisher").field("keep", &self.keep).finish_non_exhaustive()
    }
}

fn lock(site: &Path) -> Result<Lock, InstallError> {
    let unwritable = PackError::unwritable(site);
    fs::create_dir_all(site).map_err(&unwritable)?;
    let file = File::create(site.join(LOCK)).map_err(&unwritable)?;
    match file.try_lock() {
        Ok(()) => Ok(Lock(file)),
        Err(TryLockError::WouldBlock) => Err(InstallError::Busy { path: site.into() }),
        Err(TryLockError::Error(cause)) => Err(unwritable(cause).into()),
    }
}

fn read(pack: &Pack, part: &Part<'_>) -> Result<Vec<u8>, PackError> {
    let group = pack.group(part.group);
    let path = pack.folder.join(segment_name(pack.index.segments[group.file.0 as usize].hash));
    read_part(&path, group.offset + part.start, part).map_err(|cause| match cause.kind() {
        ErrorKind::InvalidData => PackError::damaged(&path)(Malformed("a block fails its checksum")),
        _ => PackError::unreadable(&path)(cause),
    })
}

/// Writes a file unless it is there already. Returns its folder and its size if it did.
fn put(site: &Path, file: SiteFile, bytes: &[u8]) -> Result<Option<(PathBuf, u64)>, PackError> {
    let path = site.join(file.to_string());
    let (folder, name) = path.parent().zip(path.file_name()).expect("a site's file has a name");
    let write = || -> io::Result<_> {
        fs::create_dir_all(folder)?;
        Ok(folder::replace(folder, &name.to_string_lossy(), bytes)?
            .then(|| (folder.into(), bytes.len() as u64)))
    };
    write().map_err(PackError::unwritable(&path))
}

fn flush_folders(site: &Path, written: &[(PathBuf, u64)]) -> Result<(), PackError> {
    let folders =
        written.iter().flat_map(|(folder, _)| folder.ancestors().take_while(|it| it.starts_with(site)));
    let distinct: HashSet<_> = folders.collect();
    distinct.into_iter().try_for_each(|folder| os::sync_folder(folder).map_err(PackError::unwritable(folder)))
}
