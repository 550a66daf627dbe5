//! Where a source judges detail from.
//!
//! It has a ladder of anchors, and each catches up with the source only when it is its own slack behind. A level
//! of detail is judged from the anchor whose slack is up to a quarter of the level's range. So pacing changes
//! nothing at any distance, and what is wanted follows the source's path alone, and never what has loaded when.

use glam::{DAffine3, DVec3};

use crate::pack::Bounds;

/// In metres. It doubles from each anchor to the next.
const LEAST_SLACK: f64 = 0.5;
const ANCHORS: usize = 10;

#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct Gaze([DVec3; ANCHORS]);

fn slack(anchor: usize) -> f64 {
    LEAST_SLACK * f64::from(1 << anchor)
}

impl Gaze {
    pub(super) fn at(position: DVec3) -> Self {
        Self([position; ANCHORS])
    }

    /// Returns whether any anchor has moved.
    pub(super) fn follow(&mut self, position: DVec3) -> bool {
        let behind = self
            .0
            .iter_mut()
            .enumerate()
            .filter(|(nth, it)| it.distance_squared(position) > slack(*nth).powi(2));
        behind.map(|(_, anchor)| *anchor = position).count() > 0
    }

    pub(in crate::stream) fn transformed(self, by: &DAffine3) -> Self {
        Self(self.0.map(|anchor| by.transform_point3(anchor)))
    }

    /// How far off `bounds` are, from 0 to 1, if what lies within `range` is to be seen. That holds whenever the
    /// source is within `range` of them, and never from beyond half as far again and a metre.
    pub(in crate::stream) fn remoteness(&self, bounds: &Bounds, range: f64) -> Option<f32> {
        let anchor = (((range / 4.0 / LEAST_SLACK) as u64).max(1).ilog2() as usize).min(ANCHORS - 1);
        Some((distance(self.0[anchor], bounds) / (range + slack(anchor))) as f32)
            .filter(|&share| share <= 1.0)
    }

    /// No [`Self::remoteness`] is found within `bounds` for a range shorter than this.
    pub(in crate::stream) fn least_range(&self, bounds: &Bounds) -> f64 {
        (distance(self.0[0], bounds) - 3.0 * LEAST_SLACK) / 1.5
    }
}

fn distance(point: DVec3, bounds: &Bounds) -> f64 {
    (bounds.min - point).max(point - bounds.max).max(DVec3::ZERO).length()
}
