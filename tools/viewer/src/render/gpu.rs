//! The device, and its failures as errors.

use std::sync::{Arc, OnceLock};

use bytemuck::NoUninit;
use cellstream::glam::UVec2;
use wgpu::util::DeviceExt;

use crate::Error;

#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first thing that went wrong. Without a handler, wgpu panics.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    pub(crate) fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub(crate) fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, Error> {
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        }))?;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC,
            required_limits: adapter.limits(),
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(Error::gpu)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(message));
        Ok(Self { adapter, device, queue, failure })
    }

    /// Fails if any call to the device has.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |failure| Err(Error::gpu(failure)))
    }

    /// The most texels along a side of a texture.
    pub(super) fn longest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(super) fn buffer(&self, usage: wgpu::BufferUsages, contents: &[impl NoUninit]) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(contents);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// A group whose bindings count from zero.
    pub(super) fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: [wgpu::BindingResource<'_>; N],
    ) -> wgpu::BindGroup {
        let entries =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &Vec::from_iter(entries),
        })
    }
}

/// Describes a flat texture with one mip and one sample.
pub(super) fn flat(
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

/// Vertices that are written anew each frame, into a buffer that only grows.
#[derive(Debug)]
pub(super) struct Scratch(wgpu::Buffer);

impl Scratch {
    const LEAST_BYTES: u64 = 1 << 16;

    pub(super) fn new(gpu: &Gpu) -> Self {
        Self::with_room(gpu, Self::LEAST_BYTES)
    }

    fn with_room(gpu: &Gpu, size: u64) -> Self {
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
        Self(gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    pub(super) fn fill(&mut self, gpu: &Gpu, contents: &[impl NoUninit]) {
        let bytes = size_of_val(contents) as u64;
        if bytes > self.0.size() {
            *self = Self::with_room(gpu, bytes.next_power_of_two());
        }
        gpu.queue.write_buffer(&self.0, 0, bytemuck::cast_slice(contents));
    }

    pub(super) fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.0.slice(..)
    }
}
