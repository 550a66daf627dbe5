use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute,
};
use glam::Vec3;
use serde_json::{Value, json};

use super::fixture::*;

const MESHOPT: &str = "EXT_meshopt_compression";

/// Moves `view` into a fallback buffer with no data, and supplies it as `packed` instead.
fn compress(gltf: &mut Gltf, view: usize, packed: &[u8], mut extension: Value) {
    extension["buffer"] = 0.into();
    extension["byteOffset"] = gltf.buffer.len().into();
    extension["byteLength"] = packed.len().into();
    gltf.buffer.extend(packed);
    gltf.json["bufferViews"][view]["buffer"] = gltf.push("buffers", json!({})).into();
    gltf.json["bufferViews"][view]["extensions"][MESHOPT] = extension;
}

fn meshopt_triangle(index_mode: &str, packed_indices: &[u8]) -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.primitive()["indices"] = gltf.accessor(&[0_u16; 3], U16, "SCALAR").into();
    gltf.buffer.clear();
    let vertices = meshopt::encode_vertex_buffer(&TRIANGLE).unwrap();
    compress(&mut gltf, 0, &vertices, json!({"mode": "ATTRIBUTES", "count": 3, "byteStride": 12}));
    compress(&mut gltf, 1, packed_indices, json!({"mode": index_mode, "count": 3, "byteStride": 2}));
    gltf
}

fn meshopt_triangles() -> [Gltf; 2] {
    [
        meshopt_triangle("TRIANGLES", &meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap()),
        meshopt_triangle("INDICES", &meshopt::encode_index_sequence(&[0, 1, 2], 3).unwrap()),
    ]
}

/// A triangle whose positions are compressed, and whose normals are not.
fn draco_triangle() -> Gltf {
    let mut positions = PointAttribute::new();
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 3);
    positions.buffer_mut().write(0, bytemuck::bytes_of(&TRIANGLE));
    let mut mesh = Mesh::new();
    mesh.add_attribute(positions);
    mesh.add_face([0_u32, 1, 2].map(Into::into));
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut gltf = Gltf::new(&[[0.0, 0.0, 1.0]; 3]);
    let positions = gltf.push("accessors", json!({"componentType": F32, "count": 3, "type": "VEC3"}));
    let extension = json!({"bufferView": gltf.view(packed.data()), "attributes": {"POSITION": 0}});
    gltf.primitive()["attributes"] = json!({"POSITION": positions, "NORMAL": 0});
    gltf.primitive()["extensions"]["KHR_draco_mesh_compression"] = extension;
    gltf
}

#[test]
fn meshopt_gives_the_plain_primitive_under_either_name() {
    for mut gltf in meshopt_triangles() {
        assert_eq!(gltf.first_primitive(), Gltf::new(&TRIANGLE).first_primitive());
        gltf.json = gltf.json.to_string().replace("EXT_", "KHR_").parse().unwrap();
        assert_eq!(gltf.first_primitive(), Gltf::new(&TRIANGLE).first_primitive());
    }
}

#[test]
fn meshopt_filters_are_undone() {
    let value = [0.6, 0.0, 0.8, 0.0];
    let values = [value; 3];
    let filtered: [(_, _, Vec<u8>); 4] = [
        ("OCTAHEDRAL", I16, bytemuck::cast_slice(&meshopt::encode_filter_oct::<i16>(&values, 12)).into()),
        ("QUATERNION", I16, bytemuck::cast_slice(&meshopt::encode_filter_quat(&values, 12)).into()),
        ("COLOR", U16, bytemuck::cast_slice(&meshopt::encode_filter_color::<u16>(&values, 12)).into()),
        ("OCTAHEDRAL", I8, meshopt::encode_filter_oct::<u8>(&values, 8).into_flattened()),
    ];
    for (filter, component_type, bytes) in filtered {
        let mut gltf = Gltf::new(&TRIANGLE);
        let accessor = gltf.accessor(&[0_u8; 3], component_type, "VEC4");
        gltf.json["accessors"][accessor]["normalized"] = true.into();
        gltf.primitive()["attributes"]["_VALUE"] = accessor.into();
        let packed = match component_type {
            I8 => meshopt::encode_vertex_buffer(bytes.as_chunks::<4>().0),
            _ => meshopt::encode_vertex_buffer(bytes.as_chunks::<8>().0),
        };
        let extension =
            json!({"mode": "ATTRIBUTES", "filter": filter, "count": 3, "byteStride": bytes.len() / 3});
        compress(&mut gltf, 1, &packed.unwrap(), extension);
        let decoded = Vec3::from(corners(&gltf.first_primitive(), "_VALUE")[2]);
        assert!(decoded.abs_diff_eq(Vec3::from_slice(&value), 0.02), "{filter} gave {decoded}");
    }
}

#[test]
fn meshopt_parameters_that_the_codec_forbids_are_refused() {
    let faults = [
        (0, "byteStride", json!(0), "cannot hold 3 elements of 0 bytes"),
        (0, "byteStride", json!(10), "cannot hold 3 elements of 10 bytes"),
        (0, "byteStride", json!(260), "cannot hold 3 elements of 260 bytes"),
        (0, "filter", json!("QUATERNION"), "cannot hold elements of 12 bytes"),
        (0, "count", json!(1_u64 << 40), "over the limit"),
        (0, "byteLength", json!(5), "its meshopt data is damaged"),
        (1, "count", json!(4), "cannot hold 4 elements of 2 bytes"),
    ];
    for (view, key, value, cause) in faults {
        let [mut gltf, _] = meshopt_triangles();
        gltf.json["bufferViews"][view]["extensions"][MESHOPT][key] = value;
        assert_refused(gltf.read(), cause);
    }
}

#[test]
fn draco_gives_the_plain_triangle_beside_uncompressed_attributes() {
    let primitive = draco_triangle().first_primitive();
    let mut positions = corners(&primitive, "POSITION");
    let first = positions.iter().position(|&corner| corner == TRIANGLE[0]).unwrap();
    positions.rotate_left(first);
    assert_eq!(positions, TRIANGLE);
    assert_eq!(corners(&primitive, "NORMAL"), [[0.0, 0.0, 1.0]; 3]);
}

#[test]
fn draco_data_that_differs_from_its_accessor_is_refused() {
    let mut gltf = draco_triangle();
    gltf.json["accessors"][1]["componentType"] = U16.into();
    assert_refused(gltf.read(), "`POSITION` has one type in its Draco data and another in accessor 1");
}

#[test]
fn changed_compressed_data_is_refused_or_safe_to_draw() {
    meshopt_triangles().iter().chain([&draco_triangle()]).for_each(assert_survives_damage);
}
