//! Where the caller, the back end and the completion jobs meet.
//!
//! ```text
//! caller -> inbox -> plan -> transfer -> back end -> done -> job -> spare
//! ```
//!
//! The caller locks only the inbox, which nobody holds for longer than a copy. Jobs run at the lowest OS
//! priority, so they take no lock at all. Whoever frees something that a back end may be waiting for (new
//! reads, a transfer, staging memory, a file) wakes it afterwards.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cellstream_jobs::profile::Profiler;
use cellstream_jobs::{BackgroundJob, Scheduler};
use crossbeam_queue::ArrayQueue;

use super::coalesce::{self, MAX_RUN, Waiting};
use super::files::{Files, Open};
use super::request::{Completion, FileId, Read};
use super::transfer::Transfer;
use crate::{Heap, Shape};

/// Transfers that can be at the device or waiting for their job.
pub(super) const TRANSFERS: usize = 256;
const STAGING_BYTES: usize = 6 * MAX_RUN as usize;

struct Inbox<T> {
    reads: Vec<Waiting<T>>,
    /// There are new reads, or priorities may have changed.
    stale: bool,
    files: Vec<(FileId, PathBuf)>,
}

struct Queue<T> {
    waiting: Vec<Waiting<T>>,
    files: Files,
    staging: Heap,
}

/// The part that jobs hold. They do not hold the exchange, because it holds them.
struct Returns<T> {
    done: ArrayQueue<Box<Transfer<T>>>,
    spare: ArrayQueue<Box<Transfer<T>>>,
    waker: OnceLock<Box<dyn Fn() + Send + Sync>>,
    profiler: Profiler,
}

impl<T> Returns<T> {
    fn wake(&self) {
        if let Some(wake) = self.waker.get() {
            wake();
        }
    }
}

impl<T: Completion> Returns<T> {
    fn deliver_all(&self) {
        let mut first_panic = None;
        while let Some(mut transfer) = self.done.pop() {
            let _scope = self.profiler.scope("complete reads");
            self.profiler.follow(transfer.flow);
            let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| transfer.deliver())).err();
            first_panic = first_panic.or(panic);
            self.recycle(transfer);
        }
        if let Some(panic) = first_panic {
            std::panic::resume_unwind(panic);
        }
    }

    fn recycle(&self, mut transfer: Box<Transfer<T>>) {
        transfer.clear();
        assert!(self.spare.push(transfer).is_ok(), "each queue has room for every transfer");
        self.wake();
    }
}

pub(crate) struct Exchange<T> {
    inbox: Mutex<Inbox<T>>,
    queue: Mutex<Queue<T>>,
    returns: Arc<Returns<T>>,
    /// One for each background worker, released in turn.
    jobs: Vec<BackgroundJob>,
    closed: AtomicBool,
    // Relaxed throughout: these three only count.
    finished: AtomicU64,
    pub(super) transfers: AtomicU64,
    pub(super) bytes: AtomicU64,
}

/// A panic in a caller's [`Completion`] leaves the lists whole, so poisoning is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Completion> Exchange<T> {
    pub(crate) fn new(
        jobs: &Scheduler,
        paths: Vec<PathBuf>,
        open_files: usize,
        reads: usize,
    ) -> io::Result<Self> {
        let (done, spare) = (ArrayQueue::new(TRANSFERS), ArrayQueue::new(TRANSFERS));
        while spare.push(Transfer::empty()).is_ok() {}
        let returns =
            Arc::new(Returns { done, spare, waker: OnceLock::new(), profiler: jobs.profiler().clone() });
        let job = |_| {
            let returns = returns.clone();
            jobs.background_job(move |_| returns.deliver_all())
        };
        Ok(Self {
            inbox: Mutex::new(Inbox { reads: Vec::with_capacity(reads), stale: false, files: Vec::new() }),
            queue: Mutex::new(Queue {
                waiting: Vec::with_capacity(reads),
                files: Files::new(paths, open_files),
                staging: Heap::new(STAGING_BYTES, TRANSFERS)?,
            }),
            jobs: (0..jobs.background_workers().max(1)).map(job).collect(),
            returns,
            closed: AtomicBool::new(false),
            finished: AtomicU64::new(0),
            transfers: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
        })
    }

    /// Sets how to make the back end look again. A wake that comes before it sleeps must not be lost.
    pub(crate) fn set_waker(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.returns.waker.get_or_init(|| Box::new(wake));
    }

    /// Makes the allocations that a back end's thread needs once.
    pub(crate) fn prepare_thread(&self) {
        self.returns.profiler.register_thread();
    }

    pub(crate) fn submit(&self, reads: impl Iterator<Item = Read<T>>) {
        self.post(reads.map(|read| Waiting::new(read, false)));
    }

    pub(crate) fn replace_file(&self, id: FileId, path: PathBuf) {
        lock(&self.inbox).files.push((id, path));
        self.returns.wake();
    }

    fn post(&self, reads: impl Iterator<Item = Waiting<T>>) {
        let mut inbox = lock(&self.inbox);
        inbox.reads.extend(reads);
        inbox.stale = true;
        drop(inbox);
        self.returns.wake();
    }

    /// The most urgent run, ready for the device. `None` if there is none, if it has more than `longest`
    /// bytes, or if it must wait for resources.
    pub(crate) fn next_transfer(&self, open: Open, longest: usize) -> Option<Box<Transfer<T>>> {
        let queue = &mut *lock(&self.queue);
        loop {
            let mut inbox = lock(&self.inbox);
            queue.waiting.append(&mut inbox.reads);
            let (stale, files) = (std::mem::take(&mut inbox.stale), std::mem::take(&mut inbox.files));
            drop(inbox);
            files.into_iter().for_each(|(id, path)| queue.files.replace(id, path));
            if stale {
                coalesce::plan(&mut queue.waiting);
            }

            let first = coalesce::next_run(&queue.waiting)?;
            let (offset, len, staged) = coalesce::pages_of(&queue.waiting[first..]);
            if len > longest {
                return None;
            }
            let staging = if staged == 0 { None } else { Some(stage(&mut queue.staging, staged)?) };
            let file = queue.files.open(queue.waiting[first].read.file, open)?;
            let mut transfer = self.returns.spare.pop()?;
            transfer.run.extend(queue.waiting.drain(first..));
            transfer.begin(offset, len, staging, self.returns.profiler.now());
            match file {
                Ok(file) => {
                    transfer.file = Some(file);
                    self.transfers.fetch_add(1, Ordering::Relaxed);
                    self.bytes.fetch_add(len as u64, Ordering::Relaxed);
                    return Some(transfer);
                }
                Err(error) => {
                    transfer.advance(Err(error));
                    self.finish(transfer);
                }
            }
        }
    }

    /// Takes a transfer that is over, and releases the job that completes its reads.
    pub(crate) fn finish(&self, mut transfer: Box<Transfer<T>>) {
        transfer.file = None;
        transfer.flow = self.returns.profiler.read(transfer.began, transfer.len() as u64);
        if transfer.take_retries().map(|retries| self.post(retries)).is_some() {
            return self.returns.recycle(transfer);
        }
        assert!(self.returns.done.push(transfer).is_ok(), "each queue has room for every transfer");
        self.jobs[self.finished.fetch_add(1, Ordering::Relaxed) as usize % self.jobs.len()].release();
    }

    pub(crate) fn close(&self) {
        // Release and Acquire, though the flag guards no data, so that the wake cannot overtake it.
        self.closed.store(true, Ordering::Release);
        self.returns.wake();
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }
}

/// Borrows staging memory until the writer is dropped.
fn stage(staging: &mut Heap, len: usize) -> Option<crate::Writer> {
    staging.reclaim();
    let (block, writer) = staging.allocate(Shape::paged(len))?;
    staging.free(block);
    Some(writer)
}
