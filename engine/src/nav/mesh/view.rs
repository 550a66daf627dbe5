//! A mesh's polygons and links, for drawing and export.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use super::{FaceId, Foot, LinkId, Mesh, Snapshot};
use crate::nav::Tile;
use crate::nav::convex::edges;
use crate::nav::tile::{Across, MAX_CORNERS};
use crate::pack::AreaId;

/// One convex polygon of a mesh.
#[derive(Clone, Copy, Debug)]
pub struct PolygonView<'a> {
    mesh: &'a Snapshot,
    face: FaceId,
}

impl<'a> PolygonView<'a> {
    /// The area that it is in.
    pub fn area(&self) -> AreaId {
        self.mesh.face(self.face).area
    }

    /// A number that it shares with the polygons that it is joined to, by any way.
    pub fn island(&self) -> u32 {
        self.mesh.label(self.face)
    }

    /// The ends of each edge, anticlockwise from above, and whether it is a wall.
    pub fn edges(self) -> impl Iterator<Item = ([DVec3; 2], bool)> + use<'a> {
        let (seat, polygon) = self.mesh.patch(self.face).seat_of(self.face.nth);
        let corners = seat.tile.corners(polygon);
        let at = move |point: DVec2| {
            self.mesh.position(Foot { face: self.face, point: point + seat.origin.as_dvec2() })
        };
        let edges = ArrayVec::<_, MAX_CORNERS>::from_iter(edges(corners));
        edges
            .into_iter()
            .rev()
            .map(move |(from, to)| ([to, from].map(|it| at(it.at.as_dvec2())), from.across == Across::WALL))
    }

    /// The height of its ground at a point's x and z, which should be within it.
    pub fn height(&self, point: DVec3) -> f64 {
        self.mesh.position(Foot { face: self.face, point: self.mesh.local(self.face, point) }).y
    }
}

/// What it holds.
impl Mesh {
    /// Every tile, in a fixed order.
    pub fn tiles(&self) -> impl Iterator<Item = &Tile> {
        self.0.sites.iter().flat_map(|site| site.patch.seats.iter().flatten()).map(|seat| &*seat.tile)
    }

    /// Every polygon, tile by tile.
    pub fn polygons(&self) -> impl Iterator<Item = PolygonView<'_>> {
        (0..).zip(&self.0.sites).flat_map(move |(site, it)| {
            (0..it.patch.faces.len() as u32)
                .map(move |nth| PolygonView { mesh: &self.0, face: FaceId { site, nth } })
        })
    }

    /// Each direction of each link that can be taken, with its ends on the mesh.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, [DVec3; 2])> {
        self.0.jumps.iter().map(|jump| (jump.id, [jump.from, jump.to].map(|end| self.0.position(end))))
    }

    /// About the memory that it holds, in bytes. Versions of a mesh share most of theirs.
    pub fn footprint(&self) -> usize {
        let of_site = |site: &super::Site| {
            size_of_val(&site.patch.faces[..])
                + size_of_val(&site.patch.portals[..])
                + site.summary.footprint()
        };
        self.tiles().map(Tile::footprint).chain(self.0.sites.iter().map(of_site)).sum()
    }
}
