//! Index lists: from glTF's seven modes to three, over only the vertices that they use.

use cellstream::pack::model::Topology;

use crate::model::error::{Result, ensure, invalid};

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
pub(super) const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// Turns the indices of a primitive in `mode` into a list, at most three times as long, with the same winding.
pub(super) fn to_list(mode: u32, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
    if mode == LINE_LOOP && indices.len() > 1 {
        indices.push(indices[0]);
    }
    let (topology, list) = match mode {
        POINTS => (Topology::Points, indices),
        LINES => (Topology::Lines, indices),
        LINE_LOOP | LINE_STRIP => (Topology::Lines, indices.windows(2).flatten().copied().collect()),
        TRIANGLES => (Topology::Triangles, indices),
        TRIANGLE_STRIP => {
            let triangle =
                |(nth, &[a, b, c]): (usize, &[u32; 3])| if nth % 2 == 0 { [a, b, c] } else { [a, c, b] };
            (Topology::Triangles, indices.array_windows().enumerate().flat_map(triangle).collect())
        }
        TRIANGLE_FAN => {
            let triangle = |&[a, b]: &[u32; 2]| [a, b, indices[0]];
            (Topology::Triangles, indices.array_windows().skip(1).flat_map(triangle).collect())
        }
        _ => return Err(invalid!("`mode` {mode} is unknown")),
    };
    let corners = topology.corners();
    ensure!(list.len().is_multiple_of(corners), "its {} indices are not a multiple of {corners}", list.len());
    Ok((topology, list))
}

/// Returns the vertices that `indices` use, in order, and points `indices` into that list.
pub(super) fn keep_used(indices: &mut [u32], vertex_count: usize) -> Result<Vec<u32>> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    if let Some(&last) = used.last() {
        ensure!((last as usize) < vertex_count, "the index {last} is past its {vertex_count} vertices");
    }
    if used.len() < vertex_count {
        for index in indices {
            *index = used.partition_point(|vertex| vertex < index) as u32;
        }
    }
    Ok(used)
}
