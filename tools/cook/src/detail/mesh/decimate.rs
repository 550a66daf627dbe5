//! Generates LODs with `meshopt`. Each keeps some of the mesh's own vertices, with all their attributes.

use cellstream::pack::model::{
    AttributeDescription, Attributes, Mesh, MeshDescription, Primitive, PrimitiveDescription, Semantic,
    Topology,
};
use foldhash::HashMap;
use glam::{Vec4, Vec4Swizzles};
use meshopt::{SimplifyOptions, SimplifyVertex};

use crate::detail::chain::Stage;
use crate::source::DetailRecipe;

/// What a change in a normal, a texture coordinate and a colour costs beside one in position.
const WEIGHTS: [f32; 8] = [0.5, 0.5, 0.5, 1.0, 1.0, 0.5, 0.5, 0.5];
/// A LOD that keeps more of the one before is not worth a read.
const MOST_KEPT: f32 = 0.85;

/// The finest first, each with its error. All are made from the full mesh, so errors do not add up.
pub(super) fn lods(mesh: Mesh<'_>, recipe: DetailRecipe) -> Vec<Stage<Vec<u8>>> {
    let mut pieces = Vec::from_iter(mesh.primitives().map(Piece::new));
    let count = |pieces: &[Piece<'_>]| pieces.iter().map(|piece| piece.kept.len() / 3).sum::<usize>() as f32;
    // Primitives that meet must go on meeting.
    let border = if pieces.len() > 1 { SimplifyOptions::LockBorder } else { SimplifyOptions::None };
    let (mut lods, mut share) = (Vec::new(), 1.0);
    while lods.len() < recipe.lods as usize && count(&pieces) >= recipe.lod_min_triangles as f32 {
        let before = count(&pieces);
        share *= recipe.lod_ratio;
        let coarseness = pieces.iter_mut().map(|piece| piece.simplify(share, border)).fold(0.0, f32::max);
        if count(&pieces) > before * MOST_KEPT {
            break;
        }
        let (primitives, morph_weights) =
            (pieces.iter().map(Piece::describe).collect(), mesh.morph_weights().into());
        let bytes = MeshDescription { bounds: mesh.bounds(), primitives, morph_weights }.encode();
        lods.push(Stage { bytes, coarseness });
    }
    lods
}

/// A primitive, as `meshopt` reads it.
struct Piece<'a> {
    primitive: Primitive<'a>,
    positions: Vec<[f32; 3]>,
    attributes: Vec<[f32; WEIGHTS.len()]>,
    flags: Vec<SimplifyVertex>,
    /// The indices of the last LOD, and its error.
    kept: Vec<u32>,
    error: f32,
}

impl<'a> Piece<'a> {
    fn new(primitive: Primitive<'a>) -> Self {
        let column = |semantic| {
            let values = primitive.attributes().get(semantic).into_iter().flat_map(|it| it.floats());
            let values = values.map(|value| if value.is_finite() { value } else { Vec4::ZERO });
            values.chain(std::iter::repeat(Vec4::ZERO)).take(primitive.vertex_count() as usize)
        };
        let positions = Vec::from_iter(column(Semantic::Position).map(|it| it.xyz().to_array()));
        let attributes =
            column(Semantic::Normal).zip(column(Semantic::TexCoord(0))).zip(column(Semantic::Color(0)));
        let attributes = attributes
            .map(|((normal, uv), tint)| [normal.x, normal.y, normal.z, uv.x, uv.y, tint.x, tint.y, tint.z]);
        // A crease may be collapsed across, but not a seam of the texture.
        let mut first_uvs = HashMap::default();
        let flags = positions.iter().zip(column(Semantic::TexCoord(0))).map(|(position, uv)| {
            let is_seam = *first_uvs.entry(position.map(f32::to_bits)).or_insert(uv) != uv;
            if is_seam { SimplifyVertex::Protect } else { SimplifyVertex::None }
        });
        let (flags, kept) = (flags.collect(), primitive.indices().iter().collect());
        Self { primitive, positions, attributes: attributes.collect(), flags, kept, error: 0.0 }
    }

    /// Keeps about `share` of the full primitive's triangles, and never none. Returns the error.
    fn simplify(&mut self, share: f32, border: SimplifyOptions) -> f32 {
        if self.primitive.topology() != Topology::Triangles {
            return 0.0;
        }
        let (indices, mut error) = (Vec::from_iter(self.primitive.indices().iter()), 0.0);
        let is_skinned = self.primitive.attributes().get(Semantic::Joints(0)).is_some();
        // Long, thin triangles bend badly.
        let bends = is_skinned || self.primitive.morph_targets().len() > 0;
        let evenness = if bends { SimplifyOptions::Regularize } else { SimplifyOptions::None };
        let fewer = meshopt::simplify_with_attributes_and_locks_decoder(
            &indices,
            &self.positions,
            self.attributes.as_flattened(),
            &WEIGHTS,
            size_of_val(&WEIGHTS),
            &self.flags,
            ((indices.len() / 3) as f32 * share) as usize * 3,
            f32::MAX,
            SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | border | evenness,
            Some(&mut error),
        );
        if !fewer.is_empty() && error.is_finite() {
            (self.kept, self.error) = (meshopt::optimize_vertex_cache(&fewer, self.positions.len()), error);
        }
        self.error
    }

    fn describe(&self) -> PrimitiveDescription {
        let (mut places, mut used) = (vec![None; self.positions.len()], Vec::new());
        let indices = Vec::from_iter(self.kept.iter().map(|&vertex| {
            *places[vertex as usize].get_or_insert_with(|| {
                used.push(vertex as usize);
                used.len() as u32 - 1
            })
        }));
        let gather = |attributes: Attributes<'_>| {
            Vec::from_iter(attributes.iter().map(|attribute| {
                let (format, stride) = (attribute.format(), attribute.format().stride());
                let bytes = used.iter().flat_map(|vertex| &attribute.bytes()[vertex * stride..][..stride]);
                AttributeDescription {
                    name: attribute.name().into(),
                    format,
                    bytes: bytes.copied().collect(),
                }
            }))
        };
        PrimitiveDescription {
            topology: self.primitive.topology(),
            material: self.primitive.material(),
            vertex_count: used.len() as u32,
            indices,
            attributes: gather(self.primitive.attributes()),
            morph_targets: self.primitive.morph_targets().map(gather).collect(),
        }
    }
}
