//! Turns the nodes that a search has ended with into the points of a path.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};

use super::search::Node;
use super::{Path, Searcher, funnel};
use crate::nav::mesh::{Filter, Foot, Snapshot};

/// The most times that a path is pulled again after slipping past some corners.
const SLIPS: usize = 6;
/// The most faces round one corner that it slips past.
const FAN: usize = 16;

/// Where a path turns: at the left or right end of the portal into the `nth` face of the corridor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    nth: usize,
    side: usize,
}

impl Searcher {
    /// Writes the way from `start` to `end`, which is in the face of the `last` node.
    pub(super) fn straighten(
        &mut self,
        (mesh, filter): (&Snapshot, &Filter),
        last: usize,
        [start, end]: [Foot; 2],
        path: &mut Path,
    ) {
        self.trace_back(mesh, last);
        let (mut from, mut first) = (start, 0);
        loop {
            let is_landing = |&at: &u32| self.search.nodes[at as usize].jump > 0;
            let after = self.corridor[first + 1..].iter().position(is_landing).map(|nth| first + 1 + nth);
            let jump = after.map(|nth| &mesh.jumps[self.node(nth).jump as usize - 1]);
            let (to, leg) = (jump.map_or(end, |jump| jump.from), first..after.unwrap_or(self.corridor.len()));
            first = self.tighten((mesh, filter), leg, [from, to]);

            path.points.push(mesh.position(from));
            path.points.extend(self.turns.iter().map(|&Turn { nth, side }| {
                let (Node { portal, heights, .. }, origin) = (self.node(nth), self.search.origin);
                mesh.terms
                    .scale
                    .to_metres((portal[side].as_dvec2() + origin).extend(heights[side].into()).xzy())
            }));
            path.points.push(mesh.position(to));
            let Some(jump) = jump else { break };
            path.links.push((path.points.len() - 1, jump.id, jump.stamp));
            from = jump.to;
        }
        for face in (0..self.corridor.len()).map(|nth| self.node(nth).face) {
            let (seat, _) = mesh.patch(face).seat_of(face.nth);
            let tile = (seat.key, seat.stamp);
            path.tiles.extend((path.tiles.last() != Some(&tile)).then_some(tile));
        }
    }

    fn node(&self, nth: usize) -> &Node {
        &self.search.nodes[self.corridor[nth] as usize]
    }

    /// Finds the turns of a part of the corridor that has no link, and returns where that part now ends.
    ///
    /// A search may go the long way round a corner that stands in the open, such as that of a tile. The path slips past it.
    fn tighten(&mut self, ground: (&Snapshot, &Filter), leg: Range<usize>, ends: [Foot; 2]) -> usize {
        let (ends, beyond) = (ends.map(|it| self.search.framed(ground.0, it)), self.corridor.len() - leg.end);
        for slips in 0..=SLIPS {
            let (leg, nodes, turns) =
                (leg.start..self.corridor.len() - beyond, &self.search.nodes, &mut self.turns);
            let entered = &self.corridor[leg.start + 1..leg.end];
            let portal = |nth: usize| nodes[entered[nth] as usize].portal.map(DVec2::from);
            turns.clear();
            funnel::pull(ends, entered.len(), portal, |nth, corner| {
                turns.push(Turn { nth: leg.start + 1 + nth, side: usize::from(corner != portal(nth)[0]) });
            });
            // From the last, so that each slip leaves the turns before it where they are.
            let mut intact = leg.clone();
            for turn in (0..self.turns.len()).rev().take_while(|_| slips < SLIPS) {
                intact.end = self.slip_past(ground, self.turns[turn], intact.clone()).unwrap_or(intact.end);
            }
            if intact == leg {
                break;
            }
        }
        self.corridor.len() - beyond
    }

    /// Leads the corridor round the other side of a turn's corner, if that is open, costs no more and changes only a part
    /// `within`. Returns the first place that has changed.
    #[inline]
    fn slip_past(
        &mut self,
        (mesh, filter): (&Snapshot, &Filter),
        Turn { nth, side }: Turn,
        within: Range<usize>,
    ) -> Option<usize> {
        let corner = within.contains(&nth).then(|| self.node(nth).portal[side])?;
        let is_round = |&at: &usize| self.node(at).portal[side] == corner;
        let first = (within.start + 1..=nth).rev().take_while(is_round).last()?;
        let last = (nth..self.corridor.len()).take_while(is_round).last().filter(|it| within.contains(it))?;

        let (mut face, goal, added) =
            (self.node(first - 1).face, self.node(last).face, self.search.nodes.len());
        for _ in 0..FAN {
            let offset = (mesh.origin(face) - self.search.origin).as_vec2();
            let (portal, next) =
                mesh.portals(face).find(|(it, _)| [it.right, it.left][side] + offset == corner)?;
            let rate = |at: usize| filter.rate(mesh.face(self.node(at).face).area);
            if next != goal && (first - 1..=last).any(|at| rate(at) < filter.rate(portal.area)) {
                return None;
            }
            self.search.nodes.push(self.node(last).entering(
                next,
                [portal.left + offset, portal.right + offset],
                portal.heights,
            ));
            if next == goal {
                self.corridor.splice(first..=last, added as u32..self.search.nodes.len() as u32);
                return Some(first);
            }
            face = next;
        }
        None
    }

    /// Lists the nodes from the first to `last`. A search in legs may have come back to a face, and that loop is cut out.
    fn trace_back(&mut self, mesh: &Snapshot, last: usize) {
        let (nodes, marks, corridor) = (&self.search.nodes, &mut self.search.marks, &mut self.corridor);
        corridor.clear();
        marks.clear(mesh.faces);
        for at in std::iter::successors(Some(last as u32), |&at| (at > 0).then(|| nodes[at as usize].parent))
        {
            let Node { face, .. } = nodes[at as usize];
            let later = marks.get(mesh.number(face)) as usize;
            if corridor.get(later).is_some_and(|&it| nodes[it as usize].face == face) {
                corridor.truncate(later);
            }
            marks.set(mesh.number(face), corridor.len() as f32);
            corridor.push(at);
        }
        corridor.reverse();
    }
}
