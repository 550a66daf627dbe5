//! The handle that users hold, and the starting and stopping of its threads.

use std::num::NonZero;
use std::sync::{Arc, mpsc};
use std::{fmt, io};

use crate::background::{self, Queue};
use crate::frame::Pool;
use crate::os;
use crate::profile::Profiler;
use crate::sync::thread::{self, JoinHandle};

/// A handle to a pool of frame workers and a pool of background workers. Clones share them.
///
/// Any number of threads may call it at once, and jobs may call it again. A caller works on its own
/// call until that is done, and on nothing else.
///
/// The threads stop when the last clone and the last [`BackgroundJob`](crate::BackgroundJob) are
/// dropped, on whichever thread. That drop does not wait for background workers, which first finish
/// the jobs already released.
#[derive(Clone)]
pub struct Scheduler(Arc<Threads>);

impl Scheduler {
    /// Starts with settings that suit this machine.
    pub fn builder() -> SchedulerBuilder {
        let cores =
            std::thread::available_parallelism().map_or(1, NonZero::get).min(SchedulerBuilder::MAX_WORKERS);
        SchedulerBuilder {
            workers: cores - 1,
            background_workers: cores.div_ceil(2),
            profiler: Profiler::new(),
        }
    }

    /// How many threads run frame work, besides the caller.
    #[inline]
    pub fn workers(&self) -> usize {
        self.0.frame.workers()
    }

    /// How many threads run background jobs.
    pub fn background_workers(&self) -> usize {
        self.0.background_workers
    }

    /// The profiler that this scheduler, and whatever runs on it, records to.
    #[inline]
    pub fn profiler(&self) -> &Profiler {
        &self.0.profiler
    }

    #[inline]
    pub(crate) fn frame(&self) -> &Arc<Pool> {
        &self.0.frame
    }

    pub(crate) fn background(&self) -> &Queue {
        &self.0.background
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler")
            .field("workers", &self.workers())
            .field("background_workers", &self.background_workers())
            .finish()
    }
}

/// The settings of a [`Scheduler`].
///
/// ```
/// // No threads at all: the same calls run the same jobs in the same order.
/// let jobs = cellstream_jobs::Scheduler::builder().workers(0).background_workers(0).build()?;
/// assert_eq!(jobs.map(&[1, 2, 3], |n| n * n), [1, 4, 9]);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SchedulerBuilder {
    workers: usize,
    background_workers: usize,
    profiler: Profiler,
}

impl SchedulerBuilder {
    /// The most threads in each pool. Queue memory grows with the square of the worker count.
    pub const MAX_WORKERS: usize = 256;

    /// Sets how many threads run frame work besides the caller. The default is one less than the
    /// number of cores. With zero, callers do all their own work.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
    }

    /// Sets how many low-priority threads run background jobs. The default is half the number of
    /// cores, rounded up. With zero, those jobs run only in [`Scheduler::pump`].
    pub fn background_workers(self, background_workers: usize) -> Self {
        Self { background_workers, ..self }
    }

    /// Sets the profiler to record to. The default is a new one, which is switched off.
    pub fn profiler(self, profiler: Profiler) -> Self {
        Self { profiler, ..self }
    }

    /// Starts the threads, and returns once they have made all their allocations.
    ///
    /// # Errors
    /// If a count is above [`MAX_WORKERS`](Self::MAX_WORKERS), or the system refuses a thread.
    pub fn build(self) -> io::Result<Scheduler> {
        let Self { workers, background_workers, profiler } = self;
        let most = workers.max(background_workers);
        if most > Self::MAX_WORKERS {
            let message = format!("{most} workers are too many; ask for at most {}", Self::MAX_WORKERS);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }

        // Enough for a nested call on every thread, while each also lingers in a finished one.
        let calls = 2 * (workers + 1) + background_workers;
        // An early return drops this, which stops the threads started so far.
        let mut threads = Threads {
            frame: Pool::new(workers, calls),
            background: Arc::new(Queue::new(background_workers)),
            background_workers,
            frame_threads: Vec::with_capacity(workers),
            profiler,
        };
        for lane in 1..=workers {
            let pool = Arc::clone(&threads.frame);
            // SAFETY: each lane from 1 up gets one thread.
            let serve = move || unsafe { pool.serve(lane) };
            threads.frame_threads.push(start(format!("frame-{lane}"), serve)?);
        }
        for index in 0..background_workers {
            let (queue, scratch) = (Arc::clone(&threads.background), background::scratch());
            start(format!("background-{index}"), move || {
                os::lower_thread_priority();
                queue.serve(index, scratch);
            })?;
        }
        Ok(Scheduler(Arc::new(threads)))
    }
}

/// Starts a thread, and waits until it has made the allocations that every thread needs once.
fn start(name: String, serve: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    let (starting, started) = mpsc::sync_channel(1);
    let thread = thread::Builder::new().name(name).spawn(move || {
        Pool::prepare_thread();
        // The sender lives as long as the thread. Dropped here, it might free the channel in mid-frame.
        let _ = starting.send(());
        serve();
    })?;
    // Loom's threads share one real thread, which must not block.
    if cfg!(not(loom)) {
        let _ = started.recv();
    }
    Ok(thread)
}

/// Owned by users' handles alone, so that it drops with the last of them.
struct Threads {
    frame: Arc<Pool>,
    background: Arc<Queue>,
    background_workers: usize,
    frame_threads: Vec<JoinHandle<()>>,
    profiler: Profiler,
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.background.stop();
        self.frame.stop();
        // Every call borrows a handle, so none is under way: these threads are idle, and we are none of them.
        for thread in self.frame_threads.drain(..) {
            let _ = thread.join();
        }
    }
}
