//! Buffer views under `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The decoders abort on a stride or count that the extensions forbid, so none reaches them.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::schema::{Meshopt, MeshoptFilter as Filter, MeshoptMode as Mode};
use crate::model::error::{Result, invalid};

/// Decompresses `bytes` to `view.count` elements of `view.byte_stride` bytes.
pub(super) fn decode(view: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>> {
    let &Meshopt { mode, filter, byte_stride: stride, count, .. } = view;
    let whole_triangles = count.is_multiple_of(3);
    match (mode, stride) {
        (Mode::Triangles, 2) if whole_triangles => plain(meshopt::decode_index_buffer::<u16>(bytes, count)),
        (Mode::Triangles, 4) if whole_triangles => plain(meshopt::decode_index_buffer::<u32>(bytes, count)),
        (Mode::Indices, 2) => plain(meshopt::decode_index_sequence::<u16>(bytes, count)),
        (Mode::Indices, 4) => plain(meshopt::decode_index_sequence::<u32>(bytes, count)),
        (Mode::Attributes, 4..=256) if stride.is_multiple_of(4) => {
            let mut words = VERTEX_DECODERS[stride / 4 - 1](bytes, count);
            if let Ok(words) = &mut words {
                unfilter(filter, stride, words)?;
            }
            plain(words)
        }
        _ => Err(invalid!("meshopt's {mode:?} mode cannot hold {count} elements of {stride} bytes")),
    }
}

fn plain<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> Result<Vec<u8>> {
    let values = decoded.map_err(|_| invalid!("its meshopt data is damaged"))?;
    Ok(cast_slice(&values).to_vec())
}

fn unfilter(filter: Filter, stride: usize, words: &mut [u32]) -> Result<()> {
    match (filter, stride) {
        (Filter::None, _) => {}
        (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        (Filter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        (Filter::Quaternion, 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        (Filter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        (Filter::Color, 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => return Err(invalid!("meshopt's {filter:?} filter cannot hold elements of {stride} bytes")),
    }
    Ok(())
}

type VertexDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! vertex_decoders {
    ($($words:literal)*) => { [$(decode_vertices::<$words>),*] };
}

/// The safe decoder takes its stride from a type, so there is one for each stride from 4 to 256 bytes.
const VERTEX_DECODERS: [VertexDecoder; 64] = vertex_decoders!(
     1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);

#[derive(Clone)]
#[repr(transparent)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn decode_vertices<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(bytes, count)?;
    Ok(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
}
