//! A random point that can be walked to.

use std::f64::consts::TAU;

use glam::DVec2;

use super::Searcher;
use super::surface::ends;
use crate::nav::convex::{area, edges, nearest_along, nearest_on};
use crate::nav::mesh::{FaceId, Filter, Foot};
use crate::nav::{Mesh, Spot};

/// How many points are drawn before one is pulled into the circle.
const TRIES: usize = 64;

impl Searcher {
    /// A point within `radius` of a spot in x and z, chosen evenly over the polygons that can be walked to without leaving
    /// that circle or taking a link. `random` gives numbers from 0 up to 1.
    pub fn random_point(
        &mut self,
        mesh: &Mesh,
        (from, radius): (&Spot, f64),
        filter: &Filter,
        mut random: impl FnMut() -> f64,
    ) -> Option<Spot> {
        let (mesh, marks) = (&*mesh.0, &mut self.search.marks);
        let (start, radius) = (mesh.foot(from)?, radius.max(0.0) / mesh.terms.scale.voxel.x);
        let centre = |face: FaceId| start.point + (mesh.origin(start.face) - mesh.origin(face));
        let outline = |face: FaceId| mesh.patch(face).outline(face.nth);
        marks.clear(mesh.faces);
        marks.set(mesh.number(start.face), 0.0);
        self.faces.clear();
        self.faces.push(start.face);
        let (mut next, mut total) = (0, 0.0);
        while let Some(&face) = self.faces.get(next) {
            // Each is marked with the area of those before it.
            marks.set(mesh.number(face), total as f32);
            (next, total) = (next + 1, total + area(&outline(face)));
            for (portal, beyond) in mesh.portals(face).filter(|(portal, _)| filter.admits(portal.area)) {
                let is_near = nearest_along(ends(portal), centre(face)).distance(centre(face)) <= radius;
                if is_near && marks.get(mesh.number(beyond)).is_infinite() {
                    marks.set(mesh.number(beyond), 0.0);
                    self.faces.push(beyond);
                }
            }
        }
        let draw = || {
            let share = (random() * total) as f32;
            let face =
                self.faces[self.faces.partition_point(|&it| marks.get(mesh.number(it)) <= share).max(1) - 1];
            Foot { face, point: point_in(&outline(face), [(); 3].map(|()| random())) }
        };
        let drawn =
            std::iter::repeat_with(draw).take(TRIES).find(|it| it.point.distance(centre(it.face)) <= radius);
        let foot = drawn.unwrap_or_else(|| {
            // The circle is small beside its polygons.
            let offset = DVec2::from_angle(TAU * random()) * radius * random().sqrt();
            Foot { point: nearest_on(&outline(start.face), start.point + offset), ..start }
        });
        Some(mesh.spot(foot))
    }
}

/// Spreads three even numbers evenly over a polygon.
fn point_in(outline: &[DVec2], [which, across, along]: [f64; 3]) -> DVec2 {
    let mut rest = which * area(outline);
    let holds = |&(from, to): &(DVec2, DVec2)| {
        rest -= area(&[outline[0], from, to]);
        rest < 0.0
    };
    let (from, to) = edges(outline).find(holds).unwrap_or((outline[1], outline[2]));
    nearest_on(outline, outline[0].lerp(from.lerp(to, across), along.sqrt()))
}
