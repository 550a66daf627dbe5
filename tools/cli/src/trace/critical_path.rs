//! The chain of work and waits that decided when a stretch of one thread's time ended.
//!
//! The walk starts at the end, on that `home` thread, and goes back through whatever the thread it is on
//! was doing. Where that thread was waiting, it crosses to what ended the wait. An arrow says what did.
//! Without one it is inferred, in the order of [`CriticalPaths::waker`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::model::{Interval, Point, Time, Trace, milliseconds};
use super::segments::Segment;

/// The steps of a path cover its stretch exactly, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step<'t> {
    pub thread: usize,
    pub activity: Activity<'t>,
    pub time: Interval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity<'t> {
    /// In the span of this name, and in none inside it.
    Work(&'t str),
    Read,
    /// Between the release of some work and a thread's taking it up.
    Waking,
    /// Asleep or in no span, for no cause that the trace shows.
    Waiting,
}

impl<'t> Activity<'t> {
    pub(crate) fn label(self) -> &'t str {
        match self {
            Self::Work(name) => name,
            Self::Read => "(read)",
            Self::Waking => "(waking)",
            Self::Waiting => "(waiting)",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Cause<'t> {
    pub name: &'t str,
    pub ms: f64,
}

/// The three activities that take the most of a path.
pub(crate) fn causes<'t>(path: &[Step<'t>]) -> Vec<Cause<'t>> {
    let mut totals = BTreeMap::new();
    for step in path {
        *totals.entry(step.activity).or_insert(0) += step.time.length();
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by_key(|&(_, total)| Reverse(total));
    let cause =
        |(activity, total): (Activity<'t>, _)| Cause { name: activity.label(), ms: milliseconds(total) };
    totals.into_iter().take(3).map(cause).collect()
}

#[derive(Debug)]
pub(crate) struct CriticalPaths<'t> {
    trace: &'t Trace,
    /// The ends of jobs, by time.
    completions: Vec<Point>,
}

impl<'t> CriticalPaths<'t> {
    pub(crate) fn of(trace: &'t Trace) -> Self {
        let mut completions = Vec::new();
        for (thread, events) in trace.threads.iter().enumerate() {
            let last_segments =
                events.segments.iter().filter(|segment| segment.completes && segment.is_work());
            completions.extend(last_segments.map(|segment| Point { thread, at: segment.time.end }));
        }
        completions.sort_by_key(|point| point.at);
        Self { trace, completions }
    }

    /// The path through the whole trace, which ends on the thread that worked last.
    pub(crate) fn overall(&self) -> Vec<Step<'t>> {
        let last_work = |thread: &usize| {
            let segments = &self.trace.threads[*thread].segments;
            segments.iter().rfind(|segment| segment.is_work()).map(|segment| segment.time.end)
        };
        let home = (0..self.trace.threads.len()).max_by_key(last_work).expect("a trace has a thread");
        self.through(home, self.trace.extent)
    }

    pub(crate) fn through(&self, home: usize, stretch: Interval) -> Vec<Step<'t>> {
        let mut walk =
            Walk { here: Point { thread: home, at: stretch.end }, limit: stretch.start, steps: vec![] };
        // Each turn goes back in time, or crosses to a thread that is working, so that the next turn does.
        while walk.here.at > stretch.start {
            let here = walk.here;
            if let Some(work) = self.work_up_to(here) {
                let name = &self.trace.threads[here.thread].spans[work.span].name;
                walk.back(Activity::Work(name), work.time.start);
                continue;
            }
            let since = self.last_worked(here).max(stretch.start);
            if let Some(tail) = self.arrow_into(here, since) {
                walk.cross(tail);
                if let Some(start) = self.read_ending_at(tail) {
                    walk.back(Activity::Read, start);
                    walk.here.thread = home;
                }
            } else if let Some(waker) = self.waker(here, since, home) {
                walk.cross(waker);
            } else {
                walk.back(Activity::Waiting, since);
            }
        }
        walk.steps.reverse();
        walk.steps
    }

    /// What most likely ended a wait that ran from `since` to `woken`.
    fn waker(&self, woken: Point, since: Time, home: usize) -> Option<Point> {
        let on = |thread| Point { thread, at: woken.at };
        // The home thread's own code hands out the work.
        if self.work_up_to(on(home)).is_some_and(|work| !work.in_job) {
            return Some(on(home));
        }
        // The end of a job releases its dependants and whoever waits for it.
        let before = &self.completions[..self.completions.partition_point(|end| end.at <= woken.at)];
        if let Some(&end) = before.last().filter(|end| end.at > since) {
            return Some(end);
        }
        // A running job forks work for the others, though the home thread waits only for ends.
        let mut threads = std::iter::once(home).chain(0..self.trace.threads.len()).map(on);
        (woken.thread != home).then(|| threads.find(|&point| self.work_up_to(point).is_some()))?
    }

    /// The tail of the next arrow to reach this thread, if that was drawn during the wait.
    fn arrow_into(&self, woken: Point, since: Time) -> Option<Point> {
        let arrows = &self.trace.threads[woken.thread].arrows;
        let next = arrows.get(arrows.partition_point(|arrow| arrow.head < woken.at))?;
        (since..woken.at).contains(&next.tail.at).then_some(next.tail)
    }

    fn read_ending_at(&self, end: Point) -> Option<Time> {
        let reads = &self.trace.threads[end.thread].reads;
        reads.binary_search_by_key(&end.at, |read| read.time.end).ok().map(|place| reads[place].time.start)
    }

    fn work_up_to(&self, point: Point) -> Option<&'t Segment> {
        self.segments_before(point).last().filter(|segment| segment.is_work() && segment.time.end >= point.at)
    }

    fn last_worked(&self, point: Point) -> Time {
        let work = self.segments_before(point).iter().rfind(|segment| segment.is_work());
        work.map_or(Time::MIN, |segment| segment.time.end)
    }

    fn segments_before(&self, point: Point) -> &'t [Segment] {
        let segments = &self.trace.threads[point.thread].segments;
        &segments[..segments.partition_point(|segment| segment.time.start < point.at)]
    }
}

struct Walk<'t> {
    here: Point,
    limit: Time,
    /// The latest first.
    steps: Vec<Step<'t>>,
}

impl<'t> Walk<'t> {
    fn back(&mut self, activity: Activity<'t>, to: Time) {
        let Point { thread, at: end } = self.here;
        let start = to.max(self.limit);
        match self.steps.last_mut() {
            Some(later) if (later.thread, later.activity) == (thread, activity) => later.time.start = start,
            _ if start < end => self.steps.push(Step { thread, activity, time: Interval { start, end } }),
            _ => {}
        }
        self.here.at = start;
    }

    fn cross(&mut self, to: Point) {
        self.back(Activity::Waking, to.at);
        self.here.thread = to.thread;
    }
}
