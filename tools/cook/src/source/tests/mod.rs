//! Writes small world folders and reads them back.

mod actors;
mod attachment;
mod fields;
mod folders;
mod gameplay;
mod grids;
mod layer_files;
mod lists;
mod overrides;
mod packing;
mod prefabs;
mod renames;
mod scatter;
mod sets;
mod settings;
mod terrain;

use std::fs;
use std::path::{Path, PathBuf};

use cellstream::jobs::Scheduler;
use glam::{DAffine3, DVec3};
use tempfile::TempDir;

use super::{Actor, Authored};
use crate::{Diagnostic, Diagnostics};

/// A world folder with room beside it. Its `world.toml` is empty unless given.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("world.toml", "");
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("world").join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Writes a 16-bit PNG, or raw samples, as the name's extension says.
    pub(crate) fn write_map(&self, name: &str, [columns, rows]: [u32; 2], sample: impl Fn(u32, u32) -> u16) {
        let image = image::ImageBuffer::from_fn(columns, rows, |x, z| image::Luma([sample(x, z)]));
        if name.ends_with(".png") {
            image.save(self.path(name)).unwrap();
        } else {
            self.write(name, Vec::from_iter(image.iter().flat_map(|sample| sample.to_le_bytes())));
        }
    }

    fn read(&self) -> Outcome {
        self.read_on(0)
    }

    fn read_on(&self, workers: usize) -> Outcome {
        let jobs = Scheduler::builder().workers(workers).build().unwrap();
        let mut diagnostics = Diagnostics::new();
        let world = super::read(&self.path(""), None, &[], &Default::default(), &jobs, &mut diagnostics);
        assert_indices_are_valid(&world);
        Outcome { world, said: diagnostics.iter().map(|each| summarise(&each)).collect() }
    }
}

struct Outcome {
    world: Authored,
    /// Each diagnostic as `Severity file:line…: message (remedy)`.
    said: Vec<String>,
}

impl Outcome {
    /// Requires one diagnostic for each of `expected`, in order, containing that text.
    #[track_caller]
    fn says(self, expected: &[&str]) -> Authored {
        assert_said(&self.said, expected);
        self.world
    }
}

#[track_caller]
pub(crate) fn assert_said(said: &[String], expected: &[&str]) {
    let matches = said.iter().zip(expected).all(|(said, expected)| said.contains(expected));
    assert!(matches && said.len() == expected.len(), "expected {expected:#?}, got {said:#?}");
}

fn read(files: &[(&str, &str)]) -> Outcome {
    Folder::with(files).read()
}

pub(crate) fn summarise(diagnostic: &Diagnostic) -> String {
    assert!(diagnostic.to_string().contains(&diagnostic.places[0].file));
    let places = diagnostic.places.iter().map(|place| {
        let file = Path::new(&place.file).file_name().unwrap().display();
        place.line.map_or_else(|| format!(" {file}"), |line| format!(" {file}:{line}"))
    });
    let help = diagnostic.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    format!("{:?}{}: {}{help}", diagnostic.severity, places.collect::<String>(), diagnostic.message)
}

fn assert_indices_are_valid(Authored { settings, actors, spawnables, assets, models, .. }: &Authored) {
    let lists = [actors].into_iter().chain(spawnables.iter().map(|each| &each.actors));
    for (actors, actor) in lists.flat_map(|actors| actors.iter().map(move |actor| (actors, actor))) {
        assert!(actor.parent.is_none_or(|parent| parent.index() < actors.len()));
        assert!(actor.transform.is_finite() && actor.grid.index() < settings.grids.len());
        assert!(actor.model.is_none_or(|model| model.index() < models.len()));
        assert!(actor.assets.iter().all(|asset| asset.index() < assets.len()));
        assert!(actor.references.iter().all(|target| target.index() < actors.len()));
        assert!(actor.layers.iter().all(|layer| layer.index() < settings.layers.len()));
        assert!(
            actor
                .components
                .iter()
                .all(|(id, row)| row.len() == settings.components[id.index()].fields.len())
        );
    }
    let mut links =
        assets.iter().flat_map(|asset| [&asset.links, &asset.streaming_links, &asset.debug_links]);
    assert!(links.all(|links| links.iter().all(|link| link.index() < assets.len())));
    assert!(settings.layers.iter().enumerate().all(|(place, layer)| layer.parent < Some(place)));
}

impl Authored {
    fn ids(&self) -> Vec<&str> {
        self.actors.iter().map(|actor| actor.id.as_str()).collect()
    }

    fn actor(&self, id: &str) -> &Actor {
        self.actors.iter().find(|actor| actor.id == id).unwrap()
    }

    fn position_of(&self, id: &str) -> DVec3 {
        (self.actor(id).transform.translation * 1e6).round() / 1e6
    }

    /// Every copy of every batch, in the world's space.
    fn copies(&self) -> Vec<DAffine3> {
        self.actors.iter().filter(|actor| !actor.instances.is_empty()).flat_map(Actor::placements).collect()
    }

    fn references_of(&self, id: &str) -> Vec<&str> {
        self.actor(id).references.iter().map(|target| self.actors[target.index()].id.as_str()).collect()
    }
}
