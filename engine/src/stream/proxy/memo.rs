//! Remembers what has been worked out about a proxy, so that each of its children does not walk all the others.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Two bits for each question, under the version of the demands that the answers are for.
const ANSWER_BITS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Question {
    CouldShow,
    BacksItsChildren,
    HasItsFamily,
    /// Only [`Cut::swap`](super::Cut::swap) asks it, once for a version.
    IsListed,
}

/// Atomic only so that threads can share a `&World`. Relaxed: every thread works out the same answers for one
/// version, so a lost one is merely worked out again.
#[derive(Debug, Default)]
pub(in crate::stream) struct Memo(AtomicU64);

impl Memo {
    pub(super) fn answer(&self, question: Question, version: u64, work_out: impl FnOnce() -> bool) -> bool {
        let current = || Some(self.0.load(Relaxed)).filter(|bits| bits >> ANSWER_BITS == version);
        let shift = 2 * question as u32;
        if let Some(known) = current().map(|bits| bits >> shift).filter(|bits| bits & 2 != 0) {
            return known & 1 != 0;
        }
        let answer = work_out();
        self.0.store(current().unwrap_or(version << ANSWER_BITS) | (2 | u64::from(answer)) << shift, Relaxed);
        answer
    }
}
