//! What each style of proxy makes of the copies of models.

use std::collections::BTreeMap;

use cellstream::pack::{AssetId, Bounds, Kind};
use glam::{DAffine3, Vec3};

use super::group::Group;
use crate::BuildError;
use crate::build::geometry::{Keep, MeshRef, Part, Speck, Specks, round_up, shell, simplify, stretch};
use crate::build::scene::{Copies, Scene};
use crate::model::part_name;
use crate::source::{Actor, ProxyLayer, ProxyStyle};
use crate::store::Inputs;

/// Copies of a mesh that would add more triangles than this to the merged mesh stay a batch.
const MAX_MERGED_TRIANGLES: usize = 65_536;
/// The most voxels along a side of a shell. Those of a larger proxy grow to fit.
const MAX_VOXELS: f64 = 256.0;

pub(super) fn add(
    models: &[Copies<'_>],
    layer: &ProxyLayer,
    scene: &Scene,
    group: &mut Group<'_>,
) -> Result<(), BuildError> {
    match layer.style {
        ProxyStyle::Instanced => instance(models, group),
        ProxyStyle::Merged => merge(models, None, scene, group),
        ProxyStyle::Simplified => merge(models, Some(layer.error), scene, group),
        ProxyStyle::Approximated => approximate(models, layer.voxel_size, scene, group),
    }
}

/// The objects of the full cells that [`add`] may link to. They are known before any proxy is built, because they
/// decide the groups.
pub(super) fn shared<'a>(
    actors: impl Iterator<Item = &'a Actor>,
    layer: &ProxyLayer,
    scene: &'a Scene,
) -> Vec<AssetId> {
    if layer.style == ProxyStyle::Approximated {
        return Vec::new();
    }
    let mut shared = Vec::new();
    for copies in scene.copies(actors, layer.min_size).iter().filter(|it| it.placements().next().is_some()) {
        let (model, (file, content)) = (copies.model, &scene.world.files[copies.model.file]);
        if layer.style == ProxyStyle::Instanced || file.in_base {
            shared.push(AssetId::of(Kind::Model, &model.name));
        } else {
            let meshes = model.instances.iter().map(|&(mesh, _)| &content.meshes[mesh]);
            let mut materials =
                Vec::from_iter(meshes.filter(|it| it.triangles > 0).flat_map(|it| &it.materials));
            materials.sort_unstable();
            materials.dedup();
            shared.extend(materials.into_iter().map(|&at| material_id(model.file, at, scene)));
        }
    }
    shared
}

fn material_id(file: usize, material: usize, scene: &Scene) -> AssetId {
    let (file, content) = &scene.world.files[file];
    AssetId::of(Kind::Material, &part_name(&file.name, "material", &content.materials[material].name))
}

fn instance(models: &[Copies<'_>], group: &mut Group<'_>) -> Result<(), BuildError> {
    for copies in models {
        let (model, count) = (copies.model, copies.placements().count());
        group.reserve(0, count)?;
        if count > 0 {
            let id = AssetId::of(Kind::Model, &model.name);
            group.add_actor(&model.name, id, model.triangles, copies.placements().collect());
        }
    }
    Ok(())
}

/// Joins all copies into one mesh with a part for each material. Given an `error`, it simplifies them first.
fn merge(
    models: &[Copies<'_>],
    error: Option<f64>,
    scene: &Scene,
    group: &mut Group<'_>,
) -> Result<(), BuildError> {
    let (mut merged, to_local) = (BTreeMap::new(), DAffine3::from_translation(-group.origin));
    for model in models {
        // An add-on can link to a model of its base, but not to the materials that a new mesh would need.
        if scene.world.files[model.model.file].0.in_base {
            instance(std::slice::from_ref(model), group)?;
            continue;
        }
        for (mesh, copies) in model.meshes() {
            // One giant copy must not make all the small ones keep their detail.
            let mut by_octave = BTreeMap::<_, Vec<_>>::new();
            for copy in copies {
                group.reserve(0, 1)?;
                let octave = error.map(|_| round_up(stretch(&copy) * 1.5).to_bits() >> 23);
                by_octave.entry(octave).or_default().push(copy);
            }
            for (nth, copies) in by_octave.into_values().enumerate() {
                let scale = round_up(copies.iter().map(stretch).fold(0.0, f64::max));
                let parts = parts_of(mesh, error.map(|error| error as f32 / scale), scene)?;
                let each: usize = parts.iter().map(|(_, part)| part.triangles().len()).sum();
                if copies.len() > 1 && each * copies.len() > MAX_MERGED_TRIANGLES {
                    group.reserve(each, 0)?;
                    group.add_mesh(&format!("{}/{}/{nth}", model.model.name, mesh.mesh), &parts, copies);
                    continue;
                }
                group.reserve(each * copies.len(), 0)?;
                for (material, part) in &parts {
                    let new = || Part { has: part.has, ..Part::default() };
                    let whole = merged.entry((*material, part.has)).or_insert_with(new);
                    copies.iter().for_each(|&copy| whole.append(part, &(to_local * copy)));
                }
            }
        }
    }
    let parts = Vec::from_iter(merged.into_iter().map(|((material, _), part)| (material, part)));
    group.add_mesh("merged", &parts, Vec::new());
    Ok(())
}

/// The parts of a mesh, each with its material. `error` is in the mesh's own units.
fn parts_of(
    mesh: MeshRef,
    error: Option<f32>,
    scene: &Scene,
) -> Result<Vec<(Option<AssetId>, Part)>, BuildError> {
    let bytes = scene.derive(Inputs::of("simplified mesh", 1), mesh, error.unwrap_or(0.0), |mut parts| {
        for part in &mut parts {
            part.weld();
            if let Some(error) = error {
                part.indices = simplify(part, error, Keep::Shape);
                part.weld();
            }
        }
        Ok(Part::write_all(&parts))
    })?;
    let id = |material| material_id(mesh.file, material, scene);
    Ok(Part::read_all(&bytes).into_iter().map(|part| (part.material.map(id), part)).collect())
}

fn approximate(
    models: &[Copies<'_>],
    voxel_size: f64,
    scene: &Scene,
    group: &mut Group<'_>,
) -> Result<(), BuildError> {
    let bounds: Bounds = models.iter().map(Copies::bounds).collect();
    if bounds.is_empty() {
        return Ok(());
    }
    let (side, mut voxels) = (voxel_size.max(bounds.size().max_element() / MAX_VOXELS), Specks::default());
    scene.sample(models, side / 2.0, |at, colour, area| {
        let at = (at - bounds.min).clamp(glam::DVec3::ZERO, bounds.size());
        voxels.add((at / side).as_ivec3(), Speck { position: at.as_vec3(), colour, area });
    })?;
    let mut part = shell(&voxels, side as f32);
    if !part.indices.is_empty() {
        part.indices = simplify(&part, side as f32 / 2.0, Keep::Colours);
        part.weld();
    }
    let offset = (bounds.min - group.origin).as_vec3();
    part.vertices.iter_mut().for_each(|vertex| vertex.position += offset);
    group.add_own("shell", part, Vec3::ONE)
}
