//! A forward renderer: a pass for the sun's shadows, and one for the camera.
//!
//! No position in the world reaches the GPU. Each is made an offset from the eye in `f64`, and only then rounded.

mod frustum;
mod geometry;
mod gpu;
mod library;
mod material;
mod pipelines;
mod scene;
mod sun;
mod targets;
mod texture;

use std::collections::BTreeSet;

use bytemuck::{Pod, Zeroable};
use cellstream::glam::{DVec3, Mat4, UVec2, Vec3};
use cellstream::{CellId, Event, World};
use frustum::Frustum;
pub(crate) use gpu::Gpu;
use gpu::Scratch;
use image::RgbImage;
use library::Library;
use pipelines::{Pipelines, Style};
use scene::{Scene, Stage};
use targets::{Canvas, ShadowMap};

use crate::Error;
use crate::camera::{self, Camera};

/// Fog closes at the longest range of a world's grids, but no nearer than this many metres.
const NEAREST_FOG: f64 = 500.0;

/// One end of a line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LineEnd {
    offset: Vec3,
    colour: [u8; 4],
}

impl LineEnd {
    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
    };

    /// At `offset` from the eye, in a colour of sRGB.
    pub(crate) fn new(offset: DVec3, [red, green, blue]: [u8; 3]) -> Self {
        Self { offset: offset.as_vec3(), colour: [red, green, blue, u8::MAX] }
    }
}

/// As `Frame` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    to_clip: Mat4,
    from_clip: Mat4,
    to_shadow: Mat4,
    sun: Vec3,
    fog_range: f32,
    shadow_texel: f32,
    padding: [f32; 3],
}

impl Frame {
    fn new(world: &World, camera: &Camera, size: UVec2) -> Self {
        let (to_clip, grids) = (camera.to_clip(size), &world.settings().grids);
        Self {
            to_clip,
            from_clip: to_clip.inverse(),
            to_shadow: sun::to_shadow(camera),
            sun: sun::SUN,
            fog_range: grids.iter().map(|grid| grid.loading_range).fold(NEAREST_FOG, f64::max) as f32,
            shadow_texel: sun::SHADOW_TEXEL,
            padding: [0.0; 3],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    library: Library,
    shown: BTreeSet<CellId>,
    canvas: Canvas,
    shadows: ShadowMap,
    seen: Scene,
    casters: Scene,
    lines: Scratch,
}

impl Renderer {
    /// One that can take [pictures](Self::picture).
    pub(crate) fn offscreen(gpu: Gpu, size: UVec2) -> Result<Self, Error> {
        Self::new(gpu, wgpu::TextureFormat::Rgba8UnormSrgb, size)
    }

    pub(crate) fn new(gpu: Gpu, format: wgpu::TextureFormat, size: UVec2) -> Result<Self, Error> {
        let pipelines = Pipelines::new(&gpu, format);
        Ok(Self {
            library: Library::new(&gpu, &pipelines.layouts),
            shown: BTreeSet::new(),
            canvas: Canvas::new(&gpu, format, size)?,
            shadows: ShadowMap::new(&gpu, &pipelines.layouts),
            seen: Scene::new(&gpu),
            casters: Scene::new(&gpu),
            lines: Scratch::new(&gpu),
            pipelines,
            gpu,
        })
    }

    pub(crate) fn size(&self) -> UVec2 {
        self.canvas.size
    }

    pub(crate) fn resize(&mut self, size: UVec2) -> Result<(), Error> {
        Canvas::new(&self.gpu, self.canvas.format, size).map(|canvas| self.canvas = canvas)
    }

    pub(crate) fn hear(&mut self, world: &mut World, event: &Event) {
        match *event {
            Event::AssetReady(id) => self.library.add(world, id),
            Event::AssetReleased(id) => self.library.remove(world, id),
            Event::Swap(swap) => {
                world.hidden(swap).iter().for_each(|cell| _ = self.shown.remove(cell));
                self.shown.extend(world.shown(swap));
            }
            _ => {}
        }
    }

    pub(crate) fn picture(
        &mut self,
        world: &World,
        camera: &Camera,
        lines: &[LineEnd],
    ) -> Result<RgbImage, Error> {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let output = self.gpu.device.create_texture(&gpu::flat(self.size(), self.canvas.format, usage));
        self.draw(world, camera, lines, &output.create_view(&Default::default()))?;
        targets::read_back(&self.gpu, &output)
    }

    pub(crate) fn draw(
        &mut self,
        world: &World,
        camera: &Camera,
        lines: &[LineEnd],
        output: &wgpu::TextureView,
    ) -> Result<(), Error> {
        let Self { gpu, pipelines, library, shown, canvas, shadows, seen, casters, .. } = self;
        let frame = Frame::new(world, camera, canvas.size);
        let stage =
            Stage { world, library, shown, eye: camera.eye, resolution: camera::resolution(canvas.size) };
        seen.gather(gpu, stage, &Frustum::new(frame.to_clip));
        casters.gather(gpu, stage, &Frustum::new(frame.to_shadow));
        self.lines.fill(gpu, lines);
        let frame = gpu.buffer(wgpu::BufferUsages::UNIFORM, &[frame]);
        let frame = gpu.bind(&pipelines.layouts.frame, [frame.as_entire_binding()]);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());

        let mut pass = shadows.begin(&mut encoder);
        pass.set_bind_group(0, &frame, &[]);
        casters.draw(&mut pass, library, pipelines, |style| match style {
            Style::Opaque(_) => Some(Style::Shadow),
            Style::Masked(_) => Some(Style::MaskedShadow),
            _ => None,
        });
        drop(pass);

        let is_solid = |style: &Style| !matches!(style, Style::Blended(_));
        let mut pass = canvas.begin(&mut encoder, output);
        pass.set_bind_group(0, &frame, &[]);
        pass.set_bind_group(3, &shadows.group, &[]);
        seen.draw(&mut pass, library, pipelines, |style| Some(style).filter(is_solid));
        pass.set_pipeline(pipelines.get(Style::Sky));
        pass.draw(0..3, 0..1);
        seen.draw(&mut pass, library, pipelines, |style| Some(style).filter(|style| !is_solid(style)));
        if !lines.is_empty() {
            pass.set_pipeline(pipelines.get(Style::Lines));
            pass.set_vertex_buffer(0, self.lines.slice());
            pass.draw(0..lines.len() as u32, 0..1);
        }
        drop(pass);

        gpu.queue.submit([encoder.finish()]);
        gpu.check()
    }
}
