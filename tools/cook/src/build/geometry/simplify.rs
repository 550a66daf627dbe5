//! Removes triangles, and keeps the surface within a distance of where it was.
//!
//! `meshopt` collapses edges by quadric error (Garland and Heckbert, 1997), or clusters vertices where a mesh
//! is in loose pieces. Its error is a mean, which a spike can exceed many times over; so each attempt is
//! measured both ways against the source, and the boldest that passes is kept.

use glam::{Vec3, Vec4};
use meshopt::SimplifyOptions;

use super::Part;
use super::distance::Surface;

/// In order: the share of the triangles to stop at, and the share of the error that `meshopt` may spend.
const COLLAPSES: [(f32, f32); 8] =
    [(0.0, 0.8), (0.0, 0.4), (0.02, 0.8), (0.0, 0.2), (0.08, 0.8), (0.08, 0.4), (0.0, 0.1), (0.0, 0.03)];
/// The shares at which clustering is tried, if collapsing leaves more than the last of them.
const CLUSTERINGS: [f32; 3] = [0.01, 0.03, 0.09];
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
        let result = Surface::new(&positions, indices);
        source.is_within(error, &result) && result.is_within(error, &source)
    };
    let points: &[[f32; 3]] = bytemuck::cast_slice(&positions);
    let target =
        |share: f32| ((part.triangles().len() as f32 * share) as usize * 3).max(12).min(part.indices.len());

    let (attributes, weights) = attributes(part, error, keep);
    let options = SimplifyOptions::ErrorAbsolute
        | if keep == Keep::Border { SimplifyOptions::LockBorder } else { SimplifyOptions::Permissive };
    let unlocked = vec![false; points.len()];
    let collapse = |(share, spent): (f32, f32)| {
        meshopt::simplify_with_attributes_and_locks_decoder(
            &part.indices,
            points,
            &attributes,
            &weights,
            ATTRIBUTES * size_of::<f32>(),
            &unlocked,
            target(share),
            error * spent,
            options,
            None,
        )
    };
    let best = COLLAPSES.into_iter().map(collapse).find(&mut passes).unwrap_or_else(|| part.indices.clone());
    if keep != Keep::Shape || best.len() <= target(CLUSTERINGS[2]) {
        return best;
    }
    let cluster = |share| meshopt::simplify_sloppy_decoder(&part.indices, points, target(share), 1.0, None);
    CLUSTERINGS.into_iter().map(cluster).find(passes).unwrap_or(best)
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
