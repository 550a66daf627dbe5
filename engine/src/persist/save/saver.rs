//! Writing saves on a thread of their own.
//!
//! A save is no background job, since waiting for the disk there would hold up the decoding of loads.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, JoinHandle};

use super::{Save, SaveError};

/// Names one request to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SaveId(u64);

type Report = (SaveId, Result<(), SaveError>);

/// Writes saves in the background, in the order given. Dropping it waits until all are written.
///
/// ```
/// use cellstream::persist::{Save, Saver};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("quick.sav");
/// let mut saver = Saver::default();
/// let id = saver.write(Save::default(), path);
/// saver.wait();
/// assert!(matches!(saver.poll(), Some((written, Ok(()))) if written == id));
/// ```
#[derive(Debug, Default)]
pub struct Saver {
    /// Started by the first save.
    worker: Option<Worker>,
    issued: u64,
    /// How many saves the worker has not been heard of.
    unheard: usize,
    heard: VecDeque<Report>,
}

impl Saver {
    /// Queues a [`Save::write`].
    pub fn write(&mut self, save: Save, path: impl Into<PathBuf>) -> SaveId {
        let id = self.reserve();
        self.write_as(id, save, path.into());
        id
    }

    /// The result of the oldest save that has ended and has not been polled. It never waits.
    pub fn poll(&mut self) -> Option<(SaveId, Result<(), SaveError>)> {
        self.hear(|reports| reports.try_recv().ok());
        self.heard.pop_front()
    }

    /// Blocks until every save has ended. Their results are left to [`poll`](Self::poll).
    pub fn wait(&mut self) {
        self.hear(|reports| reports.recv().ok());
    }

    /// Whether every save has ended, and has been polled.
    pub fn is_idle(&self) -> bool {
        self.unheard == 0 && self.heard.is_empty()
    }

    /// The id of a save whose snapshot is yet to be taken.
    pub(crate) fn reserve(&mut self) -> SaveId {
        self.issued += 1;
        SaveId(self.issued)
    }

    pub(crate) fn write_as(&mut self, id: SaveId, save: Save, path: PathBuf) {
        match self.worker.take().map_or_else(Worker::start, Ok) {
            Ok(worker) => {
                worker.queue.send((id, save, path)).expect("the thread lives as long as its queue");
                (self.worker, self.unheard) = (Some(worker), self.unheard + 1);
            }
            Err(cause) => self.fail(id, SaveError::Unwritable { path, cause }),
        }
    }

    /// Reports a save that is never written.
    pub(crate) fn fail(&mut self, id: SaveId, error: SaveError) {
        self.heard.push_back((id, Err(error)));
    }

    fn hear(&mut self, receive: impl Fn(&mpsc::Receiver<Report>) -> Option<Report>) {
        while self.unheard > 0
            && let Some(worker) = &mut self.worker
            && let Some(report) = receive(worker.reports.get_mut().unwrap_or_else(PoisonError::into_inner))
        {
            self.heard.push_back(report);
            self.unheard -= 1;
        }
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        if let Some(Worker { queue, thread, .. }) = self.worker.take() {
            drop(queue);
            let _ = thread.join();
        }
    }
}

#[derive(Debug)]
struct Worker {
    queue: mpsc::Sender<(SaveId, Save, PathBuf)>,
    /// The mutex is never locked. It only lets threads share the world that owns the saver.
    reports: Mutex<mpsc::Receiver<Report>>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let ((queue, queued), (report, reports)) = (mpsc::channel::<(_, Save, PathBuf)>(), mpsc::channel());
        let thread = thread::Builder::new().name("cellstream-save".into()).spawn(move || {
            for (id, save, path) in queued {
                // A section may run the game's code.
                let result = catch_unwind(AssertUnwindSafe(|| save.write_once(&path))).unwrap_or_else(|_| {
                    Err(SaveError::Unwritable { path, cause: io::Error::other("encoding it panicked") })
                });
                let _ = report.send((id, result));
            }
        })?;
        Ok(Self { queue, reports: reports.into(), thread })
    }
}
