//! Writes a navmesh as triangles that follow the ground: as OBJ, or as glTF in text or in binary.

use std::collections::HashMap;
use std::path::PathBuf;

use base64::Engine;
use cellstream::glam::{DVec3, Vec3};
use cellstream::nav::{Mesh, PolygonView};
use serde_json::json;

use crate::error::Result;
use crate::output;

/// A triangle is cut in four while the middle of an edge is further than this from the ground, in metres.
const SAG: f64 = 0.15;
const MAX_CUTS: u32 = 4;

#[derive(Clone, Debug)]
pub(super) struct Export {
    path: PathBuf,
    encode: fn(&Triangles) -> Vec<u8>,
}

impl Export {
    pub(super) fn parse(text: &str) -> std::result::Result<Self, &'static str> {
        let path = PathBuf::from(text);
        let encode =
            match path.extension().and_then(|it| it.to_ascii_lowercase().into_string().ok()).as_deref() {
                Some("obj") => Triangles::obj,
                Some("gltf") => Triangles::gltf,
                Some("glb") => Triangles::glb,
                _ => return Err("its name must end in `.obj`, `.gltf` or `.glb`"),
            };
        Ok(Self { path, encode })
    }

    pub(super) fn write(&self, mesh: &Mesh) -> Result {
        let mut triangles = Triangles::default();
        for polygon in mesh.polygons() {
            let corners = Vec::from_iter(polygon.edges().map(|([from, _], _)| from));
            corners[1..]
                .windows(2)
                .for_each(|edge| triangles.add([corners[0], edge[0], edge[1]], &polygon, MAX_CUTS));
        }
        output::write(&self.path, (self.encode)(&triangles))
    }
}

#[derive(Debug, Default)]
struct Triangles {
    positions: Vec<DVec3>,
    indices: Vec<[u32; 3]>,
    known: HashMap<[u64; 3], u32>,
}

impl Triangles {
    fn add(&mut self, corners @ [a, b, c]: [DVec3; 3], polygon: &PolygonView<'_>, cuts: u32) {
        let middles = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
        let [ab, bc, ca] = middles.map(|middle| middle.with_y(polygon.height(middle)));
        if cuts > 0
            && [ab, bc, ca].iter().zip(middles).any(|(ground, middle)| (ground.y - middle.y).abs() > SAG)
        {
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
                .into_iter()
                .for_each(|it| self.add(it, polygon, cuts - 1));
        } else if (b - a).cross(c - a).y > 1e-9 {
            let index = |corner: DVec3| {
                *self.known.entry(corner.to_array().map(f64::to_bits)).or_insert_with(|| {
                    self.positions.push(corner);
                    self.positions.len() as u32 - 1
                })
            };
            self.indices.push(corners.map(index));
        }
    }

    fn obj(&self) -> Vec<u8> {
        let vertices = self.positions.iter().map(|DVec3 { x, y, z }| format!("v {x:.3} {y:.3} {z:.3}\n"));
        let faces = self.indices.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        String::from_iter(vertices.chain(faces)).into()
    }

    fn gltf(&self) -> Vec<u8> {
        let (mut document, buffer) = self.document();
        if !buffer.is_empty() {
            let text = base64::engine::general_purpose::STANDARD.encode(buffer);
            document["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{text}").into();
        }
        document.to_string().into()
    }

    fn glb(&self) -> Vec<u8> {
        let (document, buffer) = self.document();
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(b"JSON", text), (b"BIN\0", buffer)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let body = Vec::from_iter(
            chunks.flat_map(|(kind, bytes)| [&(bytes.len() as u32).to_le_bytes(), kind, &bytes[..]].concat()),
        );
        [b"glTF", &2_u32.to_le_bytes(), &(12 + body.len() as u32).to_le_bytes(), &body[..]].concat()
    }

    /// Its node is at its first vertex, so that `f32` is enough far from the origin.
    fn document(&self) -> (serde_json::Value, Vec<u8>) {
        let asset = json!({ "version": "2.0", "generator": "cellstream" });
        let Some(origin) = self.positions.first().map(|it| it.round()) else {
            return (json!({ "asset": asset }), Vec::new());
        };
        let positions = Vec::from_iter(self.positions.iter().map(|it| (it - origin).as_vec3()));
        let [min, max] =
            [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().fold(positions[0], pick).to_array());
        let views: [&[u8]; 2] = [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&self.indices)];
        let document = json!({
            "asset": asset,
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "navmesh", "mesh": 0, "translation": origin.to_array() }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": positions.len(), "min": min, "max": max },
                { "bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 3 * self.indices.len() },
            ],
            "bufferViews": [
                { "buffer": 0, "byteLength": views[0].len() },
                { "buffer": 0, "byteOffset": views[0].len(), "byteLength": views[1].len() },
            ],
            "buffers": [{ "byteLength": views[0].len() + views[1].len() }],
        });
        (document, views.concat())
    }
}
