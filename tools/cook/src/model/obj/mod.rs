//! Wavefront OBJ, with its MTL libraries.
//!
//! Each `o` is a node at the origin with a mesh of its own, and each material within it a primitive.

mod geometry;
mod map;
mod mtl;
mod polygon;
mod statement;

use std::path::Path;

use cellstream::pack::model::{LinkIndex, Topology};
use glam::DAffine3;

use super::Node;
use super::allowance::Allowance;
use super::draft::{Draft, unique_names};
use super::error::{Result, ensure, excerpt};
use super::lods::Lods;
use geometry::{Object, Vertices};
use mtl::Materials;
use statement::Statement;

/// Imports the OBJ file that holds `bytes` and lies in `folder`.
pub(super) fn parse(bytes: &[u8], folder: &Path) -> Result<Draft> {
    let mut parser = Parser { materials: Materials::new(folder), ..Parser::default() };
    parser.allowance.earn(bytes.len());
    statement::for_each(bytes, |statement| parser.apply(statement))?;
    parser.finish()
}

#[derive(Default)]
struct Parser {
    draft: Draft,
    allowance: Allowance,
    vertices: Vertices,
    materials: Materials,
    material: Option<LinkIndex>,
    finished: Vec<Object>,
    object: Object,
    first_unknown: Option<String>,
}

impl Parser {
    fn apply(&mut self, statement: Statement<'_>) -> Result<()> {
        match statement.keyword {
            "v" => self.vertices.add_position(statement)?,
            "vt" => self.vertices.add_uv(statement)?,
            "vn" => self.vertices.add_normal(statement)?,
            "f" => self.add_shape(Topology::Triangles, statement)?,
            "l" => self.add_shape(Topology::Lines, statement)?,
            "p" => self.add_shape(Topology::Points, statement)?,
            "o" => self.start_object(statement.rest),
            "usemtl" => self.material = self.materials.select(statement.rest)?,
            "mtllib" => self.materials.load(statement.rest, &mut self.draft)?,
            "g" | "s" => {}
            unknown => {
                self.first_unknown.get_or_insert_with(|| excerpt(unknown).into());
            }
        }
        Ok(())
    }

    fn add_shape(&mut self, topology: Topology, statement: Statement<'_>) -> Result<()> {
        self.object.add(topology, statement, self.material, &self.vertices, &self.allowance)
    }

    fn start_object(&mut self, name: &str) {
        let previous = std::mem::replace(&mut self.object, Object::named(name));
        if !previous.is_empty() {
            self.finished.push(previous);
        }
    }

    fn finish(mut self) -> Result<Draft> {
        self.start_object("");
        let Self { mut draft, vertices, materials, finished: objects, .. } = self;
        ensure!(!objects.is_empty(), "the file has no faces, lines or points in UTF-8 text");
        if let Some(keyword) = self.first_unknown {
            draft.warnings.push(format!("statements such as `{keyword}` are not imported"));
        }
        materials.add_selected(&mut draft)?;
        let names = unique_names(objects.iter().map(|object| object.name.as_str()));
        let lods = Lods::by_name(objects.iter().map(|object| object.name.as_str()).enumerate());
        let mut objects = Vec::from_iter(objects.into_iter().map(Some));
        for (index, unique_name) in names.into_iter().enumerate() {
            let Some(object) = objects[index].take_if(|_| !lods.is_stand_in(index)) else { continue };
            let name = Some(object.name.clone()).filter(|name| !name.is_empty());
            if let Some(mesh) =
                draft.add_mesh(unique_name.clone(), object.into_primitives(&vertices), Vec::new())?
            {
                for lod in lods.of(index).iter().filter_map(|&lod| objects[lod].take()) {
                    draft.add_lod(mesh, lod.into_primitives(&vertices), Vec::new())?;
                }
                let transform = DAffine3::IDENTITY;
                draft.scene.add_root(unique_name, transform, draft.nodes.len());
                draft.nodes.push(Node { name, index, transform, mesh, instances: vec![transform] });
            }
        }
        Ok(draft)
    }
}
