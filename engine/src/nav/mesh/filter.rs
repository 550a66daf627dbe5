//! What each area costs, and which may not be entered.

use crate::nav::NavError;
use crate::nav::error::check_positive;
use crate::pack::{AreaId, NavSettings};

/// The costs of areas for one query. [`Mesh::filter`](super::Mesh::filter) gives those of the settings to start from.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    costs: [f32; NavSettings::MAX_AREAS],
    /// How many the settings have. The rest cost what the first does.
    declared: usize,
    /// As multiples of the cheapest, so that a straight line never overestimates.
    rates: [f32; NavSettings::MAX_AREAS],
}

impl Filter {
    pub(in crate::nav) fn of(settings: &NavSettings) -> Self {
        let cost = |area: usize| settings.areas.get(area).unwrap_or(&settings.areas[0]).cost as f32;
        Self { costs: std::array::from_fn(cost), declared: settings.areas.len(), rates: [1.0; _] }.rated()
    }

    /// Sets what a metre of an area counts as.
    pub fn cost(self, area: AreaId, cost: f64) -> Result<Self, NavError> {
        Ok(self.with(area, check_positive("a cost", cost)?.clamp(1e-3, 1e3) as f32))
    }

    /// Keeps paths out of an area, and off its links. One that starts in it may still leave.
    #[must_use]
    pub fn exclude(self, area: AreaId) -> Self {
        self.with(area, f32::INFINITY)
    }

    fn with(mut self, area: AreaId, cost: f32) -> Self {
        self.costs[usize::from(area.0) % NavSettings::MAX_AREAS] = cost;
        self.rated()
    }

    fn rated(self) -> Self {
        let cheapest = self.costs[..self.declared].iter().copied().fold(f32::MAX, f32::min);
        Self { rates: self.costs.map(|cost| (cost / cheapest).max(1.0)), ..self }
    }

    /// At least one, and infinite if the area is excluded.
    #[inline]
    pub(in crate::nav) fn rate(&self, area: AreaId) -> f32 {
        self.rates[usize::from(area.0) % NavSettings::MAX_AREAS]
    }

    #[inline]
    pub(in crate::nav) fn admits(&self, area: AreaId) -> bool {
        self.rate(area).is_finite()
    }
}
