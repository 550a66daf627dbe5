//! The share of a frame that events may take.

use std::time::{Duration, Instant};

/// When [`World::next_event`](super::World::next_event) stops until the next update.
/// It always gives at least one event a frame, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// Once this long has passed since the frame's first event, the host's own work included.
    Time(Duration),
    /// After this many events. It reads no clock, so a run can be replayed.
    Events(usize),
}

#[derive(Debug)]
pub(super) struct Pacer {
    pace: Pace,
    taken: usize,
    began: Option<Instant>,
}

impl Pacer {
    pub(super) fn new(pace: Pace) -> Self {
        Self { pace, taken: 0, began: None }
    }

    pub(super) fn begin_frame(&mut self) {
        *self = Self::new(self.pace);
    }

    /// Whether the frame's share is.
    pub(super) fn is_spent(&self) -> bool {
        match self.pace {
            Pace::Time(limit) => self.began.is_some_and(|began| began.elapsed() >= limit),
            Pace::Events(limit) => self.taken >= limit.max(1),
        }
    }

    /// Notes that an event has been taken.
    pub(super) fn count(&mut self) {
        self.taken += 1;
        if matches!(self.pace, Pace::Time(_)) {
            self.began.get_or_insert_with(Instant::now);
        }
    }
}
