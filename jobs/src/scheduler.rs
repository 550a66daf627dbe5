//! The handle that users hold, its settings, and the stopping of its threads.

use std::num::NonZero;
use std::sync::Arc;
use std::{fmt, io};

use crate::background::{self, Courtesy, Queue};
use crate::frame::{Mailbox, Pool};
use crate::memory::{Tag, Usage};
use crate::sync::thread::{self, JoinHandle, ThreadId};
use crate::threads::{Starter, invalid};
use crate::{Profiler, ThreadRole};

/// A handle to a pool of frame workers and a pool of background workers. Clones share them.
///
/// Any number of threads may call it at once, and jobs may call it again. A caller works on its own
/// call until that is done, and on nothing else but [pinned jobs](crate::Scope::spawn_on).
///
/// The threads stop when the last clone and the last [`BackgroundJob`](crate::BackgroundJob) are
/// dropped, on whichever thread. That drop does not wait for background workers, which first finish
/// the jobs already released.
#[derive(Clone)]
pub struct Scheduler(Arc<Threads>);

impl Scheduler {
    /// Starts with settings that suit this machine.
    pub fn builder() -> SchedulerBuilder {
        let cores = cores().min(SchedulerBuilder::MAX_WORKERS);
        SchedulerBuilder {
            workers: cores - 1,
            background_workers: cores.div_ceil(2),
            named: Vec::new(),
            starter: Starter::default(),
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
        &self.0.frame.profiler
    }

    /// The use of the arenas that hold scopes' jobs, tagged `scopes`, and of background jobs' scratch, tagged
    /// `background`. Work is counted once it has ended and its arena is empty, so the peak is what tells:
    /// the most that one thread has held for one scope or job.
    ///
    /// ```
    /// let jobs = cellstream_jobs::Scheduler::builder().background_workers(0).build()?;
    /// jobs.background_job(|scratch| _ = scratch.alloc([0_u8; 4096])).release();
    /// jobs.pump();
    /// assert_eq!(jobs.arena_usage().map(|usage| usage.peak).collect::<Vec<_>>(), [0, 4096]);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn arena_usage(&self) -> impl Iterator<Item = Usage> {
        [self.0.frame.scratch.usage(Tag::SCOPES), self.0.background.scratch.usage(Tag::BACKGROUND)]
            .into_iter()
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
    /// The threads that jobs can be pinned to. Those without an id are ours to start.
    named: Vec<(String, Option<ThreadId>)>,
    starter: Starter,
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

    /// Names one of the host's threads, such as its main thread, so that jobs can be pinned to it.
    ///
    /// The thread runs them in [`Scheduler::run_pinned`], and while it waits in a call that has pinned
    /// a job. Until then, whoever pinned them waits.
    pub fn host_thread(mut self, name: impl Into<String>, thread: ThreadId) -> Self {
        self.named.push((name.into(), Some(thread)));
        self
    }

    /// Adds a thread that runs only the jobs pinned to `name`.
    pub fn dedicated_thread(mut self, name: impl Into<String>) -> Self {
        self.named.push((name.into(), None));
        self
    }

    /// Sets what debuggers and profilers call each thread. The default is how its role displays.
    pub fn thread_names(mut self, name: impl Fn(&ThreadRole) -> String + Send + Sync + 'static) -> Self {
        self.starter.names = Some(Arc::new(name));
        self
    }

    /// Sets the size of each thread's stack. The default is the standard library's.
    pub fn stack_bytes(mut self, bytes: usize) -> Self {
        self.starter.stack_bytes = Some(bytes);
        self
    }

    /// Calls `hook` on each new thread before its first job, for instance to set its affinity.
    /// A background worker has already lowered its priority by then.
    pub fn on_thread_start(mut self, hook: impl Fn(&ThreadRole) + Send + Sync + 'static) -> Self {
        self.starter.on_start = Some(Arc::new(hook));
        self
    }

    /// Sets the profiler that records jobs, steals and parks. The default is a new one, switched off.
    pub fn profiler(mut self, profiler: Profiler) -> Self {
        self.starter.profiler = profiler;
        self
    }

    /// Starts the threads, and returns once they have run the start hook and made all their allocations.
    ///
    /// # Errors
    /// If a count is above [`MAX_WORKERS`](Self::MAX_WORKERS), a name is declared twice or holds a NUL,
    /// the start hook panics, or the system refuses a thread.
    pub fn build(self) -> io::Result<Scheduler> {
        self.check()?;
        let Self { workers, background_workers, named, starter } = self;
        // Enough for a nested call on every thread, while each also lingers in a finished one.
        let calls = 2 * (workers + 1 + named.len()) + background_workers;
        let mailboxes = named.iter().map(|(name, owner)| Mailbox::new(name.clone(), *owner)).collect();
        let background = Arc::new(Queue::new(background_workers, starter.profiler.clone()));
        // An early return drops this, which stops the threads started so far.
        let mut threads = Threads {
            frame: Pool::new(
                workers,
                calls,
                mailboxes,
                Arc::clone(&background.idle),
                starter.profiler.clone(),
            ),
            background,
            background_workers,
            frame_threads: Vec::new(),
        };
        for lane in 1..=workers {
            let pool = Arc::clone(&threads.frame);
            // SAFETY: each lane from 1 up gets one thread.
            let serve = move || unsafe { pool.serve(lane) };
            threads.frame_threads.push(starter.start(ThreadRole::Frame(lane), serve)?);
        }
        for (index, (name, _)) in named.into_iter().enumerate().filter(|(_, (_, owner))| owner.is_none()) {
            let pool = Arc::clone(&threads.frame);
            let serve = move || pool.serve_mailbox(index);
            threads.frame_threads.push(starter.start(ThreadRole::Dedicated(name), serve)?);
        }
        // A model has no clock to be courteous by.
        let fills_the_machine = cfg!(not(loom)) && workers > 0 && workers + 1 >= cores();
        for index in 0..background_workers {
            let courtesy = Courtesy::new(fills_the_machine.then(|| Arc::clone(&threads.frame.idle)));
            let (queue, scratch) = (Arc::clone(&threads.background), background::scratch());
            starter.start(ThreadRole::Background(index), move || queue.serve(index, scratch, courtesy))?;
        }
        Ok(Scheduler(Arc::new(threads)))
    }

    fn check(&self) -> io::Result<()> {
        let most = self.workers.max(self.background_workers);
        if most > Self::MAX_WORKERS {
            return Err(invalid(format!(
                "{most} workers are too many; ask for at most {}",
                Self::MAX_WORKERS
            )));
        }
        for (index, (name, _)) in self.named.iter().enumerate() {
            if self.named[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(invalid(format!("two threads are named `{name}`; rename one")));
            }
        }
        Ok(())
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Owned by users' handles alone, so that it drops with the last of them.
struct Threads {
    frame: Arc<Pool>,
    background: Arc<Queue>,
    background_workers: usize,
    /// The frame workers and the dedicated threads.
    frame_threads: Vec<JoinHandle<()>>,
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.background.stop();
        self.frame.stop();
        // Every call borrows a handle, so none is under way and these threads are idle. We are one of them
        // only if the last handle was in epoch garbage, which a worker collects as it steals.
        let current = thread::current().id();
        for other in self.frame_threads.drain(..).filter(|handle| handle.thread().id() != current) {
            let _ = other.join();
        }
    }
}
