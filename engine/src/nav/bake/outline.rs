//! Traces the outlines of sheets, and simplifies them without changing what lies inside what.
//!
//! Corners are chosen as Douglas and Peucker (1973) do. An edge is then split for as long as it cuts off another corner
//! (Saalfeld, 1999), so no outline crosses another and no passage closes. Two sheets keep the same corners along their
//! common edge.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use glam::IVec2;

use super::Rules;
use super::floors::Floors;
use super::sheets::{Sheets, WEST};
use crate::nav::scale::{SIDES, opposite};

/// Where the edge along each side of a cell starts.
const STARTS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];

/// What lies beyond an edge of a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Beyond {
    Wall,
    /// The tile on this side.
    Seam(u8),
    Sheet(u32),
}

/// A corner of a simplified outline, and the edge that starts at it. The sheet is on the left of that.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    pub at: IVec2,
    pub height: i32,
    pub beyond: Beyond,
    /// The corner that the edge ends at, among those of its sheet.
    pub next: usize,
}

/// One side of one cell, on an outline.
#[derive(Clone, Copy, Debug)]
struct Crack {
    at: IVec2,
    /// Of its start, once its outline is closed.
    height: i32,
    floor: u32,
    side: u8,
    beyond: Beyond,
}

pub(super) struct Outlines<'f, 'a> {
    floors: &'f Floors<'f>,
    rules: &'f Rules,
    /// Those of each outline, with the first repeated at the end.
    cracks: ArenaVec<'a, Crack>,
    loops: ArenaVec<'a, Range<usize>>,
    /// The loops of each sheet.
    sheets: ArenaVec<'a, Range<usize>>,
    /// By floor: a bit for each side whose crack starts at a corner.
    corners: &'a mut [u8],
}

impl<'f, 'a> Outlines<'f, 'a> {
    pub(super) fn new(
        floors: &'f Floors<'f>,
        sheets: &Sheets<'_>,
        rules: &'f Rules,
        arena: &'a Bump,
    ) -> Self {
        let mut outlines = Self {
            floors,
            rules,
            cracks: ArenaVec::with_capacity_in(16 * rules.cells, arena),
            loops: ArenaVec::new_in(arena),
            sheets: ArenaVec::new_in(arena),
            corners: arena.alloc_slice_fill_copy(floors.links.len(), 0),
        };
        // Every outline passes the west end of some run.
        let is_traced = arena.alloc_slice_fill_copy(floors.links.len(), false);
        for members in &sheets.members {
            let first = outlines.loops.len();
            for run in members.iter().map(|&run| &sheets.runs[run as usize]) {
                if !is_traced[run.first as usize] {
                    let start = (run.first as usize, IVec2::new(run.x.into(), run.z.into()), WEST);
                    outlines.trace(start, run.sheet, sheets, is_traced);
                }
            }
            outlines.sheets.push(first..outlines.loops.len());
        }
        outlines.simplify(arena);
        outlines
    }

    /// Adds the corners of the `nth` sheet.
    pub(super) fn vertices(&self, nth: usize, vertices: &mut ArenaVec<'_, Vertex>) {
        for cracks in &self.loops[self.sheets[nth].clone()] {
            let first = vertices.len();
            for &Crack { at, height, beyond, .. } in
                self.cracks[cracks.clone()].iter().filter(|it| self.is_corner(it))
            {
                vertices.push(Vertex { at, height, beyond, next: vertices.len() + 1 });
            }
            vertices.last_mut().expect("an outline starts at a corner").next = first;
        }
    }

    fn trace(
        &mut self,
        start: (usize, IVec2, usize),
        sheet: u32,
        sheets: &Sheets<'_>,
        is_traced: &mut [bool],
    ) {
        let (first, (mut floor, mut cell, mut side)) = (self.cracks.len(), start);
        loop {
            let other = self.floors.step(floor, side);
            let beyond = other.map_or(Beyond::Wall, |it| {
                sheets.sheet_of(it).map_or(Beyond::Seam(side as u8), Beyond::Sheet)
            });
            if let Some(other) = other.filter(|_| beyond == Beyond::Sheet(sheet)) {
                (floor, cell, side) = (other, cell + SIDES[side], (side + 3) % 4);
            } else {
                // Both sides of a crack give it the same height.
                let height = self.floors.height(floor).max(self.floors.height(other.unwrap_or(floor)));
                self.cracks.push(Crack {
                    at: cell + STARTS[side],
                    height,
                    floor: floor as u32,
                    side: side as u8,
                    beyond,
                });
                is_traced[floor] |= side == WEST;
                side = (side + 1) % 4;
            }
            if (floor, side) == (start.0, start.2) {
                break;
            }
        }
        self.close(first);
    }

    /// Makes a loop of the cracks from `first` on, with a corner wherever what is beyond them changes.
    fn close(&mut self, first: usize) {
        let (all, cracks) = (first..self.cracks.len(), &mut self.cracks[first..]);
        let (mut before, mut start) = (cracks[cracks.len() - 1], None);
        for (nth, crack) in cracks.iter_mut().enumerate() {
            let earlier = std::mem::replace(&mut before, *crack);
            crack.height = crack.height.max(earlier.height);
            if crack.beyond != earlier.beyond {
                self.corners[crack.floor as usize] |= 1 << crack.side;
                start = start.or(Some(nth));
            }
        }
        // A sheet that lies within another picks the same point as that one does.
        let least = || (0..cracks.len()).min_by_key(|&nth| cracks[nth].at.to_array());
        let start = start.or_else(least).unwrap_or(0);
        cracks.rotate_left(start);
        let start = cracks[0];
        self.corners[start.floor as usize] |= 1 << start.side;
        self.cracks.push(start);
        self.loops.push(all);
    }

    fn simplify(&mut self, arena: &Bump) {
        let mut edges = ArenaVec::new_in(arena);
        for sheet in 0..self.sheets.len() {
            self.list_edges(sheet, &mut edges);
            edges.iter().for_each(|&(from, to, _)| self.refine(from, to));
        }
        let mut is_sound = false;
        while !std::mem::replace(&mut is_sound, true) {
            for sheet in 0..self.sheets.len() {
                self.list_edges(sheet, &mut edges);
                for &(from, to, is_flat) in &edges {
                    let (farthest, error) = self.farthest(from, to, false);
                    let cuts_off = |&(corner, ..): &(usize, usize, bool)| {
                        self.cuts_off(from, to, self.cracks[corner].at)
                    };
                    if error > 0.0 && (is_flat || edges.iter().any(cuts_off)) {
                        self.split(from, farthest, to);
                        is_sound = false;
                    }
                }
            }
        }
    }

    /// The first and last crack of each of a sheet's edges, and whether its loop has too few to hold an area.
    fn list_edges(&self, sheet: usize, edges: &mut ArenaVec<'_, (usize, usize, bool)>) {
        edges.clear();
        for cracks in &self.loops[self.sheets[sheet].clone()] {
            let (first, mut from) = (edges.len(), cracks.start);
            for to in (cracks.start + 1..=cracks.end).filter(|&it| self.is_corner(&self.cracks[it])) {
                edges.push((std::mem::replace(&mut from, to), to, false));
            }
            let is_flat = edges.len() - first < 3;
            edges[first..].iter_mut().for_each(|edge| edge.2 = is_flat);
        }
    }

    fn refine(&mut self, from: usize, to: usize) {
        let (farthest, error) = self.farthest(from, to, true);
        if error > 1.0 {
            self.split(from, farthest, to);
        }
    }

    fn split(&mut self, from: usize, middle: usize, to: usize) {
        let (before, crack) = (self.cracks[middle - 1], self.cracks[middle]);
        self.corners[crack.floor as usize] |= 1 << crack.side;
        if let Beyond::Sheet(_) = before.beyond {
            let twin = self.floors.links[before.floor as usize][usize::from(before.side)];
            self.corners[twin as usize] |= 1 << opposite(before.side.into());
        }
        self.refine(from, middle);
        self.refine(middle, to);
    }

    /// The point between two corners that strays most from their edge, and the square of its share of what is allowed.
    fn farthest(&self, from: usize, to: usize, counts_height: bool) -> (usize, f32) {
        let (start, end) = (self.cracks[from], self.cracks[to]);
        let (edge, rise) = ((end.at - start.at).as_vec2(), (end.height - start.height) as f32);
        let length = edge.length_squared().max(1.0);
        let (across, up) =
            (self.rules.slack.powi(-2), if counts_height { self.rules.sag.powi(-2) } else { 0.0 });
        let mut worst = (from, 0.0);
        for (nth, crack) in (from + 1..).zip(&self.cracks[from + 1..to]) {
            let point = (crack.at - start.at).as_vec2();
            // Whole numbers until the division, so that a point on the edge is exactly on it.
            let along = point.dot(edge).clamp(0.0, length);
            let aside = (point * length - edge * along) / length;
            let above = (crack.height - start.height) as f32 - rise * along / length;
            let error = (aside.length_squared() * across).max(above * above * up);
            worst = if error > worst.1 { (nth, error) } else { worst };
        }
        worst
    }

    /// Whether a corner lies on an edge, or between it and the cracks that it stands for.
    fn cuts_off(&self, from: usize, to: usize, point: IVec2) -> bool {
        let (start, end) = (self.cracks[from].at, self.cracks[to].at);
        let (edge, offset, reach) = (end - start, point - start, 2 * self.rules.slack as i32 + 2);
        let is_near = point.cmpge(start.min(end) - reach).all() && point.cmple(start.max(end) + reach).all();
        if !is_near || point == start || point == end {
            return false;
        }
        if edge.perp_dot(offset) == 0 && (0..edge.length_squared()).contains(&edge.dot(offset)) {
            return true;
        }
        let crosses = |a: IVec2, b: IVec2| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0) == (b.y > a.y)
        };
        self.cracks[from..=to]
            .windows(2)
            .fold(crosses(end, start), |odd, it| odd != crosses(it[0].at, it[1].at))
    }

    #[inline]
    fn is_corner(&self, crack: &Crack) -> bool {
        self.corners[crack.floor as usize] >> crack.side & 1 == 1
    }
}
