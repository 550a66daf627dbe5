//! Measures how far a texture is stretched over a mesh.

use bytemuck::{Pod, Zeroable};
use cellstream::pack::model::{Mesh, Primitive, Semantic, TextureTransform, Topology};
use foldhash::HashMap;
use glam::{Affine2, DMat2, DVec2, DVec3, Mat2, Vec2, Vec4Swizzles};

use super::texture::TAIL_TEXELS;

/// The share of a surface that may be stretched further than its span says. Slivers and seams would otherwise
/// decide for the whole mesh.
const OUTLIERS: f64 = 0.05;

/// One texture of one material of a mesh.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sampling {
    /// A position in the mesh's links.
    material: u32,
    uv_set: u32,
    /// From the mesh's coordinates to lengths of the texture's longer side.
    to_texture: [f32; 4],
}

impl Sampling {
    /// `sides` are the texture's, as shares of the longer.
    pub(super) fn new(material: u32, uv_set: u8, transform: TextureTransform, sides: Vec2) -> Self {
        let to_texture = Mat2::from_diagonal(sides) * Affine2::from(transform).matrix2;
        Self { material, uv_set: uv_set.into(), to_texture: to_texture.to_cols_array() }
    }
}

/// For each sampling: the length in the mesh's space that the texture's longer side covers, in the direction in
/// which it is stretched most. Zero if no triangle samples it.
pub(super) fn spans(mesh: Mesh<'_>, samplings: &[Sampling]) -> Vec<f32> {
    let mut by_material = HashMap::<_, Vec<_>>::default();
    for primitive in mesh.primitives().filter(|it| it.topology() == Topology::Triangles) {
        by_material.entry(primitive.material().map(|link| link.0)).or_default().push(primitive);
    }
    // Faces that each sample one point of a palette are stretched without end. At this span a texel of the tail is
    // as large as the mesh, so they are refined as soon as they can be seen.
    let longest = mesh.bounds().size().length() * f64::from(TAIL_TEXELS);
    let span = |sampling: &Sampling| {
        let primitives = by_material.get(&Some(sampling.material)).into_iter().flatten();
        let mut faces = Vec::from_iter(primitives.flat_map(|it| faces(it, sampling)).flatten());
        faces.sort_by(|one, other| other.span.total_cmp(&one.span));
        let mut spare = OUTLIERS * faces.iter().map(|face| face.area).sum::<f64>();
        let usual = faces.iter().find(|face| {
            spare -= face.area;
            spare < 0.0
        });
        usual.map_or(0.0, |face| face.span.min(longest) as f32)
    };
    samplings.iter().map(span).collect()
}

struct Face {
    area: f64,
    span: f64,
}

fn faces(primitive: &Primitive<'_>, sampling: &Sampling) -> Option<Vec<Face>> {
    let (attributes, to_texture) = (primitive.attributes(), Mat2::from_cols_array(&sampling.to_texture));
    let positions = attributes.get(Semantic::Position)?.floats().map(|it| it.xyz().as_dvec3());
    let uvs = attributes.get(Semantic::TexCoord(sampling.uv_set as u8))?.floats();
    let vertices = Vec::from_iter(positions.zip(uvs.map(|uv| (to_texture * uv.xy()).as_dvec2())));
    let indices = Vec::from_iter(primitive.indices().iter());
    Some(
        indices
            .as_chunks()
            .0
            .iter()
            .map(|corners| face(corners.map(|at: u32| vertices[at as usize])))
            .collect(),
    )
}

fn face([(a, uv_a), (b, uv_b), (c, uv_c)]: [(DVec3, DVec2); 3]) -> Face {
    let (first, second, in_texture) = (b - a, c - a, DMat2::from_cols(uv_b - uv_a, uv_c - uv_a));
    let step = |of: DVec2| (first * of.x + second * of.y) / in_texture.determinant();
    let (one, other) = (in_texture.x_axis, in_texture.y_axis);
    let (across, down) = (step(DVec2::new(other.y, -one.y)), step(DVec2::new(-other.x, one.x)));
    // The larger singular value of the map from the texture to the surface.
    let (wide, tall) = (across.length_squared(), down.length_squared());
    let span = ((wide + tall + DVec2::new(wide - tall, 2.0 * across.dot(down)).length()) / 2.0).sqrt();
    Face { area: first.cross(second).length(), span: if span.is_nan() { f64::INFINITY } else { span } }
}
