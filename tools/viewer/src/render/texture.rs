//! Base colour textures on the GPU: from an image file, or from the mips that are resident.

use cellstream::glam::UVec2;
use cellstream::pack::model::{Mip, TextureShape};
use image::{Rgba, RgbaImage};
use wgpu::{TextureFormat, TextureUsages};

use super::gpu::{Gpu, flat};
use super::pipelines::Layouts;

#[derive(Debug)]
pub(super) struct Texture {
    pub group: wgpu::BindGroup,
    pub bytes: u64,
}

/// The bytes of one mip, and those from one row of blocks to the next.
type Rows<'a> = (&'a [u8], usize);

impl Texture {
    pub(super) fn white(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self::upload(gpu, layouts, (TextureFormat::Rgba8UnormSrgb, UVec2::ONE), 0, &[(&[u8::MAX; 4], 4)])
    }

    /// Decodes a PNG or a JPEG file, and makes its mips.
    pub(super) fn of_file(gpu: &Gpu, layouts: &Layouts, file: &[u8]) -> Result<Self, String> {
        let image = image::load_from_memory(file).map_err(|error| error.to_string())?.into_rgba8();
        let fits = |mip: &RgbaImage| mip.width().max(mip.height()) <= gpu.longest_side();
        let mips: Vec<_> = std::iter::successors(Some(image), halve).filter(fits).collect();
        let rows: Vec<_> =
            mips.iter().map(|mip| (mip.as_raw().as_slice(), mip.width() as usize * 4)).collect();
        Ok(Self::upload(gpu, layouts, (TextureFormat::Rgba8UnormSrgb, mips[0].dimensions().into()), 0, &rows))
    }

    /// Takes the coarsest mips of a texture, the finest of them first. Of several layers, it takes the first.
    pub(super) fn of_mips(
        gpu: &Gpu,
        layouts: &Layouts,
        shape: TextureShape,
        mips: &[Mip<'_>],
    ) -> Result<Self, String> {
        let format = format_of(shape.format.vulkan())
            .filter(|format| gpu.device.features().contains(format.required_features()))
            .ok_or_else(|| format!("VkFormat {} is not supported here", shape.format.vulkan()))?;
        let size = |mip: u32| shape.mip_size(mip).truncate();
        let fits = |mip: u32| size(mip).max_element() <= gpu.longest_side();
        let mips = &mips[mips.partition_point(|mip| !fits(mip.index))..];
        let finest = mips.first().ok_or("it is larger than the GPU allows")?.index;
        // A texture has to start at a mip of whole blocks, which may be finer than any that is resident.
        let is_whole = |&mip: &u32| fits(mip) && size(mip) % shape.format.block_size() == UVec2::ZERO;
        let top = (0..=finest).rev().find(is_whole).ok_or("its sides are not whole blocks")?;
        let rows: Vec<_> = mips.iter().map(|mip| (mip.bytes, mip.row_bytes)).collect();
        // Those of a 3D texture may go on after its first slice has come down to one texel.
        let count = rows.len().min(size(finest).max_element().ilog2() as usize + 1);
        Ok(Self::upload(gpu, layouts, (format, size(top)), finest - top, &rows[..count]))
    }

    /// The first `skipped` mips stay empty, and are never sampled.
    fn upload(
        gpu: &Gpu,
        layouts: &Layouts,
        (format, size): (TextureFormat, UVec2),
        skipped: u32,
        mips: &[Rows<'_>],
    ) -> Self {
        let mut description = flat(size, format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
        description.mip_level_count = skipped + mips.len() as u32;
        let texture = gpu.device.create_texture(&description);
        let extent = |mip| description.size.mip_level_size(mip, description.dimension).physical_size(format);
        for (mip_level, &(bytes, row_bytes)) in (skipped..).zip(mips) {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
            let place = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            gpu.queue.write_texture(place, bytes, layout, extent(mip_level));
        }
        let view = texture
            .create_view(&wgpu::TextureViewDescriptor { base_mip_level: skipped, ..Default::default() });
        Self {
            group: gpu.bind(&layouts.texture, [wgpu::BindingResource::TextureView(&view)]),
            bytes: (0..description.mip_level_count)
                .map(|mip| format.theoretical_memory_footprint(extent(mip)))
                .sum(),
        }
    }
}

/// A base colour of 8 bits is sRGB whatever its container says, since some cannot say it.
fn format_of(vulkan: u32) -> Option<TextureFormat> {
    Some(match vulkan {
        37 | 43 => TextureFormat::Rgba8UnormSrgb,
        44 | 50 => TextureFormat::Bgra8UnormSrgb,
        97 => TextureFormat::Rgba16Float,
        131..=134 => TextureFormat::Bc1RgbaUnormSrgb,
        135 | 136 => TextureFormat::Bc2RgbaUnormSrgb,
        137 | 138 => TextureFormat::Bc3RgbaUnormSrgb,
        143 => TextureFormat::Bc6hRgbUfloat,
        145 | 146 => TextureFormat::Bc7RgbaUnormSrgb,
        _ => return None,
    })
}

/// The next mip, if there is one. Colours are averaged as squares, which is close to averaging their light.
fn halve(image: &RgbaImage) -> Option<RgbaImage> {
    let size = UVec2::from(image.dimensions());
    let half = (size / 2).max(UVec2::ONE);
    let average = |x, y| {
        let square = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .map(|step| (UVec2::new(x, y) * 2 + step).min(size - 1));
        let channel = |nth: usize| square.iter().map(move |at| u32::from(image.get_pixel(at.x, at.y)[nth]));
        let light = |nth| (channel(nth).map(|value| value * value).sum::<u32>() / 4).isqrt() as u8;
        Rgba([light(0), light(1), light(2), (channel(3).sum::<u32>() / 4) as u8])
    };
    (size.max_element() > 1).then(|| RgbaImage::from_fn(half.x, half.y, average))
}
