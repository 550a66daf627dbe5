//! The polygons of a patch as flat arrays, with the ways between them. It is rebuilt whenever one of its tiles, or
//! of its neighbours', is replaced.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec2};

use super::Terms;
use crate::nav::convex::edges;
use crate::nav::scale::SIDES;
use crate::nav::seam::Seam;
use crate::nav::sets::Sets;
use crate::nav::tile::Outline;
use crate::nav::{PatchKey, Tile, TileKey};
use crate::pack::AreaId;

/// In place of a side, for a portal that stays within its patch.
pub(in crate::nav) const WITHIN: u8 = 4;

/// Tells one version of a tile, a link or a mesh from every other that its editor has had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::nav) struct Stamp(pub u64);

/// A tile in its place.
#[derive(Clone, Debug)]
pub(in crate::nav) struct Seat {
    pub tile: Arc<Tile>,
    pub key: TileKey,
    pub stamp: Stamp,
    /// The face of its first polygon.
    pub first: u32,
    /// In cells from the patch's corner.
    pub origin: IVec2,
}

/// By [`Scale::seat_of`](crate::nav::Scale::seat_of).
pub(in crate::nav) type Seats = Arc<[Option<Seat>]>;

/// A polygon.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Face {
    portals: [u32; 2],
    /// Faces that are joined within the patch have the same.
    pub island: u32,
    seat: u8,
    pub area: AreaId,
    /// Its floor goes on into a tile that is not there.
    pub is_frontier: bool,
}

/// A stretch of an edge that leads to another face.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Portal {
    /// As one who leaves by it sees them.
    pub left: Vec2,
    pub right: Vec2,
    /// Of those two.
    pub heights: [f32; 2],
    pub to: u32,
    /// That of the patch that `to` is in, or [`WITHIN`].
    pub side: u8,
    pub area: AreaId,
}

#[derive(Debug)]
pub(in crate::nav) struct Patch {
    pub key: PatchKey,
    pub seats: Seats,
    pub faces: Vec<Face>,
    pub portals: Vec<Portal>,
    pub islands: u32,
    /// The portals that leave it, each with its island.
    pub exits: Vec<(u32, u32)>,
    /// The islands that have a frontier.
    pub frontiers: Vec<u32>,
    /// No frontier faces a tile of its own.
    pub is_whole: bool,
}

impl Patch {
    pub(in crate::nav) fn new(
        key: PatchKey,
        seats: Seats,
        around: [Option<&Seats>; 4],
        terms: &Terms,
    ) -> Self {
        let (faces, portals, exits, frontiers) = Default::default();
        let mut patch =
            Self { key, seats: seats.clone(), faces, portals, islands: 0, exits, frontiers, is_whole: true };
        for (nth, seat) in seats.iter().enumerate().filter_map(|(nth, seat)| Some((nth, seat.as_ref()?))) {
            let beside = [0, 1, 2, 3].map(|side| {
                let (next, tiles) =
                    (seat.origin / terms.scale.tile_cells + SIDES[side], terms.scale.patch_tiles);
                let within = next.rem_euclid(IVec2::splat(tiles));
                let (seats, side) =
                    if next == within { (Some(&seats), WITHIN) } else { (around[side], side as u8) };
                (seats.and_then(|seats| seats[(within.y * tiles + within.x) as usize].as_ref()), side)
            });
            (0..seat.tile.len()).for_each(|polygon| patch.add_face((nth, seat), polygon, &beside, terms));
        }
        patch.find_islands();
        patch
    }

    fn add_face(
        &mut self,
        (nth, seat): (usize, &Seat),
        polygon: usize,
        beside: &[(Option<&Seat>, u8); 4],
        terms: &Terms,
    ) {
        let (first, origin, mut is_frontier) = (self.portals.len() as u32, seat.origin.as_vec2(), false);
        for (from, to) in edges(seat.tile.corners(polygon)) {
            if let Some(other) = from.across.as_polygon() {
                let (left, right) = (origin + to.at.as_vec2(), origin + from.at.as_vec2());
                let area = seat.tile.area(other as usize);
                self.portals.push(Portal {
                    left,
                    right,
                    heights: [to, from].map(|it| it.height as f32),
                    to: seat.first + other,
                    side: WITHIN,
                    area,
                });
            } else if let Some(seam) = Seam::of(from, to, 0) {
                let (other, side) = beside[seam.side as usize];
                is_frontier |= other.is_none();
                self.is_whole &= other.is_some() || side != WITHIN;
                for (other, facing) in
                    other.into_iter().flat_map(|it| it.tile.seams.iter().map(move |seam| (it, seam)))
                {
                    let Some(shared) = seam.meets(facing, terms.headroom) else { continue };
                    let ends = if seam.side < 2 { [shared[1], shared[0]] } else { shared }.map(f32::from);
                    let [left, right] = ends.map(|along| origin + seam.point(along, terms.scale.tile_cells));
                    let area = other.tile.area(facing.owner as usize);
                    self.portals.push(Portal {
                        left,
                        right,
                        heights: ends.map(|along| seam.height_at(along)),
                        to: other.first + facing.owner,
                        side,
                        area,
                    });
                }
            }
        }
        let (portals, area) = ([first, self.portals.len() as u32], seat.tile.area(polygon));
        self.faces.push(Face { portals, island: 0, seat: nth as u8, area, is_frontier });
    }

    fn find_islands(&mut self) {
        let mut islands = vec![0; self.faces.len()];
        let mut sets = Sets::new(&mut islands);
        for face in 0..self.faces.len() as u32 {
            self.portals_of(face)
                .iter()
                .filter(|it| it.side == WITHIN)
                .for_each(|it| sets.unite(face, it.to));
        }
        self.islands = sets.number();
        for (face, island) in self.faces.iter_mut().zip(islands) {
            face.island = island;
            let exits =
                (face.portals[0]..face.portals[1]).filter(|&it| self.portals[it as usize].side != WITHIN);
            self.exits.extend(exits.map(|portal| (portal, island)));
            self.frontiers.extend(face.is_frontier.then_some(island));
        }
    }

    #[inline]
    pub(in crate::nav) fn portals_of(&self, face: u32) -> &[Portal] {
        let [first, end] = self.faces[face as usize].portals;
        &self.portals[first as usize..end as usize]
    }

    /// A face's tile, and which of its polygons it is.
    #[inline]
    pub(in crate::nav) fn seat_of(&self, face: u32) -> (&Seat, usize) {
        let seat =
            self.seats[usize::from(self.faces[face as usize].seat)].as_ref().expect("a face has a tile");
        (seat, (face - seat.first) as usize)
    }

    #[inline]
    pub(in crate::nav) fn outline(&self, face: u32) -> Outline {
        let (seat, polygon) = self.seat_of(face);
        seat.tile.outline(polygon, seat.origin.as_dvec2())
    }

    #[inline]
    pub(in crate::nav) fn height(&self, face: u32, point: DVec2) -> f64 {
        let (seat, polygon) = self.seat_of(face);
        seat.tile.height(polygon, point - seat.origin.as_dvec2())
    }
}
