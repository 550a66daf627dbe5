use base64::prelude::{BASE64_STANDARD, Engine};
use cellstream::pack::Bounds;
use cellstream::pack::model::Topology;
use glam::{DAffine3, DVec3};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::json;

use super::fixture::*;
use crate::model::import;

#[test]
fn every_way_to_store_a_buffer_gives_the_same_objects() {
    let (folder, mut gltf) = (Folder::new(), Gltf::new(&TRIANGLE));
    let binary = import(&folder.write("model.GLB", gltf.glb())).unwrap();
    assert_eq!(binary.meshes[0].triangles, 1);
    assert_eq!(binary.meshes[0].bounds, Bounds { min: DVec3::ZERO, max: DVec3::new(1.0, 2.0, 0.0) });

    folder.write("data/épée 1.bin", &gltf.buffer);
    let embedded = format!("data:application/gltf-buffer;base64,{}", BASE64_STANDARD.encode(&gltf.buffer));
    let escaped = format!("data:,{}", percent_encode(&gltf.buffer, NON_ALPHANUMERIC));
    folder.write("50%25.bin", &gltf.buffer);
    let relative = ["data/épée 1.bin", "data%2F%C3%A9p%C3%A9e%201.bin", ".\\data\\épée 1.bin", "50%25.bin"];
    let absolute = ["C:\\art\\50%25.bin", "/art/50%2525.bin", "file:///C:/art/50%2525.bin"];
    for uri in relative.into_iter().chain(absolute).chain([&*embedded, &escaped]) {
        gltf.json["buffers"][0]["uri"] = uri.into();
        let saved_on_windows = format!("\u{feff}{:#}", gltf.json).replace('\n', "\r\n");
        let mut text = import(&folder.write("model.glTF", saved_on_windows)).unwrap();
        assert_eq!(
            text.companions.pop().is_some_and(|file| file.is_file()),
            !uri.starts_with("data:"),
            "{uri}"
        );
        assert_eq!(text, binary, "{uri}");
    }
}

#[test]
fn integers_may_be_written_as_decimals_and_names_in_any_encoding() {
    let (folder, mut gltf) = (Folder::new(), Gltf::new(&TRIANGLE));
    folder.write("mesh.bin", &gltf.buffer);
    gltf.json["buffers"][0]["uri"] = "mesh.bin".into();
    gltf.json["nodes"][0] = json!({"mesh": 0.0, "name": "\" 1.0 caf?\\", "translation": [-1.0, 1e3, 1e-3]});
    let text = gltf.json.to_string().replace(":36", ":3.6E+1").replace(":3,", ":3.0,") + "\0\0";
    let latin1: Vec<u8> = text.bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect();
    let file = import(&folder.write("model.gltf", latin1)).unwrap();
    assert_eq!(file.meshes[0].triangles, 1);
    assert_eq!(file.nodes[0].name.as_deref(), Some("\" 1.0 caf\u{fffd}\\"));
    assert_eq!(file.nodes[0].transform.translation, DVec3::new(-1.0, 1e3, 1e-3));
}

#[test]
fn strips_fans_and_loops_become_lists_with_their_winding() {
    let expected: [(_, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, (topology, indices)) in expected.into_iter().enumerate() {
        let mut gltf = Gltf::new(&vec![[0.0; 3]; indices.iter().max().map_or(0, |&last| last as usize + 1)]);
        gltf.primitive()["mode"] = mode.into();
        let primitive = gltf.first_primitive();
        assert_eq!((primitive.topology, &primitive.indices[..]), (topology, indices), "mode {mode}");
    }
}

#[test]
fn interleaved_quantised_attributes_keep_their_format_and_gain_padding() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let view = gltf.view(&[[0_i16, 0, 0, 7], [-5, 0, 0, 8], [0, 9, 0, 9]]);
    gltf.json["bufferViews"][view]["byteStride"] = 8.into();
    gltf.json["accessors"] = json!([
        {"bufferView": view, "componentType": I16, "count": 3, "type": "VEC3"},
        {"bufferView": view, "byteOffset": 6, "componentType": U8, "count": 3, "type": "SCALAR"},
    ]);
    gltf.json["accessors"][1]["normalized"] = true.into();
    gltf.primitive()["attributes"]["_WIND"] = 1.into();
    let primitive = gltf.first_primitive();
    assert_eq!(primitive.attributes[0].bytes, bytemuck::bytes_of(&[0_i16, 0, 0, 0, -5, 0, 0, 0, 0, 9, 0, 0]));
    assert_eq!(corners(&primitive, "_WIND"), [[7.0 / 255.0], [8.0 / 255.0], [9.0 / 255.0]]);
}

#[test]
fn sparse_values_replace_a_base_or_zeros() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let (indices, replacements) = (gltf.view(&[2_u8]), gltf.view(&[[5.0_f32; 3]]));
    let indices = json!({"bufferView": indices, "componentType": U8});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": replacements}});
    gltf.json["accessors"][0]["sparse"] = sparse.clone();
    let target =
        gltf.push("accessors", json!({"componentType": F32, "count": 3, "type": "VEC3", "sparse": sparse}));
    gltf.primitive()["targets"] = json!([{"POSITION": target}]);
    let primitive = gltf.first_primitive();
    assert_eq!(corners(&primitive, "POSITION"), [TRIANGLE[0], TRIANGLE[1], [5.0; 3]]);
    assert_eq!(values(&primitive.morph_targets[0], "POSITION", &[0, 1, 2]), [[0.0; 3], [0.0; 3], [5.0; 3]]);
}

#[test]
fn vertices_that_no_index_uses_are_dropped() {
    let [a, b, c] = TRIANGLE;
    let mut gltf = Gltf::new(&[[99.0; 3], c, [f32::NAN; 3], a, b]);
    gltf.primitive()["indices"] = gltf.accessor(&[3_u8, 4, 1], U8, "SCALAR").into();
    let primitive = gltf.first_primitive();
    assert_eq!((primitive.vertex_count, corners(&primitive, "POSITION")), (3, TRIANGLE.to_vec()));
}

#[test]
fn nodes_inherit_transforms_at_full_precision() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] = json!([
        {"children": [2], "translation": [40_000_000.25, 0, 0], "rotation": [0, 0, 0.707, 0.707]},
        {"name": "leaf", "mesh": 0, "translation": [1, 0, 0]},
        {"children": [1], "matrix": [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1]},
    ]);
    let [node] = &gltf.read().unwrap().nodes[..] else { panic!("one node has a mesh") };
    assert_eq!((node.name.as_deref(), node.index), (Some("leaf"), 1));
    assert_eq!(node.instances, [DAffine3::IDENTITY]);
    assert!(node.transform.translation.abs_diff_eq(DVec3::new(40_000_000.25, 2.0, 3.0), 1e-6));
}

#[test]
fn a_deep_hierarchy_needs_no_stack() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] =
        (1..=30_000).map(|next| json!({"children": [next], "translation": [1, 0, 0]})).collect();
    gltf.push("nodes", json!({"mesh": 0}));
    assert_eq!(gltf.read().unwrap().nodes[0].transform.translation.x, 30_000.0);
}

#[test]
fn instances_are_relative_to_their_node() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let translation = gltf.accessor(&[[1.0_f32, 0.0, 0.0], [0.0, 0.0, 4.0]], F32, "VEC3");
    let rotation = gltf.accessor(&[[0_i8, 0, 0, 127], [0, 127, 0, 0]], I8, "VEC4");
    gltf.json["accessors"][rotation]["normalized"] = true.into();
    let attributes = json!({"TRANSLATION": translation, "ROTATION": rotation});
    gltf.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    gltf.json["nodes"][0]["scale"] = json!([9, 9, 9]);
    let node = gltf.read().unwrap().nodes.remove(0);
    let moved: Vec<_> = node.instances.iter().map(|it| it.transform_point3(DVec3::X).to_array()).collect();
    assert_eq!(moved, [[2.0, 0.0, 0.0], [-1.0, 0.0, 4.0]]);
}

#[test]
fn only_the_default_scene_is_decoded_and_each_mesh_once() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let broken = gltf.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 99}}]}));
    gltf.json["nodes"] = json!([{"mesh": broken}, {"mesh": 0}, {"mesh": 0}]);
    gltf.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [2, 1]}]);
    gltf.json["scene"] = 1.into();
    let draft = gltf.read().unwrap();
    assert!(draft.nodes.iter().map(|node| (node.index, node.mesh)).eq([(1, 0), (2, 0)]));
    assert_eq!(draft.meshes.len(), 1);
}

#[test]
fn a_file_with_no_scene_shows_every_node() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["scenes"] = json!([]);
    gltf.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "children": [0]}]);
    assert_eq!(gltf.read().unwrap().nodes.len(), 2);
}

#[test]
fn a_mesh_with_nothing_to_draw_is_left_out_with_a_warning() {
    let draft = Gltf::new(&[]).read().unwrap();
    assert!(draft.nodes.is_empty() && draft.meshes.is_empty());
    assert_eq!(
        draft.warnings,
        ["`#0` has nothing to draw in 1 of 1 primitives", "the default scene draws nothing"]
    );
}

#[test]
fn names_are_kept_where_they_are_unique() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let primitives = json!([gltf.primitive()]);
    let names = ["door", "wall", "wall", "", "wall#1"];
    gltf.json["meshes"] = names.iter().map(|name| json!({"name": name, "primitives": primitives})).collect();
    gltf.json["nodes"] = (0..names.len()).map(|mesh| json!({"mesh": mesh})).collect();
    gltf.json["scenes"][0]["nodes"] = (0..names.len()).collect();
    let meshes = gltf.read().unwrap().meshes;
    assert!(meshes.iter().map(|(name, _)| name).eq(["door", "wall#1", "wall#2", "#3", "wall#1#4"]));
}
