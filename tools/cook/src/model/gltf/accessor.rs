//! Accessors: typed arrays within buffer views, interleaved or sparse.
//!
//! One that is not sparse is borrowed, so primitives that share a large accessor pay only for what they use.

use std::borrow::Cow;

use bytemuck::pod_read_unaligned;
use cellstream::pack::model::{ScalarType, VertexFormat};
use glam::Vec4;

use super::buffers::{Buffers, View};
use super::schema::{Accessor, Sparse, SparseArray};
use super::with_item;
use crate::model::error::{ModelError, Result, ensure, invalid};

/// An array of `count` elements, all of which lie within its bytes.
pub(super) struct Elements<'a> {
    pub format: VertexFormat,
    pub count: usize,
    stride: usize,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Elements<'a> {
    /// Takes elements that follow each other with no padding.
    pub(super) fn packed(format: VertexFormat, bytes: Vec<u8>) -> Self {
        Self { format, count: bytes.len() / format.size(), stride: format.size(), bytes: bytes.into() }
    }

    fn within(view: View<'a>, offset: usize, format: VertexFormat, count: u32) -> Result<Self> {
        let (count, size) = (count as usize, format.size());
        let stride = if view.stride == 0 { size } else { view.stride };
        ensure!(stride >= size, "its elements of {size} bytes overlap at a stride of {stride}");
        let len = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = view.bytes.get(offset..offset.saturating_add(len)).ok_or_else(|| {
            invalid!(
                "{count} elements at offset {offset} run past the {} bytes of their view",
                view.bytes.len()
            )
        })?;
        Ok(Self { format, count, stride, bytes: bytes.into() })
    }

    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.format.size()]
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.count).map(|index| self.get(index))
    }

    /// Element `index`, as a shader would read it.
    pub(super) fn floats(&self, index: usize) -> Vec4 {
        self.format.read(self.get(index))
    }

    /// Every component of every element, as a shader would read it.
    pub(super) fn scalars(&self) -> impl Iterator<Item = f32> {
        let one = VertexFormat { components: 1, ..self.format };
        self.iter().flat_map(move |element| element.chunks(one.size())).map(move |bytes| one.read(bytes).x)
    }

    /// Every element, as an index.
    pub(super) fn indices(&self) -> Result<Vec<u32>> {
        Ok(match (self.format.scalar, self.format.components) {
            (ScalarType::U8, 1) => self.iter().map(|bytes| bytes[0].into()).collect(),
            (ScalarType::U16, 1) => {
                self.iter().map(|bytes| pod_read_unaligned::<u16>(bytes).into()).collect()
            }
            (ScalarType::U32, 1) => self.iter().map(pod_read_unaligned::<u32>).collect(),
            _ => return Err(invalid!("its indices are not unsigned integers")),
        })
    }

    /// The elements at `indices`, each padded to the stride of the format.
    pub(super) fn gather(&self, indices: &[u32]) -> Vec<u8> {
        let mut bytes = vec![0; indices.len() * self.format.stride()];
        for (slot, &index) in bytes.chunks_exact_mut(self.format.stride()).zip(indices) {
            slot[..self.format.size()].copy_from_slice(self.get(index as usize));
        }
        bytes
    }
}

impl Buffers<'_> {
    pub(super) fn accessor(&self, index: usize) -> Result<Elements<'_>> {
        self.elements(index, format)
    }

    /// Sixteen floats each, in columns.
    pub(super) fn matrices(&self, index: usize) -> Result<Elements<'_>> {
        self.elements(index, |accessor| {
            let is_matrix = accessor.shape == "MAT4" && scalar(accessor.component_type)? == ScalarType::F32;
            ensure!(is_matrix, "it is not a `MAT4` of floats");
            Ok(VertexFormat::floats(16))
        })
    }

    fn elements(&self, index: usize, format: fn(&Accessor) -> Result<VertexFormat>) -> Result<Elements<'_>> {
        with_item("accessor", &self.document.accessors, index, |accessor| {
            let format = format(accessor)?;
            let in_view =
                |view| Elements::within(self.view(view)?, accessor.byte_offset, format, accessor.count);
            let base = accessor.buffer_view.map(in_view).transpose()?;
            match (base, &accessor.sparse) {
                (Some(base), None) => Ok(base),
                (base, sparse) => {
                    self.allowance.spend(accessor.count as usize, format.size())?;
                    let mut bytes = match base {
                        Some(base) => base.iter().flatten().copied().collect(),
                        None => vec![0; accessor.count as usize * format.size()],
                    };
                    if let Some(sparse) = sparse {
                        self.substitute(sparse, format, &mut bytes)?;
                    }
                    Ok(Elements::packed(format, bytes))
                }
            }
        })
    }

    fn substitute(&self, sparse: &Sparse, format: VertexFormat, bytes: &mut [u8]) -> Result<()> {
        let read = |array: &SparseArray, format| {
            Elements::within(self.view(array.buffer_view)?, array.byte_offset, format, sparse.count)
        };
        let scalar = scalar(sparse.indices.component_type)?;
        let indices = read(&sparse.indices, VertexFormat { scalar, components: 1, normalized: false })?;
        self.allowance.spend(indices.count, size_of::<u32>())?;
        for (index, value) in indices.indices()?.into_iter().zip(read(&sparse.values, format)?.iter()) {
            let slot = bytes.chunks_exact_mut(format.size()).nth(index as usize);
            slot.ok_or_else(|| invalid!("the sparse index {index} is past its end"))?.copy_from_slice(value);
        }
        Ok(())
    }
}

pub(super) fn format(accessor: &Accessor) -> Result<VertexFormat> {
    let components = match accessor.shape.as_str() {
        "SCALAR" => 1,
        "VEC2" => 2,
        "VEC3" => 3,
        "VEC4" => 4,
        other => return Err(ModelError::Unsupported(format!("an attribute of type `{other}`"))),
    };
    let scalar = scalar(accessor.component_type)?;
    Ok(VertexFormat { scalar, components, normalized: accessor.normalized && scalar != ScalarType::F32 })
}

fn scalar(component_type: u32) -> Result<ScalarType> {
    Ok(match component_type {
        5120 => ScalarType::I8,
        5121 => ScalarType::U8,
        5122 => ScalarType::I16,
        5123 => ScalarType::U16,
        5125 => ScalarType::U32,
        5126 => ScalarType::F32,
        other => return Err(invalid!("`componentType` {other} is unknown")),
    })
}
