//! Model import: glTF, GLB and OBJ files become mesh, material and image objects.
//!
//! One file always gives the same bytes. Only what its default scene uses is decoded, and every count is
//! checked before memory is reserved for it. `docs/models.md` lists what is imported.

mod allowance;
mod draft;
mod error;
mod files;
mod gltf;
mod lods;
mod obj;
mod scene;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use cellstream::pack::Bounds;
use glam::DAffine3;
use serde::{Deserialize, Serialize};

use draft::Draft;
pub(crate) use error::ModelError;
pub(crate) use gltf::outline::Outline;
pub(crate) use scene::{Scene, decompose};

/// The default scene of a model file, and the objects that it uses. `Bulk` holds, or stands for, the bytes of
/// a mesh or an image.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelFile<Bulk = Vec<u8>> {
    /// The nodes that draw something, in the order of the file.
    pub nodes: Vec<Node>,
    pub scene: Scene<Bulk>,
    pub meshes: Vec<MeshObject<Bulk>>,
    pub materials: Vec<MaterialObject>,
    pub images: Vec<Image<Bulk>>,
    /// The buffers, material libraries and textures that it names, whether or not they exist.
    pub companions: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl<Bulk> Default for ModelFile<Bulk> {
    fn default() -> Self {
        let (nodes, meshes, materials, images, companions, warnings) = Default::default();
        Self { nodes, scene: Scene::default(), meshes, materials, images, companions, warnings }
    }
}

impl ModelFile {
    /// Hands the bytes of each mesh, image and clip to `keep`, and holds what that returns in their place.
    pub(crate) fn unload<Bulk, E>(
        self,
        mut keep: impl FnMut(Vec<u8>) -> Result<Bulk, E>,
    ) -> Result<ModelFile<Bulk>, E> {
        let Self { nodes, scene, meshes, materials, images, companions, warnings } = self;
        let scene = scene.unload(&mut keep)?;
        let mesh = |MeshObject { name, bytes, lods, materials, bounds, triangles }| {
            let lods = lods.into_iter().map(&mut keep).collect::<Result<_, E>>()?;
            Ok(MeshObject { name, bytes: keep(bytes)?, lods, materials, bounds, triangles })
        };
        let meshes = meshes.into_iter().map(mesh).collect::<Result<_, E>>()?;
        let images = images.into_iter().map(|image| match image {
            Image::File { path, len } => Ok(Image::File { path, len }),
            Image::Embedded { name, bytes } => Ok(Image::Embedded { name, bytes: keep(bytes)? }),
        });
        Ok(ModelFile {
            nodes,
            scene,
            meshes,
            materials,
            images: images.collect::<Result<_, E>>()?,
            companions,
            warnings,
        })
    }
}

/// A mesh, placed once or many times.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub name: Option<String>,
    /// Its position among all the nodes of the file.
    pub index: usize,
    /// From the node to the scene.
    pub transform: DAffine3,
    /// A position in [`ModelFile::meshes`].
    pub mesh: usize,
    /// From each copy of the mesh to the node: one identity without GPU instancing.
    pub instances: Vec<DAffine3>,
}

/// An encoded [`Mesh`](cellstream::pack::model::Mesh).
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MeshObject<Bulk = Vec<u8>> {
    /// Unique among the file's meshes.
    pub name: String,
    pub bytes: Bulk,
    /// The coarser meshes that its author gave it, the finest first.
    pub lods: Vec<Bulk>,
    /// Its link list and theirs, as positions in [`ModelFile::materials`].
    pub materials: Vec<usize>,
    /// Finite, and never empty.
    pub bounds: Bounds,
    pub triangles: u64,
}

/// An encoded [`Material`](cellstream::pack::model::Material).
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MaterialObject {
    /// Unique among the file's materials.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Its link list, as positions in [`ModelFile::images`].
    pub images: Vec<usize>,
}

/// An image, which an import does not look into.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Image<Bulk = Vec<u8>> {
    /// A regular file of `len` bytes, which has not been read.
    File { path: PathBuf, len: u64 },
    /// Bytes from inside the model, with a name that is unique among its images.
    Embedded { name: String, bytes: Bulk },
}

impl<Bulk> Image<Bulk> {
    /// The name of its object, given that of its model file and the world's folder.
    pub(crate) fn name(&self, file: &str, folder: &Path) -> String {
        match self {
            Self::File { path, .. } => files::name_within(folder, path),
            Self::Embedded { name, .. } => part_name(file, "image", name),
        }
    }
}

/// The name of the object that is a `sort` of part, such as a mesh, of the model file `file`.
pub(crate) fn part_name(file: &str, sort: &str, name: &str) -> String {
    format!("{file}#{sort}/{name}")
}

/// A model's path, and what follows the `#` after its extension.
pub(crate) fn split_part(name: &str) -> (&str, Option<&str>) {
    let is_model = |path: &str| {
        [".glb", ".gltf", ".obj"].iter().any(|end| {
            path.get(path.len().wrapping_sub(end.len())..).is_some_and(|it| it.eq_ignore_ascii_case(end))
        })
    };
    let mut splits = name.match_indices('#').map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
    splits.find(|(path, _)| is_model(path)).unwrap_or((name, None))
}

pub(crate) fn is_gltf(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gltf") || it.eq_ignore_ascii_case("glb"))
}

/// The nodes of a `.gltf` or `.glb` file, without its geometry. A mesh with a name over `max_name_bytes` is refused.
pub(crate) fn outline(path: &Path, max_name_bytes: usize) -> Result<Outline, ModelError> {
    if is_gltf(path) {
        gltf::outline::parse(&files::read(path)?, max_name_bytes)
    } else {
        Err(ModelError::NotAScene)
    }
}

/// Imports a `.gltf`, `.glb` or `.obj` file. Errors and warnings leave it to the caller to name `path`.
pub(crate) fn import(path: &Path) -> Result<ModelFile, ModelError> {
    read(path).map(Draft::encode)
}

fn read(path: &Path) -> Result<Draft, ModelError> {
    let parse = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gltf" | "glb") => gltf::parse,
        Some("obj") => obj::parse,
        _ => return Err(ModelError::UnknownFormat),
    };
    parse(&files::read(path)?, path.parent().unwrap_or(path))
}
