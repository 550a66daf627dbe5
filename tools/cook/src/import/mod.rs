//! Gathers a world from a folder or from one model file: its descriptors, and the models that they name.

mod borrowed;
mod cached;
mod collision;
mod parts;
mod scene;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use cellstream::jobs::Scheduler;
use cellstream::pack::{Bounds, Settings};
use foldhash::HashMap;
use glam::DAffine3;
pub(crate) use parts::NamedClip;
use parts::Parts;

use crate::detail::Detail;
use crate::diagnostic::{Diagnostics, quoted};
use crate::graph::Importer;
use crate::model::{self, Image, ModelFile};
use crate::progress::{Stage, Tracker};
use crate::source::{
    self, Actor, ActorIndex, Asset, Base, Fitting, NamedFile, Provenance, Recipe, Solid, Spawnable,
    Thresholds,
};
use crate::store::{self, Digest, Store};
use crate::{BuildError, Shard};

/// A world with nothing left to parse.
#[derive(Debug, Default)]
pub(crate) struct Imported {
    /// What the names of files are relative to.
    pub folder: PathBuf,
    pub settings: Settings,
    pub recipe: Recipe,
    pub thresholds: Thresholds,
    pub actors: Vec<Actor>,
    /// Until they are collected into the settings.
    pub fittings: BTreeMap<ActorIndex, Fitting>,
    pub spawnables: Vec<Spawnable>,
    pub assets: Vec<Asset>,
    /// The bytes of their meshes and images are in the store.
    pub files: Vec<(NamedFile, ModelFile<Digest>)>,
    /// By [`ModelIndex`](crate::source::ModelIndex).
    pub models: Vec<Placeable>,
    pub detail: Detail,
    /// By [`ClipIndex`](crate::source::ClipIndex).
    pub clips: Vec<NamedClip>,
    /// Every one that an actor has. Their bytes are in the store.
    pub colliders: HashMap<Solid, Digest>,
    /// For an add-on.
    pub base: Option<Base>,
    pub provenance: Provenance,
    pub store: Store,
    /// By file: whether the cache had it.
    pub were_cached: Vec<bool>,
}

impl Imported {
    /// The bytes of a mesh or an image of one of [`Self::files`]. If the cache has lost them, the file is
    /// imported again.
    pub(crate) fn bulk(&self, file: usize, digest: Digest) -> Result<Vec<u8>, BuildError> {
        if let Some(bytes) = self.store.get(&digest.hash) {
            return Ok(bytes);
        }
        let (file, mut found) = (&self.files[file].0, None);
        let content = match self.base.as_ref().filter(|_| file.in_base) {
            Some(base) => borrowed::read(&file.name, &base.pack)?,
            None => model::import(&file.path).ok(),
        };
        content.unwrap_or_default().unload(|bytes| {
            found = found.take().or_else(|| (Digest::of(&bytes) == digest).then(|| bytes.clone()));
            self.store.keep(bytes)
        })?;
        Ok(found.ok_or_else(|| store::changed(&file.path))?)
    }

    /// The bytes of an image of one of [`Self::files`].
    pub(crate) fn image(&self, file: usize, image: usize) -> Result<Vec<u8>, BuildError> {
        match &self.files[file].1.images[image] {
            Image::File { path, .. } => Ok(self.store.files.read(path)?),
            Image::Embedded { bytes, .. } => self.bulk(file, *bytes),
        }
    }

    pub(crate) fn image_digest(&self, file: usize, image: usize) -> Result<Digest, BuildError> {
        match &self.files[file].1.images[image] {
            Image::File { path, .. } => Ok(self.store.files.digest(path)?),
            Image::Embedded { bytes, .. } => Ok(*bytes),
        }
    }
}

/// What an import works with.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    /// Replaces the base pack that the world names.
    pub base: Option<&'a Path>,
    pub importers: &'a [Box<dyn Importer + 'a>],
    /// The models and steps to import first, so that other shards may find them in the cache.
    pub shard: Shard,
    pub jobs: &'a Scheduler,
    pub progress: &'a Tracker<'a>,
}

/// What an actor draws: some meshes of one file, placed.
#[derive(Debug)]
pub(crate) struct Placeable {
    pub name: String,
    /// A position in [`Imported::files`].
    pub file: usize,
    /// Each a position in the file's meshes, with its transform.
    pub instances: Vec<(usize, DAffine3)>,
    pub bounds: Bounds,
    pub triangles: u64,
    /// Its nodes in the file's tree. The instances are theirs, in order; or it has none, and is one mesh.
    pub nodes: Range<usize>,
    /// Whether its space is that of the first of those, and not the scene's.
    pub is_part: bool,
}

impl Placeable {
    fn new(
        name: String,
        (file, content): (usize, &ModelFile<Digest>),
        instances: Vec<(usize, DAffine3)>,
    ) -> Self {
        let bounds =
            instances.iter().map(|(mesh, at)| content.meshes[*mesh].bounds.transformed(at)).collect();
        let triangles = instances.iter().map(|&(mesh, _)| content.meshes[mesh].triangles).sum();
        Self { name, file, instances, bounds, triangles, nodes: 0..0, is_part: false }
    }

    /// A file's whole tree; or if it `is_part`, a node with some or none of its descendants.
    fn of_nodes(
        name: String,
        (file, content): (usize, &ModelFile<Digest>),
        nodes: Range<usize>,
        is_part: bool,
    ) -> Self {
        let (mut transforms, mut instances) = (Vec::<DAffine3>::with_capacity(nodes.len()), Vec::new());
        for branch in &content.scene.tree[nodes.clone()] {
            let transform = match branch.parent.and_then(|parent| parent.checked_sub(nodes.start)) {
                Some(parent) => transforms[parent] * branch.local,
                None if is_part => DAffine3::IDENTITY,
                None => branch.local,
            };
            transforms.push(transform);
            if let Some(node) = branch.drawn.map(|at| &content.nodes[at]) {
                instances.extend(node.instances.iter().map(|&copy| (node.mesh, transform * copy)));
            }
        }
        Self { nodes, is_part, ..Self::new(name, (file, content), instances) }
    }
}

/// Imports all that it can. What has an error is left empty, so that later stages can add theirs.
pub(crate) fn import(world: &Path, store: Store, job: Job<'_>, diagnostics: &mut Diagnostics) -> Imported {
    let Job { base, importers, shard, jobs, progress } = job;
    progress.begin(Stage::Reading, 0);
    if world.is_file() && world.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("toml")) {
        if base.is_some() {
            diagnostics
                .error_in(world, "a lone model cannot be an add-on")
                .help("place it from a world folder");
        }
        return scene::import(world, store, diagnostics);
    }
    let source::Authored {
        settings,
        recipe,
        thresholds,
        actors,
        fittings,
        spawnables,
        mut assets,
        models: named,
        clips,
        base,
        provenance,
    } = source::read(world, base, importers, &store, jobs, diagnostics);
    let (models, places) = parts::files_of(named.iter().chain(&clips));
    progress.begin(Stage::Importing, models.iter().map(|file| file.len).sum());
    if shard != Shard::ALL {
        // Errors are reported when the turn of every model comes.
        jobs.map(shard.of(&models), |file| !file.in_base && cached::import(&file.path, &store).is_ok());
    }
    let files = jobs.map(&models, |file| {
        let (content, was_cached) = match base.as_ref().filter(|_| file.in_base) {
            Some(base) => (borrow_file(file, base, &store, diagnostics), false),
            None => import_file(file, &store, diagnostics),
        };
        progress.advance(file.len);
        ((file.clone(), content), was_cached)
    });
    let (files, were_cached): (Vec<_>, _) = files.into_iter().unzip();
    source::make_products(&mut assets, (&store, shard), jobs, diagnostics);
    let parts = Vec::from_iter(files.iter().enumerate().map(|(at, (_, content))| Parts::new(at, content)));
    let (of_models, of_clips) = places.split_at(named.len());
    let models =
        named.iter().zip(of_models).map(|(name, &file)| parts[file].model(name, diagnostics)).collect();
    let clips = clips.iter().zip(of_clips).map(|(name, &file)| parts[file].clip(name, diagnostics)).collect();
    drop(parts);
    let mut world = Imported {
        clips,
        colliders: HashMap::default(),
        folder: world.into(),
        settings,
        recipe,
        thresholds,
        actors,
        fittings,
        spawnables,
        assets,
        files,
        models,
        detail: Detail::default(),
        base,
        provenance,
        store,
        were_cached,
    };
    collision::make_all(&mut world, jobs, diagnostics);
    world
}

fn borrow_file(file: &NamedFile, base: &Base, store: &Store, diagnostics: &Diagnostics) -> ModelFile<Digest> {
    let cause = match borrowed::read(&file.name, &base.pack) {
        Ok(Some(content)) => match content.unload(|bytes| store.keep(bytes)) {
            Ok(content) => return content,
            Err(error) => error.to_string(),
        },
        Ok(None) => "it links to what is not there".into(),
        Err(error) => error.to_string(),
    };
    diagnostics
        .error(file.origin, format!("cannot read {} from the base pack: {cause}", quoted(&file.name)))
        .help("check the base with `cellstream verify`");
    ModelFile::default()
}

fn import_file(file: &NamedFile, store: &Store, diagnostics: &Diagnostics) -> (ModelFile<Digest>, bool) {
    let (content, was_cached) = cached::import(&file.path, store).unwrap_or_else(|error| {
        diagnostics.error(file.origin, format!("cannot import {}: {error}", quoted(&file.name)));
        Default::default()
    });
    for warning in &content.warnings {
        diagnostics.warning(file.origin, format!("in {}: {warning}", quoted(&file.name)));
    }
    (content, was_cached)
}
