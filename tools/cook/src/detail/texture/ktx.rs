//! Reads KTX2 files, plain or supercompressed with Zstandard.

use std::io::Read;

use cellstream::pack::model::{TexelFormat, TextureShape};
use ktx2::{Reader, SupercompressionScheme};
use ruzstd::decoding::StreamingDecoder;

use super::{Pyramid, mip_lens};
use crate::BuildError;

pub(super) fn read(file: &[u8]) -> Result<Option<Pyramid>, BuildError> {
    let reader = Reader::new(file).map_err(|cause| format!("its KTX2 header is damaged: {cause}"))?;
    let header = reader.header();
    let is_packed = match header.supercompression_scheme {
        None => false,
        Some(SupercompressionScheme::Zstandard) => true,
        Some(_) => return Ok(None),
    };
    // Basis Universal has no format until it is transcoded.
    let format = header.format.and_then(|format| TexelFormat::from_vulkan(format.value()));
    let Some(format) = format.filter(|_| is_plain(&reader)) else { return Ok(None) };
    let shape = TextureShape {
        format,
        size: [header.pixel_width, header.pixel_height.max(1), header.pixel_depth.max(1)].into(),
        layers: header.layer_count.max(1),
        faces: header.face_count,
        mips: header.level_count.max(1),
    };
    let mips = reader.levels().zip(mip_lens(&shape)?).enumerate().map(|(mip, (level, len))| {
        let bytes = if is_packed { unpack(level.data, len) } else { Ok(level.data.to_vec()) };
        match bytes.map_err(|cause| format!("mip {mip} is damaged: {cause}"))? {
            bytes if bytes.len() == len => Ok(bytes),
            _ => Err(format!("mip {mip} does not have the {len} bytes that its size and format take")),
        }
    });
    Ok(Some(Pyramid { shape, mips: mips.collect::<Result<_, _>>()? }))
}

/// Whether its texels mean what their format says, so that nothing is lost with the container.
fn is_plain(reader: &Reader<&[u8]>) -> bool {
    let changes_nothing = |(key, value): (&str, &[u8])| {
        let value = value.strip_suffix(b"\0").unwrap_or(value);
        match key {
            "KTXorientation" => b"rdi".starts_with(value),
            "KTXswizzle" => value == b"rgba",
            _ => !["KTXcubemapIncomplete", "KTXanimData"].contains(&key),
        }
    };
    reader.is_alpha_premultiplied() != Some(true) && reader.key_value_data().all(changes_nothing)
}

/// Stops one byte past `len`.
fn unpack(packed: &[u8], len: usize) -> Result<Vec<u8>, BuildError> {
    let (mut decoder, mut bytes) = (StreamingDecoder::new(packed)?, Vec::new());
    decoder.by_ref().take(len as u64 + 1).read_to_end(&mut bytes)?;
    match decoder.decoder.get_checksum_from_data() {
        stored @ Some(_) if stored != decoder.decoder.get_calculated_checksum() => {
            Err("its checksum is wrong".into())
        }
        _ => Ok(bytes),
    }
}
