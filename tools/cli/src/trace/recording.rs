//! Records a command's run: as a trace, as a report, or as both.

use std::path::Path;
use std::time::{Duration, Instant};

use cellstream::jobs::{Profiler, Scheduler};
use cellstream::record::Recorder;

use crate::console::{counted, tell};
use crate::error::Result;
use crate::host::Host;
use crate::minimap::Minimap;
use crate::output::Output;
use crate::report;

/// A profiler that is off, with room for some minutes of frames.
pub(crate) fn profiler() -> Profiler {
    Profiler::with_capacity(1 << 18)
}

#[derive(Debug)]
pub(crate) struct Recording {
    jobs: Scheduler,
    trace: Option<Output>,
    report: Option<Output>,
}

impl Recording {
    pub(crate) fn start(trace: Option<&Path>, report: Option<&Path>, jobs: &Scheduler) -> Result<Self> {
        let (trace, report) =
            (trace.map(Output::create).transpose()?, report.map(Output::create).transpose()?);
        jobs.profiler().set_enabled(trace.is_some());
        Ok(Self { jobs: jobs.clone(), trace, report })
    }

    /// Has a host's frames recorded, if there is to be a report.
    pub(crate) fn watch(&self, host: &mut Host) {
        host.recorder = self.report.as_ref().map(|_| Recorder::new(&self.jobs).keep(Duration::MAX));
        host.record_wait(Instant::now());
    }

    pub(crate) fn finish(self, host: &mut Host, minimap: impl FnOnce() -> Option<Minimap>) -> Result {
        let profiler = self.jobs.profiler();
        profiler.set_enabled(false);
        if let Some(output) = self.trace {
            let (capture, mut json) = (profiler.capture(), Vec::new());
            let lost: u64 = capture.threads.iter().map(|thread| thread.lost).sum();
            if lost > 0 {
                tell::note(format_args!(
                    "the trace has room for only the end of the run, and lacks {}",
                    counted(lost, "event")
                ));
            }
            capture.write_chrome_trace(&mut json).expect("a vector takes any bytes");
            output.finish(json)?;
        }
        let Some((output, recorder)) = self.report.zip(host.recorder.take()) else { return Ok(()) };
        output.finish(report::render(&recorder.dump().to_json(), Path::new("the recording"), minimap())?)
    }
}
