//! `cellstream profile`.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::Serialize;

use crate::console::{Format, Outcome, counted, row, size, tell};
use crate::error::Result;
use crate::trace::{self, Cause, CriticalPaths, Interval, Kind, Step, Thread, Trace, causes, milliseconds};

const LONGEST_FRAMES: usize = 5;
/// The most steps of a path that are printed as text.
const STEPS_SHOWN: usize = 12;

/// Print a trace's critical path, worker use and longest frames
///
/// The critical path is that of the longest frame, or of the whole trace if it marks no frames.
#[derive(Debug, clap::Args)]
pub(crate) struct Profile {
    /// A file in Chrome's JSON format, such as `run --trace` and `demo --out` write
    trace: PathBuf,
}

impl Profile {
    pub(super) fn run(self, format: Format) -> Result {
        let trace = trace::read(&self.trace)?;
        if trace.threads.iter().any(|thread| thread.lost_events > 0) {
            tell::note("some threads lost their earliest events, so the start of the trace has gaps");
        }
        if trace.unpaired > 0 {
            tell::note(format_args!(
                "left out {} with only a start or an end",
                counted(trace.unpaired, "span")
            ));
        }
        format.print(&Findings::of(&trace))
    }
}

#[derive(Debug, Serialize)]
struct Findings<'t> {
    duration_ms: f64,
    frames: usize,
    reads: usize,
    bytes_read: u64,
    threads: Vec<Usage<'t>>,
    longest_frames: Vec<Frame<'t>>,
    critical_path: Vec<Link<'t>>,
}

#[derive(Debug, Serialize)]
struct Usage<'t> {
    name: &'t str,
    busy_ms: f64,
    busy_percent: f64,
    jobs: usize,
    steals: usize,
    parks: usize,
    lost_events: u64,
}

#[derive(Debug, Serialize)]
struct Frame<'t> {
    /// From 1, in the order of their starts.
    number: usize,
    start_ms: f64,
    ms: f64,
    causes: Vec<Cause<'t>>,
}

#[derive(Debug, Serialize)]
struct Link<'t> {
    name: &'t str,
    thread: &'t str,
    start_ms: f64,
    ms: f64,
}

impl<'t> Findings<'t> {
    fn of(trace: &'t Trace) -> Self {
        let (paths, frames) = (CriticalPaths::of(trace), frames_longest_first(trace));
        let since_start = |time: Interval| milliseconds(time.start - trace.extent.start);
        let frame = |&(number, thread, time): &(usize, usize, Interval)| Frame {
            number,
            start_ms: since_start(time),
            ms: milliseconds(time.length()),
            causes: causes(&paths.through(thread, time)),
        };
        let link = |Step { thread, activity, time }| Link {
            name: activity.label(),
            thread: &trace.threads[thread].name,
            start_ms: since_start(time),
            ms: milliseconds(time.length()),
        };
        let path =
            frames.first().map_or_else(|| paths.overall(), |&(_, thread, time)| paths.through(thread, time));
        let reads = || trace.threads.iter().flat_map(|thread| &thread.reads);
        Self {
            duration_ms: milliseconds(trace.extent.length()),
            frames: frames.len(),
            reads: reads().count(),
            bytes_read: reads().map(|read| read.bytes).fold(0, u64::saturating_add),
            threads: trace.threads.iter().map(|thread| Usage::of(thread, trace.extent)).collect(),
            longest_frames: frames.iter().take(LONGEST_FRAMES).map(frame).collect(),
            critical_path: path.into_iter().map(link).collect(),
        }
    }
}

impl<'t> Usage<'t> {
    fn of(thread: &'t Thread, mut known: Interval) -> Self {
        // What a thread did before the events that it kept is unknown, and is not idleness.
        if let (1.., Some(first)) = (thread.lost_events, thread.spans.first()) {
            known.start = known.start.max(first.time.start);
        }
        let count = |kind| thread.spans.iter().filter(|span| span.kind == kind).count();
        Self {
            name: &thread.name,
            busy_ms: milliseconds(thread.busy()),
            busy_percent: 100.0 * thread.busy() as f64 / known.length().max(1) as f64,
            jobs: count(Kind::Job),
            steals: thread.steals,
            parks: count(Kind::Park),
            lost_events: thread.lost_events,
        }
    }
}

/// Each frame's number, thread and time.
fn frames_longest_first(trace: &Trace) -> Vec<(usize, usize, Interval)> {
    let mut frames = Vec::new();
    for (place, thread) in trace.threads.iter().enumerate() {
        frames.extend(
            thread.spans.iter().filter(|span| span.kind == Kind::Frame).map(|span| (place, span.time)),
        );
    }
    frames.sort_by_key(|(_, time)| time.start);
    let mut frames: Vec<_> = (1..).zip(frames).map(|(number, (place, time))| (number, place, time)).collect();
    frames.sort_by_key(|(.., time)| Reverse(time.length()));
    frames
}

impl Outcome for Findings<'_> {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![
            row("trace", format_args!("{:.3} ms, {}", self.duration_ms, counted(self.frames, "frame"))),
            row("bytes read", format_args!("{} in {}", size(self.bytes_read), counted(self.reads, "read"))),
        ];
        for table in [self.usage_table(), self.frame_table(), self.path_table()] {
            lines.extend((!table.is_empty()).then(String::new));
            lines.extend(table);
        }
        lines
    }
}

impl Findings<'_> {
    fn usage_table(&self) -> Vec<String> {
        let heading = format!("{:>7}{:>12}{:>9}{:>9}{:>9}  thread", "busy", "ms", "jobs", "steals", "parks");
        let rows =
            self.threads.iter().map(|Usage { name, busy_ms, busy_percent, jobs, steals, parks, .. }| {
                format!("{busy_percent:>6.1}%{busy_ms:>12.3}{jobs:>9}{steals:>9}{parks:>9}  {name}")
            });
        ["Worker use".into(), heading].into_iter().chain(rows).collect()
    }

    fn frame_table(&self) -> Vec<String> {
        if self.longest_frames.is_empty() {
            return Vec::new();
        }
        let heading = format!("{:>7}{:>12}  causes", "frame", "ms");
        let rows = self.longest_frames.iter().map(|Frame { number, ms, causes, .. }| {
            let causes: Vec<_> =
                causes.iter().map(|Cause { name, ms }| format!("{name} {ms:.3} ms")).collect();
            format!("{number:>7}{ms:>12.3}  {}", causes.join(", "))
        });
        ["Longest frames".into(), heading].into_iter().chain(rows).collect()
    }

    fn path_table(&self) -> Vec<String> {
        let mut title = match self.longest_frames.first() {
            Some(frame) => format!("Critical path of frame {}", frame.number),
            None => "Critical path of the whole trace".into(),
        };
        let mut shown: Vec<_> = self.critical_path.iter().collect();
        if shown.len() > STEPS_SHOWN {
            title += &format!(": the {STEPS_SHOWN} longest of {}", counted(shown.len(), "step"));
            shown.sort_by(|a, b| b.ms.total_cmp(&a.ms));
            shown.truncate(STEPS_SHOWN);
            shown.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        }
        let heading = format!("{:>10}{:>9}  step", "at ms", "ms");
        let rows = shown.iter().map(|Link { name, thread, start_ms, ms }| {
            format!("{start_ms:>10.3}{ms:>9.3}  {name} on {thread}")
        });
        [title, heading].into_iter().chain(rows).collect()
    }
}
