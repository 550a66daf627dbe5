//! Meshes and tiles of terrain on the GPU, all in one vertex format.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use cellstream::glam::{Affine2, UVec2, Vec2, Vec3, Vec4Swizzles};
use cellstream::pack::model::{Mesh, Primitive, Semantic, Topology};
use cellstream::pack::{Bounds, Heightfield};
use cellstream::{Asset, AssetId};

use super::gpu::Gpu;
use super::material::BASE_COLOUR;

/// The default `terrain_color` of proxies, so that tiles match what stands in for them.
const GRASS: [f32; 4] = [0.17, 0.27, 0.08, 1.0];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    position: Vec3,
    /// Zero has each triangle shaded flat.
    normal: Vec3,
    /// Of the base colour texture, after its transform.
    uv: Vec2,
    colour: [f32; 4],
}

impl Vertex {
    pub(super) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4],
    };

    fn new(position: Vec3, colour: [f32; 4]) -> Self {
        Self { position, colour, ..Self::zeroed() }
    }
}

/// Triangles of one material.
#[derive(Debug)]
pub(super) struct Part {
    pub indices: Range<u32>,
    pub material: Option<AssetId>,
}

#[derive(Debug)]
pub(super) struct Geometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub parts: Vec<Part>,
    pub bounds: Bounds,
}

impl Geometry {
    /// `None` if it has no triangles.
    pub(super) fn of_mesh(gpu: &Gpu, asset: Asset<'_>, mesh: Mesh<'_>) -> Result<Option<Self>, String> {
        let (mut vertices, mut indices, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for primitive in mesh.primitives().filter(|primitive| primitive.topology() == Topology::Triangles) {
            let material = primitive.material().and_then(|link| asset.link(link));
            let (first_vertex, first_index) = (vertices.len() as u32, indices.len() as u32);
            vertices.extend(vertices_of(primitive, material));
            indices.extend(primitive.indices().iter().map(|index| first_vertex + index));
            parts.push(Part {
                indices: first_index..indices.len() as u32,
                material: material.map(|it| it.id()),
            });
        }
        Self::upload(gpu, &vertices, &indices, parts)
    }

    /// Around the origin of its lattice, which is where its actor stands.
    /// It is shaded flat, since normals from one tile's samples would not match its neighbour's.
    pub(super) fn of_terrain(gpu: &Gpu, tile: Heightfield<'_>) -> Result<Option<Self>, String> {
        let (origin, size) = (tile.lattice().origin, tile.lattice().size);
        let places = |size: UVec2| {
            (0..size.y).flat_map(move |row| (0..size.x).map(move |column| UVec2::new(column, row)))
        };
        let vertices: Vec<_> =
            places(size).map(|at| Vertex::new((tile.vertex(at) - origin).as_vec3(), GRASS)).collect();
        let square =
            |at: UVec2| [0, size.x, size.x + 1, 0, size.x + 1, 1].map(|step| at.y * size.x + at.x + step);
        let indices: Vec<_> = places(size - 1).flat_map(square).collect();
        Self::upload(
            gpu,
            &vertices,
            &indices,
            vec![Part { indices: 0..indices.len() as u32, material: None }],
        )
    }

    fn upload(
        gpu: &Gpu,
        vertices: &[Vertex],
        indices: &[u32],
        parts: Vec<Part>,
    ) -> Result<Option<Self>, String> {
        let (bytes, limit) =
            (size_of_val(vertices).max(size_of_val(indices)), gpu.device.limits().max_buffer_size);
        if bytes as u64 > limit {
            return Err(format!("it needs a buffer of {bytes} bytes, and the GPU allows {limit}"));
        }
        Ok((!indices.is_empty()).then(|| Self {
            vertices: gpu.buffer(wgpu::BufferUsages::VERTEX, vertices),
            indices: gpu.buffer(wgpu::BufferUsages::INDEX, indices),
            parts,
            bounds: vertices.iter().map(|vertex| Bounds::point(vertex.position.as_dvec3())).collect(),
        }))
    }

    pub(super) fn triangles(&self) -> u32 {
        self.parts.last().map_or(0, |part| part.indices.end / 3)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.vertices.size() + self.indices.size()
    }
}

fn vertices_of(primitive: Primitive<'_>, material: Option<Asset<'_>>) -> Vec<Vertex> {
    let mut vertices = vec![Vertex::new(Vec3::ZERO, [1.0; 4]); primitive.vertex_count() as usize];
    let values =
        |semantic| primitive.attributes().get(semantic).into_iter().flat_map(|attribute| attribute.floats());
    vertices.iter_mut().zip(values(Semantic::Position)).for_each(|(vertex, it)| vertex.position = it.xyz());
    vertices.iter_mut().zip(values(Semantic::Normal)).for_each(|(vertex, it)| vertex.normal = it.xyz());
    vertices.iter_mut().zip(values(Semantic::Color(0))).for_each(|(vertex, it)| vertex.colour = it.into());
    if let Some(texture) = material.and_then(|asset| asset.material()?.texture(BASE_COLOUR)) {
        let transform = Affine2::from(texture.transform);
        for (vertex, uv) in vertices.iter_mut().zip(values(Semantic::TexCoord(texture.uv_set))) {
            vertex.uv = transform.transform_point2(uv.xy());
        }
    }
    vertices
}
