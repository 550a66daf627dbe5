//! OBJ geometry. A corner has an index for each attribute; each distinct corner becomes one vertex.

use std::collections::BTreeMap;

use bytemuck::Pod;
use cellstream::pack::model::{
    AttributeDescription, LinkIndex, PrimitiveDescription, Topology, VertexFormat,
};
use foldhash::HashMap;
use glam::{Vec2, Vec3};

use super::polygon;
use super::statement::Statement;
use crate::model::allowance::Allowance;
use crate::model::error::{Result, ensure, excerpt, invalid};

/// About what a corner of a triangle takes, from its statement to its vertex and index.
const BYTES_PER_CORNER: usize = 64;
/// About what a primitive takes beside its corners, with a mesh and a node of its own.
const BYTES_PER_PRIMITIVE: usize = 2048;

/// The values that the corners of every object choose from.
#[derive(Default)]
pub(super) struct Vertices {
    positions: Vec<Vec3>,
    /// Ends at the last position that has a colour.
    colors: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

impl Vertices {
    /// A position may be followed by a weight, which only curves use, or by a colour and its alpha.
    pub(super) fn add_position(&mut self, statement: Statement<'_>) -> Result<()> {
        let ([x, y, z, red, green, blue, _], count) = statement.numbers(3)?;
        if count >= 6 {
            self.colors.resize(self.positions.len(), None);
            self.colors.push(Some(Vec3::new(red, green, blue)));
        }
        self.positions.push(Vec3::new(x, y, z));
        Ok(())
    }

    /// OBJ counts v from the bottom of the image, and packs count it from the top.
    pub(super) fn add_uv(&mut self, statement: Statement<'_>) -> Result<()> {
        let [u, v, _] = statement.numbers_or_zeros(1)?;
        self.uvs.push(Vec2::new(u, 1.0 - v));
        Ok(())
    }

    pub(super) fn add_normal(&mut self, statement: Statement<'_>) -> Result<()> {
        self.normals.push(Vec3::from(statement.numbers_or_zeros(3)?).normalize_or_zero());
        Ok(())
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn corner(&self, word: &str) -> Result<Corner> {
        let mut parts = word.splitn(3, '/');
        let position = resolve(parts.next().unwrap_or_default(), self.positions.len(), "v")?;
        let mut optional = |count, keyword| {
            parts.next().filter(|part| !part.is_empty()).map(|part| resolve(part, count, keyword)).transpose()
        };
        Ok(Corner {
            position,
            uv: optional(self.uvs.len(), "vt")?,
            normal: optional(self.normals.len(), "vn")?,
        })
    }
}

/// Indices count from 1, or back from the latest value if they are negative.
fn resolve(index: &str, count: usize, keyword: &str) -> Result<u32> {
    let count = count as i64;
    let resolved = index.parse::<i64>().ok().map(|index| if index < 0 { count + index } else { index - 1 });
    let resolved = resolved.filter(|index| (0..count).contains(index)).map(|index| index as u32);
    resolved.ok_or_else(|| {
        invalid!("`{}` is not an index of the {count} `{keyword}` lines above", excerpt(index))
    })
}

/// What the shapes of one primitive have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    material: Option<LinkIndex>,
    topology: Topology,
    has_uvs: bool,
    has_normals: bool,
}

/// The shapes under one `o`.
#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    shapes: BTreeMap<Kind, Vec<Corner>>,
}

impl Object {
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Adds the polygon, polyline or points that `statement` lists.
    pub(super) fn add(
        &mut self,
        topology: Topology,
        statement: Statement<'_>,
        material: Option<LinkIndex>,
        vertices: &Vertices,
        allowance: &Allowance,
    ) -> Result<()> {
        let (count, least) = (statement.words().count(), topology.corners());
        ensure!(count >= least, "`{}` has {count} of its {least} corners", statement.keyword);
        // Each corner after those of the first shape adds one more shape.
        allowance.spend(count - least + 1, least * BYTES_PER_CORNER)?;
        let corners = statement.words().map(|word| vertices.corner(word)).collect::<Result<Vec<_>>>()?;
        let has_uvs = corners.iter().all(|corner| corner.uv.is_some());
        let has_normals = corners.iter().all(|corner| corner.normal.is_some());
        let list = self.shapes.entry(Kind { material, topology, has_uvs, has_normals }).or_default();
        if list.is_empty() {
            allowance.spend(1, BYTES_PER_PRIMITIVE)?;
        }
        match topology {
            Topology::Triangles if corners.len() > 3 => {
                let outline: Vec<_> =
                    corners.iter().map(|it| vertices.positions[it.position as usize]).collect();
                list.extend(polygon::triangulate(&outline)?.into_iter().map(|corner| corners[corner]));
            }
            Topology::Lines => list.extend(corners.windows(2).flatten()),
            _ => list.extend(corners),
        }
        Ok(())
    }

    pub(super) fn into_primitives(self, vertices: &Vertices) -> Vec<PrimitiveDescription> {
        // An outline that crosses itself can give no triangle at all.
        let shapes = self.shapes.into_iter().filter(|(_, corners)| !corners.is_empty());
        shapes.map(|(kind, corners)| primitive(kind, &corners, vertices)).collect()
    }
}

fn primitive(kind: Kind, corners: &[Corner], vertices: &Vertices) -> PrimitiveDescription {
    let (distinct, indices) = weld(corners);
    let color = |corner: &Corner| vertices.colors.get(corner.position as usize).copied().flatten();
    let has_colors = distinct.iter().any(|corner| color(corner).is_some());
    let attributes = [
        attribute("COLOR_0", &distinct, |corner| has_colors.then(|| color(corner).unwrap_or(Vec3::ONE))),
        attribute("NORMAL", &distinct, |corner| Some(vertices.normals[corner.normal? as usize])),
        attribute("POSITION", &distinct, |corner| Some(vertices.positions[corner.position as usize])),
        attribute("TEXCOORD_0", &distinct, |corner| Some(vertices.uvs[corner.uv? as usize])),
    ];
    PrimitiveDescription {
        topology: kind.topology,
        material: kind.material,
        vertex_count: distinct.len() as u32,
        indices,
        attributes: attributes.into_iter().flatten().collect(),
        morph_targets: Vec::new(),
    }
}

/// The distinct corners in order of first use, and the position of each corner among them.
fn weld(corners: &[Corner]) -> (Vec<Corner>, Vec<u32>) {
    let mut distinct = Vec::new();
    let mut positions = HashMap::default();
    let index = |&corner: &Corner| {
        *positions.entry(corner).or_insert_with(|| {
            distinct.push(corner);
            distinct.len() as u32 - 1
        })
    };
    let indices = corners.iter().map(index).collect();
    (distinct, indices)
}

/// An attribute of float vectors, if every corner has a value for it.
fn attribute<T: Pod>(
    name: &str,
    corners: &[Corner],
    value: impl Fn(&Corner) -> Option<T>,
) -> Option<AttributeDescription> {
    let values: Vec<T> = corners.iter().map(value).collect::<Option<_>>()?;
    let format = VertexFormat::floats((size_of::<T>() / size_of::<f32>()) as u8);
    Some(AttributeDescription { name: name.into(), format, bytes: bytemuck::cast_slice(&values).to_vec() })
}
