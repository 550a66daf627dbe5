//! Writes small world folders and reads them back.

mod actors;
mod folders;
mod prefabs;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use cellstream::jobs::Scheduler;
use tempfile::TempDir;

use super::{Actor, Authored};
use crate::{Diagnostic, Diagnostics};

/// A world folder with room beside it. Its `world.toml` is empty unless given.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("world.toml", "");
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("world").join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self) -> Outcome {
        self.read_on(0)
    }

    fn read_on(&self, workers: usize) -> Outcome {
        let jobs = Scheduler::builder().workers(workers).build().unwrap();
        let mut diagnostics = Diagnostics::new();
        let world = super::read(&self.path(""), &jobs, &mut diagnostics);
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
        let matches = self.said.iter().zip(expected).all(|(said, expected)| said.contains(expected));
        assert!(matches && self.said.len() == expected.len(), "expected {expected:#?}, got {:#?}", self.said);
        self.world
    }
}

fn read(files: &[(&str, &str)]) -> Outcome {
    Folder::with(files).read()
}

fn summarise(diagnostic: &Diagnostic) -> String {
    assert!(diagnostic.to_string().contains(&diagnostic.places[0].file));
    let places = diagnostic.places.iter().map(|place| {
        let file = Path::new(&place.file).file_name().unwrap().display();
        place.line.map_or_else(|| format!(" {file}"), |line| format!(" {file}:{line}"))
    });
    let help = diagnostic.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    format!("{:?}{}: {}{help}", diagnostic.severity, places.collect::<String>(), diagnostic.message)
}

fn assert_indices_are_valid(Authored { settings, actors, assets, models, .. }: &Authored) {
    for actor in actors {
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

    fn references_of(&self, id: &str) -> Vec<&str> {
        self.actor(id).references.iter().map(|target| self.actors[target.index()].id.as_str()).collect()
    }
}
