//! The GPU's copy of each resident asset, charged to the world's device budget.

use std::collections::HashMap;

use cellstream::pack::Kind;
use cellstream::{Asset, AssetId, World};

use super::geometry::Geometry;
use super::gpu::Gpu;
use super::material::Material;
use super::pipelines::Layouts;
use super::texture::Texture;

#[derive(Debug)]
pub(super) struct Library {
    gpu: Gpu,
    layouts: Layouts,
    geometries: HashMap<AssetId, Geometry>,
    materials: HashMap<AssetId, Material>,
    /// Only the images that have been some material's base colour. `None` for one that cannot be used.
    textures: HashMap<AssetId, Option<Texture>>,
    /// The resident levels of detail of each mesh and texture, from level 1.
    levels: HashMap<AssetId, Vec<AssetId>>,
    /// Whose each of those is. The world cannot say, once it has released one.
    refined: HashMap<AssetId, AssetId>,
    plain: Material,
    white: Texture,
}

/// Following the world.
impl Library {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            layouts: layouts.clone(),
            geometries: HashMap::new(),
            materials: HashMap::new(),
            textures: HashMap::new(),
            levels: HashMap::new(),
            refined: HashMap::new(),
            plain: Material::plain(gpu, layouts),
            white: Texture::white(gpu, layouts),
        }
    }

    pub(super) fn add(&mut self, world: &mut World, id: AssetId) {
        let Some(asset) = world.asset(id) else { return };
        let base = asset.refines().map(|(base, _)| base.id());
        if let Some(base) = base {
            self.levels.entry(base).or_default().push(id);
            self.refined.insert(id, base);
        }
        match asset.kind() {
            Kind::Mesh | Kind::Heightfield => self.add_geometry(world, id),
            Kind::Material => self.add_material(world, id),
            Kind::Image | Kind::Mips => match base.filter(|base| self.has_texture(*base)) {
                Some(base) => self.upload_texture(world, base),
                // It costs nothing unless a material turns out to want it.
                None => charge(world, id, 0),
            },
            _ => {}
        }
    }

    pub(super) fn remove(&mut self, world: &mut World, id: AssetId) {
        self.geometries.remove(&id);
        self.materials.remove(&id);
        self.textures.remove(&id);
        self.levels.remove(&id);
        if let Some(base) = self.refined.remove(&id) {
            self.levels.entry(base).or_default().retain(|&level| level != id);
            if self.has_texture(base) {
                self.upload_texture(world, base);
            }
        }
    }

    fn add_geometry(&mut self, world: &mut World, id: AssetId) {
        let Some(asset) = world.asset(id) else { return };
        let geometry = match (asset.mesh(), asset.heightfield()) {
            (Some(mesh), _) => Geometry::of_mesh(&self.gpu, asset, mesh),
            (_, Some(tile)) => Geometry::of_terrain(&self.gpu, tile),
            _ => return,
        };
        let geometry = usable(asset, geometry).flatten();
        charge(world, id, geometry.as_ref().map_or(0, Geometry::bytes));
        discard(world, id);
        self.geometries.extend(geometry.map(|geometry| (id, geometry)));
    }

    fn add_material(&mut self, world: &mut World, id: AssetId) {
        let material = world.asset(id).and_then(|asset| Material::of(&self.gpu, &self.layouts, asset));
        let Some(material) = material else { return };
        if let Some(image) = material.image.filter(|image| !self.textures.contains_key(image)) {
            self.upload_texture(world, image);
        }
        self.materials.insert(id, material);
    }

    fn has_texture(&self, id: AssetId) -> bool {
        matches!(self.textures.get(&id), Some(Some(_)))
    }

    /// Makes a texture of just the size of what is resident, so that a level that leaves frees its memory.
    /// That reads the coarser mips again, so they are never discarded.
    fn upload_texture(&mut self, world: &mut World, id: AssetId) {
        let Some(asset) = world.asset(id) else { return };
        let levels =
            self.levels(id).iter().rev().filter_map(|&level| Some((level, world.asset(level)?.mips()?)));
        let texture = match asset.mips() {
            Some(coarsest) => {
                let mips: Vec<_> =
                    levels.clone().flat_map(|(_, mips)| mips.iter()).chain(coarsest.iter()).collect();
                Texture::of_mips(&self.gpu, &self.layouts, coarsest.shape(), &mips)
            }
            None => Texture::of_file(&self.gpu, &self.layouts, asset.bytes()),
        };
        let texture = usable(asset, texture);
        let shares: Vec<_> = levels
            .map(|(level, mips)| (level, mips.iter().map(|mip| mip.bytes.len() as u64).sum()))
            .collect();
        let mut unpaid = texture.as_ref().map_or(0, |texture| texture.bytes);
        for (level, share) in shares {
            charge(world, level, unpaid.min(share));
            unpaid = unpaid.saturating_sub(share);
        }
        charge(world, id, unpaid);
        discard(world, id);
        self.textures.insert(id, texture);
    }
}

/// What is drawn.
impl Library {
    pub(super) fn geometry(&self, id: AssetId) -> Option<&Geometry> {
        self.geometries.get(&id)
    }

    /// An asset's resident levels of detail, the coarsest first and without the asset itself.
    pub(super) fn levels(&self, id: AssetId) -> &[AssetId] {
        self.levels.get(&id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn material(&self, id: Option<AssetId>) -> &Material {
        id.and_then(|id| self.materials.get(&id)).unwrap_or(&self.plain)
    }

    pub(super) fn texture(&self, material: &Material) -> &Texture {
        material.image.and_then(|id| self.textures.get(&id)?.as_ref()).unwrap_or(&self.white)
    }
}

/// Warns of an asset that cannot be drawn. The rest of the world still can.
fn usable<T>(asset: Asset<'_>, uploaded: Result<T, String>) -> Option<T> {
    uploaded.inspect_err(|cause| eprintln!("warning: `{}` is left out: {cause}", asset.name())).ok()
}

fn charge(world: &mut World, id: AssetId, bytes: u64) {
    if let Err(error) = world.charge(id, bytes as usize) {
        eprintln!("warning: {error}");
    }
}

/// Drops the world's copy of a mesh or an image file, which nothing reads again.
fn discard(world: &mut World, id: AssetId) {
    if world.asset(id).is_some_and(|asset| matches!(asset.kind(), Kind::Mesh | Kind::Image))
        && let Err(error) = world.discard(id)
    {
        eprintln!("warning: {error}");
    }
}
