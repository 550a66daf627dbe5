//! Builds model files, and reads values back out of what they import to.

use std::fs;
use std::path::PathBuf;

use bytemuck::Pod;
use cellstream::pack::model::{AttributeDescription, PrimitiveDescription};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model::draft::Draft;
use crate::model::{ModelError, read};

pub(super) const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];

pub(super) const I8: u32 = 5120;
pub(super) const U8: u32 = 5121;
pub(super) const I16: u32 = 5122;
pub(super) const U16: u32 = 5123;
pub(super) const F32: u32 = 5126;

pub(super) struct Folder(TempDir);

impl Folder {
    pub(super) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(super) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub(super) fn read(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Draft, ModelError> {
        read(&self.write(name, bytes))
    }
}

/// A glTF document and its one buffer.
#[derive(Clone)]
pub(super) struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one primitive, whose positions are accessor 0 in view 0.
    pub(super) fn new(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.accessor(positions, F32, "VEC3");
        gltf
    }

    pub(super) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(super) fn view<T: Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend(bytemuck::cast_slice::<T, u8>(values));
        self.push("bufferViews", view)
    }

    pub(super) fn accessor<T: Pod>(&mut self, values: &[T], component_type: u32, shape: &str) -> usize {
        let (view, count) = (self.view(values), values.len());
        let accessor =
            json!({"bufferView": view, "componentType": component_type, "count": count, "type": shape});
        self.push("accessors", accessor)
    }

    pub(super) fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub(super) fn glb(&self) -> Vec<u8> {
        let len = |bytes: &[u8]| (bytes.len() as u32).to_le_bytes();
        let json = self.json.to_string().into_bytes();
        let chunks = [&len(&json)[..], b"JSON", &json, &len(&self.buffer), b"BIN\0", &self.buffer].concat();
        [b"glTF\x02\0\0\0", &(chunks.len() as u32 + 12).to_le_bytes()[..], &chunks].concat()
    }

    pub(super) fn read(&self) -> Result<Draft, ModelError> {
        Folder::new().read("model.glb", self.glb())
    }

    pub(super) fn first_primitive(&self) -> PrimitiveDescription {
        self.read().unwrap().meshes.remove(0).1.primitives.remove(0)
    }
}

/// The first `N` components of attribute `name`, at each of `indices`.
pub(super) fn values<const N: usize>(
    attributes: &[AttributeDescription],
    name: &str,
    indices: &[u32],
) -> Vec<[f32; N]> {
    let AttributeDescription { format, bytes, .. } = attributes.iter().find(|it| it.name == name).unwrap();
    let vertex = |&index: &u32| format.read(&bytes[index as usize * format.stride()..]);
    indices.iter().map(vertex).map(|vertex| std::array::from_fn(|component| vertex[component])).collect()
}

/// The first `N` components of attribute `name`, at each corner in turn.
pub(super) fn corners<const N: usize>(primitive: &PrimitiveDescription, name: &str) -> Vec<[f32; N]> {
    values(&primitive.attributes, name, &primitive.indices)
}

#[track_caller]
pub(super) fn assert_refused(result: Result<Draft, ModelError>, expected: &str) {
    let message = result.expect_err(expected).to_string();
    assert!(message.contains(expected), "`{message}` does not say `{expected}`");
}

/// Imports `gltf` with seeded changes to its buffer. What is accepted must still be safe to draw.
pub(super) fn assert_survives_damage(gltf: &Gltf) {
    let mut random = fastrand::Rng::with_seed(1);
    let intact = gltf.glb();
    for _ in 0..1000 {
        let mut bytes = intact.clone();
        bytes[intact.len() - 1 - random.usize(..gltf.buffer.len())] = random.u8(..);
        assert_refused_or_safe(&bytes);
    }
}

pub(super) fn assert_refused_or_safe(glb: &[u8]) {
    let meshes = crate::model::gltf::parse(glb, "".as_ref()).map(|draft| draft.meshes);
    for primitive in meshes.iter().flatten().flat_map(|(_, mesh)| &mesh.primitives) {
        assert!(corners::<3>(primitive, "POSITION").as_flattened().iter().all(|it| it.is_finite()));
    }
}
