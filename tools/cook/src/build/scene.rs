//! The geometry of a world as builders read it: hashed, grouped by mesh, and sampled.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::OnceLock;

use cellstream::pack::Bounds;
use glam::{DAffine3, DVec3, Vec3};

use super::geometry::{MeshRef, Part, Speck, Specks, round_up, scatter, stretch};
use super::paint::Palette;
use crate::BuildError;
use crate::import::{Imported, Placeable};
use crate::source::Actor;
use crate::store::{Inputs, Key};

/// A copy of a mesh that is at most this many samples across is drawn from specks, not from its triangles.
const SPECKS_ACROSS: f64 = 32.0;
/// The most samples across any copy of a mesh.
const MAX_SAMPLES_ACROSS: f64 = 24_000.0;

pub(super) struct Scene {
    pub world: Imported,
    palette: Palette,
    /// By model file, and by model.
    file_keys: Vec<OnceLock<Key>>,
    model_keys: Vec<OnceLock<Key>>,
}

/// The actors that draw one model.
pub(super) struct Copies<'a> {
    pub model: &'a Placeable,
    actors: Vec<&'a Actor>,
    min_size: f64,
}

impl Copies<'_> {
    /// From the model's space to the world's, for each copy that is large enough.
    pub(super) fn placements(&self) -> impl Iterator<Item = DAffine3> {
        let size = self.model.bounds.size();
        let is_large = move |copy: &DAffine3| diagonal(size, copy) >= self.min_size;
        self.actors.iter().flat_map(|actor| actor.placements()).filter(is_large)
    }

    /// Each mesh of the model, with the transforms from its space to the world's.
    pub(super) fn meshes(&self) -> impl Iterator<Item = (MeshRef, impl Iterator<Item = DAffine3>)> {
        let mut nodes = BTreeMap::<_, Vec<_>>::new();
        self.model.instances.iter().for_each(|&(mesh, node)| nodes.entry(mesh).or_default().push(node));
        nodes.into_iter().map(|(mesh, nodes)| {
            let copies = nodes.into_iter().flat_map(|node| self.placements().map(move |copy| copy * node));
            (MeshRef { file: self.model.file, mesh }, copies)
        })
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.placements().map(|copy| self.model.bounds.transformed(&copy)).collect()
    }
}

impl Scene {
    pub(super) fn new(world: Imported) -> Self {
        let [file_keys, model_keys] =
            [world.files.len(), world.models.len()].map(|count| vec![OnceLock::new(); count]);
        Self { palette: Palette::new(&world), world, file_keys, model_keys }
    }

    fn file_key(&self, at: usize) -> Key {
        *self.file_keys[at].get_or_init(|| {
            let ((file, content), mut inputs) = (&self.world.files[at], Inputs::of("model file", 2));
            inputs.text(&file.name).value(file.in_base).value(content.meshes.len() as u64);
            for mesh in &content.meshes {
                inputs.value(mesh.bytes).texts(mesh.materials.iter().map(|&at| &*content.materials[at].name));
            }
            Palette::add_colours(content, &self.world.store, &mut inputs);
            inputs.key()
        })
    }

    fn model_key(&self, at: usize) -> Key {
        *self.model_keys[at].get_or_init(|| {
            let (model, mut inputs) = (&self.world.models[at], Inputs::of("model", 1));
            inputs.text(&model.name).value(self.file_key(model.file));
            for &(mesh, node) in &model.instances {
                inputs.value(mesh as u64).value(node);
            }
            inputs.key()
        })
    }

    /// Adds all that decides how `actor` looks.
    pub(super) fn add_geometry(&self, actor: &Actor, inputs: &mut Inputs) {
        let model = actor.model.map(|model| self.model_key(model.index()));
        inputs.list(model.as_slice()).value(actor.transform).list(&actor.instances);
        match &actor.terrain {
            Some(tile) => inputs.value(true).value(tile.lattice).list(&tile.samples),
            None => inputs.value(false),
        };
    }

    /// What `build` makes of a mesh at a tolerance, worked out once for all cells.
    pub(super) fn derive(
        &self,
        mut job: Inputs,
        mesh: MeshRef,
        tolerance: f32,
        build: impl FnOnce(Vec<Part>) -> Result<Vec<u8>, BuildError>,
    ) -> Result<Vec<u8>, BuildError> {
        let key = job.value(self.file_key(mesh.file)).value(mesh.mesh as u64).value(tolerance).key();
        self.world.store.fetch(&key, || build(mesh.parts(&self.world)?))
    }

    /// `actors` by model, in an order that no other actor affects.
    pub(super) fn copies<'a>(
        &'a self,
        actors: impl Iterator<Item = &'a Actor>,
        min_size: f64,
    ) -> Vec<Copies<'a>> {
        let mut by_name = BTreeMap::new();
        for actor in actors {
            let model = actor.model.map(|model| &self.world.models[model.index()]);
            if let Some(model) = model.filter(|model| model.triangles > 0) {
                let new = || Copies { model, actors: Vec::new(), min_size };
                by_name.entry(&model.name).or_insert_with(new).actors.push(actor);
            }
        }
        by_name.into_values().collect()
    }

    /// Shows `visit` points that cover the surfaces about `spacing` apart, each with a colour and an area.
    ///
    /// A small copy costs what its area does, however many triangles it has.
    pub(super) fn sample(
        &self,
        models: &[Copies<'_>],
        spacing: f64,
        mut visit: impl FnMut(DVec3, Vec3, f32),
    ) -> Result<(), BuildError> {
        for (mesh, copies) in models.iter().flat_map(Copies::meshes) {
            let size = mesh.object(&self.world).bounds.size();
            let (mut parts, mut by_scale) = (None, BTreeMap::new());
            for copy in copies {
                let (across, scale) = (size.length(), stretch(&copy));
                if across * scale > SPECKS_ACROSS * spacing {
                    let parts = match &mut parts {
                        Some(parts) => parts,
                        none => none.insert(mesh.parts(&self.world)?),
                    };
                    let spacing = spacing.max(diagonal(size, &copy) / MAX_SAMPLES_ACROSS);
                    self.sample_parts(mesh, parts, &copy, spacing, &mut visit)?;
                } else if across * scale > 0.0 {
                    let local = 1.0 / round_up((scale / spacing).max(1.0 / across));
                    let specks = match by_scale.entry(local.to_bits()) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(free) => free.insert(self.specks(mesh, local)?),
                    };
                    for &Speck { position, colour, area } in &*specks {
                        visit(copy.transform_point3(position.into()), colour, area * (scale * scale) as f32);
                    }
                }
            }
        }
        Ok(())
    }

    fn specks(&self, mesh: MeshRef, spacing: f32) -> Result<Vec<Speck>, BuildError> {
        let bytes = self.derive(Inputs::of("specks", 1), mesh, spacing, |parts| {
            let mut specks = Specks::default();
            self.sample_parts(
                mesh,
                &parts,
                &DAffine3::IDENTITY,
                f64::from(spacing) / 2.0,
                |at, colour, area| {
                    let square = (at / f64::from(spacing)).floor().as_ivec3();
                    specks.add(square, Speck { position: at.as_vec3(), colour, area });
                },
            )?;
            Ok(bytemuck::pod_collect_to_vec(&specks.into_sorted()))
        })?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    fn sample_parts(
        &self,
        mesh: MeshRef,
        parts: &[Part],
        copy: &DAffine3,
        spacing: f64,
        mut visit: impl FnMut(DVec3, Vec3, f32),
    ) -> Result<(), BuildError> {
        for part in parts {
            let paint = self.palette.paint(&self.world, mesh.file, part.material)?;
            for corners in part.triangles() {
                let placed = corners.map(|corner| copy.transform_point3(corner.position.into()));
                scatter(placed, spacing, |weights, area| {
                    if let Some(colour) = paint.at(corners, weights.as_vec3()) {
                        let [a, b, c] = placed;
                        visit(a * weights.x + b * weights.y + c * weights.z, colour, area as f32);
                    }
                });
            }
        }
        Ok(())
    }
}

/// The diagonal of a box after it is scaled. Turning it changes nothing.
fn diagonal(size: DVec3, copy: &DAffine3) -> f64 {
    let axes = copy.matrix3;
    (size * DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())).length()
}
