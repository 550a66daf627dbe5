//! The handle that hooks record through, and the guard of an open span.

use std::marker::PhantomData;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::{fmt, hint};

use super::clock::{Clock, Moment, Ticks};
use super::name::{Name, Names};
use super::record::{Flow, Record};
use super::threads::{Threads, lock};
use super::{Capture, SpanKind, ThreadCapture};

/// A handle to a set of rings, one for each thread that records. Clones share them, and are equal.
///
/// It starts switched off. The [module's page](super) lists the calls that record.
#[derive(Clone)]
pub struct Profiler(Arc<Shared>);

struct Shared {
    /// Relaxed throughout: it publishes nothing, and an event more or less does no harm.
    enabled: AtomicBool,
    clock: Clock,
    threads: Arc<Threads>,
    names: Mutex<Names>,
}

impl Profiler {
    /// The most events that a thread can keep.
    pub const MAX_CAPACITY: usize = 1 << 24;

    /// Makes a profiler that keeps each thread's last 32,768 events.
    pub fn new() -> Self {
        Self::with_capacity(1 << 15)
    }

    /// Makes a profiler that keeps each thread's last `events`, rounded up to a power of two and held to
    /// [`MAX_CAPACITY`](Self::MAX_CAPACITY). Each takes 32 bytes, which are not touched until it is recorded.
    pub fn with_capacity(events: usize) -> Self {
        let threads = Threads::new(events.min(Self::MAX_CAPACITY));
        Self(Arc::new(Shared {
            enabled: false.into(),
            clock: Clock::new(),
            threads,
            names: Mutex::default(),
        }))
    }

    /// Starts or stops recording, on every thread. A span is recorded if it began while this was on.
    ///
    /// The first start in a process calibrates the clock, which takes up to 200 ms.
    pub fn set_enabled(&self, enabled: bool) {
        if enabled {
            self.0.clock.now();
        }
        self.0.enabled.store(enabled, Relaxed);
    }

    /// Whether events are being recorded.
    #[inline]
    pub fn is_enabled(&self) -> bool {
        let enabled = self.0.enabled.load(Relaxed);
        if enabled {
            // Lays hooks out so that the code around them runs straight through while this is off.
            hint::cold_path();
        }
        enabled
    }

    /// Reserves this thread's ring, whether or not the profiler is on. Otherwise the thread's first event
    /// does so, which allocates and takes a lock.
    pub fn register_thread(&self) {
        // Loom would have to track every word of the ring in every model that starts a thread.
        if cfg!(not(loom)) {
            self.0.threads.register();
        }
    }

    /// Makes a name of any text, for use with this profiler alone. It takes a lock, and each distinct text
    /// is kept as long as the profiler, so call it once for a name and not once for an event.
    pub fn intern(&self, text: &str) -> Name {
        lock(&self.0.names).intern(text)
    }

    /// Records a pass of the host's main loop, until the guard is dropped.
    #[inline]
    pub fn frame(&self) -> Span<'_> {
        self.span(SpanKind::Frame, "frame".into())
    }

    /// Records named work, until the guard is dropped.
    #[inline]
    pub fn scope(&self, name: impl Into<Name>) -> Span<'_> {
        self.span(SpanKind::Scope, name.into())
    }

    /// Records a job, until the guard is dropped.
    #[inline]
    pub fn job(&self, name: impl Into<Name>) -> Span<'_> {
        self.span(SpanKind::Job, name.into())
    }

    /// Records that this thread sleeps, until the guard is dropped.
    #[inline]
    pub fn park(&self) -> Span<'_> {
        self.span(SpanKind::Park, "park".into())
    }

    /// Records that this thread has taken another's job.
    #[inline]
    pub fn steal(&self) {
        self.record_now(|at| Record::Steal { at });
    }

    /// Records the value of a quantity, such as the bytes in use in a heap.
    #[inline]
    pub fn counter(&self, name: impl Into<Name>, value: u64) {
        if self.is_enabled() {
            self.record(move |at| Record::Counter { name: name.into(), at, value });
        }
    }

    /// Notes the time, for [`read`](Self::read) on any thread.
    #[inline]
    pub fn now(&self) -> Moment {
        Moment(self.is_enabled().then(|| self.0.clock.now()))
    }

    /// Records a read of `bytes` that ends now, and starts an arrow there. A read that `began` while the
    /// profiler was off is left out.
    #[inline]
    pub fn read(&self, began: Moment, bytes: u64) -> Flow {
        let Moment(Some(start)) = began else { return Flow::default() };
        self.record_now(move |end| Record::Read { start, end, bytes })
    }

    /// Starts an arrow here.
    #[inline]
    pub fn flow(&self) -> Flow {
        self.record_now(|at| Record::Flow { at })
    }

    /// Ends an arrow at the innermost job or scope that this thread is in.
    #[inline]
    pub fn follow(&self, flow: Flow) {
        if flow != Flow::default() {
            self.record_now(move |at| Record::Follow { at, flow });
        }
    }

    /// Copies the events that the rings hold, and leaves them there. Other threads go on recording.
    pub fn capture(&self) -> Capture {
        let copy = |track| ThreadCapture::of(track, &self.0.clock, || lock(&self.0.names).clone());
        Capture { threads: self.0.threads.tracks().iter().map(copy).collect() }
    }

    #[inline]
    fn span(&self, kind: SpanKind, name: Name) -> Span<'_> {
        let open = self.now().0.map(|start| Open { profiler: self, kind, name, start });
        Span {
            #[cfg(feature = "tracy")]
            _zone: open.is_some().then(|| super::tracy::zone(name, &self.0.names)),
            open,
            on_its_thread: PhantomData,
        }
    }

    #[inline]
    fn record_now(&self, record: impl FnOnce(Ticks) -> Record) -> Flow {
        if self.is_enabled() { self.record(record) } else { Flow::default() }
    }

    /// Out of line, so that a hook adds only a load and a branch to its caller.
    #[inline(never)]
    fn record(&self, record: impl FnOnce(Ticks) -> Record) -> Flow {
        self.0.threads.record(|| {
            let record = record(self.0.clock.now());
            #[cfg(feature = "tracy")]
            super::tracy::mirror(record, &self.0.names);
            record
        })
    }
}

impl Default for Profiler {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Profiler {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Profiler {}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler").field("enabled", &self.is_enabled()).finish_non_exhaustive()
    }
}

/// A span of one thread's time, which ends and is recorded when this is dropped.
///
/// It cannot leave its thread:
/// ```compile_fail,E0277
/// let profiler = cellstream_jobs::Profiler::new();
/// let span = profiler.scope("physics");
/// std::thread::scope(|threads| drop(threads.spawn(move || drop(span))));
/// ```
#[must_use = "the span ends when this is dropped; bind it to a name such as `_scope`"]
pub struct Span<'p> {
    open: Option<Open<'p>>,
    #[cfg(feature = "tracy")]
    _zone: Option<super::tracy::Zone>,
    on_its_thread: PhantomData<*const ()>,
}

struct Open<'p> {
    profiler: &'p Profiler,
    kind: SpanKind,
    name: Name,
    start: Ticks,
}

impl Drop for Span<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(Open { profiler, kind, name, start }) = self.open {
            hint::cold_path();
            profiler.record(move |end| Record::Span { kind, name, start, end });
        }
    }
}

impl fmt::Debug for Span<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Span").field("recording", &self.open.is_some()).finish()
    }
}
