//! Tells the host when streaming falls behind.

use super::demand::{Demand, Demands};
use crate::pack::State;

/// How far streaming is behind its sources. A cell is *late* while it is to be activated and is not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lag {
    /// No late cell is close to a source.
    #[default]
    None,
    /// One is within half of a source's range, or is not spatial. A game might slow its player down.
    Slow,
    /// One is within a quarter of that range, and the source, the grid or a layer of the cell is blocking.
    /// A game should show a loading screen, or [wait](crate::World::catch_up).
    Blocking,
}

impl Lag {
    /// That of a cell that would be late at this distance from a source that reaches as far as `range`.
    pub(super) fn at(distance: f64, range: f64, is_blocking: bool) -> Self {
        match distance {
            _ if is_blocking && distance <= range / 4.0 => Self::Blocking,
            _ if distance <= range / 2.0 => Self::Slow,
            _ => Self::None,
        }
    }

    pub(super) fn of(demands: &Demands) -> Self {
        let is_late = |it: &&Demand| it.expected() == State::Activated && !it.shown && !it.activation_held;
        demands.iter().filter(is_late).map(|demand| demand.lag).max().unwrap_or_default()
    }
}

/// Lag is judged when a frame's events are over, so a cell that is shown in that frame was never late.
#[derive(Debug, Default)]
pub(super) struct LagReport {
    /// There has been a plan since it was judged.
    pub is_due: bool,
    judged: Lag,
    told: Lag,
}

impl LagReport {
    pub(super) fn end_frame(&mut self, demands: &Demands) {
        if std::mem::take(&mut self.is_due) {
            self.judged = Lag::of(demands);
        }
    }

    pub(super) fn has_news(&self, demands: &Demands) -> bool {
        self.judged != self.told || self.is_due && Lag::of(demands) != self.told
    }

    pub(super) fn take_news(&mut self) -> Option<Lag> {
        (std::mem::replace(&mut self.told, self.judged) != self.judged).then_some(self.judged)
    }
}
