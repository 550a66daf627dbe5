//! Joins a trace's events, which come in any order, into spans, reads and arrows.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::json::Event;
use super::model::{Arrow, Interval, Kind, Point, Read, Span, Thread, Time, Trace};
use super::segments;

const MAX_THREADS: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Pairing<'j> {
    threads: Vec<Thread>,
    /// By `pid` and `tid`.
    places: HashMap<(&'j str, &'j str), usize>,
    names: HashSet<Rc<str>>,
    /// Each `B` with the span that it opens, and each `E`.
    brackets: Vec<(Point, Option<Span>)>,
    /// Each `b` with its bytes, and each `e`, by `pid` and `id`.
    reads: Vec<((&'j str, &'j str), Point, Option<u64>)>,
    flows: Vec<(FlowKey<'j>, Point, FlowPhase)>,
    unpaired: usize,
}

/// A category and an `id`.
type FlowKey<'j> = (Rc<str>, &'j str);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum FlowPhase {
    Start,
    Step,
    Finish,
}

impl<'j> Pairing<'j> {
    /// Passes over the phases that say nothing of where time went.
    pub(super) fn add(&mut self, event: Event<'j>) -> Result<(), String> {
        match &*event.ph {
            "X" => {
                let (point, end) = (self.point(&event)?, event.end()?);
                let span = end.map(|end| self.span(&event, point.at, end));
                self.unpaired += usize::from(span.is_none());
                self.threads[point.thread].spans.extend(span);
            }
            "B" | "E" => {
                let point = self.point(&event)?;
                let opened = (event.ph == "B").then(|| self.span(&event, point.at, point.at));
                self.brackets.push((point, opened));
            }
            "b" | "e" if event.is_in("read") => {
                let (point, bytes) =
                    (self.point(&event)?, (event.ph == "b").then(|| event.arguments().bytes.count()));
                self.reads.push(((event.pid.text(), event.id.text()), point, bytes));
            }
            "s" => self.flow(&event, FlowPhase::Start)?,
            "t" => self.flow(&event, FlowPhase::Step)?,
            "f" => self.flow(&event, FlowPhase::Finish)?,
            "i" | "I" if event.is_in("steal") => {
                let thread = self.thread(&event)?;
                self.threads[thread].steals += 1;
            }
            "M" if event.name.as_deref() == Some("thread_name") => {
                let (thread, arguments) = (self.thread(&event)?, event.arguments());
                self.threads[thread].lost_events = arguments.lost_events.count();
                if let Some(name) = arguments.name {
                    self.threads[thread].name = name;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// `None` if no span or read takes any time.
    pub(super) fn finish(mut self) -> Option<Trace> {
        self.pair_brackets();
        self.pair_reads();
        self.pair_flows();
        for thread in &mut self.threads {
            thread.spans.sort_by_key(|span| (span.time.start, Reverse(span.time.end)));
            thread.reads.sort_by_key(|read| read.time.end);
            thread.arrows.sort_by_key(|arrow| arrow.head);
            thread.segments = segments::of(&thread.spans);
        }
        let times = self.threads.iter().flat_map(|thread| {
            thread.spans.iter().map(|span| span.time).chain(thread.reads.iter().map(|read| read.time))
        });
        let extent = times
            .filter(|time| time.length() > 0)
            .reduce(|all, time| Interval { start: all.start.min(time.start), end: all.end.max(time.end) })?;
        Some(Trace { threads: self.threads, extent, unpaired: self.unpaired })
    }

    fn thread(&mut self, event: &Event<'j>) -> Result<usize, String> {
        let place = *self.places.entry((event.pid.text(), event.tid.text())).or_insert(self.threads.len());
        if place == MAX_THREADS {
            return Err(format!("more than {MAX_THREADS} threads are too many"));
        }
        if place == self.threads.len() {
            self.threads.push(Thread { name: format!("thread {}", event.tid.text()), ..Thread::default() });
        }
        Ok(place)
    }

    fn point(&mut self, event: &Event<'j>) -> Result<Point, String> {
        Ok(Point { thread: self.thread(event)?, at: event.start()? })
    }

    fn shared(&mut self, text: Option<&str>) -> Rc<str> {
        let text = text.unwrap_or_default();
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Rc::from(text);
            self.names.insert(Rc::clone(&name));
            name
        })
    }

    fn span(&mut self, event: &Event<'j>, start: Time, end: Time) -> Span {
        let name = self.shared(event.name.as_deref());
        let kind = match event.cat.as_deref() {
            Some("frame") => Kind::Frame,
            Some("scope") => Kind::Scope,
            Some("job") => Kind::Job,
            Some("park") => Kind::Park,
            // Other programs have their own categories, but often this name.
            _ if name.eq_ignore_ascii_case("frame") => Kind::Frame,
            _ => Kind::Scope,
        };
        Span { kind, name, time: Interval { start, end } }
    }

    fn flow(&mut self, event: &Event<'j>, phase: FlowPhase) -> Result<(), String> {
        let (key, point) = ((self.shared(event.cat.as_deref()), event.id.text()), self.point(event)?);
        self.flows.push((key, point, phase));
        Ok(())
    }

    fn pair_brackets(&mut self) {
        self.brackets.sort_by_key(|(point, _)| point.at);
        let mut open: Vec<Vec<Span>> = self.threads.iter().map(|_| Vec::new()).collect();
        let mut closed = Vec::new();
        for (point, opened) in self.brackets.drain(..) {
            if let Some(span) = opened {
                open[point.thread].push(span);
            } else if let Some(mut span) = open[point.thread].pop() {
                span.time.end = point.at;
                closed.push((point.thread, span));
            } else {
                self.unpaired += 1;
            }
        }
        self.unpaired += open.iter().map(Vec::len).sum::<usize>();
        // Reversed, so that of two spans with the same times the outer comes first.
        closed.into_iter().rev().for_each(|(thread, span)| self.threads[thread].spans.push(span));
    }

    fn pair_reads(&mut self) {
        self.reads.sort_by_key(|&(key, point, _)| (key, point.at));
        self.unpaired += self.reads.len();
        for &[(key, start, began), (next_key, end, next_began)] in self.reads.array_windows() {
            if let (true, Some(bytes), None) = (key == next_key, began, next_began) {
                let time = Interval { start: start.at, end: end.at };
                self.threads[end.thread].reads.push(Read { time, bytes });
                self.unpaired -= 2;
            }
        }
    }

    fn pair_flows(&mut self) {
        self.flows.sort_by(|a, b| (&a.0, a.1.at, a.2).cmp(&(&b.0, b.1.at, b.2)));
        for [(key, tail, phase), (next_key, head, next_phase)] in self.flows.array_windows() {
            if key == next_key && *phase != FlowPhase::Finish && *next_phase != FlowPhase::Start {
                self.threads[head.thread].arrows.push(Arrow { tail: *tail, head: head.at });
            }
        }
    }
}
