//! Triangles of one material, decoded to floats so that they can be moved, joined and simplified.

use bytemuck::{Pod, Zeroable};
use cellstream::pack::model::{
    AttributeDescription, LinkIndex, PrimitiveDescription, ScalarType, Semantic, Topology, VertexFormat,
};
use cellstream::pack::{AssetId, Kind, Object};
use foldhash::HashMap;
use glam::{DAffine3, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::build::record::{Reader, Writer};
use crate::import::Imported;
use crate::model::MeshObject;
use crate::store::{BuildError, Digest};

/// A mesh of a model file, by the positions of both.
#[derive(Clone, Copy, Debug)]
pub(in crate::build) struct MeshRef {
    pub file: usize,
    pub mesh: usize,
}

impl MeshRef {
    pub(in crate::build) fn object(self, world: &Imported) -> &MeshObject<Digest> {
        &world.files[self.file].1.meshes[self.mesh]
    }

    pub(in crate::build) fn parts(self, world: &Imported) -> Result<Vec<Part>, BuildError> {
        let mesh = self.object(world);
        Ok(Part::decode(&world.bulk(self.file, mesh.bytes)?, mesh))
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::build) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub colour: [f32; 4],
    pub uvs: [Vec2; 2],
}

impl Vertex {
    pub(in crate::build) fn at(position: Vec3) -> Self {
        Self { position, colour: [1.0; 4], ..Self::zeroed() }
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::build) struct Part {
    /// A position among the materials of its file.
    pub material: Option<usize>,
    /// Whether it has normals, colours, and each of two sets of texture coordinates.
    pub has: [bool; 4],
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl Part {
    /// The triangles of a mesh at rest. Points, lines and other attributes are left out.
    fn decode(bytes: &[u8], mesh: &MeshObject<Digest>) -> Vec<Self> {
        type Setter = fn(&mut Vertex, Vec4);
        const OPTIONAL: [(Semantic<'_>, Setter); 4] = [
            (Semantic::Normal, |vertex, value| vertex.normal = value.xyz()),
            (Semantic::Color(0), |vertex, value| vertex.colour = value.into()),
            (Semantic::TexCoord(0), |vertex, value| vertex.uvs[0] = value.xy()),
            (Semantic::TexCoord(1), |vertex, value| vertex.uvs[1] = value.xy()),
        ];
        with_object(Kind::Mesh, bytes, mesh.materials.len(), |object| {
            let primitives = object.mesh().expect("an imported mesh is sound").primitives();
            let parts =
                primitives.filter(|it| it.topology() == Topology::Triangles).filter_map(|primitive| {
                    let positions = primitive.attributes().get(Semantic::Position)?.floats();
                    let mut vertices: Vec<_> = positions.map(|position| Vertex::at(position.xyz())).collect();
                    let has = OPTIONAL.map(|(semantic, set)| {
                        let attribute = primitive.attributes().get(semantic);
                        for (vertex, value) in
                            vertices.iter_mut().zip(attribute.iter().flat_map(|it| it.floats()))
                        {
                            set(vertex, if value.is_finite() { value } else { Vec4::ZERO });
                        }
                        attribute.is_some()
                    });
                    let material = primitive.material().map(|link| mesh.materials[link.0 as usize]);
                    Some(Self { material, has, vertices, indices: primitive.indices().iter().collect() })
                });
            parts.filter(|part| !part.indices.is_empty()).collect()
        })
    }

    pub(in crate::build) fn triangles(&self) -> impl ExactSizeIterator<Item = [&Vertex; 3]> {
        self.indices.as_chunks().0.iter().map(|corners| corners.map(|at: u32| &self.vertices[at as usize]))
    }

    /// Adds a copy of `other`, still facing outwards if `transform` mirrors it.
    pub(in crate::build) fn append(&mut self, other: &Self, transform: &DAffine3) {
        let (first, axes) = (self.vertices.len() as u32, transform.matrix3);
        let is_mirrored = axes.determinant() < 0.0;
        let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
        // The cofactors turn normals even where a scale of zero leaves no inverse.
        let turn = glam::DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let turn = if is_mirrored { -turn } else { turn };
        self.vertices.extend(other.vertices.iter().map(|vertex| Vertex {
            position: transform.transform_point3(vertex.position.into()).as_vec3(),
            normal: (turn * vertex.normal.as_dvec3()).normalize_or(glam::DVec3::Y).as_vec3(),
            ..*vertex
        }));
        for &[a, b, c] in other.indices.as_chunks().0 {
            self.indices.extend(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|at| first + at));
        }
    }

    /// Drops the vertices that no triangle uses, and joins those that are equal.
    pub(in crate::build) fn weld(&mut self) {
        let (mut known, old) = (HashMap::default(), std::mem::take(&mut self.vertices));
        let mut moved = vec![None; old.len()];
        for index in &mut self.indices {
            let vertex = &old[*index as usize];
            *index = *moved[*index as usize].get_or_insert_with(|| {
                *known.entry(bytemuck::bytes_of(vertex)).or_insert_with(|| {
                    self.vertices.push(*vertex);
                    self.vertices.len() as u32 - 1
                })
            });
        }
    }

    /// Gives each vertex the mean normal of its triangles, by area.
    pub(in crate::build) fn smooth(&mut self) {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for (corners, [a, b, c]) in self.indices.chunks(3).zip(self.triangles()) {
            let normal = (b.position - a.position).cross(c.position - a.position);
            corners.iter().for_each(|&at| sums[at as usize] += normal);
        }
        self.vertices
            .iter_mut()
            .zip(sums)
            .for_each(|(vertex, sum)| vertex.normal = sum.normalize_or(Vec3::Y));
        self.has[0] = true;
    }

    pub(in crate::build) fn describe(&self, material: Option<LinkIndex>) -> PrimitiveDescription {
        let colours = VertexFormat { scalar: ScalarType::U16, components: 4, normalized: true };
        let narrow = |it: &Vertex| (Vec4::from(it.colour) * 65_535.0).round().as_u16vec4();
        let attributes = [
            Some(self.attribute("POSITION", VertexFormat::floats(3), |it| it.position)),
            self.has[0].then(|| self.attribute("NORMAL", VertexFormat::floats(3), |it| it.normal)),
            self.has[1].then(|| self.attribute("COLOR_0", colours, narrow)),
            self.has[2].then(|| self.attribute("TEXCOORD_0", VertexFormat::floats(2), |it| it.uvs[0])),
            self.has[3].then(|| self.attribute("TEXCOORD_1", VertexFormat::floats(2), |it| it.uvs[1])),
        ];
        PrimitiveDescription {
            topology: Topology::Triangles,
            material,
            vertex_count: self.vertices.len() as u32,
            indices: self.indices.clone(),
            attributes: attributes.into_iter().flatten().collect(),
            morph_targets: Vec::new(),
        }
    }

    fn attribute<T: Pod>(
        &self,
        name: &str,
        format: VertexFormat,
        of: fn(&Vertex) -> T,
    ) -> AttributeDescription {
        let bytes = bytemuck::pod_collect_to_vec(&Vec::from_iter(self.vertices.iter().map(of)));
        AttributeDescription { name: name.into(), format, bytes }
    }

    pub(in crate::build) fn write_all(parts: &[Self]) -> Vec<u8> {
        let mut record = Writer::default();
        for part in parts {
            record.list(part.material.map(|at| at as u32).as_slice()).value(part.has.map(u8::from));
            record.list(&part.vertices).list(&part.indices);
        }
        record.0
    }

    pub(in crate::build) fn read_all(bytes: &[u8]) -> Vec<Self> {
        let (mut record, mut parts) = (Reader(bytes), Vec::new());
        while !record.is_empty() {
            parts.push(Self {
                material: record.list::<u32>().pop().map(|at| at as usize),
                has: record.value::<[u8; 4]>().map(|flag| flag != 0),
                vertices: record.list(),
                indices: record.list(),
            });
        }
        parts
    }
}

/// Shows `visit` the bytes of an imported object, at the alignment that its views need.
pub(crate) fn with_object<R>(
    kind: Kind,
    bytes: &[u8],
    link_count: usize,
    visit: impl FnOnce(Object<'_>) -> R,
) -> R {
    let (aligned, id) = (bytemuck::pod_collect_to_vec::<u8, u128>(bytes), AssetId::zeroed());
    let bytes = &bytemuck::cast_slice(&aligned)[..bytes.len()];
    visit(Object { id, kind, name: "", links: &vec![id; link_count], bytes })
}
