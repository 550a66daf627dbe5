//! Turns the nodes that a search has ended with into the points of a path.

use glam::{DVec2, Vec3Swizzles};

use super::search::Node;
use super::{Path, Searcher, funnel};
use crate::nav::mesh::{Foot, Snapshot};

impl Searcher {
    /// Writes the way from `start` to `end`, which is in the face of the `last` node.
    pub(super) fn straighten(
        &mut self,
        mesh: &Snapshot,
        last: usize,
        [start, end]: [Foot; 2],
        path: &mut Path,
    ) {
        self.trace_back(mesh, last);
        let (search, mut from) = (&self.search, start);
        let node = |at: u32| &search.nodes[at as usize];
        for face in self.corridor.iter().map(|&at| node(at).face) {
            let (seat, _) = mesh.patch(face).seat_of(face.nth);
            let tile = (seat.key, seat.stamp);
            path.tiles.extend((path.tiles.last() != Some(&tile)).then_some(tile));
        }
        let mut legs = self.corridor.chunk_by(|_, &next| node(next).jump == 0).peekable();
        while let Some(leg) = legs.next() {
            let jump = legs.peek().map(|next| &mesh.jumps[node(next[0]).jump as usize - 1]);
            let (to, entered) = (jump.map_or(end, |jump| jump.from), &leg[1..]);
            path.points.push(mesh.position(from));
            let portal = |nth: usize| node(entered[nth]).portal.map(DVec2::from);
            funnel::pull(
                [from, to].map(|it| search.framed(mesh, it)),
                entered.len(),
                portal,
                |nth, corner| {
                    let height = node(entered[nth]).heights[usize::from(corner != portal(nth)[0])];
                    path.points.push(
                        mesh.terms.scale.to_metres((corner + search.origin).extend(height.into()).xzy()),
                    );
                },
            );
            path.points.push(mesh.position(to));
            if let Some(jump) = jump {
                path.links.push((path.points.len() - 1, jump.id, jump.stamp));
                from = jump.to;
            }
        }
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
