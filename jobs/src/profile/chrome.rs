//! Writes a capture in Chrome's Trace Event Format, which Perfetto opens.
//!
//! A viewer joins arrows to slices, and a read is no slice of any thread. So the tail of each arrow
//! gets a slice of no length to start from. Perfetto gives a head to the slice that began last, even one
//! that has ended, so such a head gets a slice too.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use json_writer::JSONObjectWriter;

use super::{Capture, Event, Flow, SpanKind, ThreadCapture};

impl Capture {
    /// Writes the events as Chrome trace JSON, one a line, through a buffer of its own.
    ///
    /// An arrow is left out unless the capture holds both of its ends.
    ///
    /// ```
    /// let profiler = cellstream_jobs::Profiler::new();
    /// profiler.set_enabled(true);
    /// drop(profiler.scope("physics"));
    ///
    /// let mut json = Vec::new();
    /// profiler.capture().write_chrome_trace(&mut json)?;
    /// assert!(String::from_utf8_lossy(&json).contains(r#""name":"physics""#));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_chrome_trace(&self, out: impl Write) -> io::Result<()> {
        let mut trace = Trace::begin(out)?;
        let mut arrows = Arrows::of(self);
        for (thread, tid) in self.threads.iter().zip(1..) {
            trace.thread(thread, tid, &mut arrows)?;
        }
        trace.end()
    }
}

/// One event of the format, with the format's field names. Times are in microseconds.
#[derive(Clone, Copy, Default)]
struct Line<'a> {
    ph: &'static str,
    cat: &'static str,
    name: &'a str,
    tid: u32,
    ts: f64,
    dur: Option<f64>,
    id: Option<u64>,
    /// `e` binds an arrow's head to the enclosing slice, and not to the next one.
    bp: Option<&'static str>,
    args: Option<Arguments<'a>>,
}

#[derive(Clone, Copy)]
enum Arguments<'a> {
    Process { name: &'a str },
    Thread { name: &'a str, lost_events: u64 },
    Read { bytes: u64 },
    Counter { value: u64 },
}

impl<'a> Line<'a> {
    fn new(ph: &'static str, cat: &'static str, name: &'a str, tid: u32, at: u64) -> Self {
        Self { ph, cat, name, tid, ts: microseconds(at), ..Self::default() }
    }

    fn json(self) -> String {
        let mut json = String::with_capacity(128);
        let mut line = JSONObjectWriter::new(&mut json);
        line.value("ph", self.ph);
        line.value("cat", self.cat);
        line.value("name", self.name);
        line.value("pid", 1);
        line.value("tid", self.tid);
        line.value("ts", self.ts);
        self.dur.inspect(|dur| line.value("dur", dur));
        self.id.inspect(|id| line.value("id", id));
        self.bp.inspect(|bp| line.value("bp", bp));
        self.args.inspect(|args| args.write(line.object("args")));
        line.end();
        json
    }
}

impl Arguments<'_> {
    fn write(self, mut args: JSONObjectWriter<'_>) {
        match self {
            Self::Process { name } => args.value("name", name),
            Self::Thread { name, lost_events } => {
                args.value("name", name);
                args.value("lost_events", lost_events);
            }
            Self::Read { bytes } => args.value("bytes", bytes),
            Self::Counter { value } => args.value("value", value),
        }
    }
}

/// The format's arrow has one head, so a flow that several jobs follow needs an id for each.
struct Arrows(HashMap<Flow, Ids>);

#[derive(Default)]
struct Ids {
    all: Vec<u64>,
    heads_written: usize,
}

impl Arrows {
    fn of(capture: &Capture) -> Self {
        let events = || capture.threads.iter().flat_map(|thread| &thread.events);
        let tails = events().filter_map(|event| match *event {
            Event::Read { flow, .. } | Event::Flow { flow, .. } => Some((flow, Ids::default())),
            _ => None,
        });
        let mut arrows: HashMap<_, _> = tails.collect();
        for (event, id) in events().zip(1..) {
            if let Event::Follow { flow, .. } = event {
                arrows.entry(*flow).and_modify(|ids| ids.all.push(id));
            }
        }
        Self(arrows)
    }

    fn tails(&self, flow: Flow) -> &[u64] {
        &self.0[&flow].all
    }

    fn next_head(&mut self, flow: Flow) -> Option<u64> {
        let ids = self.0.get_mut(&flow)?;
        ids.heads_written += 1;
        Some(ids.all[ids.heads_written - 1])
    }
}

struct Trace<W: Write> {
    out: BufWriter<W>,
    reads: u64,
    /// The end of the slice that this thread began last.
    latest_end: u64,
}

impl<W: Write> Trace<W> {
    fn begin(out: W) -> io::Result<Self> {
        let mut out = BufWriter::new(out);
        out.write_all(b"{\"traceEvents\":[\n")?;
        let args = Some(Arguments::Process { name: "cellstream" });
        out.write_all(Line { args, ..Line::new("M", "__metadata", "process_name", 0, 0) }.json().as_bytes())?;
        Ok(Self { out, reads: 0, latest_end: 0 })
    }

    fn end(mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()
    }

    fn line(&mut self, line: Line<'_>) -> io::Result<()> {
        self.out.write_all(b",\n")?;
        self.out.write_all(line.json().as_bytes())
    }

    fn thread(&mut self, thread: &ThreadCapture, tid: u32, arrows: &mut Arrows) -> io::Result<()> {
        self.latest_end = 0;
        let args = Some(Arguments::Thread { name: &thread.name, lost_events: thread.lost });
        self.line(Line { args, ..Line::new("M", "__metadata", "thread_name", tid, 0) })?;

        // Of two spans that start together, a viewer takes the first for the outer. That one ended last.
        let mut events: Vec<_> = thread.events.iter().enumerate().collect();
        events.sort_by_key(|&(position, event)| match *event {
            Event::Span { start, .. } => (start, Reverse(Some(position))),
            Event::Read { end: at, .. }
            | Event::Counter { at, .. }
            | Event::Steal { at }
            | Event::Flow { at, .. }
            | Event::Follow { at, .. } => (at, Reverse(None)),
        });
        events.into_iter().try_for_each(|(_, event)| self.event(event, tid, arrows))
    }

    fn event(&mut self, event: &Event, tid: u32, arrows: &mut Arrows) -> io::Result<()> {
        match *event {
            Event::Span { kind, ref name, start, end } => self.slice(category(kind), name, tid, start..end),
            Event::Read { start, end, bytes, flow } => {
                self.reads += 1;
                let (id, args) = (Some(self.reads), Some(Arguments::Read { bytes }));
                self.line(Line { id, args, ..Line::new("b", "read", "read", tid, start) })?;
                self.line(Line { id, ..Line::new("e", "read", "read", tid, end) })?;
                self.tail("read done", tid, end, arrows.tails(flow))
            }
            Event::Counter { ref name, at, value } => {
                let args = Some(Arguments::Counter { value });
                self.line(Line { args, ..Line::new("C", "counter", name, tid, at) })
            }
            Event::Steal { at } => {
                self.latest_end = at;
                self.line(Line::new("i", "steal", "steal", tid, at))
            }
            // Most of a graph's tails are never followed, and their marks would only bury the rest.
            Event::Flow { flow, .. } if arrows.tails(flow).is_empty() => Ok(()),
            Event::Flow { at, flow } => self.tail("release", tid, at, arrows.tails(flow)),
            Event::Follow { at, flow } => arrows.next_head(flow).map_or(Ok(()), |id| self.head(tid, at, id)),
        }
    }

    fn slice(&mut self, category: &'static str, name: &str, tid: u32, time: Range<u64>) -> io::Result<()> {
        self.latest_end = time.end;
        let dur = Some(microseconds(time.end.saturating_sub(time.start)));
        self.line(Line { dur, ..Line::new("X", category, name, tid, time.start) })
    }

    fn head(&mut self, tid: u32, at: u64, id: u64) -> io::Result<()> {
        if self.latest_end <= at {
            self.slice("release", "follow", tid, at..at)?;
        }
        self.line(Line { id: Some(id), bp: Some("e"), ..Line::new("f", "flow", "release", tid, at) })
    }

    fn tail(&mut self, name: &str, tid: u32, at: u64, ids: &[u64]) -> io::Result<()> {
        self.slice("release", name, tid, at..at)?;
        let start = Line::new("s", "flow", "release", tid, at);
        ids.iter().try_for_each(|&id| self.line(Line { id: Some(id), ..start }))
    }
}

fn category(kind: SpanKind) -> &'static str {
    match kind {
        SpanKind::Frame => "frame",
        SpanKind::Scope => "scope",
        SpanKind::Job => "job",
        SpanKind::Park => "park",
    }
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e3
}
