//! Proves that one set of triangles lies within a distance of another: a one-sided Hausdorff bound.
//!
//! Distance from a triangle is convex, so a piece whose three corners are near one triangle is near it
//! everywhere. A piece that no single triangle covers is halved and tried again. The answer errs only
//! towards "no".

use std::ops::Range;

use glam::{Vec3, Vec3A};

type Triangle = [Vec3; 3];

/// The most triangles in a leaf.
const LEAF: usize = 4;
/// A proof gives up after this many pieces for each triangle, and a fixed number more.
const PIECES_PER_TRIANGLE: usize = 64;
const SPARE_PIECES: usize = 1 << 20;

/// Triangles under a tree of boxes. Each node halves its range, and its children are `2n` and `2n + 1`.
pub(super) struct Surface {
    triangles: Vec<Triangle>,
    boxes: Vec<(Vec3, Vec3)>,
}

impl Surface {
    pub(super) fn new(positions: &[Vec3], indices: &[u32]) -> Self {
        let triangles = Vec::from_iter(triangles(positions, indices));
        let nodes = 2 * triangles.len().div_ceil(LEAF).next_power_of_two();
        let mut surface = Self { triangles, boxes: vec![Default::default(); nodes] };
        surface.split(1, 0..surface.triangles.len());
        surface
    }

    fn split(&mut self, node: usize, range: Range<usize>) {
        let own = &mut self.triangles[range.clone()];
        let grow = |(low, high): (Vec3, Vec3), &corner: &Vec3| (low.min(corner), high.max(corner));
        let (low, high) = own.as_flattened().iter().fold((Vec3::MAX, Vec3::MIN), grow);
        self.boxes[node] = (low, high);
        if own.len() > LEAF {
            let (axis, half) = ((high - low).max_position(), own.len() / 2);
            let middle = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
            own.select_nth_unstable_by(half, |one, other| middle(one).total_cmp(&middle(other)));
            self.split(2 * node, range.start..range.start + half);
            self.split(2 * node + 1, range.start + half..range.end);
        }
    }

    /// For each triangle of `indices`, whether every point of it is within `limit` of this surface.
    pub(super) fn holds(
        &self,
        limit: f32,
        positions: &[Vec3],
        indices: &[u32],
    ) -> impl Iterator<Item = bool> {
        let mut allowance = SPARE_PIECES + PIECES_PER_TRIANGLE * (self.triangles.len() + indices.len() / 3);
        let (squared, mut pieces, mut last) = (limit * limit, Vec::new(), None);
        triangles(positions, indices).map(move |triangle| {
            pieces.clear();
            pieces.push(triangle);
            while let Some(mut piece) = pieces.pop() {
                // Neighbouring pieces are mostly covered by the same triangle.
                let cover = last.filter(|last| covers(last, &piece, squared));
                if let Some(cover) = cover.or_else(|| self.cover(&piece, squared)) {
                    last = Some(cover);
                    continue;
                }
                let side = |at: usize| piece[at].distance_squared(piece[(at + 1) % 3]);
                let longest = (0..3).max_by(|&one, &other| side(one).total_cmp(&side(other))).unwrap_or(0);
                if side(longest) <= squared / 64.0 || allowance == 0 {
                    return false;
                }
                allowance -= 1;
                piece.rotate_left(longest);
                let [a, b, c] = piece;
                pieces.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
            }
            true
        })
    }

    /// A triangle that is near all the corners of `piece`.
    fn cover(&self, piece: &Triangle, squared: f32) -> Option<Triangle> {
        self.search(1, 0..self.triangles.len(), piece, squared)
    }

    fn search(&self, node: usize, range: Range<usize>, piece: &Triangle, squared: f32) -> Option<Triangle> {
        let (low, high) = self.boxes[node];
        if is_beyond(low, high, piece, squared) {
            return None;
        }
        if range.len() <= LEAF {
            return self.triangles[range].iter().copied().find(|triangle| covers(triangle, piece, squared));
        }
        let middle = range.start + range.len() / 2;
        self.search(2 * node, range.start..middle, piece, squared)
            .or_else(|| self.search(2 * node + 1, middle..range.end, piece, squared))
    }
}

/// About how far apart two surfaces, each of positions and indices, are at most: no less than they are, nor than
/// `least`.
pub(crate) fn gap(one: (&[Vec3], &[u32]), other: (&[Vec3], &[u32]), least: f32) -> f32 {
    const STEP: f32 = 1.2;
    let [first, second] = [one, other].map(|(positions, indices)| Surface::new(positions, indices));
    let ((low, high), (other_low, other_high)) = (first.boxes[1], second.boxes[1]);
    let widest = low.min(other_low).distance(high.max(other_high)).min(f32::MAX);
    let limits = std::iter::successors(Some(least.max(f32::MIN_POSITIVE)), |limit| Some(limit * STEP));
    let limits = Vec::from_iter(limits.take_while(|&limit| limit < widest));
    let is_within = |limit| {
        first.holds(limit, other.0, other.1).chain(second.holds(limit, one.0, one.1)).all(|holds| holds)
    };
    limits.get(limits.partition_point(|&limit| !is_within(limit))).copied().unwrap_or(widest.max(least))
}

fn triangles(positions: &[Vec3], indices: &[u32]) -> impl Iterator<Item = Triangle> {
    indices.as_chunks().0.iter().map(|corners| corners.map(|at: u32| positions[at as usize]))
}

/// Whether some corner of `piece` is too far from a box for anything in it to cover the piece.
fn is_beyond(low: Vec3, high: Vec3, piece: &Triangle, squared: f32) -> bool {
    let [low, high] = [low, high].map(Vec3A::from);
    let gaps = piece.map(Vec3A::from).map(|corner| corner.max(low).min(high).distance_squared(corner));
    Vec3A::from(gaps).max_element() > squared
}

fn covers(triangle @ &[a, b, c]: &Triangle, piece: &Triangle, squared: f32) -> bool {
    !is_beyond(a.min(b).min(c), a.max(b).max(c), piece, squared)
        && piece.iter().all(|&corner| distance_squared(corner, triangle) <= squared)
}

fn distance_squared(point: Vec3, &[a, b, c]: &Triangle) -> f32 {
    let (normal, sides) = ((b - a).cross(c - a), [(a, b - a), (b, c - b), (c, a - c)]);
    if sides.iter().all(|&(from, side)| side.cross(point - from).dot(normal) > 0.0) {
        let height = normal.dot(point - a);
        return height * height / normal.length_squared();
    }
    let to_side = |(from, side): (Vec3, Vec3)| {
        let along = (point - from).dot(side) / side.length_squared().max(f32::MIN_POSITIVE);
        point.distance_squared(from + side * along.clamp(0.0, 1.0))
    };
    sides.into_iter().map(to_side).fold(f32::INFINITY, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_under_the_middle_of_a_triangle_is_found() {
        let points = [Vec3::ZERO, Vec3::X * 30.0, Vec3::Z * 30.0, Vec3::new(10.0, 2.0, 10.0)];
        let (floor, tent) = (&[0, 1, 2], &[0, 1, 3, 1, 2, 3, 2, 0, 3]);
        let is_within = |indices: &[u32], limit, other: &[u32]| {
            Surface::new(&points, other).holds(limit, &points, indices).all(|holds| holds)
        };
        // Every corner of the floor is on the tent, and its middle is about 1.96 from it.
        assert!(!is_within(floor, 1.9, tent) && is_within(floor, 2.2, tent));
        assert!(!is_within(tent, 1.99, floor) && is_within(tent, 2.01, floor));
        assert!(!is_within(floor, 100.0, &[]));
    }
}
