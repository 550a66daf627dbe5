//! What a frame is drawn into, and reading a finished one back.

use cellstream::glam::UVec2;
use image::{Rgb, RgbImage};
use wgpu::{TextureFormat, TextureUsages};

use super::gpu::{Gpu, flat};
use super::pipelines::{DEPTH, Layouts, SAMPLES};
use super::sun::SHADOW_SIDE;
use crate::Error;

/// The camera's colours and depths, with several samples a pixel.
#[derive(Debug)]
pub(super) struct Canvas {
    pub size: UVec2,
    pub format: TextureFormat,
    colour: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Canvas {
    pub(super) fn new(gpu: &Gpu, format: TextureFormat, size: UVec2) -> Result<Self, Error> {
        if size.max_element() > gpu.longest_side() {
            return Err(Error::TooLarge { side: size.max_element(), limit: gpu.longest_side() });
        }
        let [colour, depth] = [format, DEPTH].map(|format| {
            let description = wgpu::TextureDescriptor {
                sample_count: SAMPLES,
                ..flat(size, format, TextureUsages::RENDER_ATTACHMENT)
            };
            gpu.device.create_texture(&description).create_view(&Default::default())
        });
        gpu.check().map(|()| Self { size, format, colour, depth })
    }

    /// Starts a pass that ends up in `output`.
    pub(super) fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        output: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Discard };
        let colour = wgpu::RenderPassColorAttachment {
            view: &self.colour,
            depth_slice: None,
            resolve_target: Some(output),
            ops,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            depth_stencil_attachment: Some(cleared(&self.depth, wgpu::StoreOp::Discard)),
            ..Default::default()
        })
    }
}

/// The sun's depths.
#[derive(Debug)]
pub(super) struct ShadowMap {
    pub group: wgpu::BindGroup,
    depth: wgpu::TextureView,
}

impl ShadowMap {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let depth = gpu
            .device
            .create_texture(&flat(UVec2::splat(SHADOW_SIDE), DEPTH, usage))
            .create_view(&Default::default());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let resources =
            [wgpu::BindingResource::TextureView(&depth), wgpu::BindingResource::Sampler(&sampler)];
        Self { group: gpu.bind(&layouts.shadows, resources), depth }
    }

    pub(super) fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let depth_stencil_attachment = Some(cleared(&self.depth, wgpu::StoreOp::Store));
        encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() })
    }
}

fn cleared(view: &wgpu::TextureView, store: wgpu::StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}

/// Waits for the GPU, and copies a texture of 8-bit red, green, blue and alpha from it.
pub(super) fn read_back(gpu: &Gpu, texture: &wgpu::Texture) -> Result<RgbImage, Error> {
    let row_bytes = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(row_bytes) * u64::from(texture.height()),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    gpu.queue.submit([encoder.finish()]);
    // If this fails, so does getting the range.
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(Error::gpu)?;
    gpu.check()?;
    let bytes = buffer.get_mapped_range(..).map_err(Error::gpu)?;
    Ok(RgbImage::from_fn(texture.width(), texture.height(), |x, y| {
        let at = y as usize * row_bytes as usize + x as usize * 4;
        Rgb([bytes[at], bytes[at + 1], bytes[at + 2]])
    }))
}
