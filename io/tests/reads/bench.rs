//! A reader, its files, and a record of how each read ended.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use cellstream_io::*;
use cellstream_jobs::Scheduler;
use fastrand::Rng;

pub(crate) const FILE_LEN: usize = (3 << 20) + 123;
pub(crate) const CANCEL: u32 = u32::MAX;
/// A priority that panics when it is asked for.
pub(crate) const PANIC: u32 = CANCEL - 1;
pub(crate) const LATENCY: Duration = Duration::from_millis(1);

#[derive(Debug, PartialEq)]
pub(crate) enum Got {
    InPlace(Vec<u8>),
    Staged(Vec<u8>),
    Failed(ErrorKind),
    Cancelled,
}

type Numbered = (usize, Got);

pub(crate) struct Reply {
    number: usize,
    len: usize,
    priority: Arc<AtomicU32>,
    to: mpsc::Sender<Numbered>,
}

impl Completion for Reply {
    fn priority(&self) -> Option<Priority> {
        assert_ne!(self.priority.load(Ordering::SeqCst), PANIC);
        Some(self.priority.load(Ordering::SeqCst)).filter(|&value| value != CANCEL).map(Priority)
    }

    fn complete(self, into: Writer, outcome: Outcome<'_>) {
        let got = match outcome {
            Outcome::InPlace => Got::InPlace(into[..self.len].to_vec()),
            Outcome::Staged(bytes) => Got::Staged(bytes.to_vec()),
            Outcome::Failed(error) => Got::Failed(error.kind()),
            Outcome::Cancelled => Got::Cancelled,
        };
        let _ = self.to.send((self.number, got));
    }
}

/// A reader over three files of noise and a fourth that is missing, with room for two to be open.
pub(crate) struct Bench {
    pub reader: Reader<Reply>,
    pub heap: Heap,
    pub jobs: Scheduler,
    pub files: Vec<Vec<u8>>,
    pub priorities: Vec<Arc<AtomicU32>>,
    pub replies: (mpsc::Sender<Numbered>, mpsc::Receiver<Numbered>),
    pub folder: tempfile::TempDir,
}

impl Bench {
    pub(crate) fn new(backend: Backend) -> Self {
        // The target folder is on a real file system, where tmpfs would ignore misaligned direct reads.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let paths: Vec<_> = (0..4).map(|number| folder.path().join(number.to_string())).collect();
        let mut files = vec![vec![0; FILE_LEN]; 3];
        for (seed, (bytes, path)) in files.iter_mut().zip(&paths).enumerate() {
            Rng::with_seed(seed as u64).fill(bytes);
            std::fs::write(path, bytes).unwrap();
        }
        let background = usize::from(!matches!(backend, Backend::Simulated(_)));
        let jobs = Scheduler::builder().workers(0).background_workers(background).build().unwrap();
        let mut options = ReaderOptions::default();
        (options.backend, options.open_files) = (backend, 2);
        let (reader, heap) = (Reader::new(&jobs, paths, &options).unwrap(), Heap::new(48 << 20, 64).unwrap());
        Self { reader, heap, jobs, files, priorities: Vec::new(), replies: mpsc::channel(), folder }
    }

    pub(crate) fn path(&self, file: u32) -> PathBuf {
        self.folder.path().join(file.to_string())
    }

    pub(crate) fn push(&mut self, file: u32, offset: usize, len: usize, priority: u32) {
        let (block, into) = self.heap.allocate(Shape::paged(len)).unwrap();
        self.heap.free(block);
        let priority = Arc::new(AtomicU32::new(priority));
        let then = Reply {
            number: self.priorities.len(),
            len,
            priority: priority.clone(),
            to: self.replies.0.clone(),
        };
        self.priorities.push(priority);
        self.reader.push(Read { file: FileId(file), offset: offset as u64, len, into, verbatim: true, then });
    }

    /// Every reply, in the order of completion.
    pub(crate) fn finish(&mut self) -> Vec<Numbered> {
        self.reader.flush();
        let mut replies = Vec::new();
        while replies.len() < self.priorities.len() {
            self.reader.advance(LATENCY);
            while self.jobs.pump() {}
            replies.extend(self.replies.1.try_iter());
            std::thread::yield_now();
        }
        replies
    }

    pub(crate) fn finish_sorted(&mut self) -> Vec<Got> {
        let mut replies = self.finish();
        replies.sort_by_key(|reply| reply.0);
        replies.into_iter().map(|reply| reply.1).collect()
    }
}
