//! One conversation with a site: retries, parallel work, progress and cancellation.
//!
//! Its threads are its own and not a scheduler's, since they spend their time waiting.

use std::io::Read;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Duration;

use cellstream_jobs::CancelToken;

use super::origin::{Origin, Refusal};
use super::site::{Head, Piece, Pieces, SiteFile};
use super::{InstallError, Patch, Release};
use crate::pack::Malformed;
use crate::pack::sections::require;

/// The longest between two looks at the cancel token, in bytes while reading and in time while pausing.
const GULP: usize = 16 << 10;
const NAP: Duration = Duration::from_millis(10);
/// The pause before a retry doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(10)];

/// The stages of a sync, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Fetching the index. The total grows as it is learnt.
    Index,
    /// Taking what is already on the disk: from an interrupted sync, and from segments that are rewritten.
    Reusing,
    /// Downloading groups.
    Downloading,
    /// Checking the new segments against their groups' hashes, and flushing them.
    Checking,
}

/// How far a sync has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// Bytes of this stage that are done.
    pub done: u64,
    /// Bytes in this stage.
    pub total: u64,
}

pub(super) struct Session<'a> {
    pub origin: Origin,
    threads: usize,
    retries: u32,
    cancel: &'a CancelToken,
    listener: &'a (dyn Fn(Progress) + Sync),
    progress: Mutex<Progress>,
    traffic: Mutex<Patch>,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        origin: Origin,
        (threads, retries): (usize, u32),
        cancel: &'a CancelToken,
        listener: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let progress = Mutex::new(Progress { stage: Stage::Index, done: 0, total: 0 });
        Self { origin, threads, retries, cancel, listener, progress, traffic: Mutex::default() }
    }

    /// The bytes and requests so far, failed ones included.
    pub(super) fn traffic(&self) -> Patch {
        *self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The head of `release`, or else the latest.
    pub(super) fn head(&self, release: Option<Release>) -> Result<Head, InstallError> {
        let (file, site) = (release.map_or(SiteFile::Latest, SiteFile::Head), self.origin.name());
        let decode = |bytes: Vec<u8>| match Head::decode(&bytes, &site) {
            Err(InstallError::Damaged { cause, .. }) => Err(cause),
            decoded => Ok(decoded),
        };
        let head = match (self.fetch(file, Head::MAX_BYTES, decode), release) {
            (Ok(decoded), _) => decoded,
            (Err(InstallError::Missing { .. }), Some(release)) => {
                Err(InstallError::NoRelease { site, release })
            }
            (Err(InstallError::Missing { .. }), None) => Err(InstallError::NotASite { site }),
            (Err(other), _) => Err(other),
        }?;
        require(release.is_none_or(|it| it == head.release()), "it is another release")
            .map_err(self.damaged(file))?;
        Ok(head)
    }

    /// The portable index of a release. It fetches the pieces that are not among `pieces`, and adds them.
    pub(super) fn index(&self, head: &Head, pieces: &mut Pieces) -> Result<Vec<u8>, InstallError> {
        head.tree.join(pieces, self.damaged(SiteFile::Head(head.release())), |missing, pieces| {
            let fetch = |&piece: &Piece| {
                Ok((
                    piece,
                    self.fetch(SiteFile::Piece(piece.hash), piece.len as usize, |file| piece.decode(file))?,
                ))
            };
            pieces.0.extend(self.work(Stage::Index, missing, |piece| piece.len.into(), fetch)?);
            Ok(())
        })
    }

    pub(super) fn damaged(&self, file: SiteFile) -> impl Fn(Malformed) -> InstallError {
        move |cause| InstallError::Damaged { file: self.origin.locate(file), cause }
    }

    /// Fetches a file until `accept` takes it. If it is over `limit` bytes, `accept` gets just one more.
    pub(super) fn fetch<T>(
        &self,
        file: SiteFile,
        limit: usize,
        accept: impl Fn(Vec<u8>) -> Result<T, Malformed>,
    ) -> Result<T, InstallError> {
        let (mut retries, mut pause) = (if self.origin.is_fickle() { self.retries } else { 0 }, PAUSES[0]);
        loop {
            let unreachable = |cause| InstallError::Unreachable { file: self.origin.locate(file), cause };
            let read = self.read(file, limit);
            self.go_on()?;
            let failure = match read.map(&accept) {
                Ok(Ok(accepted)) => return Ok(accepted),
                Ok(Err(cause)) => self.damaged(file)(cause),
                Err(Refusal::Passing(cause)) => unreachable(cause),
                Err(Refusal::Lasting(cause)) => return Err(unreachable(cause)),
                Err(Refusal::Missing) => {
                    return Err(InstallError::Missing { file: self.origin.locate(file) });
                }
            };
            retries = retries.checked_sub(1).ok_or(failure)?;
            (0..pause.as_millis() / NAP.as_millis())
                .try_for_each(|_| self.go_on().map(|()| thread::sleep(NAP)))?;
            pause = PAUSES[1].min(pause * 2);
        }
    }

    /// Stops short if the sync is cancelled.
    fn read(&self, file: SiteFile, limit: usize) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::with_capacity(limit + 1);
        let read = self.origin.open(file).and_then(|body| {
            let (mut body, mut gulp) = (body.take(limit as u64 + 1), [0; GULP]);
            while !self.cancel.is_cancelled() {
                match body.read(&mut gulp) {
                    Ok(0) => break,
                    Ok(len) => bytes.extend_from_slice(&gulp[..len]),
                    Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
                    Err(cause) => return Err(Refusal::Passing(cause)),
                }
            }
            Ok(())
        });
        let mut traffic = self.traffic.lock().unwrap_or_else(PoisonError::into_inner);
        traffic.requests += 1;
        traffic.bytes += bytes.len() as u64;
        traffic.index_bytes += if matches!(file, SiteFile::Parcel(_)) { 0 } else { bytes.len() as u64 };
        read.map(|()| bytes)
    }

    /// Does `task` for each item, side by side, and reports each as `weight` bytes of `stage`. The results are in
    /// no order. After a failure, the tasks that are under way still finish, so that their work is kept.
    pub(super) fn work<T: Sync, R: Send>(
        &self,
        stage: Stage,
        items: &[T],
        weight: impl Fn(&T) -> u64 + Sync,
        task: impl Fn(&T) -> Result<R, InstallError> + Sync,
    ) -> Result<Vec<R>, InstallError> {
        self.report(stage, 0, items.iter().map(&weight).sum());
        let (queue, results, failure) = (Mutex::new(items.iter()), Mutex::new(Vec::new()), OnceLock::new());
        let next = || {
            queue.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| failure.get().is_none())
        };
        let drain = || {
            while let Some(item) = next() {
                match self.go_on().and_then(|()| task(item)) {
                    Ok(result) => {
                        results.lock().unwrap_or_else(PoisonError::into_inner).push(result);
                        self.report(stage, weight(item), 0);
                    }
                    Err(error) => drop(failure.set(error)),
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.threads.min(items.len()) {
                // A thread that cannot start leaves its share to the others.
                let _ = thread::Builder::new().name("cellstream-sync".into()).spawn_scoped(scope, drain);
            }
            drain();
        });
        failure
            .into_inner()
            .map_or_else(|| Ok(results.into_inner().unwrap_or_else(PoisonError::into_inner)), Err)
    }

    pub(super) fn go_on(&self) -> Result<(), InstallError> {
        if self.cancel.is_cancelled() { Err(InstallError::Cancelled) } else { Ok(()) }
    }

    /// The listener is called under the lock, so that it never sees progress go backwards.
    fn report(&self, stage: Stage, done: u64, more: u64) {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        if progress.stage != stage {
            *progress = Progress { stage, done: 0, total: 0 };
        }
        progress.done += done;
        progress.total += more;
        (self.listener)(*progress);
    }
}
