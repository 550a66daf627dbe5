//! Rays and moves along the surface of a mesh. Neither takes links, or needs a searcher.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::nav::convex::{edges, nearest_along, nearest_on};
use crate::nav::mesh::{FaceId, Filter, Foot, Portal, Snapshot};
use crate::nav::{Mesh, Spot};

/// The most faces that a move looks at.
const MOVE_FACES: usize = 64;
/// A ray that passes within this many cells of a portal goes through it.
const GRAZE: f64 = 1e-6;

/// Where a ray has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The last point that it reached.
    pub spot: Spot,
    /// The level normal of what stopped it; `None` if it reached its end.
    pub normal: Option<DVec3>,
}

/// The surface. Each of these gives `None` only if its spot is no longer near the mesh, or its end is not finite.
impl Mesh {
    /// Goes straight towards a point's x and z, as far as the first wall, excluded area or missing tile.
    pub fn raycast(&self, from: &Spot, to: impl Into<DVec3>, filter: &Filter) -> Option<Hit> {
        let (mesh, to) = (&*self.0, Some(to.into()).filter(|it| it.is_finite())?);
        let start = mesh.foot(from)?;
        let (origin, mut face, mut reached) = (mesh.origin(start.face), start.face, 0.0);
        let way = mesh.local(face, to) - start.point;
        // A ray through a corner may have to go round it, from face to face, without getting any further.
        let mut here = ArrayVec::<FaceId, MOVE_FACES>::new();
        let (mut next, mut wall) = (0, DVec2::ZERO);
        here.push(face);
        while let Some(&candidate) = here.get(next) {
            next += 1;
            let from = start.point + (origin - mesh.origin(candidate));
            let (exit, edge) = leave(&mesh.patch(candidate).outline(candidate.nth), from, way);
            if exit >= 1.0 {
                return Some(Hit {
                    spot: mesh.spot(Foot { face: candidate, point: from + way }),
                    normal: None,
                });
            }
            if (exit - reached) * way.length() > GRAZE || wall == DVec2::ZERO {
                (face, reached, wall, next) = (candidate, exit.max(reached), edge, 1);
                here.clear();
                here.push(candidate);
            }
            let point = from + way * reached;
            let is_open = |portal: &Portal| {
                filter.admits(portal.area) && nearest_along(ends(portal), point).distance(point) <= GRAZE
            };
            for (_, beyond) in mesh.portals(candidate).filter(|(portal, _)| is_open(portal)) {
                if !here.contains(&beyond) {
                    here.try_push(beyond).ok();
                }
            }
        }
        let point = start.point + (origin - mesh.origin(face)) + way * reached;
        Some(Hit {
            spot: mesh.spot(Foot { face, point }),
            normal: Some(wall.perp().normalize_or_zero().extend(0.0).xzy()),
        })
    }

    /// Moves towards a point's x and z, sliding along walls. It is for a frame's step, and crosses at most 64 polygons.
    pub fn slide(&self, from: &Spot, to: impl Into<DVec3>, filter: &Filter) -> Option<Spot> {
        let to = Some(to.into()).filter(|it| it.is_finite())?;
        Some(self.0.spot(slide(&self.0, self.0.foot(from)?, to, filter)))
    }
}

/// The point nearest to `to` of the faces that are joined to the start within the circle that has the move as its diameter.
fn slide(mesh: &Snapshot, start: Foot, to: DVec3, filter: &Filter) -> Foot {
    let half = (mesh.local(start.face, to) - start.point) / 2.0;
    let (mut faces, mut next, mut best) = (ArrayVec::<_, MOVE_FACES>::new(), 0, (f64::INFINITY, start));
    faces.push(start.face);
    while let Some(&face) = faces.get(next).filter(|_| best.0 > 0.0) {
        next += 1;
        let target = mesh.local(face, to);
        let point = nearest_on(&mesh.patch(face).outline(face.nth), target);
        if point.distance_squared(target) < best.0 {
            best = (point.distance_squared(target), Foot { face, point });
        }
        for (portal, beyond) in mesh.portals(face) {
            let is_near =
                nearest_along(ends(portal), target - half).distance(target - half) <= half.length() + GRAZE;
            if is_near && filter.admits(portal.area) && !faces.contains(&beyond) {
                faces.try_push(beyond).ok();
            }
        }
    }
    best.1
}

pub(super) fn ends(portal: &Portal) -> [DVec2; 2] {
    [portal.left, portal.right].map(DVec2::from)
}

/// The share of `way` at which a ray leaves a polygon, and the edge that it leaves by. It runs on along an edge that it grazes.
fn leave(outline: &[DVec2], from: DVec2, way: DVec2) -> (f64, DVec2) {
    let mut first = (f64::INFINITY, DVec2::ZERO);
    for (start, end) in edges(outline) {
        let (edge, depth) = (end - start, (end - start).perp_dot(from - start));
        let (pace, slack) = (-edge.perp_dot(way), GRAZE / 4.0 * edge.length());
        if pace > slack && pace - depth > slack && depth / pace < first.0 {
            first = (depth / pace, edge);
        }
    }
    first
}
