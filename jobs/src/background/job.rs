//! The public face of background work: making a job, releasing it, and pumping.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::task::Task;
use crate::memory::Arena;
use crate::{Priority, Scheduler};

/// A reusable job that an outside event, such as a finished read, releases.
///
/// The handle keeps its scheduler running. Dropping it lets go of the closure once the job is neither
/// queued nor running.
///
/// ```
/// # use cellstream_jobs::Scheduler;
/// let jobs = Scheduler::builder().build()?;
/// let (done, decoded) = std::sync::mpsc::channel();
/// let decode = jobs.background_job(move |scratch| {
///     let block = scratch.alloc_slice_fill_copy(4096, 1_u32);
///     done.send(block.iter().sum::<u32>()).unwrap();
/// });
///
/// std::thread::spawn(move || decode.release());
/// assert_eq!(decoded.recv(), Ok(4096));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct BackgroundJob {
    task: Arc<Task>,
    scheduler: Scheduler,
}

impl BackgroundJob {
    /// Asks for a run, from any thread. Never allocates and never blocks.
    ///
    /// Unless cancelled, every release is followed by a run that starts after it and sees the releaser's writes.
    /// Releases that come before a run starts merge into it; one during a run causes another.
    pub fn release(&self) {
        self.scheduler.background().release(&self.task);
    }

    /// Withdraws the releases whose run has not started, and returns whether there were any.
    /// A run that has started finishes. The job can be released again at once, and keeps its place.
    pub fn cancel(&self) -> bool {
        self.task.take_release()
    }

    /// Ranks the job against other background jobs, from the next time that it is queued.
    /// While all three priorities have jobs waiting, they get 12, 3 and 1 of every 16 turns.
    pub fn set_priority(&self, priority: Priority) {
        self.task.set_priority(priority);
    }

    /// Takes the first panic that the job has raised on a background thread since the last call.
    /// A job that has panicked can still be released.
    pub fn take_panic(&self) -> Option<Box<dyn Any + Send>> {
        self.task.panic.take()
    }
}

impl fmt::Debug for BackgroundJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BackgroundJob").finish_non_exhaustive()
    }
}

impl Scheduler {
    /// Makes a job that runs `work` after each [`release`](BackgroundJob::release).
    ///
    /// `work` gets a scratch arena, which is reset when it returns. The arena starts at 1 MiB and
    /// keeps what it grows to. Loops, joins, scopes and graphs that `work` starts stay on its thread,
    /// so they never occupy the frame's workers.
    pub fn background_job(&self, work: impl FnMut(&Arena) + Send + 'static) -> BackgroundJob {
        BackgroundJob { task: Arc::new(Task::new(Box::new(work))), scheduler: self.clone() }
    }

    /// Runs the next waiting background job on this thread, and returns whether there was one.
    ///
    /// Without background workers, this is the only way that such jobs run. With them, it lends the
    /// caller's priority: pump on a loading screen, or once a frame when every core is busy.
    /// It allocates only when more pumps overlap than ever before.
    ///
    /// # Panics
    /// Resumes a panic of the job.
    pub fn pump(&self) -> bool {
        self.background().pump()
    }
}
