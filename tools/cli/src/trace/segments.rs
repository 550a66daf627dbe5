//! Flattens a thread's nested spans, so that each moment belongs to the innermost.

use super::model::{Interval, Kind, Span, Time};

/// A stretch of a span with no other inside it. It is never empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub time: Interval,
    /// A place in the thread's spans.
    pub span: usize,
    pub kind: Kind,
    /// Whether the span is a job, or lies in one.
    pub in_job: bool,
    /// Whether a job, or a scope with nothing around it, ends with it. Another thread may be waiting for that.
    pub completes: bool,
}

impl Segment {
    pub(super) fn is_work(&self) -> bool {
        self.kind != Kind::Park
    }
}

/// `spans` must be sorted by start, the outer first. Where two overlap, the later one has the overlap.
pub(super) fn of(spans: &[Span]) -> Vec<Segment> {
    let mut sweep = Sweep { now: Time::MIN, open: Vec::new(), segments: Vec::new() };
    for (span, &Span { kind, time, .. }) in spans.iter().enumerate() {
        if time.length() > 0 {
            sweep.advance(time.start);
            let outer = sweep.open.last();
            let in_job = kind == Kind::Job || outer.is_some_and(|outer| outer.in_job);
            let completes = kind == Kind::Job || (kind == Kind::Scope && outer.is_none());
            sweep.open.push(Segment { time, span, kind, in_job, completes });
        }
    }
    sweep.advance(Time::MAX);
    sweep.segments
}

struct Sweep {
    now: Time,
    /// Whole spans, the innermost last.
    open: Vec<Segment>,
    segments: Vec<Segment>,
}

impl Sweep {
    fn advance(&mut self, to: Time) {
        while let Some(&innermost) = self.open.last() {
            let end = innermost.time.end.min(to);
            if self.now < end {
                let time = Interval { start: self.now, end };
                self.segments.push(Segment { time, completes: false, ..innermost });
                self.now = end;
            }
            if innermost.time.end > to {
                break;
            }
            self.open.pop();
            if let Some(last) = self.segments.last_mut().filter(|last| last.time.end == end) {
                last.completes |= innermost.completes;
            }
        }
        self.now = to;
    }
}
