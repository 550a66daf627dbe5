//! Wraps voxels in one closed surface, by surface nets (Gibson, "Constrained Elastic Surface Nets", 1998).
//!
//! Each face between a full voxel and the outside becomes a quad, so hollows and all inside them vanish.
//! In place of relaxation, each corner is pulled towards the mean of the surface in the voxels around it.

use foldhash::HashMap;
use glam::{IVec3, Vec3};

use super::{Part, Speck, Specks, Vertex};

/// How far a corner is pulled. All the way would flatten a thin wall and shrink a lone voxel to a point.
const PULL: f32 = 0.65;

#[derive(Clone, Copy, PartialEq)]
enum Space {
    Unreached,
    Full,
    Outside,
}

/// The voxel `v` reaches from `v * side` to `(v + 1) * side`. Takes a byte for each voxel of the box around
/// them all. The result has colours and no normals.
pub(in crate::build) fn shell(Specks(voxels): &Specks, side: f32) -> Part {
    let mut part = Part { has: [false, true, false, false], ..Part::default() };
    let mut full = Vec::from_iter(voxels.keys().copied());
    full.sort_unstable_by_key(IVec3::to_array);
    let is_outside = outside(&full);

    let mut corners = HashMap::default();
    for (voxel, axis) in full.iter().flat_map(|&voxel| (0..3).map(move |axis| (voxel, axis))) {
        let [out, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
        for (beyond, first, u, v) in [(voxel + out, voxel + out, u, v), (voxel - out, voxel, v, u)] {
            if is_outside(beyond) {
                let [a, b, c, d] = [first, first + u, first + u + v, first + v].map(|corner| {
                    *corners.entry(corner).or_insert_with(|| {
                        part.vertices.push(vertex(corner, voxels, side));
                        part.vertices.len() as u32 - 1
                    })
                });
                part.indices.extend([a, b, c, a, c, d]);
            }
        }
    }
    part
}

fn vertex(corner: IVec3, voxels: &HashMap<IVec3, Speck>, side: f32) -> Vertex {
    let mut mean = Speck::default();
    let around = (0..8).map(|bits| corner - IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2));
    around.filter_map(|voxel| voxels.get(&voxel)).for_each(|&speck| mean.absorb(speck));
    let position = Vec3::lerp(corner.as_vec3() * side, mean.position, PULL);
    Vertex { colour: mean.colour.extend(1.0).into(), ..Vertex::at(position) }
}

/// Floods the box around `full` from a corner. The result answers for any voxel beside a full one.
fn outside(full: &[IVec3]) -> impl Fn(IVec3) -> bool + use<> {
    let low = full.iter().copied().reduce(IVec3::min).unwrap_or_default() - 1;
    let size = full.iter().copied().reduce(IVec3::max).unwrap_or_default() + 2 - low;
    let position = move |voxel: IVec3| {
        let at = voxel - low;
        (at.min_element() >= 0 && at.cmplt(size).all())
            .then(|| ((at.z * size.y + at.y) * size.x + at.x) as usize)
    };
    let mut spaces = vec![Space::Unreached; size.element_product() as usize];
    full.iter().filter_map(|&voxel| position(voxel)).for_each(|at| spaces[at] = Space::Full);
    spaces[0] = Space::Outside;
    let mut front = std::collections::VecDeque::from([low]);
    while let Some(voxel) = front.pop_front() {
        for next in IVec3::AXES.into_iter().flat_map(|axis| [voxel + axis, voxel - axis]) {
            if let Some(at) = position(next).filter(|&at| spaces[at] == Space::Unreached) {
                spaces[at] = Space::Outside;
                front.push_back(next);
            }
        }
    }
    move |voxel| position(voxel).is_some_and(|at| spaces[at] == Space::Outside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hollow_box_gets_one_closed_surface_that_faces_out() {
        let mut voxels = Specks::default();
        for voxel in (0..125).map(|at| IVec3::new(at % 5, at / 5 % 5, at / 25)) {
            if voxel.min_element() == 0 || voxel.max_element() == 4 {
                voxels.add(voxel, Speck { position: voxel.as_vec3() + 0.5, colour: Vec3::X, area: 1.0 });
            }
        }
        let part = shell(&voxels, 1.0);
        assert_eq!(part.triangles().len(), 6 * 25 * 2);
        assert_eq!(part.vertices.len(), part.triangles().len() / 2 + 2, "Euler's count for a sphere");
        for [a, b, c] in part.triangles() {
            let normal = (b.position - a.position).cross(c.position - a.position);
            assert!(normal.dot(a.position - 2.5) > 0.0);
            assert!(glam::Vec4::from(a.colour).abs_diff_eq(Vec3::X.extend(1.0), 1e-5));
        }
    }
}
