//! Polygons to triangles that cover the same area and face the same way.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

use crate::model::error::{Result, at_most};

/// Ear clipping takes quadratic time on an outline that crosses itself.
const MAX_CONCAVE_CORNERS: u64 = 4096;

/// Triangles, as positions in `outline`: a fan from the first corner, unless that would fold over itself.
pub(super) fn triangulate(outline: &[Vec3]) -> Result<Vec<usize>> {
    let spoke = |corner: usize| outline[corner].as_dvec3() - outline[0].as_dvec3();
    let blades = 1..outline.len() - 1;
    let normals = blades.clone().map(|corner| spoke(corner).cross(spoke(corner + 1)));
    let normal = normals.clone().sum::<DVec3>().normalize_or_zero();
    if normals.clone().all(|blade| blade.dot(normal) >= 0.0) {
        return Ok(blades.flat_map(|corner| [0, corner, corner + 1]).collect());
    }
    at_most(outline.len(), MAX_CONCAVE_CORNERS, "a concave polygon", "corners")?;
    let across = normal.any_orthonormal_vector();
    let up = normal.cross(across);
    let flat = (0..outline.len()).map(|corner| DVec2::new(spoke(corner).dot(across), spoke(corner).dot(up)));
    let mut triangles = Vec::new();
    // The outline is counter-clockwise in this plane, and so is every ear.
    Earcut::new().earcut(flat.map(|point| point.to_array()), &[], &mut triangles);
    Ok(triangles)
}
