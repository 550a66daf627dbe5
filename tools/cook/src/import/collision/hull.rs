//! Convex hulls, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).
//!
//! Points are snapped to a lattice on which every test is exact in `i64`, so no input can make the faces
//! disagree, and every machine gives the same hull. The farthest point is always added next, and the corners are
//! limited, so the time is linear in the points.

use foldhash::HashSet;
use glam::{DVec3, I64Vec3, Vec3};

/// What physics engines take in one hull.
const MAX_CORNERS: usize = 255;
/// Steps of the lattice along the longest side. A determinant of differences twice as long stays below 2⁶³.
const STEPS: i64 = 1 << 19;

struct Face {
    corners: [u32; 3],
    normal: I64Vec3,
    /// The normal's product with any point of the face.
    level: i64,
    /// The points that it was the first to see, and the farthest of them with its distance.
    outside: Vec<u32>,
    farthest: Option<(u32, f64)>,
}

impl Face {
    fn new(corners: [u32; 3], points: &[I64Vec3]) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        let normal = (b - a).cross(c - a);
        Self { corners, normal, level: normal.dot(a), outside: Vec::new(), farthest: None }
    }

    fn height(&self, point: I64Vec3) -> i64 {
        self.normal.dot(point) - self.level
    }

    fn edges(&self) -> [(u32, u32); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }
}

/// The faces of the hull of finite `positions`, counter-clockwise from outside. Points in one plane give both sides
/// of a polygon, and points on one line give nothing.
pub(super) fn hull(positions: &[Vec3]) -> Vec<[u32; 3]> {
    let mut points = snap(positions);
    let Some([a, b, c]) = first_triangle(&points) else { return Vec::new() };
    let base = Face::new([a, b, c], &points);
    let mut d = best(&points, |point| base.height(point).abs());
    let is_flat = base.height(points[d as usize]) == 0;
    if is_flat {
        // The polygon is the base of a pyramid.
        d = points.len() as u32;
        points.push(points[a as usize] + I64Vec3::AXES[base.normal.abs().max_position()] * STEPS);
    }
    let (b, c) = if base.height(points[d as usize]) > 0 { (c, b) } else { (b, c) };
    let mut faces = Vec::from([[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(|it| Face::new(it, &points)));
    assign(0..points.len() as u32, &mut faces, &points);

    for _ in 4..MAX_CORNERS {
        let farthest =
            faces.iter().filter_map(|face| face.farthest).max_by(|one, other| one.1.total_cmp(&other.1));
        let Some((eye, _)) = farthest else { break };
        let seen = Vec::from_iter(faces.extract_if(.., |face| face.height(points[eye as usize]) > 0));
        let edges: HashSet<_> = seen.iter().flat_map(Face::edges).collect();
        let horizon = seen.iter().flat_map(Face::edges).filter(|&(from, to)| !edges.contains(&(to, from)));
        let kept = faces.len();
        faces.extend(horizon.map(|(from, to)| Face::new([from, to, eye], &points)));
        assign(seen.into_iter().flat_map(|face| face.outside), &mut faces[kept..], &points);
    }
    let faces = faces.into_iter().map(|face| face.corners);
    if is_flat {
        faces.filter(|corners| !corners.contains(&d)).flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]).collect()
    } else {
        faces.collect()
    }
}

fn snap(positions: &[Vec3]) -> Vec<I64Vec3> {
    let all = || positions.iter().map(|position| position.as_dvec3());
    let (min, max) = (all().fold(DVec3::INFINITY, DVec3::min), all().fold(DVec3::NEG_INFINITY, DVec3::max));
    let side = (max - min).max_element().max(f64::MIN_POSITIVE);
    all().map(|position| ((position - min) / side * STEPS as f64).round().as_i64vec3()).collect()
}

/// Three corners that lie far apart, unless all the points are on one line.
fn first_triangle(points: &[I64Vec3]) -> Option<[u32; 3]> {
    let start = *points.first()?;
    let a = best(points, |point| point.distance_squared(start));
    let origin = points[a as usize];
    let b = best(points, |point| point.distance_squared(origin));
    let area = |point: I64Vec3| (points[b as usize] - origin).cross(point - origin).abs().element_sum();
    let c = best(points, area);
    (area(points[c as usize]) > 0).then_some([a, b, c])
}

/// Ties go to the last point in lexicographic order, so that a convex score always picks a corner.
fn best(points: &[I64Vec3], score: impl Fn(I64Vec3) -> i64) -> u32 {
    (0..).zip(points).max_by_key(|&(_, &point)| (score(point), point.to_array())).map_or(0, |(at, _)| at)
}

/// Gives each of `candidates` to the first face that sees it. The others are inside.
fn assign(candidates: impl Iterator<Item = u32>, faces: &mut [Face], points: &[I64Vec3]) {
    for candidate in candidates {
        if let Some(face) = faces.iter_mut().find(|face| face.height(points[candidate as usize]) > 0) {
            face.outside.push(candidate);
        }
    }
    for face in faces {
        let rank = |&&at: &&u32| (face.height(points[at as usize]), points[at as usize].to_array());
        let distance = |at: u32| face.height(points[at as usize]) as f64 / face.normal.as_dvec3().length();
        face.farthest = face.outside.iter().max_by_key(rank).map(|&at| (at, distance(at)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole coordinates give repeated, collinear and coplanar points at every turn.
    #[test]
    fn a_hull_is_closed_and_holds_every_point() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let sides = [(); 3].map(|()| [0, 1, 2, 4][random.usize(..4)]);
            let count = random.usize(..30);
            let points =
                Vec::from_iter((0..count).map(|_| Vec3::from(sides.map(|it| f32::from(random.u8(..=it))))));
            let (faces, snapped) = (hull(&points), snap(&points));
            assert_eq!(faces.is_empty(), first_triangle(&snapped).is_none());
            let edges = Vec::from_iter(faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]));
            assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))), "{points:?}");
            for face in faces.iter().map(|&corners| Face::new(corners, &snapped)) {
                assert!(
                    face.normal != I64Vec3::ZERO && snapped.iter().all(|&it| face.height(it) <= 0),
                    "{points:?}"
                );
            }
        }
    }

    #[test]
    fn a_flat_hull_is_both_sides_of_its_polygon() {
        let grid = Vec::from_iter((0..25_u8).map(|at| Vec3::new(f32::from(at % 5), 7.0, f32::from(at / 5))));
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|at| grid[at as usize]);
            (b - a).cross(c - a).length() / 2.0
        };
        assert_eq!(hull(&grid).iter().map(area).sum::<f32>(), 32.0);
    }

    #[test]
    fn a_sphere_keeps_to_the_limit_and_near_its_surface() {
        let mut random = fastrand::Rng::with_seed(1);
        let points =
            Vec::from_iter((0..5000).map(|_| Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize()));
        let faces = hull(&points);
        assert_eq!(HashSet::from_iter(faces.as_flattened()).len(), MAX_CORNERS);
        for [a, b, c] in faces.iter().map(|corners| corners.map(|at| points[at as usize])) {
            assert!((b - a).cross(c - a).normalize().dot(a) > 0.97);
        }
    }
}
