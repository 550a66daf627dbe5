use glam::{Affine2, DAffine3, DVec3, Vec2, Vec4};

use super::*;
use crate::pack::sections::{AlignedBytes, Sections};
use crate::pack::{Bounds, Malformed};

const LINKS: usize = 2;
const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
const NORMALS: [[i8; 4]; 3] = [[127, 0, 0, 0], [0, -128, 0, 0], [0, 0, -127, 0]];
const BOUNDS: Bounds = Bounds { min: DVec3::ZERO, max: DVec3::ONE };

fn aligned(bytes: &[u8]) -> AlignedBytes {
    bytes.into()
}

fn attribute<T: bytemuck::Pod>(name: &str, format: VertexFormat, values: &[T]) -> AttributeDescription {
    AttributeDescription { name: name.into(), format, bytes: bytemuck::cast_slice(values).to_vec() }
}

fn model() -> ModelDescription<'static> {
    let instance = |mesh| Instance { transform: DAffine3::from_translation(DVec3::X).into(), mesh };
    ModelDescription::new(BOUNDS, [LinkIndex(1), LinkIndex(0)].map(instance).into())
}

fn mesh() -> MeshDescription {
    let positions = attribute("POSITION", VertexFormat::floats(3), &CORNERS);
    let bytes = VertexFormat { scalar: ScalarType::I8, components: 3, normalized: true };
    let triangle = PrimitiveDescription {
        topology: Topology::Triangles,
        material: Some(LinkIndex(1)),
        vertex_count: 3,
        indices: vec![2, 0, 1],
        attributes: vec![positions.clone(), attribute("NORMAL", bytes, &NORMALS)],
        morph_targets: vec![vec![], vec![positions]],
    };
    let line = PrimitiveDescription {
        topology: Topology::Lines,
        material: None,
        indices: vec![0, 2],
        ..triangle.clone()
    };
    MeshDescription { bounds: BOUNDS, primitives: vec![triangle, line], morph_weights: vec![0.0, 0.5] }
}

fn texture<Name>(slot: Name) -> Texture<Name> {
    let sampler = Sampler { mips: MipFilter::Off, wrap_v: Wrap::Clamp, ..Sampler::default() };
    let transform = TextureTransform { offset: Vec2::X, ..TextureTransform::default() };
    Texture { slot, image: LinkIndex(1), uv_set: 1, color_space: ColorSpace::Srgb, sampler, transform }
}

fn material() -> MaterialDescription {
    MaterialDescription {
        parameters: vec![("KHR_materials_ior.ior".into(), vec![1.4])],
        name: "écorce".into(),
        surface: Surface { alpha_mode: AlphaMode::Mask, double_sided: true, ..Surface::default() },
        textures: vec![texture("baseColorTexture".into()), texture("normalTexture".into())],
    }
}

fn use_model(bytes: &[u8], links: usize) -> Result<(), Malformed> {
    let model = Model::open(bytes)?;
    model.validate(links)?;
    assert!(model.instances().iter().all(|instance| (instance.mesh.0 as usize) < links));
    Ok(())
}

fn use_mesh(bytes: &[u8], links: usize) -> Result<(), Malformed> {
    let mesh = Mesh::open(bytes)?;
    mesh.validate(links)?;
    for primitive in mesh.primitives() {
        assert!(primitive.material().is_none_or(|link| (link.0 as usize) < links));
        assert!(primitive.indices().iter().all(|index| index < primitive.vertex_count()));
        for attribute in primitive.morph_targets().chain([primitive.attributes()]).flat_map(Attributes::iter)
        {
            assert_eq!(attribute.floats().collect::<Vec<_>>().len(), primitive.vertex_count() as usize);
        }
    }
    Ok(())
}

fn use_material(bytes: &[u8], links: usize) -> Result<(), Malformed> {
    let material = Material::open(bytes)?;
    material.validate(links)?;
    assert!(material.name().len() < bytes.len());
    assert!(material.textures().all(|texture| (texture.image.0 as usize) < links));
    Ok(())
}

type Use = fn(&[u8], usize) -> Result<(), Malformed>;

fn objects() -> [(Vec<u8>, Use); 3] {
    [(model().encode(), use_model), (mesh().encode(), use_mesh), (material().encode(), use_material)]
}

#[test]
fn a_model_reads_back() {
    let bytes = aligned(&model().encode());
    let read = Model::open(&bytes).unwrap();
    assert_eq!((read.bounds(), read.instances()), (BOUNDS, &model().instances[..]));
}

#[test]
fn a_material_reads_back() {
    let bytes = aligned(&material().encode());
    let read = Material::open(&bytes).unwrap();
    assert_eq!((read.name(), read.surface()), ("écorce", material().surface));
    assert_eq!(read.texture("normalTexture"), Some(texture("normalTexture")));
    assert_eq!(read.texture("emissiveTexture"), None);
}

#[test]
fn a_mesh_reads_back() {
    let bytes = aligned(&mesh().encode());
    let mesh = Mesh::open(&bytes).unwrap();
    assert_eq!((mesh.bounds(), mesh.morph_weights()), (BOUNDS, &[0.0, 0.5][..]));
    let draws: Vec<_> = mesh.primitives().map(|it| (it.topology(), it.material(), it.indices())).collect();
    let triangle = (Topology::Triangles, Some(LinkIndex(1)), Indices::U16(&[2, 0, 1]));
    assert_eq!(draws, [triangle, (Topology::Lines, None, Indices::U16(&[0, 2]))]);
    for primitive in mesh.primitives() {
        let positions = primitive.attributes().get(Semantic::Position).unwrap();
        assert_eq!(positions.as_slice(), Some(&CORNERS[..]));
        assert!(mesh.buffer()[positions.offset()..].starts_with(positions.bytes()));
        assert!(mesh.buffer()[primitive.index_offset()..].starts_with(primitive.indices().bytes()));
        assert!(primitive.morph_targets().map(|target| target.iter().len()).eq([0, 1]));
    }
}

#[test]
fn a_quantised_attribute_reads_as_its_own_type_or_as_floats() {
    let bytes = aligned(&mesh().encode());
    let primitive = Mesh::open(&bytes).unwrap().primitives().next().unwrap();
    let normals = primitive.attributes().get(Semantic::Normal).unwrap();
    assert_eq!(normals.as_slice(), Some(&NORMALS[..]));
    assert_eq!((normals.as_slice::<u8, 4>(), normals.as_slice::<i8, 3>()), (None, None));
    assert!(normals.floats().eq([Vec4::X, -Vec4::Y, -Vec4::Z].map(|normal| normal + Vec4::W)));
}

#[test]
fn indices_widen_before_one_could_restart_a_strip() {
    for (vertex_count, expected) in [(65_535, Indices::U16(&[65_534])), (65_536, Indices::U32(&[65_535]))] {
        let point = PrimitiveDescription {
            topology: Topology::Points,
            material: None,
            vertex_count,
            indices: vec![vertex_count - 1],
            attributes: vec![],
            morph_targets: vec![],
        };
        let bytes = aligned(&MeshDescription { primitives: vec![point], ..mesh() }.encode());
        assert_eq!(Mesh::open(&bytes).unwrap().primitives().next().unwrap().indices(), expected);
    }
}

#[test]
fn names_map_to_semantics() {
    use Semantic::{Color, Custom, Joints, Tangent, TexCoord};
    let names = ["TANGENT", "TEXCOORD_1", "COLOR_0", "JOINTS_2", "_WIND", "COLOR_x"];
    let expected = [Tangent, TexCoord(1), Color(0), Joints(2), Custom("_WIND"), Custom("COLOR_x")];
    assert_eq!(names.map(Semantic::from), expected);
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves() {
    let rotation = std::f32::consts::FRAC_PI_2;
    let transform = Affine2::from(TextureTransform { scale: Vec2::new(2.0, 1.0), rotation, offset: Vec2::X });
    assert!(transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(1.0, -2.0), 1e-6));
}

#[test]
fn a_link_past_the_list_is_refused() {
    for (bytes, read) in objects() {
        assert_eq!(read(&aligned(&bytes), LINKS), Ok(()));
        assert!(read(&aligned(&bytes), LINKS - 1).is_err());
    }
}

/// Copies a span from the first record of a section into the second.
fn share_span(object: &[u8], section: usize, records: usize, field: usize) -> AlignedBytes {
    let mut bytes = aligned(object);
    let array: &[u8] = Sections::open(&bytes).unwrap().array(section).unwrap();
    let (at, stride) = (array.as_ptr().addr() - bytes.as_ptr().addr() + field * 8, array.len() / records);
    bytes.copy_within(at..at + 8, at + stride);
    bytes
}

#[test]
fn records_that_share_a_list_are_refused() {
    // The indices, attributes and targets of two primitives, and the names of six attributes.
    for (section, records, field) in [(1, 2, 0), (1, 2, 1), (1, 2, 2), (2, 6, 0)] {
        let bytes = share_span(&mesh().encode(), section, records, field);
        assert_eq!(use_mesh(&bytes, LINKS), Err(Malformed("a mesh's lists overlap")));
    }
    let bytes = share_span(&material().encode(), 1, 2, 0);
    assert_eq!(use_material(&bytes, LINKS), Err(Malformed("a material's slots overlap")));
}

#[test]
fn every_truncation_is_refused() {
    for (bytes, read) in objects() {
        for len in 0..bytes.len() {
            assert!(read(&aligned(&bytes[..len]), LINKS).is_err(), "{len} of {} bytes", bytes.len());
        }
    }
}

#[test]
fn changed_bytes_are_refused_or_safe_to_read() {
    let mut random = fastrand::Rng::with_seed(1);
    for (bytes, read) in objects() {
        let refused = (0..20_000).filter(|_| {
            let mut changed = aligned(&bytes);
            for _ in 0..random.usize(1..4) {
                changed[random.usize(..bytes.len())] = random.u8(..) >> random.u8(..8);
            }
            read(&changed, LINKS).is_err()
        });
        assert!((1..20_000).contains(&refused.count()));
    }
}
