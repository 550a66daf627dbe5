//! Reads DDS files, with the header of Direct3D 10 or without.

use cellstream::pack::model::{TexelFormat, TextureShape};
use ddsfile::{AlphaMode, Caps2, D3D10ResourceDimension, D3DFormat, Dds, DxgiFormat, MiscFlag};

use super::{Pyramid, mip_lens};
use crate::BuildError;

pub(super) const MAGIC: &[u8] = b"DDS ";

pub(super) fn read(file: &[u8]) -> Result<Option<Pyramid>, BuildError> {
    let dds = Dds::read(file).map_err(|cause| format!("its DDS header is damaged: {cause}"))?;
    let Some(shape) = shape(&dds) else { return Ok(None) };
    let (lens, images) = (mip_lens(&shape)?, (shape.layers * shape.faces) as usize);
    let (found, needed) = (dds.data.len(), lens.iter().sum());
    let data =
        dds.data.get(..needed).ok_or_else(|| format!("it has {found} of the {needed} bytes of its mips"))?;
    // The file has all the mips of one face together.
    let mut mips = Vec::from_iter(lens.iter().map(|&len| Vec::with_capacity(len)));
    for mut face in data.chunks_exact(needed / images) {
        for (mip, len) in mips.iter_mut().zip(&lens) {
            mip.extend_from_slice(face.split_off(..len / images).expect("a face has every mip"));
        }
    }
    Ok(Some(Pyramid { shape, mips }))
}

fn shape(dds: &Dds) -> Option<TextureShape> {
    let caps = dds.header.caps2;
    let (format, layers, is_cube, is_volume) = match &dds.header10 {
        Some(header) if header.alpha_mode == AlphaMode::PreMultiplied => return None,
        Some(header) => (
            header.dxgi_format,
            header.array_size.max(1),
            header.misc_flag.contains(MiscFlag::TEXTURECUBE),
            header.resource_dimension == D3D10ResourceDimension::Texture3D,
        ),
        None if caps.contains(Caps2::CUBEMAP) && !caps.contains(Caps2::CUBEMAP_ALLFACES) => return None,
        None => (legacy_format(dds)?, 1, caps.contains(Caps2::CUBEMAP), caps.contains(Caps2::VOLUME)),
    };
    Some(TextureShape {
        format: TexelFormat::from_dxgi(format as u32)?,
        size: [dds.get_width(), dds.get_height(), if is_volume { dds.get_depth() } else { 1 }].into(),
        layers,
        faces: if is_cube { 6 } else { 1 },
        mips: dds.get_num_mipmap_levels().max(1),
    })
}

/// The old header cannot say that colours are sRGB.
fn legacy_format(dds: &Dds) -> Option<DxgiFormat> {
    Some(
        match (&dds.header.spf.fourcc.as_ref().map_or(0, |code| code.0).to_le_bytes(), dds.get_d3d_format()) {
            (b"DXT1", _) => DxgiFormat::BC1_UNorm,
            (b"DXT3", _) => DxgiFormat::BC2_UNorm,
            (b"DXT5", _) => DxgiFormat::BC3_UNorm,
            (b"ATI1" | b"BC4U", _) => DxgiFormat::BC4_UNorm,
            (b"BC4S", _) => DxgiFormat::BC4_SNorm,
            (b"ATI2" | b"BC5U", _) => DxgiFormat::BC5_UNorm,
            (b"BC5S", _) => DxgiFormat::BC5_SNorm,
            (_, Some(D3DFormat::A8B8G8R8)) => DxgiFormat::R8G8B8A8_UNorm,
            (_, Some(D3DFormat::A8R8G8B8)) => DxgiFormat::B8G8R8A8_UNorm,
            (_, Some(D3DFormat::R5G6B5)) => DxgiFormat::B5G6R5_UNorm,
            (_, Some(D3DFormat::A16B16G16R16)) => DxgiFormat::R16G16B16A16_UNorm,
            (_, Some(D3DFormat::A16B16G16R16F)) => DxgiFormat::R16G16B16A16_Float,
            (_, Some(D3DFormat::A32B32G32R32F)) => DxgiFormat::R32G32B32A32_Float,
            _ => return None,
        },
    )
}
