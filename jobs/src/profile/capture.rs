//! A copy of what the rings hold, with names spelled out and times in nanoseconds.

use std::borrow::Cow;

use super::clock::Clock;
use super::name::Names;
use super::record::{Flow, Record};
use super::threads::Track;

/// The recent events of every thread, from [`Profiler::capture`](super::Profiler::capture).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The threads, in the order in which they registered or first recorded.
    pub threads: Vec<ThreadCapture>,
}

/// The recent events of one thread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ThreadCapture {
    /// The thread's name, or `thread-N` if it has none.
    pub name: String,
    /// How many earlier events were overwritten.
    pub lost: u64,
    /// All that it recorded after those, in order. A span is recorded when it ends.
    pub events: Vec<Event>,
}

/// What a thread spent a span of time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpanKind {
    /// A pass of the host's main loop.
    Frame,
    /// Named work.
    Scope,
    /// A job.
    Job,
    /// Sleep.
    Park,
}

/// One thing that happened. Times are nanoseconds since the profiler was first switched on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line covers its fields")]
pub enum Event {
    /// The thread was in a frame, scope, job or sleep from `start` to `end`.
    Span { kind: SpanKind, name: Cow<'static, str>, start: u64, end: u64 },
    /// A read of `bytes` was under way from `start` to `end`, where `flow` starts. Reads may overlap.
    Read { start: u64, end: u64, bytes: u64, flow: Flow },
    /// A quantity had `value`.
    Counter { name: Cow<'static, str>, at: u64, value: u64 },
    /// The thread took another's job.
    Steal { at: u64 },
    /// The thread released work, and `flow` starts here.
    Flow { at: u64, flow: Flow },
    /// The thread took up the work that `flow` points at.
    Follow { at: u64, flow: Flow },
}

impl ThreadCapture {
    pub(super) fn of(track: &Track, clock: &Clock, names: impl FnOnce() -> Names) -> Self {
        let (lost, records) = track.records();
        // Taken after the records, so it has every name that they use.
        let names = names();
        let time = |ticks| clock.nanoseconds(ticks);
        let events = records.zip(lost..).map(|(record, position)| {
            let flow = Flow::starting_at(track.thread, position);
            // Two cores' counters may differ by a few ticks, so an end is held to its start.
            match record {
                Record::Span { kind, name, start, end } => {
                    let name = names.owned_text(name);
                    Event::Span { kind, name, start: time(start), end: time(end.max(start)) }
                }
                Record::Read { start, end, bytes } => {
                    Event::Read { start: time(start), end: time(end.max(start)), bytes, flow }
                }
                Record::Counter { name, at, value } => {
                    Event::Counter { name: names.owned_text(name), at: time(at), value }
                }
                Record::Steal { at } => Event::Steal { at: time(at) },
                Record::Flow { at } => Event::Flow { at: time(at), flow },
                Record::Follow { at, flow } => Event::Follow { at: time(at), flow },
            }
        });
        Self { name: track.name.clone(), lost, events: events.collect() }
    }
}
