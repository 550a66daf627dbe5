//! What drawing a mesh shows: the mesh and its textures, where they have levels, each with its scale.

use cellstream::jobs::Scheduler;
use cellstream::pack::{AssetId, Kind};
use glam::{UVec2, Vec2};

use super::chain::Form;
use super::span::{Sampling, spans};
use super::{Detail, Part};
use crate::BuildError;
use crate::build::with_object;
use crate::diagnostic::{Diagnostics, quoted};
use crate::import::Imported;
use crate::model::Image;
use crate::store::Inputs;

/// An asset that has levels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shown {
    /// Before copies are merged. For a mesh of the base pack, as that names it.
    pub asset: AssetId,
    /// That of its level 1.
    pub coarseness: f32,
    /// The length of one of its units, in the mesh's space.
    pub scale: f32,
}

pub(super) fn by_mesh(
    world: &Imported,
    detail: &Detail,
    jobs: &Scheduler,
    diagnostics: &Diagnostics,
) -> Vec<Vec<Vec<Shown>>> {
    if detail.chains.is_empty() && world.base.as_ref().is_none_or(|base| base.pack.details().is_empty()) {
        return Vec::new();
    }
    jobs.map(&Vec::from_iter(world.files.iter().enumerate()), |&(at, (file, content))| {
        let meshes = (0..content.meshes.len()).map(|mesh| of_mesh(world, detail, at, mesh));
        meshes.collect::<Result<_, _>>().unwrap_or_else(|cause| {
            diagnostics.error(file.origin, format!("cannot measure {}: {cause}", quoted(&file.name)));
            vec![Vec::new(); content.meshes.len()]
        })
    })
}

fn of_mesh(world: &Imported, detail: &Detail, file: usize, at: usize) -> Result<Vec<Shown>, BuildError> {
    let content = &world.files[file].1;
    let (mesh, mut shown, mut samplings) = (&content.meshes[at], Vec::new(), Vec::new());
    for (link, material) in (0..).zip(mesh.materials.iter().map(|&it| &content.materials[it])) {
        let textures = with_object(Kind::Material, &material.bytes, material.images.len(), |object| {
            let textures = object.material().expect("an imported material is sound").textures();
            Vec::from_iter(textures.map(|it| (material.images[it.image.0 as usize], it.uv_set, it.transform)))
        });
        for (image, uv_set, transform) in textures {
            let Some(texture) = with_levels(world, detail, Part::Image(file, image)) else { continue };
            let size = size_of_texture(world, detail, file, image)?.as_vec2();
            shown.push(texture);
            samplings.push(Sampling::new(link, uv_set, transform, size / Vec2::splat(size.max_element())));
        }
    }
    if !shown.is_empty() {
        let key = Inputs::of("spans", 2).value(mesh.bytes).list(&mesh.lods).list(&samplings).key();
        let measured = world.store.fetch(&key, || {
            // A LOD may have textures of its own, or stretch the same ones further.
            let mut largest = vec![0.0_f32; samplings.len()];
            for &level in [&mesh.bytes].into_iter().chain(&mesh.lods) {
                let own =
                    with_object(Kind::Mesh, &world.bulk(file, level)?, mesh.materials.len(), |object| {
                        spans(object.mesh().expect("an imported mesh is sound"), &samplings)
                    });
                largest.iter_mut().zip(own).for_each(|(largest, span)| *largest = largest.max(span));
            }
            Ok(bytemuck::pod_collect_to_vec(&largest))
        })?;
        shown.iter_mut().zip(bytemuck::pod_collect_to_vec(&measured)).for_each(|(it, span)| it.scale = span);
    }
    shown.extend(with_levels(world, detail, Part::Mesh(file, at)));
    shown.retain(|it| it.scale > 0.0);
    Ok(shown)
}

/// At a scale of 1.
fn with_levels(world: &Imported, detail: &Detail, part: Part) -> Option<Shown> {
    let (file, content) = &world.files[part.file()];
    let Some(base) = world.base.as_ref().filter(|_| file.in_base) else {
        let (_, chain) = detail.find(part).filter(|(_, chain)| chain.stages.len() > 1)?;
        return Some(Shown { asset: chain.id(), coarseness: chain.stages[0].coarseness, scale: 1.0 });
    };
    let asset = match part {
        Part::Mesh(_, mesh) => AssetId::of(Kind::Mesh, &content.meshes[mesh].name),
        Part::Image(_, image) => AssetId::of(Kind::Mips, embedded(&content.images[image])?.0),
    };
    Some(Shown { asset, coarseness: base.pack.levels(asset).first()?.coarseness, scale: 1.0 })
}

/// Of one that has levels.
fn size_of_texture(
    world: &Imported,
    detail: &Detail,
    file: usize,
    image: usize,
) -> Result<UVec2, BuildError> {
    if let Some(Form::Mips(size)) = detail.find(Part::Image(file, image)).map(|(_, chain)| chain.form) {
        return Ok(size);
    }
    let tail =
        embedded(&world.files[file].1.images[image]).map(|(_, tail)| world.bulk(file, tail)).transpose()?;
    let size =
        |tail: Vec<u8>| with_object(Kind::Mips, &tail, 0, |it| Some(it.mips()?.shape().size.truncate()));
    Ok(tail.and_then(size).ok_or("the base pack lists levels for what is no texture")?)
}

fn embedded<Bulk: Copy>(image: &Image<Bulk>) -> Option<(&str, Bulk)> {
    if let Image::Embedded { name, bytes } = image { Some((name, *bytes)) } else { None }
}
