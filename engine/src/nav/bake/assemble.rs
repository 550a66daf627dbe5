//! Writes the polygons of all sheets into one tile, and joins those that meet.

use arrayvec::ArrayVec;
use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::field::DEPTH;
use super::outline::{Beyond, Outlines};
use super::polygons::{around, cut};
use super::relief::Relief;
use crate::nav::tile::{Across, Corner, LEVEL, MAX_CORNERS, Parts, Polygon};

const UNSEEN: u32 = u32::MAX;

pub(super) fn assemble(outlines: &Outlines<'_, '_>, relief: &Relief<'_>, arena: &Bump) -> Parts {
    let (mut parts, mut vertices, mut shared) =
        (Parts::default(), ArenaVec::new_in(arena), ArenaVec::new_in(arena));
    for (nth, members) in relief.sheets.members.iter().enumerate() {
        let run = &relief.sheets.runs[members[0] as usize];
        vertices.clear();
        outlines.vertices(nth, &mut vertices);
        let edges = &*cut(&vertices, arena);
        let (owners, mut firsts) =
            (arena.alloc_slice_fill_copy(edges.len(), UNSEEN), ArenaVec::new_in(arena));
        for first in (0..edges.len()).filter(|&edge| !edges[edge].is_gone) {
            if owners[first] == UNSEEN {
                around(edges, first)
                    .for_each(|edge| owners[edge] = (parts.polygons.len() + firsts.len()) as u32);
                firsts.push(first);
            }
        }
        for first in firsts {
            let (start, mut outline) = (parts.corners.len(), ArrayVec::<_, MAX_CORNERS>::new());
            let mut rim = ArrayVec::<_, MAX_CORNERS>::new();
            for edge in around(edges, first).map(|edge| &edges[edge]) {
                let vertex = &vertices[edge.from];
                let across = match (edge.twin, vertex.beyond) {
                    (Some(twin), _) => Across::polygon(owners[twin]),
                    (None, Beyond::Wall) => Across::WALL,
                    (None, Beyond::Seam(side)) => Across::seam(side.into()),
                    (None, Beyond::Sheet(other)) => {
                        let ends = [vertex.at, vertices[vertex.next].at].map(|it| it.to_array());
                        let key = (run.sheet, other, ends).min((other, run.sheet, [ends[1], ends[0]]));
                        shared.push((key, parts.corners.len(), owners[first]));
                        Across::WALL
                    }
                };
                let at = (vertex.at * relief.rules.coarseness).as_u16vec2();
                parts.corners.push(Corner { at, height: vertex.height - DEPTH, across });
                outline.push(vertex.at.as_dvec2());
                rim.push([vertex, if edge.twin.is_none() { &vertices[vertex.next] } else { vertex }]);
            }
            let samples = parts.samples.len();
            relief.sample(
                (run.sheet, parts.corners[start].height + DEPTH),
                &outline,
                &rim,
                &mut parts.samples,
            );
            let is_level = parts.samples[samples..].iter().all(|&it| it == 0);
            parts.samples.truncate(if is_level { samples } else { usize::MAX });
            parts.polygons.push(Polygon {
                first: start as u32,
                samples: if is_level { LEVEL } else { samples as u32 },
                count: outline.len() as u16,
                area: run.area.0.into(),
            });
        }
    }
    shared.sort_unstable();
    for &[(one_key, one, one_owner), (other_key, other, other_owner)] in shared.as_chunks().0 {
        debug_assert_eq!(one_key, other_key, "two sheets keep the same corners");
        (parts.corners[one].across, parts.corners[other].across) =
            (Across::polygon(other_owner), Across::polygon(one_owner));
    }
    parts
}
