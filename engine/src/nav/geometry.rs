//! What a mesh is baked from.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec3};

use super::error::check_point;
use super::scale::squares;
use super::{NavError, Obstacle};
use crate::pack::{Bounds, Collider, ColliderShape, Heightfield, Surface};

/// Triangles, solids and heightfields in the world's space. The order in which they are added changes nothing.
#[derive(Clone, Debug)]
pub struct Geometry<'a> {
    pub(super) region: Bounds,
    pub(super) triangles: Vec<Triangle>,
    pub(super) pieces: Vec<Piece<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    pub corners: [DVec3; 3],
    /// The cosine of its slope, which is negative if it faces down.
    pub flatness: f32,
    pub surface: Surface,
}

#[derive(Clone, Debug)]
pub(super) enum Piece<'a> {
    /// Triangles that each stand alone.
    Loose(Range<usize>),
    /// Those of a convex solid, which is filled.
    Solid(Range<usize>, Bounds),
    /// With the offset that it is moved by.
    Ground(Heightfield<'a>, DVec3, Surface),
}

impl Triangle {
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let [a, b, c] = self.corners;
        Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
    }
}

impl Default for Geometry<'_> {
    fn default() -> Self {
        Self::within(Bounds::around(DVec3::ZERO, DVec3::INFINITY))
    }
}

impl<'a> Geometry<'a> {
    /// One that keeps only what overlaps a box in x and z. [`Scale::with_margin`](super::Scale::with_margin) gives the
    /// box that some tiles need.
    pub fn within(region: Bounds) -> Self {
        Self { region, triangles: Vec::new(), pieces: Vec::new() }
    }

    /// Whether it would keep anything within a box.
    #[inline]
    pub fn wants(&self, bounds: Bounds) -> bool {
        self.region.overlaps_in_plan(&bounds)
    }

    /// Adds triangles that are anticlockwise from the front. Only those that face up can be floors.
    pub fn add_triangles(
        &mut self,
        positions: &[Vec3],
        triangles: &[[u32; 3]],
        transform: &DAffine3,
        surface: Surface,
    ) -> Result<(), NavError> {
        let range = self.place(positions, triangles, (transform, surface), false)?;
        self.pieces.push(Piece::Loose(range));
        Ok(())
    }

    /// Adds a collider. A box or a hull is solid, so it holds no floor.
    pub fn add_collider(
        &mut self,
        collider: Collider<'_>,
        transform: &DAffine3,
        surface: Surface,
    ) -> Result<(), NavError> {
        let (bounds, is_solid) =
            (collider.bounds().transformed(transform), collider.shape() != ColliderShape::Mesh);
        if self.wants(bounds) {
            let range =
                self.place(collider.positions(), collider.triangles(), (transform, surface), is_solid)?;
            self.pieces.push(if is_solid { Piece::Solid(range, bounds) } else { Piece::Loose(range) });
        }
        Ok(())
    }

    /// Adds terrain. It is sampled directly if `transform` only moves it, and otherwise as triangles.
    pub fn add_heightfield(
        &mut self,
        ground: Heightfield<'a>,
        transform: &DAffine3,
        surface: Surface,
    ) -> Result<(), NavError> {
        let bounds = ground.extent().transformed(transform);
        [bounds.min, bounds.max].into_iter().try_for_each(|corner| check_point(corner).map(drop))?;
        if surface == Surface::Ignored || !self.wants(bounds) {
            return Ok(());
        }
        if transform.matrix3 == DMat3::IDENTITY {
            self.pieces.push(Piece::Ground(ground, transform.translation, surface));
            return Ok(());
        }
        let (start, is_mirrored) = (self.triangles.len(), transform.matrix3.determinant() < 0.0);
        for first in squares(glam::IVec2::ZERO, ground.lattice().size.as_ivec2() - 2) {
            let [a, b, c, d] = [UVec2::ZERO, UVec2::Y, UVec2::ONE, UVec2::X]
                .map(|corner| transform.transform_point3(ground.vertex(first.as_uvec2() + corner)));
            [[a, b, c], [a, c, d]].into_iter().for_each(|it| self.push(it, is_mirrored, surface, false));
        }
        self.pieces.push(Piece::Loose(start..self.triangles.len()));
        Ok(())
    }

    /// Adds an obstacle.
    pub fn add_obstacle(&mut self, obstacle: &Obstacle) {
        let (start, bounds) = (self.triangles.len(), obstacle.bounds());
        if self.wants(bounds) {
            obstacle.triangles.iter().for_each(|&it| self.push(it, false, Surface::Blocking, true));
            self.pieces.push(Piece::Solid(start..self.triangles.len(), bounds));
        }
    }

    /// Adds all that another has.
    pub fn extend(&mut self, other: &Self) {
        let shift =
            |range: &Range<usize>| range.start + self.triangles.len()..range.end + self.triangles.len();
        self.pieces.extend(other.pieces.iter().map(|piece| match piece {
            Piece::Loose(range) => Piece::Loose(shift(range)),
            Piece::Solid(range, bounds) => Piece::Solid(shift(range), *bounds),
            Piece::Ground(..) => piece.clone(),
        }));
        self.triangles.extend(&other.triangles);
    }

    fn place(
        &mut self,
        positions: &[Vec3],
        triangles: &[[u32; 3]],
        (transform, surface): (&DAffine3, Surface),
        is_solid: bool,
    ) -> Result<Range<usize>, NavError> {
        if let Some(&index) =
            triangles.as_flattened().iter().max().filter(|&&it| it as usize >= positions.len())
        {
            return Err(NavError::Index { index, positions: positions.len() });
        }
        let placed =
            Vec::from_iter(positions.iter().map(|&position| transform.transform_point3(position.into())));
        placed.iter().try_for_each(|&point| check_point(point).map(drop))?;
        let start = self.triangles.len();
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        for corners in triangles.iter().filter(|_| surface != Surface::Ignored) {
            self.push(corners.map(|index| placed[index as usize]), is_mirrored, surface, is_solid);
        }
        Ok(start..self.triangles.len())
    }

    #[inline]
    fn push(&mut self, corners: [DVec3; 3], is_mirrored: bool, surface: Surface, is_solid: bool) {
        let triangle = Triangle { corners, flatness: 0.0, surface };
        if is_solid || self.wants(triangle.bounds()) {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            let flatness =
                (normal.y / normal.length_squared().sqrt()) as f32 * if is_mirrored { -1.0 } else { 1.0 };
            // One with no area has no slope, and is in no one's way.
            self.triangles.extend(flatness.is_finite().then_some(Triangle { flatness, ..triangle }));
        }
    }
}
