//! A wedge of the ground plane, and whether it touches a box.

use glam::DVec2;

/// A sector with its apex at the origin, ready for tests.
#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct Wedge {
    facing: DVec2,
    cosine: f64,
    pub edges: [DVec2; 2],
}

impl Wedge {
    /// `angle` is all of it, in degrees. With no direction there is no wedge.
    pub(super) fn new(facing: DVec2, angle: f64) -> Option<Self> {
        let (facing, turn) = (facing.try_normalize()?, DVec2::from_angle(angle.to_radians() / 2.0));
        let edges = [turn, turn * DVec2::new(1.0, -1.0)].map(|turn| turn.rotate(facing));
        Some(Self { facing, cosine: turn.x, edges })
    }

    /// All of its angle, in radians.
    pub(in crate::stream) fn angle(&self) -> f64 {
        2.0 * self.cosine.acos()
    }

    /// Whether the wedge, cut off at `radius`, shares a point with the box from `min` to `max`.
    ///
    /// Of the part of the box inside the wedge, the point nearest the apex is either the nearest of the whole
    /// box, or on an edge of the wedge.
    pub(super) fn touches(&self, min: DVec2, max: DVec2, radius: f64) -> bool {
        let nearest = DVec2::ZERO.max(min).min(max);
        let distance = nearest.length();
        let crosses = |edge: DVec2| {
            // An edge along an axis divides by zero, and infinities put that axis right.
            let (from, to) = ((min - f64::EPSILON) / edge, (max + f64::EPSILON) / edge);
            from.min(to).max_element().max(0.0) <= from.max(to).min_element().min(radius)
        };
        distance <= radius
            && (nearest.dot(self.facing) >= distance * self.cosine || self.edges.into_iter().any(crosses))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wedge_touches_a_box_exactly_when_it_holds_a_point_of_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut between = |low: i32, high: i32| f64::from(rng.i32(low..=high));
        for _ in 0..3000 {
            let facing = DVec2::from_angle((15.0 * between(0, 23)).to_radians());
            let (angle, min) = (30.0 * between(1, 12), DVec2::new(between(-120, 120), between(-120, 120)));
            let size = DVec2::new(between(0, 60), between(0, 60));
            let wedge = Wedge::new(facing, angle).unwrap();
            // The least distance from the wedge, near enough, over a lattice of the box's points.
            let outside = |point: DVec2| {
                let turn = if point == DVec2::ZERO { 0.0 } else { facing.angle_to(point).abs() };
                let beside = (turn - angle.to_radians() / 2.0).min(1.5).sin() * point.length();
                beside.max(point.length() - 100.0)
            };
            let lattice =
                (0..31 * 31).map(|at| min + size * DVec2::new(f64::from(at % 31), f64::from(at / 31)) / 30.0);
            let least = lattice.map(outside).fold(f64::MAX, f64::min);
            let touches = wedge.touches(min, min + size, 100.0);
            assert!(if touches { least < 2.0 } else { least > -1e-9 }, "{facing} {angle} {min} {size}");
        }
    }
}
