//! Reads a model back from an add-on's base pack, so that it can be measured and drawn like any other.
//! None of it is packaged again.

use cellstream::pack::model::Topology;
use cellstream::pack::{AssetId, Kind, Object, Pack, PackError};
use foldhash::{HashMap, HashSet};
use glam::DAffine3;

use crate::model::{Image, MaterialObject, MeshObject, ModelFile, Node};

/// Where each object has gone in one of the lists of a [`ModelFile`].
type Places = HashMap<AssetId, usize>;

#[derive(Default)]
struct Gathered {
    file: ModelFile,
    images: Places,
    materials: Places,
    meshes: Places,
}

/// `None` if the pack does not hold all that the model links to.
pub(super) fn read(name: &str, base: &Pack) -> Result<Option<ModelFile>, PackError> {
    let id = AssetId::of(Kind::Model, name);
    let (mut groups, mut open) = (HashSet::default(), Vec::from_iter(base.find_export(id)));
    while let Some(group) = open.pop() {
        if groups.insert(group) {
            open.extend(base.group(group).needs);
        }
    }
    // In this order, each object comes after those that it links to.
    let (mut groups, mut gathered) = (Vec::from_iter(groups), Gathered::default());
    groups.sort_unstable();
    for group in groups {
        if base.read(group, |objects| objects.iter().try_for_each(|it| gathered.add(it, id)))?.is_none() {
            return Ok(None);
        }
    }
    // What the model links to is the coarsest level of each mesh.
    for (&mesh, &place) in &gathered.meshes {
        let so_far = &mut gathered.file.meshes[place];
        for level in base.levels(mesh) {
            let finer = |objects: &[Object<'_>]| {
                let level = objects.first()?;
                let own = Object {
                    name: &so_far.name,
                    links: level.links.get(..so_far.materials.len())?,
                    ..*level
                };
                describe(&own, so_far.materials.clone())
            };
            let Some(finer) = base.read(level.group, finer)? else { return Ok(None) };
            let coarser = std::mem::replace(so_far, finer);
            so_far.lods = [coarser.bytes].into_iter().chain(coarser.lods).collect();
        }
    }
    Ok(Some(gathered.file))
}

fn describe(object: &Object<'_>, materials: Vec<usize>) -> Option<MeshObject> {
    let (name, bytes, mesh) = (object.name.to_owned(), object.bytes.to_vec(), object.mesh()?);
    let solid = mesh.primitives().filter(|primitive| primitive.topology() == Topology::Triangles);
    let triangles = solid.map(|primitive| primitive.indices().count() as u64 / 3).sum();
    Some(MeshObject { name, bytes, lods: Vec::new(), materials, bounds: mesh.bounds(), triangles })
}

impl Gathered {
    fn add(&mut self, object: &Object<'_>, model: AssetId) -> Option<()> {
        let Self { file, images, materials, meshes } = self;
        let linked = |places: &Places| -> Option<Vec<_>> {
            object.links.iter().map(|link| places.get(link).copied()).collect()
        };
        let (name, bytes) = (object.name.to_owned(), object.bytes.to_vec());
        match object.kind {
            Kind::File | Kind::Image | Kind::Mips => {
                images.insert(object.id, file.images.len());
                file.images.push(Image::Embedded { name, bytes });
            }
            Kind::Material => {
                materials.insert(object.id, file.materials.len());
                file.materials.push(MaterialObject { name, bytes, images: linked(images)? });
            }
            Kind::Mesh => {
                meshes.insert(object.id, file.meshes.len());
                file.meshes.push(describe(object, linked(materials)?)?);
            }
            Kind::Model if object.id == model => {
                for (index, instance) in object.model()?.instances().iter().enumerate() {
                    let (transform, mesh) =
                        (instance.transform.into(), object.links[instance.mesh.0 as usize]);
                    file.scene.add_root(String::new(), transform, index);
                    let (mesh, instances) = (*meshes.get(&mesh)?, vec![DAffine3::IDENTITY]);
                    file.nodes.push(Node { name: None, index, transform, mesh, instances });
                }
            }
            _ => {}
        }
        Some(())
    }
}
