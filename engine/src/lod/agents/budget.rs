//! The share of an update that far agents may take.

use std::time::{Duration, Instant};

/// When an update stops working on far agents. What is left waits, so a budget changes when things are worked out,
/// and never what happens.
///
/// Work comes in *tasks*: one arrival with its meetings, or the plans or the steps that are due among 256 agents.
/// An update always does one, if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// No task starts once this long has passed.
    Time(Duration),
    /// After this many tasks. It reads no clock, so a run can be replayed.
    Tasks(usize),
}

impl Budget {
    /// Everything that is due is done at once.
    pub const UNLIMITED: Self = Self::Tasks(usize::MAX);
}

#[derive(Debug)]
pub(super) struct Meter {
    tasks: usize,
    deadline: Option<Instant>,
    has_begun: bool,
}

impl Meter {
    pub(super) fn start(budget: Budget) -> Self {
        let (tasks, deadline) = match budget {
            Budget::Time(limit) => (usize::MAX, Instant::now().checked_add(limit)),
            Budget::Tasks(tasks) => (tasks.max(1), None),
        };
        Self { tasks, deadline, has_begun: false }
    }

    /// How many more tasks may start.
    #[inline]
    pub(super) fn allowance(&self) -> usize {
        if self.has_begun && self.is_late() { 0 } else { self.tasks }
    }

    #[inline]
    pub(super) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    #[inline]
    pub(super) fn spend(&mut self, tasks: usize) {
        (self.tasks, self.has_begun) = (self.tasks - tasks, self.has_begun || tasks > 0);
    }
}
