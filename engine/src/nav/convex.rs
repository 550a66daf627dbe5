//! Points, segments and convex polygons in x and z. A polygon is on the left of its edges.

use glam::DVec2;

/// Each corner with the next.
#[inline]
pub(super) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    let nexts = corners.iter().skip(1).chain(corners.first());
    corners.iter().copied().zip(nexts.copied())
}

/// The point of a segment that is nearest to `point`.
#[inline]
pub(super) fn nearest_along([from, to]: [DVec2; 2], point: DVec2) -> DVec2 {
    let (edge, along) = (to - from, (to - from).dot(point - from));
    if along <= 0.0 {
        from
    } else if along >= edge.length_squared() {
        to
    } else {
        from + edge * (along / edge.length_squared())
    }
}

/// The point of a polygon that is nearest to `point`: itself, if that is inside.
#[inline]
pub(super) fn nearest_on(corners: &[DVec2], point: DVec2) -> DVec2 {
    let (mut best, mut least) = (point, f64::INFINITY);
    let mut from = corners[corners.len() - 1];
    for &to in corners {
        if (to - from).perp_dot(point - from) < 0.0 {
            let nearest = nearest_along([from, to], point);
            if nearest.distance_squared(point) < least {
                (best, least) = (nearest, nearest.distance_squared(point));
            }
        }
        from = to;
    }
    best
}

pub(super) fn area(corners: &[DVec2]) -> f64 {
    edges(corners).map(|(from, to)| (from - corners[0]).perp_dot(to - corners[0])).sum::<f64>() / 2.0
}
