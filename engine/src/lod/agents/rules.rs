//! What a host says of a population: the distances of its tiers, and what far agents may cost.

use derive_setters::Setters;

use super::Budget;

/// How finely an agent's time is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is a step of that length")]
#[non_exhaustive]
pub enum Stride {
    Frame,
    Hour,
    Day,
    Week,
}

/// The settings of a population. Distances are in metres from the nearest viewer, in x and z, and may be infinite.
#[derive(Clone, Copy, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct AgentRules {
    /// An agent this close advances in every update. One beyond 1.25 times this does not, and in between they tend
    /// to stay as they were. The default is 150.
    pub near: f64,
    /// One this close advances by the hour. The default is 1,000.
    pub hourly: f64,
    /// One this close advances by the day, and the rest by the week. The default is 10,000.
    pub daily: f64,
    /// What far agents may cost in one update. The default is 1 ms.
    pub budget: Budget,
}

impl Default for AgentRules {
    fn default() -> Self {
        Self {
            near: 150.0,
            hourly: 1e3,
            daily: 1e4,
            budget: Budget::Time(std::time::Duration::from_millis(1)),
        }
    }
}

impl AgentRules {
    pub(super) fn is_ordered(&self) -> bool {
        [0.0, self.near, self.hourly, self.daily].is_sorted()
    }
}
