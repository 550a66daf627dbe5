use std::fs::File;
use std::path::Path;

use serde_json::{Value, json};

use super::fixture::*;
use crate::model::gltf::parse;
use crate::model::read;

/// Sets the value at a path such as `nodes/0/mesh`.
fn changed(path: &str, value: Value) -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.primitive()["indices"] = gltf.accessor(&[0_u16, 1, 2], U16, "SCALAR").into();
    *path.split('/').fold(&mut gltf.json, |parent, key| match key.parse::<usize>() {
        Ok(index) => &mut parent[index],
        Err(_) => &mut parent[key],
    }) = value;
    gltf
}

#[test]
fn each_fault_is_refused_with_its_cause() {
    let zeros = json!({"componentType": F32, "count": u32::MAX, "type": "VEC3"});
    let indices = json!({"bufferView": 0, "byteOffset": 14, "componentType": U8});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": 0}});
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"ROTATION": 0}}});
    let faults = [
        ("asset/version", json!("1.0"), "glTF 1.0"),
        ("extensionsRequired", json!(["ACME_voxels"]), "`ACME_voxels` is not supported"),
        ("scene", json!(0.5), "floating point `0.5`"),
        ("scene", json!(4), "scene 4 does not exist"),
        ("nodes/0/children", json!([0]), "node 0: it is in a cycle"),
        ("scenes/0/nodes", json!([0, 0]), "has two parents"),
        ("nodes/0/children", json!([7]), "node 7 does not exist"),
        ("nodes/0/mesh", json!(1), "mesh 1 does not exist"),
        ("nodes/0/mesh", json!(-1), "line 1 column"),
        ("nodes/0/rotation", json!([0, 0, 0, 0]), "is not a rotation"),
        ("nodes/0/scale", json!([1e200, 1, 1]), "not finite"),
        ("nodes/0/matrix", json!(vec![1; 16]), "its matrix ends in the row"),
        ("nodes/0/extensions", instancing, "`ROTATION` is not one `VEC4`"),
        ("meshes/0/primitives/0/mode", json!(7), "`mode` 7 is unknown"),
        ("meshes/0/primitives/0/mode", json!(1), "3 indices are not a multiple of 2"),
        ("meshes/0/primitives/0/indices", json!(0), "not unsigned integers"),
        ("meshes/0/primitives/0/material", json!(0), "material 0 does not exist"),
        ("meshes/0/primitives/0/attributes/POSITION", json!(1), "`POSITION` is not a `VEC3`"),
        ("accessors/0/count", json!(2), "mesh 0: primitive 0: the index 2 is past its 2 vertices"),
        ("accessors/0/count", json!(u32::MAX), "accessor 0: 4294967295 elements at offset 0 run past"),
        ("accessors/0/byteOffset", json!(usize::MAX), "run past the 36 bytes"),
        ("accessors/0/componentType", json!(5124), "`componentType` 5124 is unknown"),
        ("accessors/0/sparse", sparse, "the sparse index 128 is past its end"),
        ("accessors/0", zeros, "over the limit of 256 MiB"),
        ("bufferViews/0/byteStride", json!(4), "overlap at a stride of 4"),
        ("bufferViews/0/byteStride", json!(usize::MAX), "run past"),
        ("bufferViews/0/byteLength", json!(usize::MAX), "buffer 0: its data has 42 bytes"),
        ("buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("buffers/0/uri", json!("."), "is not a regular file"),
        ("buffers/0/uri", json!("asset://model.bin"), "`asset://model.bin` has a scheme"),
        ("buffers/0/uri", json!("data:;base64,?"), "a data URI is damaged"),
    ];
    for (path, value, cause) in faults {
        assert_refused(changed(path, value).read(), cause);
    }
}

#[test]
fn attributes_of_different_lengths_are_refused() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.primitive()["attributes"]["NORMAL"] = gltf.accessor(&TRIANGLE[..2], F32, "VEC3").into();
    assert_refused(gltf.read(), "`NORMAL` has 2 values for 3 vertices");
}

#[test]
fn a_position_that_is_not_finite_is_refused() {
    for value in [f32::NAN, f32::INFINITY] {
        assert_refused(Gltf::new(&[[0.0; 3], [value; 3], [1.0; 3]]).read(), "is not finite");
    }
}

#[test]
fn a_cycle_is_refused_without_a_scene() {
    let mut gltf = changed("scenes", json!([]));
    gltf.json["nodes"] = json!([{"children": [1]}, {"children": [0]}]);
    assert_refused(gltf.read(), "the nodes form a cycle");
}

#[test]
fn a_cut_buffer_file_is_named() {
    let (folder, gltf) = (Folder::new(), changed("buffers/0/uri", json!("mesh.bin")));
    folder.write("mesh.bin", &gltf.buffer[..20]);
    assert_refused(folder.read("model.gltf", gltf.json.to_string()), "`mesh.bin` has 20 bytes");
}

#[test]
fn a_file_that_is_no_model_is_refused() {
    let folder = Folder::new();
    assert_refused(folder.read("model.fbx", ""), "does not end in .gltf, .glb or .obj");
    assert_refused(folder.read("model.glb", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
}

#[test]
fn every_truncation_is_refused() {
    let glb = Gltf::new(&TRIANGLE).glb();
    for len in 0..glb.len() {
        assert!(parse(&glb[..len], Path::new("")).is_err(), "{len} bytes");
    }
}

#[test]
fn a_changed_buffer_is_refused_or_safe_to_draw() {
    assert_survives_damage(&changed("scene", json!(0)));
}

#[test]
fn a_changed_document_is_refused_or_safe_to_draw() {
    let intact = changed("scene", json!(0)).glb();
    for at in 0..intact.len() {
        for byte in *b"09-.e\"\\{[\0\xff" {
            let mut bytes = intact.clone();
            bytes[at] = byte;
            assert_refused_or_safe(&bytes);
        }
    }
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let folder = Folder::new();
    let path = folder.write("model.glb", "");
    File::options().write(true).open(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_refused(read(&path), "over the limit of 1 GiB");
}

#[test]
fn a_flood_of_objects_is_refused_unparsed() {
    let json = format!(r#"{{"nodes": [{}{{}}]}}"#, "{},".repeat(4_000_000));
    assert_refused(parse(json.as_bytes(), Path::new("")), "over the limit of 4000000 objects");
}
