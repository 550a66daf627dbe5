//! Turns the tiles of a proxy into one simplified mesh.
//!
//! Its outer edge keeps every sample, so it meets full tiles, and proxies of any layer, with no crack.

use glam::{DVec3, UVec2};

use crate::BuildError;
use crate::build::geometry::{Keep, Part, Vertex, simplify};
use crate::source::Tile;
use crate::store::Inputs;
use crate::store::Store;

/// The mesh of `tiles` around `origin`, within `error` of them. Only one tile is in full detail at a time.
pub(super) fn mesh(tiles: &[&Tile], origin: DVec3, error: f64, store: &Store) -> Result<Part, BuildError> {
    // Several tiles leave half of the error for removing the seams between them.
    let (each, mut whole) = (if tiles.len() > 1 { error / 2.0 } else { error } as f32, Part::default());
    for tile in tiles {
        let key = Inputs::of("simplified tile", 1).value(each).value(tile.lattice).list(&tile.samples).key();
        let kept = store.fetch(&key, || {
            Ok(bytemuck::pod_collect_to_vec::<_, u8>(&simplify(&full(tile), each, Keep::Border)))
        })?;
        let mut part = Part { indices: bytemuck::pod_collect_to_vec(&kept), ..Part::default() };
        part.vertices = vertices(tile, origin);
        part.weld();
        let first = whole.vertices.len() as u32;
        whole.indices.extend(part.indices.iter().map(|index| first + index));
        whole.vertices.extend(part.vertices);
    }
    if tiles.len() > 1 {
        whole.weld();
        whole.indices = simplify(&whole, each, Keep::Border);
        whole.weld();
    }
    Ok(whole)
}

fn vertices(tile: &Tile, origin: DVec3) -> Vec<Vertex> {
    let (heights, size) = (tile.heightfield(), tile.lattice.size);
    let samples = (0..size.y).flat_map(|row| (0..size.x).map(move |column| UVec2::new(column, row)));
    samples.map(|at| Vertex::at((heights.vertex(at) - origin).as_vec3())).collect()
}

/// Two triangles for each square, cut as a heightfield cuts it, and facing up.
fn full(tile: &Tile) -> Part {
    let size = tile.lattice.size;
    let squares = (0..size.y - 1).flat_map(|row| (0..size.x - 1).map(move |column| row * size.x + column));
    let indices = squares.flat_map(|at| [at, at + size.x + 1, at + 1, at, at + size.x, at + size.x + 1]);
    let centre = tile.heightfield().bounds().centre();
    Part { vertices: vertices(tile, centre), indices: indices.collect(), ..Part::default() }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use cellstream::pack::Lattice;
    use glam::Vec3Swizzles;

    use super::*;

    fn hills(x: u32, z: u32) -> Tile {
        let origin = DVec3::new(f64::from(x * 64), 0.0, f64::from(z * 64));
        let height = |at: u32| {
            let (x, z) = (f64::from(x * 64 + at % 65), f64::from(z * 64 + at / 65));
            (2000.0 + 900.0 * (x / 23.0).sin() * (z / 17.0).cos() + 20.0 * (x + 2.0 * z).sin()) as u16
        };
        let lattice = Lattice { origin, step: DVec3::new(1.0, 0.01, 1.0), size: UVec2::splat(65) };
        Tile { lattice, samples: (0..65 * 65).map(height).collect() }
    }

    /// The edges that lie in the plane x = 128, in millimetres.
    fn seam(part: &Part, origin: DVec3) -> BTreeSet<[[i64; 3]; 2]> {
        let place = |it: &Vertex| ((it.position.as_dvec3() + origin) * 1e3).round().as_i64vec3().to_array();
        let edges = part.triangles().map(|it| it.map(place)).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let in_plane = edges.filter(|edge| edge.iter().all(|end| end[0] == 128_000));
        in_plane.map(|[a, b]| [a.min(b), a.max(b)]).filter(|[a, b]| a[2].abs_diff(b[2]) == 1000).collect()
    }

    #[test]
    fn proxies_of_different_layers_meet_edge_for_edge() {
        let (store, block) = (Store::default(), [hills(0, 0), hills(1, 0), hills(0, 1), hills(1, 1)]);
        let (far_origin, near_origin) = (DVec3::splat(64.0), DVec3::new(160.0, 0.0, 32.0));
        let far = mesh(&block.each_ref(), far_origin, 3.0, &store).unwrap();
        let near = mesh(&[&hills(2, 0)], near_origin, 1.0, &store).unwrap();
        let shared = seam(&near, near_origin);
        assert_eq!((shared.len(), seam(&far, far_origin).len()), (64, 128));
        assert!(shared.is_subset(&seam(&far, far_origin)));

        assert!(near.triangles().len() < 8192 / 10, "{}", near.triangles().len());
        assert!(far.triangles().len() < 4 * 8192 / 30, "{}", far.triangles().len());
        let up =
            |[a, b, c]: [&Vertex; 3]| (c.position - a.position).xz().perp_dot((b.position - a.position).xz());
        assert_eq!(far.triangles().map(up).sum::<f32>() / 2.0, 128.0 * 128.0, "it covers its ground once");
    }
}
