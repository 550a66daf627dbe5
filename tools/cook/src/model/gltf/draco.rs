//! Primitives under `KHR_draco_mesh_compression`.

use cellstream::pack::model::{ScalarType, VertexFormat};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};

use super::accessor::{self, Elements};
use super::buffers::Buffers;
use super::schema::Draco;
use super::with_item;
use crate::model::error::{Result, ensure, invalid};

/// About what the decoder holds for each triangle while it works.
const WORKING_BYTES_PER_FACE: u64 = 64;

/// A decompressed primitive.
pub(super) struct DracoMesh<'a> {
    extension: &'a Draco,
    buffers: &'a Buffers<'a>,
    mesh: Mesh,
}

impl<'a> DracoMesh<'a> {
    pub(super) fn decode(extension: &'a Draco, buffers: &'a Buffers<'a>) -> Result<Self> {
        let bytes = buffers.view(extension.buffer_view)?.bytes;
        let left = buffers.allowance.left();
        let limits = DecodeLimits::default().with_max_faces(left / WORKING_BYTES_PER_FACE);
        let mut input = DecoderBuffer::new(bytes).with_limits(limits.with_max_decoded_bytes(left));
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut input, &mut mesh)
            .map_err(|fault| invalid!("its Draco data cannot be decoded ({fault})"))?;
        Ok(Self { extension, buffers, mesh })
    }

    /// The corners of the triangles.
    pub(super) fn indices(&self) -> Result<Vec<u32>> {
        self.buffers.allowance.spend(self.mesh.num_faces(), size_of::<[u32; 3]>())?;
        Ok(self.mesh.faces().iter().flatten().map(|point| point.0).collect())
    }

    /// The attribute `name`, which `accessor` describes. One that was left uncompressed comes from there.
    pub(super) fn attribute(&self, name: &str, accessor: usize) -> Result<Elements<'a>> {
        let Some(&id) = self.extension.attributes.get(name) else {
            return self.buffers.accessor(accessor);
        };
        let format = with_item("accessor", &self.buffers.document.accessors, accessor, accessor::format)?;
        let lacking = || invalid!("its Draco data lacks values of `{name}`");
        let attribute = self.mesh.attribute_by_unique_id(id).ok_or_else(lacking)?;
        ensure!(
            (attribute.data_type(), attribute.num_components()) == (data_type(format), format.components),
            "`{name}` has one type in its Draco data and another in accessor {accessor}"
        );
        let (points, size) = (self.mesh.num_points(), format.size());
        self.buffers.allowance.spend(points, size)?;
        let mut bytes = Vec::with_capacity(points * size);
        for point in 0..points as u32 {
            let value = attribute.mapped_index(PointIndex(point)).0 as usize;
            bytes.extend(attribute.buffer().data().chunks_exact(size).nth(value).ok_or_else(lacking)?);
        }
        Ok(Elements::packed(format, bytes))
    }
}

fn data_type(format: VertexFormat) -> DataType {
    match format.scalar {
        ScalarType::I8 => DataType::Int8,
        ScalarType::U8 => DataType::Uint8,
        ScalarType::I16 => DataType::Int16,
        ScalarType::U16 => DataType::Uint16,
        ScalarType::U32 => DataType::Uint32,
        ScalarType::F32 => DataType::Float32,
    }
}
