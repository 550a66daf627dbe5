//! The built-in encoder: PNG and JPEG to block-compressed mips.

use block_compression::{BC7Settings, CompressionVariant};
use ddsfile::{AlphaMode, D3D10ResourceDimension, Dds, DxgiFormat, NewDxgiParams};
use image::{ImageFormat, RgbaImage};

use super::filter::{keep_coverage, resample};
use super::{TextureEncoder, TextureUsage};
use crate::BuildError;
use crate::source::Compression;

/// The side of a block, in texels.
const BLOCK: u32 = 4;

impl TextureEncoder for Compression {
    fn name(&self) -> &str {
        match self {
            Self::Bc1 => "bc1",
            Self::Bc7 => "bc7",
        }
    }

    fn version(&self) -> u32 {
        1
    }

    fn encode(&self, file: &[u8], usage: TextureUsage) -> Result<Option<Vec<u8>>, BuildError> {
        let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(file) else {
            return Ok(None);
        };
        let full = image::load_from_memory_with_format(file, format)?.into_rgba8();
        let (variant, format) = self.choose(usage, full.pixels().any(|texel| texel[3] < u8::MAX));
        // Direct3D and WebGPU want whole blocks in the finest mip.
        let [width, height] = [full.width(), full.height()].map(|side| side.next_multiple_of(BLOCK));
        let mut mip =
            if full.dimensions() == (width, height) { full } else { resample(&full, width, height, usage) };
        let (count, mut data, alphas) =
            (width.max(height).ilog2() + 1, Vec::new(), Coverage::of(&mip, usage));
        for nth in 0..count {
            if nth > 0 {
                mip = resample(&mip, (width >> nth).max(1), (height >> nth).max(1), usage);
            }
            let mut padded = pad(&mip);
            if let Some(Coverage { cutoff, share }) = alphas.filter(|_| nth > 0) {
                keep_coverage(&mip, cutoff, share, &mut padded);
            }
            let (start, (across, down)) = (data.len(), padded.dimensions());
            data.resize(start + variant.blocks_byte_size(across, down), 0);
            block_compression::encode::compress_rgba8(
                variant,
                &padded,
                &mut data[start..],
                across,
                down,
                across * 4,
            );
        }
        let header = Dds::new_dxgi(NewDxgiParams {
            width,
            height,
            depth: None,
            format,
            mipmap_levels: Some(count),
            array_layers: None,
            caps2: None,
            is_cubemap: false,
            resource_dimension: D3D10ResourceDimension::Texture2D,
            alpha_mode: AlphaMode::Straight,
        })?;
        let mut file = Vec::new();
        Dds { data, ..header }.write(&mut file)?;
        Ok(Some(file))
    }
}

impl Compression {
    fn choose(self, usage: TextureUsage, has_alpha: bool) -> (CompressionVariant, DxgiFormat) {
        use DxgiFormat as Dxgi;
        let (variant, linear, srgb) = match (self, has_alpha) {
            _ if usage == TextureUsage::Normal => return (CompressionVariant::BC5, Dxgi::BC5_UNorm),
            (Self::Bc1, false) => (CompressionVariant::BC1, Dxgi::BC1_UNorm, Dxgi::BC1_UNorm_sRGB),
            (Self::Bc1, true) => (CompressionVariant::BC3, Dxgi::BC3_UNorm, Dxgi::BC3_UNorm_sRGB),
            (Self::Bc7, _) => {
                let settings = if has_alpha { BC7Settings::alpha_fast() } else { BC7Settings::opaque_fast() };
                (CompressionVariant::BC7(settings), Dxgi::BC7_UNorm, Dxgi::BC7_UNorm_sRGB)
            }
        };
        (variant, if usage.is_srgb() { srgb } else { linear })
    }
}

/// How much of a masked image is drawn.
#[derive(Clone, Copy)]
struct Coverage {
    cutoff: u8,
    share: f64,
}

impl Coverage {
    fn of(image: &RgbaImage, usage: TextureUsage) -> Option<Self> {
        let TextureUsage::Masked { cutoff } = usage else { return None };
        let drawn = image.pixels().filter(|texel| texel[3] >= cutoff).count();
        Some(Self { cutoff, share: drawn as f64 / image.pixels().len() as f64 })
    }
}

/// Repeats the last column and row to fill whole blocks.
fn pad(mip: &RgbaImage) -> RgbaImage {
    let (width, height) = mip.dimensions();
    RgbaImage::from_fn(width.next_multiple_of(BLOCK), height.next_multiple_of(BLOCK), |x, y| {
        *mip.get_pixel(x.min(width - 1), y.min(height - 1))
    })
}
