//! Records a command's run into a file.

use std::fs::File;
use std::path::PathBuf;

use cellstream::jobs::{Profiler, Scheduler};

use crate::console::{counted, tell};
use crate::error::{Error, Result};

/// A profiler that is off, with room for some minutes of frames.
pub(crate) fn profiler() -> Profiler {
    Profiler::with_capacity(1 << 18)
}

#[derive(Debug)]
pub(crate) struct Recording {
    profiler: Profiler,
    path: PathBuf,
    file: File,
}

impl Recording {
    /// Creates the file now, so that a bad path is known before the run and not after it.
    pub(crate) fn start(path: PathBuf, jobs: &Scheduler) -> Result<Self> {
        let file = File::create(&path).map_err(Error::file(&path))?;
        let profiler = jobs.profiler().clone();
        profiler.set_enabled(true);
        Ok(Self { profiler, path, file })
    }

    pub(crate) fn finish(self) -> Result {
        self.profiler.set_enabled(false);
        let capture = self.profiler.capture();
        let lost: u64 = capture.threads.iter().map(|thread| thread.lost).sum();
        if lost > 0 {
            tell::note(format_args!(
                "the trace has room for only the end of the run, and lacks {}",
                counted(lost, "event")
            ));
        }
        capture.write_chrome_trace(self.file).map_err(Error::file(&self.path))
    }
}
