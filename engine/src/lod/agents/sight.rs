//! How far agents are from the viewers.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::plan::Leg;
use super::{AgentRules, Stride};

/// A rectangle in x and z.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    min: Vec2,
    max: Vec2,
}

impl Area {
    pub(super) const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    /// One that holds a whole leg.
    #[inline]
    pub(super) fn of(leg: &Leg) -> Self {
        let ends = leg
            .trail
            .as_ref()
            .map(|trail| trail.bounds())
            .map_or([leg.from, leg.to.position], |it| [it.min, it.max]);
        let [from, to] = ends.map(|end| end.xz().as_vec2());
        let rounding = from.abs().max(to.abs()) * f32::EPSILON;
        Self { min: from.min(to) - rounding, max: from.max(to) + rounding }
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// Distances are measured from *anchors*, which catch up with the viewers only when one is a sixteenth of the near
/// range behind. Until then no agent at rest can change tier, so none is looked at.
#[derive(Debug)]
pub(super) struct Sight {
    anchors: Vec<DVec2>,
    // All of these are squared.
    slack: f64,
    entry: f64,
    exit: f64,
    hourly: f64,
    daily: f64,
}

impl Sight {
    pub(super) fn new(rules: &AgentRules) -> Self {
        let [slack, entry, exit] =
            [1.0, 17.0, 19.0].map(|sixteenths| (rules.near * sixteenths / 16.0).powi(2));
        Self {
            anchors: Vec::new(),
            slack,
            entry,
            exit,
            hourly: rules.hourly.powi(2),
            daily: rules.daily.powi(2),
        }
    }

    /// Returns whether the anchors have moved.
    pub(super) fn follow(&mut self, viewers: &[DVec3]) -> bool {
        let has_strayed =
            |(anchor, viewer): (&DVec2, &DVec3)| anchor.distance_squared(viewer.xz()) > self.slack;
        let moves = self.anchors.len() != viewers.len() || self.anchors.iter().zip(viewers).any(has_strayed);
        if moves {
            self.anchors.clear();
            self.anchors.extend(viewers.iter().map(|viewer| viewer.xz()));
        }
        moves
    }

    #[inline]
    pub(super) fn is_near(&self, position: DVec3, was_near: bool) -> bool {
        self.squared_distance(position.xz(), position.xz()) <= if was_near { self.exit } else { self.entry }
    }

    /// Whether an agent in the area may come near.
    #[inline]
    pub(super) fn glimpses(&self, area: Area) -> bool {
        self.squared_distance(area.min.as_dvec2(), area.max.as_dvec2()) <= self.entry
    }

    /// The stride of a far agent whose leg is in the area.
    #[inline]
    pub(super) fn stride(&self, area: Area) -> Stride {
        match self.squared_distance(area.min.as_dvec2(), area.max.as_dvec2()) {
            squared if squared <= self.hourly => Stride::Hour,
            squared if squared <= self.daily => Stride::Day,
            _ => Stride::Week,
        }
    }

    #[inline]
    fn squared_distance(&self, min: DVec2, max: DVec2) -> f64 {
        let each = self.anchors.iter().map(|&anchor| (min - anchor).max(anchor - max).max(DVec2::ZERO));
        each.map(DVec2::length_squared).fold(f64::INFINITY, f64::min)
    }
}
