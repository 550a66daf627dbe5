//! One request to the device: a run of reads, and the buffers that its pages are scattered over.
//!
//! Pages of reads that land in place go to their own writers. All others, gaps included, go in order to
//! one staging buffer.

use std::fs::File;
use std::io;

use cellstream_jobs::profile::{Flow, Moment};

use super::coalesce::{MAX_READS_IN_RUN, Waiting};
use super::files::OpenFile;
use super::request::{FileId, Outcome};
use crate::{Completion, PAGE, Writer, os};

#[derive(Debug)]
pub(crate) struct Transfer<T> {
    pub(super) run: Vec<Waiting<T>>,
    pub(super) file: Option<OpenFile>,
    /// For the profiler: when it went to the device, and the arrow from its end to its job.
    pub(super) began: Moment,
    pub(super) flow: Flow,
    staging: Option<Writer>,
    offset: u64,
    len: usize,
    filled: usize,
    error: Option<io::Error>,
}

impl<T> Transfer<T> {
    pub(super) fn empty() -> Box<Self> {
        let run = Vec::with_capacity(MAX_READS_IN_RUN);
        let (began, flow) = Default::default();
        Box::new(Self {
            run,
            file: None,
            began,
            flow,
            staging: None,
            offset: 0,
            len: 0,
            filled: 0,
            error: None,
        })
    }

    /// Readies the transfer for `len` bytes from `offset`, the pages of the reads in `run`.
    pub(super) fn begin(&mut self, offset: u64, len: usize, staging: Option<Writer>, now: Moment) {
        self.began = now;
        (self.offset, self.len, self.filled, self.staging, self.error) = (offset, len, 0, staging, None);
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn file_id(&self) -> FileId {
        self.run[0].read.file
    }

    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only the ring asks"))]
    pub(crate) fn file(&self) -> &File {
        self.file.as_ref().expect("only a transfer with an open file goes to the device").get()
    }

    /// Where in the file to go on from. A direct read must start on a page, even after a short one.
    pub(crate) fn position(&self) -> u64 {
        self.offset + (self.filled / PAGE * PAGE) as u64
    }

    /// Visits the buffers for the bytes from [`Self::position`] on, in file order.
    pub(crate) fn for_each_unfilled(&mut self, mut visit: impl FnMut(&mut [u8])) {
        let mut skip = (self.position() - self.offset) as usize;
        let mut visit = |buffer: &mut [u8]| {
            let skipped = skip.min(buffer.len());
            skip -= skipped;
            if skipped < buffer.len() {
                visit(&mut buffer[skipped..]);
            }
        };
        let (mut staging, mut at) = (self.staging.as_deref_mut().unwrap_or_default(), self.offset);
        for Waiting { read, .. } in &mut self.run {
            if let Some(pages) = read.in_place() {
                let before;
                (before, staging) = staging.split_at_mut((read.offset - at) as usize);
                visit(before);
                visit(&mut read.into[..pages]);
                at = read.offset + pages as u64;
            }
        }
        visit(staging);
    }

    /// Takes the result of reading from [`Self::position`]. Returns whether the transfer is over.
    pub(crate) fn advance(&mut self, result: io::Result<usize>) -> bool {
        match result {
            Ok(count) => {
                let filled = (self.position() - self.offset) as usize + count;
                let at_end_of_file = filled <= self.filled;
                self.filled = self.filled.max(filled);
                at_end_of_file || self.run.last().is_none_or(|last| self.covers(last))
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) => {
                false
            }
            Err(error) => {
                self.error = Some(error);
                true
            }
        }
    }

    /// Reads from [`Self::position`] on the calling thread, stopping after `limit` bytes.
    pub(super) fn read_blocking(&mut self, limit: usize) -> io::Result<usize> {
        let (file, position) = (self.file.clone().expect("the file is open"), self.position());
        let (mut count, mut stopped) = (0, None);
        self.for_each_unfilled(|buffer| {
            if stopped.is_none() {
                let wanted = buffer.len().min(limit - count);
                match os::read_at(file.get(), &mut buffer[..wanted], position + count as u64) {
                    Ok(got) if got == buffer.len() => count += got,
                    Ok(got) => stopped = Some(Ok(count + got)),
                    Err(error) => stopped = Some(Err(error)),
                }
            }
        });
        stopped.unwrap_or(Ok(count))
    }

    /// Takes out the reads that an error has failed for the first time.
    pub(super) fn take_retries(&mut self) -> Option<impl Iterator<Item = Waiting<T>>> {
        let first_failure = self.error.is_some() && !self.run[0].is_retry;
        first_failure.then(|| self.run.drain(..).map(|entry| Waiting::new(entry.read, true)))
    }

    fn covers(&self, entry: &Waiting<T>) -> bool {
        entry.read.end() <= self.offset + self.filled as u64
    }

    /// Lets go of the staging buffer and of any reads that are left.
    pub(super) fn clear(&mut self) {
        self.run.clear();
        self.staging = None;
    }
}

impl<T: Completion> Transfer<T> {
    /// Completes every read of the run.
    pub(super) fn deliver(&mut self) {
        let error = self.error.take().unwrap_or(io::ErrorKind::UnexpectedEof.into());
        let (staging, end) = (self.staging.as_deref().unwrap_or_default(), self.offset + self.filled as u64);
        let mut placed = 0;
        for Waiting { read, .. } in self.run.drain(..) {
            let in_place = read.in_place();
            let outcome = match in_place {
                _ if read.end() > end => Outcome::Failed(&error),
                Some(_) => Outcome::InPlace,
                None => {
                    Outcome::Staged(&staging[(read.offset - self.offset) as usize - placed..][..read.len])
                }
            };
            placed += in_place.unwrap_or(0);
            read.then.complete(read.into, outcome);
        }
    }
}
