//! Convex things that are put in the way while a game runs.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::NavError;
use super::convex::edges;
use super::error::check_point;
use crate::pack::Bounds;

/// The sides of a cylinder.
const FACETS: u32 = 16;

/// A convex solid that no one walks through or stands on. Agents keep their radius from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// Those of its top and bottom are enough, as each column is filled between them.
    pub(super) triangles: Vec<[DVec3; 3]>,
}

impl Obstacle {
    /// A box that reaches `half_size` to each side of the origin of `transform`.
    pub fn cuboid(transform: DAffine3, half_size: impl Into<DVec3>) -> Result<Self, NavError> {
        let half_size = half_size.into();
        let corner =
            |bits: u32| DVec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), half_size, -half_size);
        let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self::convex(triangles.map(|corners| corners.map(|bits| transform.transform_point3(corner(bits)))))
    }

    /// An upright cylinder that stands on `base`.
    pub fn cylinder(base: impl Into<DVec3>, radius: f64, height: f64) -> Result<Self, NavError> {
        let (base, step) = (base.into(), TAU / f64::from(FACETS));
        let outer = radius / libm::cos(step / 2.0);
        let outline = (0..FACETS).map(|nth| base.xz() + DVec2::from_angle(step * f64::from(nth)) * outer);
        Self::prism(&Vec::from_iter(outline), base.y, base.y + height)
    }

    /// An upright prism on a convex outline in x and z, which may go round either way.
    pub fn prism(outline: &[DVec2], bottom: f64, top: f64) -> Result<Self, NavError> {
        let sides = Vec::from_iter(edges(outline).filter_map(|(from, to)| (to - from).try_normalize()));
        let turns = edges(&sides).map(|(before, after)| before.angle_to(after).abs());
        // Those of a convex outline add up to one circle, and any other's to more.
        if turns.sum::<f64>() > TAU + 0.01 {
            return Err(NavError::Concave);
        }
        let fan = outline.windows(2).map(|edge| [outline[0], edge[0], edge[1]]);
        Self::convex(fan.flat_map(|corners| [bottom, top].map(|y| corners.map(|it| it.extend(y).xzy()))))
    }

    /// Any convex solid, from the triangles of its surface.
    pub fn convex(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Result<Self, NavError> {
        let triangles = Vec::from_iter(triangles);
        triangles.as_flattened().iter().try_for_each(|&corner| check_point(corner).map(drop))?;
        Ok(Self { triangles })
    }

    /// The box around it.
    pub fn bounds(&self) -> Bounds {
        self.triangles.as_flattened().iter().copied().map(Bounds::point).collect()
    }
}
