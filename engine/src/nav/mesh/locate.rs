//! Finds the polygon at a point, and keeps hold of it from one mesh to the next.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::patch::{Seat, Stamp};
use super::{FaceId, Foot, Mesh, Snapshot};
use crate::nav::convex::nearest_on;
use crate::nav::scale::{key, squares};
use crate::nav::{PatchKey, TileKey};
use crate::pack::AreaId;

/// The furthest that a search for the nearest point looks in x and z, in metres.
const MAX_REACH: f64 = 256.0;

/// A point on a mesh. It can be used with later versions: if its tile has been replaced, it is looked for again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    position: DVec3,
    /// In cells from its patch's corner, which `position` would not give back exactly.
    point: DVec2,
    tile: TileKey,
    stamp: Stamp,
    polygon: u32,
    area: AreaId,
}

impl Spot {
    /// Where it is.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// The area that it is in.
    pub fn area(&self) -> AreaId {
        self.area
    }
}

/// Points.
impl Mesh {
    /// The nearest point of the mesh within `reach` along each axis, up to 256 m. A floor that is within a step straight
    /// above or below counts as nearest.
    pub fn nearest(&self, point: impl Into<DVec3>, reach: impl Into<DVec3>) -> Option<Spot> {
        self.0.locate(point.into(), reach.into()).map(|foot| self.0.spot(foot))
    }

    /// How far a query looks for its ends unless told: an agent's height in x and z, and twice that in y.
    pub fn reach(&self) -> DVec3 {
        self.0.terms.reach
    }

    /// The height of the mesh straight above or below a point; of several floors, the nearest.
    pub fn height(&self, point: impl Into<DVec3>) -> Option<f64> {
        self.nearest(point, DVec3::new(1e-6, f64::INFINITY, 1e-6)).map(|spot| spot.position.y)
    }

    /// Whether the tile at a point is there, even if it is empty.
    pub fn is_loaded(&self, point: impl Into<DVec3>) -> bool {
        self.0.has_tile_at(point.into())
    }
}

impl Snapshot {
    pub(in crate::nav) fn seat(&self, tile: TileKey) -> Option<(u32, &Seat)> {
        let site = *self.index.get(&self.terms.scale.patch_of(tile))?;
        Some((site, self.sites[site as usize].patch.seats[self.terms.scale.seat_of(tile)].as_ref()?))
    }

    pub(in crate::nav) fn has_tile_at(&self, point: DVec3) -> bool {
        point.is_finite() && self.seat(self.terms.scale.tile_at(point)).is_some()
    }

    pub(in crate::nav) fn locate(&self, point: DVec3, reach: DVec3) -> Option<Foot> {
        let scale = &self.terms.scale;
        if !(point.is_finite() && reach.cmpge(DVec3::ZERO).all()) {
            return None;
        }
        let reach = reach.min(DVec3::new(MAX_REACH, f64::INFINITY, MAX_REACH)) / scale.voxel;
        let mut probe =
            Probe { mesh: self, at: scale.to_cells(point), reach, best: None, least: f64::INFINITY };
        // Most points are on the mesh, and then one tile is enough.
        probe.scan(DVec2::ZERO);
        if probe.least > 0.0 {
            probe.scan(reach.xz());
        }
        probe.best
    }

    /// The nearest point, unless the floor that it is on may go on to `point` in a tile that is not there.
    pub(in crate::nav) fn alight(&self, point: DVec3, reach: DVec3) -> Option<Foot> {
        self.locate(point, reach).filter(|foot| !self.face(foot.face).is_frontier || self.has_tile_at(point))
    }

    pub(in crate::nav) fn spot(&self, foot: Foot) -> Spot {
        let (seat, polygon) = self.patch(foot.face).seat_of(foot.face.nth);
        let (tile, area) = (seat.key, self.face(foot.face).area);
        Spot {
            position: self.position(foot),
            point: foot.point,
            tile,
            stamp: seat.stamp,
            polygon: polygon as u32,
            area,
        }
    }

    pub(in crate::nav) fn foot(&self, spot: &Spot) -> Option<Foot> {
        let is_same =
            |(_, seat): &(u32, &Seat)| seat.stamp == spot.stamp && (spot.polygon as usize) < seat.tile.len();
        match self.seat(spot.tile).filter(is_same) {
            Some((site, seat)) => {
                Some(Foot { face: FaceId { site, nth: seat.first + spot.polygon }, point: spot.point })
            }
            None => self.alight(spot.position, self.terms.reach),
        }
    }
}

/// A search for the nearest point. All is in cells and voxels.
struct Probe<'a> {
    mesh: &'a Snapshot,
    at: DVec3,
    reach: DVec3,
    best: Option<Foot>,
    /// The square of its distance.
    least: f64,
}

impl Probe<'_> {
    fn scan(&mut self, reach: DVec2) {
        let scale = &self.mesh.terms.scale;
        let (patch_cells, tile_cells) = (f64::from(scale.patch_cells()), f64::from(scale.tile_cells));
        let [first, last] = [-reach, reach].map(|offset| key((self.at.xz() + offset) / patch_cells));
        for patch in squares(first, last).map(PatchKey::at) {
            let Some(&site) = self.mesh.index.get(&patch) else { continue };
            let (point, seats) =
                (self.at.xz() - scale.origin(patch), &self.mesh.sites[site as usize].patch.seats);
            let [first, last] = [-reach, reach].map(|offset| ((point + offset) / tile_cells).as_ivec2());
            for tile in squares(first.max(IVec2::ZERO), last.min(IVec2::splat(scale.patch_tiles - 1))) {
                if let Some(seat) = &seats[(tile.y * scale.patch_tiles + tile.x) as usize] {
                    self.scan_tile(site, seat, point, reach);
                }
            }
        }
    }

    #[inline]
    fn scan_tile(&mut self, site: u32, seat: &Seat, point: DVec2, reach: DVec2) {
        let (terms, local) = (&self.mesh.terms, point - seat.origin.as_dvec2());
        // Whole corners are within reach only if they are within these.
        let (low, high) = ((local - reach).as_u16vec2(), (local + reach).as_u16vec2());
        for (polygon, extent) in seat.tile.extents.iter().enumerate() {
            if !(extent.min.cmple(high) & low.cmple(extent.max)).all() {
                continue;
            }
            let nearest = nearest_on(&seat.tile.outline(polygon, DVec2::ZERO), local);
            if (nearest - local).abs().cmpgt(reach).any() {
                continue;
            }
            let rise = (seat.tile.height(polygon, nearest) - self.at.y).abs();
            let is_underfoot = nearest == local && rise <= terms.step;
            let distance =
                nearest.distance_squared(local) + (rise * terms.scale.voxel.y / terms.scale.voxel.x).powi(2);
            if rise <= self.reach.y && (is_underfoot || distance < self.least) {
                let face = FaceId { site, nth: seat.first + polygon as u32 };
                (self.best, self.least) =
                    (Some(Foot { face, point: nearest + seat.origin.as_dvec2() }), distance);
                if is_underfoot {
                    self.least = 0.0;
                    return;
                }
            }
        }
    }
}
