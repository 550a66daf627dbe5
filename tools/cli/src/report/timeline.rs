//! What each thread did during a recording.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::recording::Recording;
use crate::trace::{Kind, Thread, Time, Trace};

/// The most spans of one thread, and of reads. The longest are kept.
const SPANS: usize = 20_000;

#[derive(Debug, Default, Serialize)]
pub(super) struct Timeline<'t> {
    names: Vec<&'t str>,
    lanes: Vec<Lane<'t>>,
}

#[derive(Debug, Serialize)]
struct Lane<'t> {
    name: &'t str,
    /// Each a start, a length, a position among the names, and how many others it is inside. By start.
    spans: Vec<[Time; 4]>,
}

impl<'t> Timeline<'t> {
    pub(super) fn of(trace: Option<&'t Trace>, recording: &Recording) -> Self {
        let (mut timeline, mut places) = (Self::default(), BTreeMap::new());
        let start = recording.frames.first().map_or(0, |first| first.time().start);
        for Thread { name, spans, reads, .. } in trace.iter().flat_map(|trace| &trace.threads) {
            let work =
                spans.iter().filter(|span| span.kind != Kind::Park).map(|span| (span.time, &*span.name));
            let mut kept = Vec::from_iter(
                work.chain(reads.iter().map(|read| (read.time, "read")))
                    .filter(|(time, _)| time.end >= start),
            );
            kept.sort_by_key(|(time, _)| Reverse(time.length()));
            kept.truncate(SPANS);
            kept.sort_by_key(|(time, _)| time.start);
            let mut ends = Vec::new();
            let spans = Vec::from_iter(kept.into_iter().map(|(time, name)| {
                while ends.pop_if(|end| *end <= time.start).is_some() {}
                ends.push(time.end);
                let place = *places.entry(name).or_insert_with(|| {
                    timeline.names.push(name);
                    timeline.names.len() - 1
                });
                [time.start, time.length(), place as Time, ends.len() as Time - 1]
            }));
            timeline.lanes.extend((!spans.is_empty()).then_some(Lane { name, spans }));
        }
        timeline
    }
}
