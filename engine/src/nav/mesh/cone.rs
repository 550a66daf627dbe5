//! The length of a taut path through a run of portals, in constant time for each.
//!
//! A cone keeps the last corner that the path has turned at, and the two that narrow the view from there. It is one step of
//! the funnel algorithm, as in Polyanya (Cui, Harabor and Grastien, 2017). Forgetting the corners between can only
//! make it shorter than the truth, and seldom by much.

use glam::Vec2;

#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Cone {
    pub apex: Vec2,
    left: Vec2,
    right: Vec2,
    /// Of getting to the apex.
    cost: f32,
}

/// Whether `point` is left of the line from `from` through `to`.
#[inline]
fn is_left(from: Vec2, to: Vec2, point: Vec2) -> bool {
    (to - from).perp_dot(point - from) > 0.0
}

#[inline]
fn distance(from: Vec2, to: Vec2) -> f32 {
    // The same on every platform, and one instruction where glam's own is a call.
    from.distance_squared(to).sqrt()
}

impl Cone {
    /// One that sees all round.
    #[inline]
    pub(in crate::nav) fn at(point: Vec2, cost: f32) -> Self {
        Self { apex: point, left: point, right: point, cost }
    }

    /// What is left of it beyond a portal. `rate` is the cost of a cell so far.
    #[inline]
    pub(in crate::nav) fn through(&self, [left, right]: [Vec2; 2], rate: f32) -> Self {
        let turned =
            |corner| Self { apex: corner, left, right, cost: self.cost + distance(self.apex, corner) * rate };
        if is_left(self.apex, self.left, right) {
            turned(self.left)
        } else if is_left(self.apex, left, self.right) {
            turned(self.right)
        } else {
            let left = if is_left(self.apex, self.left, left) { self.left } else { left };
            let right = if is_left(self.apex, right, self.right) { self.right } else { right };
            Self { left, right, ..*self }
        }
    }

    /// The last corner on the way to a point beyond its portal, and the cost of getting there.
    #[inline]
    pub(in crate::nav) fn last_corner(
        &self,
        [left, right]: [Vec2; 2],
        point: Vec2,
        rate: f32,
    ) -> (Vec2, f32) {
        let (first, second) = if is_left(self.apex, self.left, point) {
            (self.left, if is_left(self.left, left, point) { left } else { self.left })
        } else if is_left(self.apex, point, self.right) {
            (self.right, if is_left(self.right, point, right) { right } else { self.right })
        } else {
            return (self.apex, self.cost);
        };
        (second, self.cost + (distance(self.apex, first) + distance(first, second)) * rate)
    }

    /// The cost of getting to a point on or beyond the portal that it has last come through.
    #[inline]
    pub(in crate::nav) fn cost_to(&self, portal: [Vec2; 2], point: Vec2, rate: f32) -> f32 {
        let (corner, cost) = self.last_corner(portal, point, rate);
        cost + distance(corner, point) * rate
    }

    /// The least that a path through that portal to any `goal` costs, at a rate of one.
    #[inline]
    pub(in crate::nav) fn bound(&self, portal: [Vec2; 2], goal: Vec2) -> f32 {
        self.cost_to(portal, beyond(portal, goal), 1.0)
    }

    /// Where that path crosses the portal.
    #[inline]
    pub(in crate::nav) fn crossing(&self, portal: [Vec2; 2], goal: Vec2) -> Vec2 {
        let ([left, right], goal) = (portal, beyond(portal, goal));
        let (corner, _) = self.last_corner(portal, goal, 1.0);
        let (way, edge) = (goal - corner, left - right);
        let share = way.perp_dot(corner - right) / way.perp_dot(edge);
        right + edge * if share > 0.0 { share.min(1.0) } else { 0.0 }
    }
}

/// A point, mirrored in a portal's line if it is on the near side: a path to it has to come back.
#[inline]
fn beyond([left, right]: [Vec2; 2], point: Vec2) -> Vec2 {
    let edge = left - right;
    let depth = edge.perp_dot(point - right);
    if depth > 0.0 { point - edge.perp() * (2.0 * depth / edge.length_squared()) } else { point }
}
