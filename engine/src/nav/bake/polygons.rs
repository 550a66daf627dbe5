//! Cuts a sheet, with its holes, into convex polygons.
//!
//! A front of open edges takes the Delaunay triangle of one edge at a time, and then diagonals go, longest first, while
//! what they leave is convex (Hertel and Mehlhorn, 1983). All of it is in whole numbers.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use glam::IVec2;

use super::outline::Vertex;
use crate::nav::tile::MAX_CORNERS;

/// An edge of one polygon, which is on its left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    /// The vertex that it starts at.
    pub from: usize,
    pub next: usize,
    before: usize,
    /// The same edge of the polygon beyond it, unless it is on the sheet's outline.
    pub twin: Option<usize>,
    pub is_gone: bool,
}

/// An edge with nothing on its left yet.
#[derive(Clone, Copy, Debug)]
struct Open {
    from: usize,
    ends: [IVec2; 2],
    to: usize,
    twin: Option<usize>,
}

pub(super) fn cut<'a>(vertices: &[Vertex], arena: &'a Bump) -> &'a mut [Edge] {
    let edges = triangulate(vertices, arena);
    let at = |edges: &[Edge], edge: usize| vertices[edges[edge].from].at;
    let diagonals = (0..edges.len()).filter_map(|edge| {
        let twin = edges[edge].twin.filter(|&twin| twin < edge)?;
        Some((-at(edges, edge).distance_squared(at(edges, twin)), edge, twin))
    });
    let mut diagonals = ArenaVec::from_iter_in(diagonals, arena);
    diagonals.sort_unstable();
    for &(_, one, other) in &diagonals {
        // At each end of the diagonal, the edges that would come to follow one another.
        let joints = [(edges[one].before, edges[other].next), (edges[other].before, edges[one].next)];
        let is_convex = |&(before, after): &(usize, usize)| {
            turn(at(edges, before), at(edges, after), at(edges, edges[after].next)) >= 0
        };
        if joints.iter().all(is_convex)
            && around(edges, one).count() + around(edges, other).count() - 2 <= MAX_CORNERS
        {
            for (before, after) in joints {
                (edges[before].next, edges[after].before) = (after, before);
            }
            (edges[one].is_gone, edges[other].is_gone) = (true, true);
        }
    }
    edges
}

/// The edges of a polygon, from one of them on.
pub(super) fn around(edges: &[Edge], first: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |&edge| Some(edges[edge].next).filter(|&next| next != first))
}

fn triangulate<'a>(vertices: &[Vertex], arena: &'a Bump) -> &'a mut [Edge] {
    let open =
        |from: usize, to: usize, twin| Open { from, to, ends: [from, to].map(|it| vertices[it].at), twin };
    let mut front = ArenaVec::with_capacity_in(2 * vertices.len(), arena);
    front.extend(vertices.iter().enumerate().map(|(from, vertex)| open(from, vertex.next, None)));
    let (mut edges, mut refused) =
        (ArenaVec::<Edge>::with_capacity_in(4 * vertices.len(), arena), ArenaVec::new_in(arena));
    while let Some(&base) = front.last() {
        let apex = apex(&base, &front, &mut refused).expect("outlines neither cross nor touch");
        let first = edges.len();
        for (nth, (from, to)) in
            [(base.from, base.to), (base.to, apex), (apex, base.from)].into_iter().enumerate()
        {
            let closed =
                front.iter().rposition(|it| (it.from, it.to) == (from, to)).map(|at| front.swap_remove(at));
            let twin = closed.and_then(|it| it.twin);
            edges.push(Edge {
                from,
                next: first + (nth + 1) % 3,
                before: first + (nth + 2) % 3,
                twin,
                is_gone: false,
            });
            twin.into_iter().for_each(|twin| edges[twin].twin = Some(first + nth));
            front.extend(closed.is_none().then(|| open(to, from, Some(first + nth))));
        }
    }
    edges.into_bump_slice_mut()
}

/// Of the vertices that make an empty triangle with an edge, the one that sees it widest.
fn apex(base: &Open, front: &[Open], refused: &mut ArenaVec<'_, usize>) -> Option<usize> {
    let [a, b] = base.ends;
    refused.clear();
    loop {
        // The cotangent of the angle at the apex, as a fraction.
        let mut best = (None, 1, 0);
        for &Open { from, ends: [c, _], .. } in front {
            let (cosine, sine) = ((a - c).dot(b - c), turn(a, b, c));
            if sine > 0 && cosine * best.2 < best.1 * sine && !refused.contains(&from) {
                best = (Some((from, c)), cosine, sine);
            }
        }
        let (apex, c) = best.0?;
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        let intrudes = |&Open { ends: [p, q], .. }: &Open| {
            let is_inside = || {
                p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0
            };
            let crosses = |u, v| turn(u, v, p) * turn(u, v, q) < 0 && turn(p, q, u) * turn(p, q, v) < 0;
            (p.max(q).cmpge(min) & p.min(q).cmple(max)).all()
                && (is_inside() || crosses(b, c) || crosses(c, a))
        };
        if !front.iter().any(intrudes) {
            return Some(apex);
        }
        refused.push(apex);
    }
}

/// Positive if `c` is left of the line from `a` to `b`. Within a block, the product of two cannot overflow.
#[inline]
fn turn(a: IVec2, b: IVec2, c: IVec2) -> i32 {
    (b - a).perp_dot(c - a)
}
