//! A material's constants and sampler on the GPU.

use cellstream::pack::model::{AlphaMode, Filter, MipFilter, Sampler, Surface, Wrap};
use cellstream::{Asset, AssetId};

use super::gpu::Gpu;
use super::pipelines::Layouts;

/// The one slot that the viewer samples.
pub(super) const BASE_COLOUR: &str = "baseColorTexture";

#[derive(Debug)]
pub(super) struct Material {
    pub group: wgpu::BindGroup,
    pub surface: Surface,
    pub image: Option<AssetId>,
}

impl Material {
    /// White, for triangles that have no material.
    pub(super) fn plain(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self::new(gpu, layouts, Surface::default(), Sampler::default(), None)
    }

    /// `None` if the asset is not a material.
    pub(super) fn of(gpu: &Gpu, layouts: &Layouts, asset: Asset<'_>) -> Option<Self> {
        let material = asset.material()?;
        let texture = material.texture(BASE_COLOUR);
        let image = texture.as_ref().and_then(|texture| asset.link(texture.image)).map(|image| image.id());
        let mut surface = material.surface();
        // Without the texture that says where it glows, all of it would.
        if material.texture("emissiveTexture").is_some() {
            surface.emissive = [0.0; 3];
        }
        Some(Self::new(gpu, layouts, surface, texture.map(|it| it.sampler).unwrap_or_default(), image))
    }

    fn new(gpu: &Gpu, layouts: &Layouts, surface: Surface, sampler: Sampler, image: Option<AssetId>) -> Self {
        let cutoff = if surface.alpha_mode == AlphaMode::Mask { surface.alpha_cutoff } else { 0.0 };
        let [red, green, blue] = surface.emissive;
        // As `Material` in the shader.
        let constants =
            [surface.base_color, [red, green, blue, cutoff], [f32::from(surface.unlit), 0.0, 0.0, 0.0]];
        let constants = gpu.buffer(wgpu::BufferUsages::UNIFORM, &constants);
        let sampler = gpu.device.create_sampler(&describe(sampler));
        let group = gpu.bind(
            &layouts.material,
            [constants.as_entire_binding(), wgpu::BindingResource::Sampler(&sampler)],
        );
        Self { group, surface, image }
    }
}

fn describe(sampler: Sampler) -> wgpu::SamplerDescriptor<'static> {
    let wrap = |wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    };
    let filter = |filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    };
    let (mipmap_filter, lod_max_clamp) = match sampler.mips {
        MipFilter::Linear => (wgpu::MipmapFilterMode::Linear, 32.0),
        MipFilter::Nearest => (wgpu::MipmapFilterMode::Nearest, 32.0),
        // Vulkan's recipe: zero would always choose the filter for magnifying.
        MipFilter::Off => (wgpu::MipmapFilterMode::Nearest, 0.25),
    };
    wgpu::SamplerDescriptor {
        address_mode_u: wrap(sampler.wrap_u),
        address_mode_v: wrap(sampler.wrap_v),
        mag_filter: filter(sampler.magnify),
        min_filter: filter(sampler.minify),
        mipmap_filter,
        lod_max_clamp,
        ..Default::default()
    }
}
