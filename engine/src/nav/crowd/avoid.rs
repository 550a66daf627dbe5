//! The velocity nearest to the one wanted that runs into no one, if everyone chooses the same way.
//!
//! It is ORCA (van den Berg, Guy, Lin and Manocha, 2011): each neighbour rules out a half-plane of velocities. When
//! they cannot all be met, those of the nearest neighbours are.

use glam::DVec2;

/// How many seconds ahead collisions are avoided.
pub(super) const HORIZON: f64 = 1.5;

/// The velocities on the left of a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    point: DVec2,
    /// Of unit length.
    along: DVec2,
}

impl Limit {
    /// That which a neighbour sets, who is at `offset` and `clearance` away when they touch. Each gives way by half.
    pub(super) fn new(offset: DVec2, clearance: f64, [own, other]: [DVec2; 2], step: f64) -> Self {
        let (closing, gap) = (own - other, offset.length_squared() - clearance * clearance);
        // Those that overlap part within the step, but no faster than in a few tenths of a second.
        let time = if gap > 0.0 { HORIZON } else { step.max(0.2) };
        let from_cap = closing - offset / time;
        let towards = from_cap.dot(offset);
        let (along, change) = if gap <= 0.0
            || towards < 0.0 && towards * towards > clearance * clearance * from_cap.length_squared()
        {
            let outwards = from_cap.try_normalize().unwrap_or(-offset.normalize_or(DVec2::X));
            (-outwards.perp(), outwards * (clearance / time - from_cap.length()))
        } else {
            let side = if offset.perp_dot(from_cap) > 0.0 { 1.0 } else { -1.0 };
            let along =
                offset.rotate(DVec2::new(gap.sqrt(), side * clearance)) * (side / offset.length_squared());
            (along, along * closing.dot(along) - closing)
        };
        Self { point: own + change / 2.0, along }
    }

    fn allows(&self, velocity: DVec2) -> bool {
        self.along.perp_dot(velocity - self.point) >= 0.0
    }
}

/// `limits` are those of the nearest neighbours first.
pub(super) fn choose(wanted: DVec2, speed: f64, limits: &[Limit]) -> DVec2 {
    let mut best = wanted;
    for (nth, limit) in limits.iter().enumerate() {
        if !limit.allows(best) {
            match nearest_on(limit, wanted, speed, &limits[..nth]) {
                Some(velocity) => best = velocity,
                None if nth == 0 => return limit.along.perp() * speed,
                None => break,
            }
        }
    }
    best
}

/// The velocity on a limit's line that is nearest to `wanted`, no faster than `speed`, and within the `earlier` limits.
fn nearest_on(limit: &Limit, wanted: DVec2, speed: f64, earlier: &[Limit]) -> Option<DVec2> {
    let middle = -limit.point.dot(limit.along);
    let half =
        Some(middle * middle + speed * speed - limit.point.length_squared()).filter(|&it| it >= 0.0)?.sqrt();
    let (mut first, mut last) = (middle - half, middle + half);
    for other in earlier {
        let (depth, pace) =
            (other.along.perp_dot(limit.point - other.point), other.along.perp_dot(limit.along));
        match pace {
            1e-9.. => first = first.max(-depth / pace),
            ..-1e-9 => last = last.min(-depth / pace),
            _ if depth < 0.0 => return None,
            _ => {}
        }
    }
    (first <= last)
        .then(|| limit.point + limit.along * (wanted - limit.point).dot(limit.along).clamp(first, last))
}
