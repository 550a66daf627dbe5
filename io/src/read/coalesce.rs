//! Orders waiting reads, and merges neighbours into runs that the device serves in one go.

use std::cmp::Reverse;
use std::ops::Range;

use super::request::{Completion, FileId, Outcome, Priority, Read};
use crate::PAGE;

/// The longest run, in bytes of the file, before it is widened to whole pages.
pub(super) const MAX_RUN: u64 = 1 << 20;
pub(crate) const MAX_READS_IN_RUN: usize = 120;

/// Reading over a gap of up to this many bytes costs less than a second request.
const MAX_GAP: u64 = 16 << 10;

/// Where a [`Read`] lies, which is all that decides whether it merges with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extent {
    /// The file.
    pub file: FileId,
    /// Where the range starts.
    pub offset: u64,
    /// Its length.
    pub len: usize,
    /// Whether it lands in its memory with no copy.
    pub in_place: bool,
}

impl Extent {
    /// The requests that reads of `extents` become if they are flushed together, each as its range of whole
    /// pages. It tells what a layout costs without reading anything.
    ///
    /// ```
    /// # use cellstream_io::{Extent, FileId};
    /// let at = |offset| Extent { file: FileId(0), offset, len: 100, in_place: false };
    /// let requests = Vec::from_iter(Extent::merge(&mut [at(5000), at(1 << 20), at(0)]));
    /// assert_eq!(requests, [0..8192, 1 << 20..(1 << 20) + 4096]);
    /// ```
    pub fn merge(extents: &mut [Self]) -> impl Iterator<Item = Range<u64>> {
        extents.sort_unstable();
        let mut rest = &*extents;
        std::iter::from_fn(move || {
            let start = rest.first()?.offset / PAGE as u64 * PAGE as u64;
            let run;
            (run, rest) = rest.split_at(first_run_len(rest, |&extent| Some(extent)));
            Some(start..run.last()?.end().next_multiple_of(PAGE as u64))
        })
    }

    fn end(self) -> u64 {
        self.offset + self.len as u64
    }
}

/// A read that has not gone to the device yet.
#[derive(Debug)]
pub(super) struct Waiting<T> {
    pub read: Read<T>,
    /// It has failed once. It goes alone, so that a bad sector fails no neighbour.
    pub is_retry: bool,
    /// Its run's priority and number.
    run: (Priority, u32),
}

impl<T> Waiting<T> {
    pub(super) fn new(read: Read<T>, is_retry: bool) -> Self {
        Self { read, is_retry, run: (Priority::FIRST, 0) }
    }

    fn extent(&self) -> Option<Extent> {
        let Read { file, offset, len, .. } = self.read;
        (!self.is_retry).then(|| Extent { file, offset, len, in_place: self.read.in_place().is_some() })
    }
}

/// Cancels what is no longer wanted, and leaves the rest in runs, each in file order, the most urgent last.
/// A run is as urgent as its most urgent read.
pub(super) fn plan<T: Completion>(waiting: &mut Vec<Waiting<T>>) {
    let cancelled =
        |entry: &mut Waiting<T>| entry.read.then.priority().map(|now| entry.run.0 = now).is_none();
    for Waiting { read, .. } in waiting.extract_if(.., cancelled) {
        read.then.complete(read.into, Outcome::Cancelled);
    }
    waiting.sort_unstable_by_key(|entry| (entry.read.file, entry.read.offset, entry.read.len));
    let (mut rest, mut number) = (&mut waiting[..], 0);
    while !rest.is_empty() {
        let run;
        (run, rest) = rest.split_at_mut(first_run_len(rest, Waiting::extent));
        let priority = run.iter().map(|entry| entry.run.0).min().unwrap_or(Priority::FIRST);
        run.iter_mut().for_each(|entry| entry.run = (priority, number));
        number += 1;
    }
    waiting.sort_unstable_by_key(|entry| (Reverse(entry.run), entry.read.offset, entry.read.len));
}

/// Where the most urgent run starts in what [`plan`] left. It reaches to the end.
pub(super) fn next_run<T>(waiting: &[Waiting<T>]) -> Option<usize> {
    let run = waiting.last()?.run;
    Some(waiting.iter().rposition(|entry| entry.run != run).map_or(0, |before| before + 1))
}

/// How many of `sorted`, which is not empty, can be read together with its first. What has no extent goes alone.
fn first_run_len<T>(sorted: &[T], extent: impl Fn(&T) -> Option<Extent>) -> usize {
    let Some(first) = extent(&sorted[0]) else { return 1 };
    let joins = |pair: &&[T; 2]| {
        let [Some(before), Some(next)] = pair.each_ref().map(&extent) else { return false };
        // A read that lands in place has its pages to itself.
        let taken = before.end().next_multiple_of(if before.in_place { PAGE as u64 } else { 1 });
        before.file == next.file
            && (taken..=taken + MAX_GAP).contains(&next.offset)
            && next.end() - first.offset <= MAX_RUN
    };
    1 + sorted.array_windows().take(MAX_READS_IN_RUN - 1).take_while(joins).count()
}

/// The whole pages that hold a run: their offset, their length, and how much of that must be staged.
pub(super) fn pages_of<T>(run: &[Waiting<T>]) -> (u64, usize, usize) {
    let start = run[0].read.offset / PAGE as u64 * PAGE as u64;
    let len = ((run[run.len() - 1].read.end() - start) as usize).next_multiple_of(PAGE);
    (start, len, len - run.iter().filter_map(|entry| entry.read.in_place()).sum::<usize>())
}
