//! The worst of a recording, each with its cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::recording::{Change, Frame, Recording};
use crate::trace::{Cause, CriticalPaths, Trace, causes};

/// How many of each are listed.
const WORST: usize = 5;

#[derive(Debug, Serialize)]
pub(super) struct Hitch<'t> {
    frame: usize,
    /// What takes the most of its critical path. There are none if the profiler's ring has lost the frame.
    causes: Vec<Cause<'t>>,
}

/// A stretch of frames in which a cell near a source was not activated.
#[derive(Debug, Serialize)]
pub(super) struct Lateness<'r> {
    id: u32,
    name: &'r str,
    frame: usize,
    frames: usize,
    /// What held it up for longest.
    why: &'r str,
}

pub(super) fn hitches<'t>(recording: &Recording, trace: Option<&'t Trace>) -> Vec<Hitch<'t>> {
    let mut frames = Vec::from_iter(recording.frames.iter().enumerate().filter(|(_, frame)| !frame.wait));
    frames.sort_by_key(|(_, frame)| Reverse(frame.took));
    let home = trace.and_then(|trace| {
        let thread = trace.threads.iter().position(|thread| thread.name == recording.thread).unwrap_or(0);
        let own = trace.threads.get(thread)?;
        Some((
            CriticalPaths::of(trace),
            thread,
            own.spans.first().filter(|_| own.lost_events > 0).map(|first| first.time.start),
        ))
    });
    let hitch = |(number, frame): (usize, &Frame)| {
        let known = home.as_ref().filter(|(.., kept)| kept.is_none_or(|kept| kept <= frame.time().start));
        Hitch {
            frame: number,
            causes: known
                .map(|(paths, thread, _)| causes(&paths.through(*thread, frame.time())))
                .unwrap_or_default(),
        }
    };
    frames.into_iter().take(WORST).map(hitch).collect()
}

pub(super) fn lates(recording: &Recording) -> Vec<Lateness<'_>> {
    let (mut open, mut stretches) = (BTreeMap::<u32, Vec<(usize, &Change)>>::new(), Vec::new());
    let later = recording
        .frames
        .iter()
        .enumerate()
        .flat_map(|(number, frame)| frame.changes.iter().map(move |it| (number, it)));
    for (number, change) in recording.before.iter().map(|change| (0, change)).chain(later) {
        if change.late {
            open.entry(change.id).or_default().push((number, change));
        } else {
            stretches.extend(open.remove(&change.id).map(|steps| (steps, number)));
        }
    }
    stretches.extend(open.into_values().map(|steps| (steps, recording.frames.len())));
    let mut lates = Vec::from_iter(stretches.into_iter().filter_map(|(steps, end)| {
        let ends = steps.iter().skip(1).map(|step| step.0).chain([end]);
        let (&(_, longest), _) = steps.iter().zip(ends).max_by_key(|((from, _), until)| until - from)?;
        let (frame, name) = (steps[0].0, &recording.cells[longest.cell].name);
        Some(Lateness { id: longest.id, name, frame, frames: end - frame, why: &longest.why })
    }));
    lates.sort_by_key(|late| Reverse(late.frames));
    lates.truncate(WORST);
    lates
}
