//! What a trace says, whichever program wrote it.

use std::rc::Rc;

use super::segments::Segment;

/// Nanoseconds. Reading holds them to a range in which no difference overflows.
pub(crate) type Time = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub start: Time,
    pub end: Time,
}

impl Interval {
    pub(crate) fn length(self) -> Time {
        self.end - self.start
    }
}

#[derive(Debug)]
pub(crate) struct Trace {
    pub threads: Vec<Thread>,
    /// From the first start of a span or a read to the last end.
    pub extent: Interval,
    /// Starts with no end, and ends with no start.
    pub unpaired: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Thread {
    pub name: String,
    pub lost_events: u64,
    pub steals: usize,
    /// By start, the outer first.
    pub spans: Vec<Span>,
    /// The reads that ended on this thread, by end.
    pub reads: Vec<Read>,
    pub(super) segments: Vec<Segment>,
    /// The arrows that point at this thread, by `head`.
    pub(super) arrows: Vec<Arrow>,
}

impl Thread {
    /// The time in any span, less that asleep.
    pub(crate) fn busy(&self) -> Time {
        self.segments.iter().filter(|segment| segment.is_work()).map(|segment| segment.time.length()).sum()
    }
}

#[derive(Debug)]
pub(crate) struct Span {
    pub kind: Kind,
    pub name: Rc<str>,
    pub time: Interval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Frame,
    Scope,
    Job,
    Park,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Read {
    pub time: Interval,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Arrow {
    pub tail: Point,
    pub head: Time,
}

/// A moment on a thread.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub thread: usize,
    pub at: Time,
}

pub(crate) fn milliseconds(time: Time) -> f64 {
    time as f64 / 1e6
}
