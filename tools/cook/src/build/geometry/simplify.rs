//! Removes triangles, and keeps the surface within a distance of where it was.
//!
//! `meshopt` collapses edges by quadric error (Garland and Heckbert, 1997), or clusters vertices where a mesh
//! is in loose pieces. Its error is a mean, which a spike can exceed many times over; so each attempt is
//! measured both ways against the source, and the boldest that passes is kept. In a large mesh, some small
//! place fails every attempt; such places are locked, and in the end put back as they were.

use glam::{Vec3, Vec4};
use meshopt::SimplifyOptions;

use super::Part;
use super::distance::Surface;

/// In order: the share of the triangles to stop at, and the share of the error that `meshopt` may spend.
const COLLAPSES: [(f32, f32); 8] =
    [(0.0, 0.8), (0.0, 0.4), (0.02, 0.8), (0.0, 0.2), (0.08, 0.8), (0.08, 0.4), (0.0, 0.1), (0.0, 0.03)];
/// The shares at which clustering is tried, if collapsing leaves more than the last of them.
const CLUSTERINGS: [f32; 3] = [0.01, 0.03, 0.09];
/// How many times a mesh is collapsed with more and more of it locked.
const REPAIRS: usize = 4;
/// Floats in a vertex after its position.
const ATTRIBUTES: usize = 11;

/// What matters besides the shape.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::build) enum Keep {
    Shape,
    /// No open edge changes, so the mesh still meets its neighbours exactly.
    Border,
    /// Colours are all the detail that the mesh has.
    Colours,
}

/// The indices of fewer triangles over the same vertices, or those of `part` if none will do.
/// No point of either surface is further than `error` from the other. `part` should be welded.
pub(in crate::build) fn simplify(part: &Part, error: f32, keep: Keep) -> Vec<u32> {
    let positions = Vec::from_iter(part.vertices.iter().map(|vertex| vertex.position));
    let (source, mut refused) = (Surface::new(&positions, &part.indices), Vec::new());
    let mut passes = |indices: &Vec<u32>| {
        if refused.contains(&indices.len()) {
            return false;
        }
        refused.push(indices.len());
        Surface::new(&positions, indices).holds(error, &positions, &part.indices).all(|holds| holds)
            && source.holds(error, &positions, indices).all(|holds| holds)
    };
    let points: &[[f32; 3]] = bytemuck::cast_slice(&positions);
    let target =
        |share: f32| ((part.triangles().len() as f32 * share) as usize * 3).max(12).min(part.indices.len());

    let (attributes, weights) = attributes(part, error, keep);
    let options = SimplifyOptions::ErrorAbsolute
        | if keep == Keep::Border { SimplifyOptions::LockBorder } else { SimplifyOptions::Permissive };
    let collapse = |(share, spent): (f32, f32), locked: &[bool]| {
        meshopt::simplify_with_attributes_and_locks_decoder(
            &part.indices,
            points,
            &attributes,
            &weights,
            ATTRIBUTES * size_of::<f32>(),
            locked,
            target(share),
            error * spent,
            options,
            None,
        )
    };
    let mut locked = vec![false; points.len()];
    let best = COLLAPSES.into_iter().map(|attempt| collapse(attempt, &locked)).find(&mut passes);
    let mut best = best.unwrap_or_else(|| part.indices.clone());
    if keep != Keep::Shape || best.len() <= target(CLUSTERINGS[2]) {
        return best;
    }
    let cluster = |share| meshopt::simplify_sloppy_decoder(&part.indices, points, target(share), 1.0, None);
    if let Some(clustered) = CLUSTERINGS.into_iter().map(cluster).find(passes) {
        return clustered;
    }
    for _ in 0..REPAIRS {
        let collapsed = collapse(COLLAPSES[0], &locked);
        let mut kept = choose(&collapsed, source.holds(error, &positions, &collapsed));
        let is_lost = |holds: bool| !holds;
        let lost = choose(
            &part.indices,
            Surface::new(&positions, &kept).holds(error, &positions, &part.indices).map(is_lost),
        );
        lost.iter().for_each(|&vertex| locked[vertex as usize] = true);
        kept.extend(&lost);
        if kept.len() < best.len() {
            best = kept;
        }
        if lost.is_empty() {
            break;
        }
    }
    best
}

/// The triangles for which `chosen` says so.
fn choose(indices: &[u32], chosen: impl Iterator<Item = bool>) -> Vec<u32> {
    indices
        .chunks_exact(3)
        .zip(chosen)
        .filter(|&(_, chosen)| chosen)
        .flat_map(|(corners, _)| corners)
        .copied()
        .collect()
}

/// The attributes of each vertex, and the weights of those that count.
fn attributes(part: &Part, error: f32, keep: Keep) -> (Vec<f32>, Vec<f32>) {
    let floats = part.vertices.iter().map(|vertex| bytemuck::cast::<_, [f32; 3 + ATTRIBUTES]>(*vertex));
    let attributes = floats.flat_map(|floats| floats.into_iter().skip(3)).collect();
    let corner = |pick: fn(Vec3, Vec3) -> Vec3| part.vertices.iter().map(|it| it.position).reduce(pick);
    let size = (corner(Vec3::max).unwrap_or_default() - corner(Vec3::min).unwrap_or_default()).max_element();
    // `meshopt` measures in sizes of the mesh. At this weight, a change of 1 costs as much as `error`.
    let unit = (error / size).min(1.0);
    let weights = match keep {
        Keep::Shape => vec![0.2 * unit; ATTRIBUTES],
        Keep::Border => Vec::new(),
        Keep::Colours => [&[0.0; 3][..], &Vec4::splat(4.0 * unit).to_array()].concat(),
    };
    (attributes, weights)
}
