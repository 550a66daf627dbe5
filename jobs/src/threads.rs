//! What a scheduler's threads are for, and how each is started.

use std::sync::{Arc, mpsc};
use std::{fmt, io};

use crate::frame::Pool;
use crate::sync::thread::{self, JoinHandle};
use crate::{Profiler, os};

/// One of the threads that a scheduler starts. It displays as the thread's default name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThreadRole {
    /// The frame worker with this [`index`](crate::Worker::index), from 1.
    Frame(usize),
    /// The background worker with this number, from 0.
    Background(usize),
    /// The [dedicated thread](crate::SchedulerBuilder::dedicated_thread) of this name.
    Dedicated(String),
}

impl fmt::Display for ThreadRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frame(index) => write!(f, "frame-{index}"),
            Self::Background(index) => write!(f, "background-{index}"),
            Self::Dedicated(name) => f.write_str(name),
        }
    }
}

type Hook<R> = Arc<dyn Fn(&ThreadRole) -> R + Send + Sync>;

/// The settings that every thread of a scheduler starts with.
#[derive(Clone, Default)]
pub(crate) struct Starter {
    pub(crate) names: Option<Hook<String>>,
    pub(crate) stack_bytes: Option<usize>,
    pub(crate) on_start: Option<Hook<()>>,
    pub(crate) profiler: Profiler,
}

impl Starter {
    /// Starts a thread, and waits until it has run the hook and made the allocations that it needs once.
    pub(crate) fn start(
        &self,
        role: ThreadRole,
        serve: impl FnOnce() + Send + 'static,
    ) -> io::Result<JoinHandle<()>> {
        let name = self.names.as_ref().map_or_else(|| role.to_string(), |names| names(&role));
        if name.contains('\0') {
            return Err(invalid(format!("the thread name {name:?} holds a NUL; remove it")));
        }
        let mut builder = thread::Builder::new().name(name.clone());
        if let Some(bytes) = self.stack_bytes {
            builder = builder.stack_size(bytes);
        }
        let (on_start, profiler) = (self.on_start.clone(), self.profiler.clone());
        let (starting, started) = mpsc::sync_channel(1);
        let thread = builder.spawn(move || {
            if matches!(role, ThreadRole::Background(_)) {
                os::lower_thread_priority();
            }
            if let Some(on_start) = on_start {
                on_start(&role);
            }
            Pool::prepare_thread();
            profiler.register_thread();
            // The sender lives as long as the thread. Dropped here, it might free the channel in mid-frame.
            let _ = starting.send(());
            serve();
        })?;
        // Loom's threads share one real thread, which must not block.
        if cfg!(not(loom)) && started.recv().is_err() {
            return Err(io::Error::other(format!("the start hook panicked on thread `{name}`")));
        }
        Ok(thread)
    }
}

impl fmt::Debug for Starter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Starter").field("stack_bytes", &self.stack_bytes).finish_non_exhaustive()
    }
}

pub(crate) fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
