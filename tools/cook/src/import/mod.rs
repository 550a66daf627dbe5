//! Gathers a world from a folder or from one model file: its descriptors, and the models that they name.

mod borrowed;
mod scene;

use std::path::{Path, PathBuf};

use cellstream::jobs::Scheduler;
use cellstream::pack::{Bounds, Settings};
use glam::DAffine3;

use crate::diagnostic::{Diagnostics, quoted};
use crate::model::{self, ModelFile};
use crate::progress::{Stage, Tracker};
use crate::source::{self, Actor, Asset, Base, NamedFile, Provenance, Recipe, Spawnable, Thresholds};

/// A world with nothing left to parse.
#[derive(Debug, Default)]
pub(crate) struct Imported {
    /// What the names of files are relative to.
    pub folder: PathBuf,
    pub settings: Settings,
    pub recipe: Recipe,
    pub thresholds: Thresholds,
    pub actors: Vec<Actor>,
    pub spawnables: Vec<Spawnable>,
    pub assets: Vec<Asset>,
    pub files: Vec<(NamedFile, ModelFile)>,
    /// By [`ModelIndex`](crate::source::ModelIndex).
    pub models: Vec<Placeable>,
    /// For an add-on.
    pub base: Option<Base>,
    pub provenance: Provenance,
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
}

impl Placeable {
    fn new(name: String, (file, content): (usize, &ModelFile), instances: Vec<(usize, DAffine3)>) -> Self {
        let bounds =
            instances.iter().map(|(mesh, at)| content.meshes[*mesh].bounds.transformed(at)).collect();
        let triangles = instances.iter().map(|&(mesh, _)| content.meshes[mesh].triangles).sum();
        Self { name, file, instances, bounds, triangles }
    }

    /// A file's whole default scene.
    fn whole(file: usize, (named, content): &(NamedFile, ModelFile)) -> Self {
        let copies = |node: &'_ model::Node| {
            Vec::from_iter(node.instances.iter().map(|&copy| (node.mesh, node.transform * copy)))
        };
        Self::new(named.name.clone(), (file, content), content.nodes.iter().flat_map(copies).collect())
    }
}

/// Imports all that it can. What has an error is left empty, so that later stages can add theirs.
pub(crate) fn import(
    world: &Path,
    base: Option<&Path>,
    jobs: &Scheduler,
    progress: &Tracker<'_>,
    diagnostics: &mut Diagnostics,
) -> Imported {
    progress.begin(Stage::Reading, 0);
    if world.is_file() && world.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("toml")) {
        if base.is_some() {
            diagnostics
                .error_in(world, "a lone model cannot be an add-on")
                .help("place it from a world folder");
        }
        return scene::import(world, diagnostics);
    }
    let source::Authored {
        settings,
        recipe,
        thresholds,
        actors,
        spawnables,
        assets,
        models,
        base,
        provenance,
    } = source::read(world, base, jobs, diagnostics);
    progress.begin(Stage::Importing, models.iter().map(|file| file.len).sum());
    let files = jobs.map(&models, |file| {
        let content = match base.as_ref().filter(|_| file.in_base) {
            Some(base) => borrow_file(file, base, diagnostics),
            None => import_file(file, diagnostics),
        };
        progress.advance(file.len);
        (file.clone(), content)
    });
    let models = files.iter().enumerate().map(|(at, file)| Placeable::whole(at, file)).collect();
    Imported {
        folder: world.into(),
        settings,
        recipe,
        thresholds,
        actors,
        spawnables,
        assets,
        files,
        models,
        base,
        provenance,
    }
}

fn borrow_file(file: &NamedFile, base: &Base, diagnostics: &Diagnostics) -> ModelFile {
    let cause = match borrowed::read(&file.name, &base.pack) {
        Ok(Some(content)) => return content,
        Ok(None) => "it links to what is not there".into(),
        Err(error) => error.to_string(),
    };
    diagnostics
        .error(file.origin, format!("cannot read {} from the base pack: {cause}", quoted(&file.name)))
        .help("check the base with `cellstream verify`");
    ModelFile::default()
}

fn import_file(file: &NamedFile, diagnostics: &Diagnostics) -> ModelFile {
    let content = model::import(&file.path).unwrap_or_else(|error| {
        diagnostics.error(file.origin, format!("cannot import {}: {error}", quoted(&file.name)));
        ModelFile::default()
    });
    for warning in &content.warnings {
        diagnostics.warning(file.origin, format!("in {}: {warning}", quoted(&file.name)));
    }
    content
}
