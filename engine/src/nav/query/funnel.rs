//! Pulls a path taut through its portals (Lee and Preparata, 1984). Corners are whole numbers, so a tie is exact.

use glam::DVec2;

/// A turn by less than this many square cells is the rounding of a path's ends.
const STRAIGHT: f64 = 1e-4;

/// Shows `corner` each point between `start` and `end` at which the shortest path turns, and the portal that it is on.
///
/// `portal` gives the left and right ends of each of `count`.
#[inline]
pub(super) fn pull(
    [start, end]: [DVec2; 2],
    count: usize,
    portal: impl Fn(usize) -> [DVec2; 2],
    mut corner: impl FnMut(usize, DVec2),
) {
    // Each side is a point, and the portal that it is on.
    let (mut apex, mut left, mut right, mut next) = (start, (start, 0), (start, 0), 0);
    while next <= count {
        let [new_left, new_right] = if next < count { portal(next) } else { [end; 2] };
        let turn = |side: DVec2, point: DVec2| {
            Some((side - apex).perp_dot(point - apex)).filter(|it| it.abs() > STRAIGHT).unwrap_or(0.0)
        };
        // A path that is on a portal has passed it, and the view from there is no narrower.
        let is_passed = turn(new_right, new_left) == 0.0 && (new_left - apex).dot(new_right - apex) <= 0.0;
        let hidden_by = match () {
            _ if is_passed && next < count => {
                (left, right) = ((apex, next), (apex, next));
                None
            }
            _ if turn(left.0, new_right) > 0.0 && turn(right.0, new_right) >= 0.0 => Some(left),
            _ if turn(right.0, new_left) < 0.0 && turn(left.0, new_left) <= 0.0 => Some(right),
            _ => {
                right = if turn(right.0, new_right) >= 0.0 { (new_right, next) } else { right };
                left = if turn(left.0, new_left) <= 0.0 { (new_left, next) } else { left };
                None
            }
        };
        if let Some(side) = hidden_by {
            corner(side.1, side.0);
            (apex, left, right, next) = (side.0, side, side, side.1);
        }
        next += 1;
    }
}
