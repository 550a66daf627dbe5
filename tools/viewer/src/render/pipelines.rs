//! The shader's bindings, and a pipeline for each way of drawing.

use std::collections::HashMap;

use cellstream::pack::model::{AlphaMode, Surface};
use wgpu::{BindingType, CompareFunction, Face, SamplerBindingType, TextureFormat, TextureSampleType};

use super::LineEnd;
use super::geometry::Vertex;
use super::gpu::Gpu;
use super::scene::Instance;

pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(super) const SAMPLES: u32 = 4;

/// The shader's groups, in order.
#[derive(Clone, Debug)]
pub(super) struct Layouts {
    pub frame: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    pub texture: wgpu::BindGroupLayout,
    pub shadows: wgpu::BindGroupLayout,
}

impl Layouts {
    fn new(gpu: &Gpu) -> Self {
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            gpu.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        Self {
            frame: layout(&[uniform]),
            material: layout(&[uniform, BindingType::Sampler(SamplerBindingType::Filtering)]),
            texture: layout(&[texture(TextureSampleType::Float { filterable: true })]),
            shadows: layout(&[
                texture(TextureSampleType::Depth),
                BindingType::Sampler(SamplerBindingType::Comparison),
            ]),
        }
    }
}

/// A way of drawing. Those of triangles name the faces to leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Style {
    Opaque(Option<Face>),
    Masked(Option<Face>),
    Blended(Option<Face>),
    Shadow,
    MaskedShadow,
    Sky,
    Lines,
}

impl Style {
    pub(super) fn of(surface: &Surface, is_mirrored: bool) -> Self {
        let hidden = (!surface.double_sided).then_some(if is_mirrored { Face::Front } else { Face::Back });
        match surface.alpha_mode {
            AlphaMode::Opaque => Self::Opaque(hidden),
            AlphaMode::Mask => Self::Masked(hidden),
            AlphaMode::Blend => Self::Blended(hidden),
        }
    }
}

#[derive(Debug)]
pub(super) struct Pipelines {
    pub layouts: Layouts,
    device: wgpu::Device,
    shader: wgpu::ShaderModule,
    format: TextureFormat,
    made: HashMap<Style, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let shader = gpu.device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        Self { layouts: Layouts::new(gpu), device: gpu.device.clone(), shader, format, made: HashMap::new() }
    }

    /// Each is made when it is first needed, since most worlds need few.
    pub(super) fn get(&mut self, style: Style) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&style) {
            self.made.insert(style, self.make(style));
        }
        &self.made[&style]
    }

    fn make(&self, style: Style) -> wgpu::RenderPipeline {
        let Layouts { frame, material, texture, shadows } = &self.layouts;
        let groups = [frame, material, texture, shadows].map(Some);
        let (meshes, lines) = ([Some(Vertex::LAYOUT), Some(Instance::LAYOUT)], [Some(LineEnd::LAYOUT)]);
        let (vertex, fragment, groups, buffers, cull_mode) = match style {
            Style::Opaque(hidden) => ("place", Some("opaque"), &groups[..], &meshes[..], hidden),
            Style::Masked(hidden) => ("place", Some("masked"), &groups[..], &meshes[..], hidden),
            Style::Blended(hidden) => ("place", Some("blended"), &groups[..], &meshes[..], hidden),
            Style::Shadow => ("place_shadow", None, &groups[..3], &meshes[..], None),
            Style::MaskedShadow => ("place_shadow", Some("cut_shadow"), &groups[..3], &meshes[..], None),
            Style::Sky => ("place_sky", Some("paint_sky"), &groups[..1], &[][..], None),
            Style::Lines => ("place_line", Some("paint_line"), &groups[..1], &lines[..], None),
        };
        let (is_shadow, is_blended) =
            (matches!(style, Style::Shadow | Style::MaskedShadow), matches!(style, Style::Blended(_)));
        let blend = is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING);
        let targets = [Some(wgpu::ColorTargetState { blend, ..self.format.into() })];
        let topology = match style {
            Style::Lines => wgpu::PrimitiveTopology::LineList,
            _ => wgpu::PrimitiveTopology::TriangleList,
        };
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: if is_shadow { &[] } else { &targets },
            }),
            primitive: wgpu::PrimitiveState { topology, cull_mode, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(!is_blended),
                depth_compare: Some(CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if is_shadow { 1 } else { SAMPLES },
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }
}
