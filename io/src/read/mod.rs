//! One read interface over three back ends.

pub(crate) mod coalesce;
mod exchange;
mod files;
mod pool;
mod request;
mod simulated;
mod transfer;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;
use std::{fmt, io};

use cellstream_jobs::Scheduler;
pub use coalesce::Extent;
pub(crate) use exchange::Exchange;
pub use request::{Completion, FileId, Outcome, Priority, Read};
use simulated::Simulation;
pub use simulated::{Fault, SimulatedDisk, SimulatedRead};
pub(crate) use transfer::Transfer;

use crate::{MAX_READ, os};

/// Which back end to ask for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Backend {
    /// io_uring where it works, else the thread pool. [`Reader::fallback`] says why.
    #[default]
    Auto,
    /// io_uring with direct reads, or an error.
    Uring,
    /// A pool of threads that read through the OS's cache. It works everywhere.
    Threads,
    /// A disk for tests.
    Simulated(SimulatedDisk),
}

/// The back end in use. It displays as `uring`, `threads` or `simulated`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the `Backend` of that name")]
pub enum BackendKind {
    Uring,
    Threads,
    Simulated,
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uring => "uring",
            Self::Threads => "threads",
            Self::Simulated => "simulated",
        })
    }
}

/// How to build a [`Reader`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReaderOptions {
    /// Which back end to use.
    pub backend: Backend,
    /// How many files may stay open. The default leaves most of the process's descriptors to the host.
    pub open_files: usize,
    /// How many reads can wait before the queue has to grow.
    pub expected_reads: usize,
}

impl Default for ReaderOptions {
    fn default() -> Self {
        Self { backend: Backend::Auto, open_files: os::default_open_files(), expected_reads: 1024 }
    }
}

/// What has gone to the device, after coalescing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadStats {
    /// Requests.
    pub reads: u64,
    /// Their bytes, in whole pages and with the gaps that they read over.
    pub bytes: u64,
}

/// Reads ranges of a list of files, most urgent first. The crate's page has an example.
///
/// Dropping a reader waits for the requests that are at the device, and drops all other reads.
pub struct Reader<T: Completion> {
    exchange: Arc<Exchange<T>>,
    unflushed: Vec<Read<T>>,
    file_count: usize,
    kind: BackendKind,
    fallback: Option<io::Error>,
    threads: Vec<JoinHandle<()>>,
    simulation: Option<Simulation<T>>,
}

impl<T: Completion> Reader<T> {
    /// Starts a back end. Files are opened when first read, and completions run as background jobs of `jobs`.
    pub fn new(jobs: &Scheduler, files: Vec<PathBuf>, options: &ReaderOptions) -> io::Result<Self> {
        let mut reader = Self {
            file_count: files.len(),
            exchange: Arc::new(Exchange::new(jobs, files, options.open_files, options.expected_reads)?),
            unflushed: Vec::with_capacity(options.expected_reads),
            kind: BackendKind::Threads,
            fallback: None,
            threads: Vec::new(),
            simulation: None,
        };
        match &options.backend {
            Backend::Threads => {}
            Backend::Simulated(disk) => {
                (reader.kind, reader.simulation) =
                    (BackendKind::Simulated, Some(Simulation::new(disk.clone())));
            }
            Backend::Auto | Backend::Uring => match os::start_ring(&reader.exchange) {
                Ok(thread) => (reader.kind, reader.threads) = (BackendKind::Uring, vec![thread]),
                Err(error) if matches!(options.backend, Backend::Auto) => reader.fallback = Some(error),
                Err(error) => {
                    let message = format!("io_uring cannot be used here: {error}; choose the thread pool");
                    return Err(io::Error::new(error.kind(), message));
                }
            },
        }
        if reader.kind == BackendKind::Threads {
            pool::start(&reader.exchange, &mut reader.threads)?;
        }
        Ok(reader)
    }

    /// Adds a file to the list, or replaces one that no unfinished read names. `None` only closes the old one.
    /// The list grows to hold `id`, so keep ids small.
    pub fn set_file(&mut self, id: FileId, path: Option<PathBuf>) {
        self.file_count = self.file_count.max(id.0 as usize + 1);
        self.exchange.replace_file(id, path.unwrap_or_default());
    }

    /// Adds a read to the next [`Self::flush`].
    ///
    /// # Panics
    /// If it is longer than [`MAX_READ`], starts past 2^62, or names a file that the reader was not given.
    pub fn push(&mut self, read: Read<T>) {
        assert!(read.len <= MAX_READ && read.offset <= 1 << 62, "the read is too long or too far");
        assert!((read.file.0 as usize) < self.file_count, "the read names an unknown file");
        self.unflushed.push(read);
    }

    /// Hands the new reads to the back end, which asks every waiting read for its priority again.
    pub fn flush(&mut self) {
        self.exchange.submit(self.unflushed.drain(..));
    }

    /// Call once a frame. It lets time pass on a simulated disk; other back ends keep their own time.
    ///
    /// # Panics
    /// If an I/O thread has panicked, so that reads never wait for a thread that is gone.
    pub fn advance(&mut self, elapsed: Duration) {
        if let Some(at) = self.threads.iter().position(JoinHandle::is_finished)
            && let Err(panic) = self.threads.swap_remove(at).join()
        {
            std::panic::resume_unwind(panic);
        }
        if let Some(simulation) = &mut self.simulation {
            simulation.advance(elapsed, &self.exchange);
        }
    }

    /// The back end in use.
    pub fn backend(&self) -> BackendKind {
        self.kind
    }

    /// Why [`Backend::Auto`] could not use io_uring, if it could not.
    pub fn fallback(&self) -> Option<&io::Error> {
        self.fallback.as_ref()
    }

    /// Running totals.
    pub fn stats(&self) -> ReadStats {
        // Relaxed: they only count.
        let [reads, bytes] =
            [&self.exchange.transfers, &self.exchange.bytes].map(|n| n.load(Ordering::Relaxed));
        ReadStats { reads, bytes }
    }
}

impl<T: Completion> Drop for Reader<T> {
    fn drop(&mut self) {
        self.exchange.close();
        for thread in self.threads.drain(..) {
            // The panic hook has reported a thread that panicked.
            let _ = thread.join();
        }
    }
}

impl<T: Completion> fmt::Debug for Reader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("backend", &self.kind)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
