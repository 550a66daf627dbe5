//! A patch as a long route sees it: a few gates on its edges, and what it costs to get from each to the others.
//!
//! This is the abstract graph of HPA* (Botea, Müller and Schaeffer, 2004), over polygons.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::HashSet;
use glam::{DVec2, IVec2, U16Vec2, Vec2};

use crate::nav::convex::nearest_along;
use crate::nav::mesh::{Cone, Patch, Terms, WITHIN};
use crate::nav::queue::Queue;
use crate::nav::scale::{SIDES, squares};
use crate::nav::seam::Seam;
use crate::nav::tile::Across;

/// Each side is cut into this many, and an island mostly has one gate in each.
const WINDOWS: f32 = 4.0;
/// A passage is straight if it keeps within this share of a patch of the line.
const BEND: f32 = 0.05;
/// The squares along a side of the map of islands.
const MAP: i32 = 8;
const NO_ISLAND: u32 = u32::MAX;

/// The seams of one island along a part of one side.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Gate {
    /// On one of them, in cells from the patch's corner.
    pub point: Vec2,
    pub height: f32,
    pub side: u32,
    pub island: u32,
    /// Where its passages start.
    pub row: u32,
}

/// The way between two gates.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Passage {
    pub cost: f32,
    /// Its corner that is furthest from the straight line, unless it is nearly straight.
    bend: U16Vec2,
}

impl Passage {
    const STRAIGHT: U16Vec2 = U16Vec2::MAX;

    pub(super) fn bend(self) -> Option<DVec2> {
        (self.bend != Self::STRAIGHT).then(|| self.bend.as_dvec2())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::nav) struct Summary {
    /// By island.
    pub(super) gates: Vec<Gate>,
    /// By side. Each has its gate as its owner.
    pub(super) seams: Vec<Seam>,
    /// Where those of each side start, and where the last end.
    sides: [usize; 5],
    /// For each gate, to each of its island's.
    pub(super) passages: Vec<Passage>,
    /// Of the islands that have gates, the one that covers most of each square.
    pub(super) map: [u32; (MAP * MAP) as usize],
    /// For each gate, the cost to it from each face. Roads do without.
    from_faces: Vec<Box<[u16]>>,
}

/// How a search from a gate has come to a face.
#[derive(Clone, Copy, Debug)]
struct Way {
    /// Of getting to its portal.
    cost: f32,
    is_final: bool,
    /// The face before it. The first is its own.
    before: usize,
    cone: Cone,
    portal: [Vec2; 2],
}

impl Summary {
    pub(super) fn new(
        gates: Vec<Gate>,
        seams: Vec<Seam>,
        passages: Vec<Passage>,
        map: [u32; (MAP * MAP) as usize],
    ) -> Self {
        Self { gates, sides: sides_of(&seams), seams, passages, map, from_faces: Vec::new() }
    }

    pub(in crate::nav) fn of(patch: &Patch, terms: &Terms) -> Self {
        let (cells, mut seams) = (terms.scale.patch_cells(), edge_seams(patch, terms));
        let width = cells as f32 / WINDOWS;
        let window = |seam: &Seam| (f32::from(seam.ends[0]).midpoint(seam.ends[1].into()) / width) as u32;
        let group = |seam: &Seam| (patch.faces[seam.owner as usize].island, seam.side, window(seam));
        // A gate is as near as it can be to the middle of its window, so both sides of an edge tend to pick the same point.
        let middle = |seam: &Seam| (window(seam) as f32 + 0.5) * width;
        let along = |seam: &Seam| middle(seam).max(seam.ends[0].into()).min(seam.ends[1].into());
        seams.sort_by_key(|seam| (group(seam), (along(seam) - middle(seam)).abs() as u32));

        let mut summary = Self::new(Vec::new(), Vec::new(), Vec::new(), [NO_ISLAND; _]);
        let (mut ways, mut faces, mut rest) = (Vec::new(), Vec::new(), seams);
        let walls = wall_corners(patch);
        // By gate: its passages to those of its island that came before it.
        let mut earlier = Vec::<Vec<Passage>>::new();
        while let Some(&seam) = rest.first() {
            let (point, (island, side, _)) = (seam.point(along(&seam), cells), group(&seam));
            spread(patch, (seam.owner, point), terms, &mut ways);
            let cost = |face: u32, point| {
                ways[face as usize].cone.cost_to(ways[face as usize].portal, point, rate(patch, face, terms))
            };
            let passage = |gate: usize| {
                let (face, end) = (faces[gate], summary.gates[gate].point);
                // Keeping one way to each face can leave a corner in the open, which is no reason to turn.
                let is_real = |corner: Vec2| {
                    walls.contains(&corner.as_u16vec2()) || cost(face, end) > 1.15 * point.distance(end)
                };
                Passage {
                    cost: cost(face, end),
                    bend: bend(&ways, face as usize, [point, end], (is_real, BEND * cells as f32)),
                }
            };
            earlier.push(summary.gates_of(island).map(passage).collect());
            // One on the far side of a wall needs a gate of its own, or a route would pass through the wall.
            let is_beside = |other: &mut Seam| {
                let (at, rate) = (other.point(along(other), cells), rate(patch, seam.owner, terms));
                *other == seam
                    || group(other) == group(&seam)
                        && cost(other.owner, at) <= (at.distance(point) + width / 2.0) * rate
            };
            let owner = summary.gates.len() as u32;
            summary.seams.extend(rest.extract_if(.., is_beside).map(|seam| Seam { owner, ..seam }));
            summary.gates.push(Gate { point, height: seam.height_at(along(&seam)), side, island, row: 0 });
            summary.from_faces.push(ways.iter().map(|way| way.cost as u16).collect());
            faces.push(seam.owner);
        }
        for gate in 0..summary.gates.len() {
            let others = summary.gates_of(summary.gates[gate].island);
            let to_itself = Passage { cost: 0.0, bend: Passage::STRAIGHT };
            let passage = |other: usize| {
                *earlier[gate.max(other)].get(gate.min(other) - others.start).unwrap_or(&to_itself)
            };
            summary.gates[gate].row = summary.passages.len() as u32;
            summary.passages.extend(others.clone().map(passage));
        }
        summary.seams.sort_by_key(|seam| seam.side);
        summary.sides = sides_of(&summary.seams);
        summary.draw_map(patch, cells);
        summary
    }

    /// What is left of it when its tiles have gone.
    pub(super) fn without_faces(&self) -> Self {
        Self { from_faces: Vec::new(), ..self.clone() }
    }

    /// About the cost from a point, on a face if that is known, to a gate of its island.
    #[inline]
    pub(super) fn cost_from(&self, (face, point): (Option<u32>, Vec2), gate: usize) -> f32 {
        let to_face = face.and_then(|face| self.from_faces.get(gate)?.get(face as usize));
        point.distance_squared(self.gates[gate].point).sqrt().max(to_face.map_or(0.0, |&cost| cost.into()))
    }

    fn draw_map(&mut self, patch: &Patch, cells: i32) {
        let (side, mut covered) = (cells / MAP, Vec::new());
        for (nth, face) in (0..).zip(&patch.faces).filter(|(_, face)| !self.gates_of(face.island).is_empty())
        {
            let (seat, polygon) = patch.seat_of(nth);
            let [min, max] = [seat.tile.extents[polygon].min, seat.tile.extents[polygon].max]
                .map(|it| it.as_ivec2() + seat.origin);
            for square in squares(min / side, (max - 1) / side) {
                let overlap = max.min((square + 1) * side) - min.max(square * side);
                covered.push(((square.y * MAP + square.x) as usize, face.island, overlap.element_product()));
            }
        }
        covered.sort_unstable();
        let mut most = [0; (MAP * MAP) as usize];
        for faces in covered.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
            let ((square, island, _), area) = (faces[0], faces.iter().map(|it| i64::from(it.2)).sum());
            if area > most[square] {
                (most[square], self.map[square]) = (area, island);
            }
        }
    }

    #[inline]
    pub(super) fn gates_of(&self, island: u32) -> Range<usize> {
        // Most patches are one island.
        if [self.gates.first(), self.gates.last()]
            .iter()
            .all(|gate| gate.is_some_and(|it| it.island == island))
        {
            return 0..self.gates.len();
        }
        self.gates.partition_point(|gate| gate.island < island)
            ..self.gates.partition_point(|gate| gate.island <= island)
    }

    #[inline]
    pub(super) fn seams_on(&self, side: u32) -> &[Seam] {
        &self.seams[self.sides[side as usize]..self.sides[side as usize + 1]]
    }

    /// The island that a point is most likely on. It is given as a share of the patch's side.
    pub(super) fn island_near(&self, point: DVec2) -> Option<u32> {
        let squares = squares(IVec2::ZERO, IVec2::splat(MAP - 1))
            .zip(self.map)
            .filter(|&(_, island)| island != NO_ISLAND);
        let distance = |square: IVec2| (square.as_dvec2() + 0.5).distance_squared(point * f64::from(MAP));
        squares.min_by(|one, other| distance(one.0).total_cmp(&distance(other.0))).map(|(_, island)| island)
    }

    pub(in crate::nav) fn footprint(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.gates[..])
            + size_of_val(&self.seams[..])
            + size_of_val(&self.passages[..])
            + self.from_faces.iter().map(|it| size_of_val(&**it)).sum::<usize>()
    }

    /// Whether a search can rely on it.
    pub(super) fn is_sound(&self) -> bool {
        let is_sorted =
            self.gates.is_sorted_by_key(|gate| gate.island) && self.seams.is_sorted_by_key(|seam| seam.side);
        let has_costs =
            |gate: &Gate| gate.row as usize + self.gates_of(gate.island).len() <= self.passages.len();
        let is_placed = |gate: &Gate| {
            gate.side < 4 && gate.point.extend(gate.height).abs().cmple(glam::Vec3::splat(1e8)).all()
        };
        is_sorted
            && self.gates.iter().all(|gate| has_costs(gate) && is_placed(gate))
            && self.seams.iter().all(|seam| seam.side < 4 && (seam.owner as usize) < self.gates.len())
            && self.passages.iter().all(|it| (0.0..f32::INFINITY).contains(&it.cost))
    }
}

fn sides_of(seams: &[Seam]) -> [usize; 5] {
    [0, 1, 2, 3, 4].map(|side| seams.partition_point(|seam| seam.side < side))
}

fn rate(patch: &Patch, face: u32, terms: &Terms) -> f32 {
    terms.filter.rate(patch.faces[face as usize].area)
}

/// Finds the way from a point of a face to each other face of its island.
fn spread(patch: &Patch, (first, point): (u32, Vec2), terms: &Terms, ways: &mut Vec<Way>) {
    let mut queue = Queue::default();
    ways.clear();
    ways.resize(
        patch.faces.len(),
        Way {
            cost: f32::INFINITY,
            is_final: false,
            before: first as usize,
            cone: Cone::at(point, 0.0),
            portal: [point; 2],
        },
    );
    ways[first as usize].cost = 0.0;
    queue.push(0.0, first as usize);
    while let Some(face) = queue.pop() {
        if std::mem::replace(&mut ways[face].is_final, true) {
            continue;
        }
        let (from, before) = (ways[face].cone, rate(patch, face as u32, terms));
        for exit in patch.portals_of(face as u32).iter().filter(|it| it.side == WITHIN) {
            let (portal, way) = ([exit.left, exit.right], &mut ways[exit.to as usize]);
            if way.is_final {
                continue;
            }
            let (cone, entry) = (
                from.through(portal, before),
                nearest_along(portal.map(DVec2::from), point.into()).as_vec2(),
            );
            let cost = cone.cost_to(portal, entry, before);
            if cost < way.cost {
                let cone = if terms.filter.rate(exit.area) == before { cone } else { Cone::at(entry, cost) };
                *way = Way { cost, is_final: false, before: face, cone, portal };
                queue.push(cost, exit.to as usize);
            }
        }
    }
}

/// The corner of the way to a face that is furthest from the line between its `ends`, if that is over `least` cells.
fn bend(
    ways: &[Way],
    face: usize,
    ends: [Vec2; 2],
    (counts, least): (impl Fn(Vec2) -> bool, f32),
) -> U16Vec2 {
    let faces =
        std::iter::successors(Some(face), |&face| Some(ways[face].before).filter(|&before| before != face));
    let corners = faces
        .map(|face| ways[face].cone.apex)
        .chain([ways[face].cone.last_corner(ways[face].portal, ends[1], 1.0).0]);
    let aside =
        |corner: Vec2| nearest_along(ends.map(DVec2::from), corner.into()).distance_squared(corner.into());
    let farthest =
        corners.filter(|&it| counts(it)).max_by(|&one, &other| aside(one).total_cmp(&aside(other)));
    farthest
        .filter(|&it| aside(it) > f64::from(least * least))
        .map_or(Passage::STRAIGHT, |it| it.as_u16vec2())
}

fn wall_corners(patch: &Patch) -> HashSet<U16Vec2> {
    let corners = patch
        .seats
        .iter()
        .flatten()
        .flat_map(|seat| seat.tile.parts.corners.iter().map(move |it| (seat, it)));
    corners
        .filter(|(_, it)| it.across == Across::WALL)
        .map(|(seat, it)| it.at + seat.origin.as_u16vec2())
        .collect()
}

/// The seams on a patch's own edges, in its cells, each with its face as its owner.
fn edge_seams(patch: &Patch, terms: &Terms) -> Vec<Seam> {
    let inside = 0..terms.scale.patch_cells();
    let mut seams = Vec::new();
    for seat in patch.seats.iter().flatten() {
        for seam in &seat.tile.seams {
            let (side, next) =
                (seam.side as usize, seat.origin + SIDES[seam.side as usize] * terms.scale.tile_cells);
            if !(inside.contains(&next.x) && inside.contains(&next.y)) {
                let ends = seam.ends.map(|along| along + seat.origin[side % 2] as u16);
                seams.push(Seam { ends, owner: seat.first + seam.owner, ..*seam });
            }
        }
    }
    seams
}
