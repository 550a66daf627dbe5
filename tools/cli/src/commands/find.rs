//! `cellstream find`.

use std::collections::HashSet;
use std::path::PathBuf;

use cellstream::glam::DVec3;
use cellstream::pack::Bounds;
use cellstream_cook::{Atlas, Cooker, Fate, Listing};
use serde::Serialize;

use super::Extend;
use crate::console::{Format, Outcome, tell};
use crate::error::{Error, Result};
use crate::options::{AddOn, Threads, coordinates};
use crate::progress;

/// Find actors in a world's sources, each with its file, line and cell
///
/// An actor must pass every kind of filter that is given, and any one value of a kind that is repeated.
/// With none, all are listed.
#[derive(Debug, clap::Args)]
pub(crate) struct Find {
    /// A folder with a world.toml, or a .gltf, .glb or .obj file
    world: PathBuf,
    /// Actors with these ids, and those below them: a prefab's children, a terrain's tiles, a scatter's batches
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Actors that a change to this file or folder affects. The path may be relative to the world folder
    #[arg(long = "file", value_name = "PATH", num_args = 1..)]
    files: Vec<PathBuf>,
    /// Actors with this tag
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Actors on this runtime layer
    #[arg(long = "layer", value_name = "NAME")]
    layers: Vec<String>,
    /// Actors whose bounds touch the box between two corners: X,Z,X,Z or X,Y,Z,X,Y,Z
    #[arg(long = "region", value_name = "CORNERS", allow_hyphen_values = true, value_parser = region)]
    regions: Vec<Bounds>,
    #[command(flatten)]
    add_on: AddOn,
    #[command(flatten)]
    threads: Threads,
}

impl Find {
    pub(super) fn run(self, format: Format, extend: Extend<'_>) -> Result {
        let jobs = self.threads.for_batch()?;
        let cooker = self.add_on.apply(extend(Cooker::new(&jobs))).on_progress(progress::of_cook());
        let atlas = cooker.atlas(&self.world)?;
        self.refuse_unknown_names(&atlas)?;

        let mut actors = match self.files() {
            files if files.is_empty() => Vec::from_iter(atlas.actors()),
            files => atlas.affected_by(&files).collect(),
        };
        let ids: HashSet<_> = self.ids.iter().map(String::as_str).collect();
        actors.retain(|actor| {
            (ids.is_empty() || ancestry(actor.id()).any(|id| ids.contains(id)))
                && passes(&self.tags, |tag| actor.tags().any(|own| own == tag))
                && passes(&self.layers, |layer| actor.layers().any(|own| own == layer))
                && passes(&self.regions, |region| actor.bounds().is_some_and(|own| touch(&own, region)))
        });
        if actors.is_empty() {
            tell::note("no actor matches");
        }
        actors.sort_unstable_by_key(Listing::id);
        actors.into_iter().try_for_each(|actor| format.print(&Found::of(actor)))
    }

    fn refuse_unknown_names(&self, atlas: &Atlas) -> Result {
        let ids = || atlas.actors().flat_map(|actor| ancestry(actor.id()));
        let layers = || atlas.settings().layers.iter().map(|layer| &*layer.name);
        let tags = || atlas.actors().flat_map(|actor| actor.tags());
        require("the world has no actor", &self.ids, ids)?;
        require("the world has no runtime layer", &self.layers, layers)?;
        require("no actor has the tag", &self.tags, tags)
    }

    /// A path is the working directory's if it is there, and else the world folder's.
    fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for path in &self.files {
            let within = self.world.join(path);
            match (path.exists(), within.exists()) {
                (true, _) => files.push(path.clone()),
                (_, true) => files.push(within),
                _ => {
                    // A model may still name a texture that has been deleted.
                    tell::note(format_args!("`{}` does not exist", path.display()));
                    files.extend([path.clone(), within]);
                }
            }
        }
        files
    }
}

fn require<'a, I: Iterator<Item = &'a str>>(
    lack: &'static str,
    names: &[String],
    known: impl Fn() -> I,
) -> Result {
    match names.iter().find(|name| known().all(|known| known != *name)) {
        Some(name) => Err(Error::unknown(lack, name, known())),
        None => Ok(()),
    }
}

/// `id`, and each id that it is below.
fn ancestry(id: &str) -> impl Iterator<Item = &str> {
    id.match_indices('/').map(|(slash, _)| &id[..slash]).chain([id])
}

fn passes<T>(wanted: &[T], has: impl Fn(&T) -> bool) -> bool {
    wanted.is_empty() || wanted.iter().any(has)
}

fn touch(one: &Bounds, other: &Bounds) -> bool {
    one.min.cmple(other.max).all() && other.min.cmple(one.max).all()
}

fn region(text: &str) -> std::result::Result<Bounds, &'static str> {
    let corners = match coordinates(text).as_deref() {
        Some(&[x, z, to_x, to_z]) => [[x, f64::MIN, z], [to_x, f64::MAX, to_z]],
        Some(&[x, y, z, to_x, to_y, to_z]) => [[x, y, z], [to_x, to_y, to_z]],
        _ => return Err("write two corners as X,Z,X,Z or X,Y,Z,X,Y,Z in metres, such as `-50,0,100,80`"),
    };
    Ok(corners.into_iter().map(DVec3::from).map(Bounds::point).collect())
}

/// One actor.
#[derive(Debug, Serialize)]
struct Found<'a> {
    id: &'a str,
    file: String,
    line: Option<u32>,
    cell: Option<&'a str>,
    fate: Fate,
    batch: Option<&'a str>,
    instance: Option<&'a str>,
    bounds: Option<[[f64; 3]; 2]>,
    layers: Vec<&'a str>,
    tags: Vec<&'a str>,
}

impl<'a> Found<'a> {
    fn of(actor: Listing<'a>) -> Self {
        let place = actor.place();
        Self {
            id: actor.id(),
            file: place.file,
            line: place.line,
            cell: actor.cell(),
            fate: actor.fate(),
            batch: actor.batch().map(|batch| batch.id()),
            instance: actor.instance().map(|instance| instance.id()),
            bounds: actor.bounds().map(|bounds| [bounds.min.into(), bounds.max.into()]),
            layers: actor.layers().collect(),
            tags: actor.tags().collect(),
        }
    }
}

impl Outcome for Found<'_> {
    fn lines(&self) -> Vec<String> {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let home = match (self.cell, self.batch, self.fate) {
            (Some(cell), Some(batch), _) => format!("is merged into {batch} in {cell}"),
            (Some(cell), ..) => format!("is in {cell}"),
            (.., Fate::EditorOnly) => "is editor-only".into(),
            (.., Fate::Removed) => "is removed by an override".into(),
            (.., Fate::Packed) => "is dropped from a packed prefab".into(),
            _ => "is stripped by a transformer".into(),
        };
        vec![format!("{}{line}: {} {home}", self.file, self.id)]
    }
}
