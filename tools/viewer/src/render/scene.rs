//! Gathers what one view sees into an instanced draw for each mesh, relative to the eye.
//!
//! Actors are read from the world in every frame, so one that moves, is spawned or is destroyed needs no event.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use cellstream::entity::{Actor, Placement};
use cellstream::glam::{DAffine3, DVec3};
use cellstream::pack::{Bounds, Transform};
use cellstream::{AssetId, CellId, World};

use super::frustum::Frustum;
use super::gpu::{Gpu, Scratch};
use super::library::Library;
use super::pipelines::{Pipelines, Style};

/// One copy of a mesh: from its space to offsets from the eye.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Instance(Transform);

impl Instance {
    pub(super) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Float32x3],
    };
}

/// What the copies of one draw share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    geometry: AssetId,
    /// Its triangles wind the other way.
    is_mirrored: bool,
}

/// What is on show, and where from.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub world: &'a World,
    pub library: &'a Library,
    pub shown: &'a BTreeSet<CellId>,
    pub eye: DVec3,
    /// Pixels to a metre, at a distance of one.
    pub resolution: f64,
}

#[derive(Debug)]
pub(super) struct Scene {
    draws: Vec<(Likeness, Range<u32>)>,
    copies: Scratch,
}

impl Scene {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { draws: Vec::new(), copies: Scratch::new(gpu) }
    }

    pub(super) fn gather(&mut self, gpu: &Gpu, stage: Stage<'_>, frustum: &Frustum) {
        let mut sighting = Sighting { stage, frustum, seen: BTreeMap::new() };
        stage.shown.iter().for_each(|&cell| sighting.cell(cell));
        let mut all = Vec::new();
        self.draws.clear();
        for (likeness, copies) in sighting.seen {
            self.draws.push((likeness, all.len() as u32..(all.len() + copies.len()) as u32));
            all.extend(copies);
        }
        self.copies.fill(gpu, &all);
    }

    /// Draws each part in the style that `choose` gives for its own, if it gives one.
    pub(super) fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        library: &Library,
        pipelines: &mut Pipelines,
        choose: impl Fn(Style) -> Option<Style>,
    ) {
        pass.set_vertex_buffer(1, self.copies.slice());
        for (likeness, copies) in &self.draws {
            let Some(geometry) = library.geometry(likeness.geometry) else { continue };
            for part in &geometry.parts {
                let material = library.material(part.material);
                let Some(style) = choose(Style::of(&material.surface, likeness.is_mirrored)) else {
                    continue;
                };
                pass.set_pipeline(pipelines.get(style));
                pass.set_bind_group(1, &material.group, &[]);
                pass.set_bind_group(2, &library.texture(material).group, &[]);
                pass.set_vertex_buffer(0, geometry.vertices.slice(..));
                pass.set_index_buffer(geometry.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(part.indices.clone(), 0, copies.clone());
            }
        }
    }
}

struct Sighting<'a> {
    stage: Stage<'a>,
    frustum: &'a Frustum,
    seen: BTreeMap<Likeness, Vec<Instance>>,
}

impl Sighting<'_> {
    fn cell(&mut self, cell: CellId) {
        let Stage { world, eye, .. } = self.stage;
        let to_eye = DAffine3::from_translation(-eye);
        let is_in_view = self.frustum.touches(world.cell(cell).bounds.transformed(&to_eye));
        if world.is_proxy(cell) {
            if is_in_view {
                world.actors_in(cell).iter().for_each(|actor| self.actor(actor, to_eye));
            }
            return;
        }
        for entity in world.entities_in(cell) {
            let Some((actor, &placement)) = world.actor(entity).zip(world.entities().placement(entity))
            else {
                continue;
            };
            if placement != Placement::from(actor.transform()) {
                self.actor(actor, to_eye * DAffine3::from(placement) * actor.transform().inverse());
            } else if is_in_view || actor.instances().len() == 1 {
                // A cell's bounds hold its batches, but a lone actor's model may outgrow its `extent`.
                self.actor(actor, to_eye);
            }
        }
    }

    /// `to_eye` leads from where the actor was cooked.
    fn actor(&mut self, actor: Actor<'_>, to_eye: DAffine3) {
        let world = self.stage.world;
        if let Some(tile) = actor.collider().filter(|&id| self.stage.library.geometry(id).is_some()) {
            self.mesh(tile, to_eye * actor.transform());
        }
        let Some(asset) = actor.model().and_then(|id| world.asset(id)) else { return };
        let Some(model) = asset.model() else { return };
        for placed in model.instances() {
            let Some(mesh) = asset.link(placed.mesh) else { continue };
            let to_model = DAffine3::from(placed.transform);
            actor.copies().for_each(|copy| self.mesh(mesh.id(), to_eye * copy * to_model));
        }
    }

    fn mesh(&mut self, id: AssetId, to_eye: DAffine3) {
        let library = self.stage.library;
        let finest = library.levels(id).last().copied().unwrap_or(id);
        let Some(bounds) = library.geometry(finest).map(|it| it.bounds.transformed(&to_eye)) else { return };
        if self.frustum.touches(bounds) {
            let likeness = Likeness {
                geometry: self.level(id, bounds),
                is_mirrored: to_eye.matrix3.determinant() < 0.0,
            };
            self.seen.entry(likeness).or_default().push(Instance(to_eye.into()));
        }
    }

    /// The nearest copy of a mesh decides which levels are resident. One farther off gets the finest of those that has no
    /// more triangles than it covers pixels.
    fn level(&self, mesh: AssetId, bounds: Bounds) -> AssetId {
        let Stage { library, resolution, .. } = self.stage;
        let pixels = bounds.size().length_squared() * resolution.powi(2) / bounds.centre().length_squared();
        let suits =
            |&level: &AssetId| library.geometry(level).is_some_and(|it| f64::from(it.triangles()) <= pixels);
        library.levels(mesh).iter().copied().rfind(suits).unwrap_or(mesh)
    }
}
