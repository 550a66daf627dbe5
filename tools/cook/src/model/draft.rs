//! A model between its file and its objects: what the importers fill in, and how that is encoded.
//!
//! In a draft, a link is a position in the draft's own lists. Encoding gives each object a link list of its
//! own, so that the same mesh has the same bytes in every file.

use std::path::PathBuf;

use cellstream::pack::Bounds;
use cellstream::pack::model::{
    LinkIndex, MaterialDescription, MeshDescription, PrimitiveDescription, Semantic, Topology,
};
use foldhash::HashMap;

use super::error::{Result, ensure};
use super::lods::MAX_LODS;
use super::{Image, MaterialObject, MeshObject, ModelFile, Node, Scene, files};

/// A [`ModelFile`] whose meshes and materials are still descriptions, each beside its unique name.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub nodes: Vec<Node>,
    pub scene: Scene,
    pub meshes: Vec<(String, MeshDescription)>,
    pub materials: Vec<(String, MaterialDescription)>,
    pub images: Vec<Image>,
    pub companions: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// By mesh, the finest first.
    lods: HashMap<usize, Vec<MeshDescription>>,
    image_files: HashMap<PathBuf, Option<LinkIndex>>,
}

impl Draft {
    /// Adds a mesh and returns its position, unless it has nothing to draw.
    pub(super) fn add_mesh(
        &mut self,
        name: String,
        primitives: Vec<PrimitiveDescription>,
        morph_weights: Vec<f32>,
    ) -> Result<Option<usize>> {
        let bounds = bounds(&primitives)?;
        if bounds.is_empty() {
            return Ok(None);
        }
        self.meshes.push((name, MeshDescription { bounds, primitives, morph_weights }));
        Ok(Some(self.meshes.len() - 1))
    }

    /// Gives a mesh its next coarser LOD, unless that has nothing to draw.
    pub(super) fn add_lod(
        &mut self,
        mesh: usize,
        primitives: Vec<PrimitiveDescription>,
        morph_weights: Vec<f32>,
    ) -> Result<()> {
        let (bounds, lods) = (bounds(&primitives)?, self.lods.entry(mesh).or_default());
        lods.extend((!bounds.is_empty()).then_some(MeshDescription { bounds, primitives, morph_weights }));
        ensure!(lods.len() <= MAX_LODS, "`{}` has more than {MAX_LODS} LODs", self.meshes[mesh].0);
        Ok(())
    }

    pub(super) fn has_lods(&self, mesh: usize) -> bool {
        self.lods.contains_key(&mesh)
    }

    /// Those of a mesh, and then those of its LODs.
    pub(super) fn primitives_of(&self, mesh: usize) -> impl Iterator<Item = &PrimitiveDescription> {
        let lods = self.lods.get(&mesh).into_iter().flatten();
        [&self.meshes[mesh].1].into_iter().chain(lods).flat_map(|level| &level.primitives)
    }

    pub(super) fn add_material(&mut self, name: String, material: MaterialDescription) -> LinkIndex {
        self.materials.push((name, material));
        LinkIndex(self.materials.len() as u32 - 1)
    }

    pub(super) fn add_image(&mut self, image: Image) -> LinkIndex {
        self.images.push(image);
        LinkIndex(self.images.len() as u32 - 1)
    }

    /// Adds the image at `path` once, or warns once that it is missing.
    pub(super) fn add_image_file(&mut self, path: PathBuf) -> Result<Option<LinkIndex>> {
        if let Some(&link) = self.image_files.get(&path) {
            return Ok(link);
        }
        let link =
            files::len_if_present(&path)?.map(|len| self.add_image(Image::File { path: path.clone(), len }));
        if link.is_none() {
            self.warnings.push(format!("the texture `{}` is missing, and is left out", path.display()));
        }
        self.companions.push(path.clone());
        self.image_files.insert(path, link);
        Ok(link)
    }

    pub(super) fn encode(mut self) -> ModelFile {
        let meshes = self.meshes.into_iter().enumerate().map(|(at, (name, mut mesh))| {
            let mut lods = self.lods.remove(&at).unwrap_or_default();
            let primitives = [&mut mesh].into_iter().chain(&mut lods).flat_map(|it| &mut it.primitives);
            let materials = localise(primitives.filter_map(|it| it.material.as_mut()));
            let lods = lods.iter().map(MeshDescription::encode).collect();
            let triangles = mesh.primitives.iter().map(triangles).sum();
            MeshObject { name, bytes: mesh.encode(), lods, materials, bounds: mesh.bounds, triangles }
        });
        let materials = self.materials.into_iter().map(|(name, mut material)| {
            let images = localise(material.textures.iter_mut().map(|texture| &mut texture.image));
            MaterialObject { name, bytes: material.encode(), images }
        });
        let (meshes, materials) = (meshes.collect(), materials.collect());
        ModelFile {
            nodes: self.nodes,
            scene: self.scene,
            meshes,
            materials,
            images: self.images,
            companions: self.companions,
            warnings: self.warnings,
        }
    }
}

/// Tells the items of one list apart. A name that is missing, shared or holds a `#` gains `#` and its
/// position; any other is kept, so it survives edits to the rest of the file.
pub(super) fn unique_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut uses = HashMap::<&str, usize>::default();
    for name in names.clone() {
        *uses.entry(name).or_default() += 1;
    }
    let is_unique = |name: &str| uses[name] == 1 && !name.is_empty() && !name.contains('#');
    names
        .enumerate()
        .map(|(at, name)| if is_unique(name) { name.into() } else { format!("{name}#{at}") })
        .collect()
}

/// Lists the distinct targets of `links`, and points each link into that list.
fn localise<'a>(links: impl Iterator<Item = &'a mut LinkIndex>) -> Vec<usize> {
    let mut targets = Vec::new();
    let mut local = HashMap::default();
    for link in links {
        *link = *local.entry(*link).or_insert_with(|| {
            targets.push(link.0 as usize);
            LinkIndex(targets.len() as u32 - 1)
        });
    }
    targets
}

fn triangles(primitive: &PrimitiveDescription) -> u64 {
    if primitive.topology == Topology::Triangles { primitive.indices.len() as u64 / 3 } else { 0 }
}

fn bounds(primitives: &[PrimitiveDescription]) -> Result<Bounds> {
    let mut bounds = Bounds::EMPTY;
    let attributes = primitives.iter().flat_map(|primitive| &primitive.attributes);
    for positions in attributes.filter(|attribute| Semantic::from(&*attribute.name) == Semantic::Position) {
        for vertex in positions.bytes.chunks_exact(positions.format.stride()) {
            let position = positions.format.read(vertex).truncate();
            ensure!(position.is_finite(), "the position {position} is not finite");
            bounds = bounds.union(Bounds::point(position.into()));
        }
    }
    Ok(bounds)
}
