//! Which ring is whose: the profiler's list of threads, and each thread's list of its own rings.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::record::{Flow, Record};
use super::ring::{Reader, Writer, ring};

/// How many threads' events are kept after those threads have ended. This bounds the memory of a host
/// that keeps starting threads.
const ENDED_THREADS_KEPT: usize = 64;

thread_local! {
    /// A ring for each profiler that this thread has recorded to.
    static PENS: RefCell<Vec<Pen>> = const { RefCell::new(Vec::new()) };
}

struct Pen {
    /// Keeps the address from being reused, so the address identifies the profiler.
    owner: Weak<Threads>,
    thread: u32,
    writer: Writer,
}

#[derive(Clone)]
pub(super) struct Track {
    pub(super) thread: u32,
    pub(super) name: String,
    reader: Reader,
}

impl Track {
    /// How many records are lost, and all that follow them.
    pub(super) fn records(&self) -> (u64, impl Iterator<Item = Record>) {
        let (lost, entries) = self.reader.copy();
        // SAFETY: only `Threads::record` writes to a track's ring, and a copy holds only whole entries.
        // Model: `a_copy_holds_only_whole_entries_in_order`.
        (lost, entries.into_iter().map(|entry| unsafe { Record::unpack(entry) }))
    }
}

pub(super) struct Threads {
    capacity: usize,
    /// In the order of registration.
    tracks: Mutex<Vec<Track>>,
}

impl Threads {
    pub(super) fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, tracks: Mutex::default() })
    }

    pub(super) fn register(self: &Arc<Self>) {
        self.with_pen(|_| ());
    }

    /// Adds a record to this thread's ring, and returns the flow that would start there.
    ///
    /// Taking a closure gives each kind of record its own copy of this, in which it stays in registers.
    #[inline]
    pub(super) fn record(self: &Arc<Self>, record: impl FnOnce() -> Record) -> Flow {
        let entry = record().pack();
        self.with_pen(move |pen| Flow::starting_at(pen.thread, pen.writer.push(entry))).unwrap_or_default()
    }

    pub(super) fn tracks(&self) -> Vec<Track> {
        lock(&self.tracks).clone()
    }

    /// Does nothing on a thread that is ending, or if a profiled allocator calls back from `new_pen`.
    #[inline]
    fn with_pen<R>(self: &Arc<Self>, write: impl FnOnce(&mut Pen) -> R) -> Option<R> {
        let find_and_write = |pens: &RefCell<Vec<Pen>>| {
            let mut pens = pens.try_borrow_mut().ok()?;
            let pen = match pens.iter_mut().find(|pen| pen.owner.as_ptr() == Arc::as_ptr(self)) {
                Some(pen) => pen,
                None => self.new_pen(&mut pens),
            };
            Some(write(pen))
        };
        PENS.try_with(find_and_write).ok()?
    }

    #[cold]
    fn new_pen<'p>(self: &Arc<Self>, pens: &'p mut Vec<Pen>) -> &'p mut Pen {
        let (writer, reader) = ring(self.capacity);
        let mut tracks = lock(&self.tracks);
        let thread = tracks.last().map_or(1, |last| last.thread.wrapping_add(1));
        let name = std::thread::current().name().map_or_else(|| format!("thread-{thread}"), str::to_owned);
        let ended = |track: &Track| track.reader.is_abandoned();
        let excess = tracks.iter().filter(|track| ended(track)).count().saturating_sub(ENDED_THREADS_KEPT);
        tracks.extract_if(.., |track| ended(track)).take(excess).for_each(drop);
        tracks.push(Track { thread, name, reader });

        pens.retain(|pen| pen.owner.strong_count() > 0);
        pens.push_mut(Pen { owner: Arc::downgrade(self), thread, writer })
    }
}

/// No user code runs under the profiler's locks, so poison means nothing.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
