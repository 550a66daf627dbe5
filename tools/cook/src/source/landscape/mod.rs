//! Turns `[[terrain]]` into tiles and `[[scatter]]` into batches. `docs/terrain.md` is the manual.
//!
//! Every limit is checked before the memory for it is taken, and all trigonometry goes through `glam`,
//! which gives the same bits on every machine.

mod batches;
mod ground;
mod list;
mod raster;
mod rule;
mod scatter;
mod terrain;

use cellstream::jobs::Scheduler;
use cellstream::pack::{Grid, GridId};

use super::descriptor::{Actor, ProxyChoice};
use super::files::Files;
use super::keys::Shared;
use super::limits::{MAX_SAMPLES, MAX_SCATTERED};
use super::names::{Lost, Name, Names};
use super::provenance::Derived;
use super::settings::Declared;
use super::size::Size;
use super::table::Table;
use crate::diagnostic::{Diagnostics, Location};
use scatter::Scatter;
use terrain::Terrain;

/// A terrain or a scatter, as written.
#[derive(Debug)]
pub(super) struct Feature {
    heading: Heading,
    /// `None` if it is at fault.
    kind: Option<Kind>,
}

#[derive(Debug)]
enum Kind {
    Terrain(Terrain),
    Scatter(Box<Scatter>),
}

/// What all the actors of a feature have in common.
#[derive(Debug)]
struct Heading {
    id: Name,
    shared: Shared,
}

/// The actors that features are split into.
#[derive(Debug, Default)]
pub(super) struct Landscape {
    pub actors: Vec<Actor>,
    pub derived: Vec<Derived>,
    pub size: Size,
    /// The ids of the features that are at fault.
    pub lost: Lost,
}

/// What a feature is built with, and what is left of the world's limits.
struct Site<'a, 'd> {
    grids: &'a [Grid],
    files: &'a mut Files<'d>,
    jobs: &'a Scheduler,
    diagnostics: &'a Diagnostics,
    landscape: Landscape,
    samples_left: u64,
    scattered_left: u64,
}

impl Feature {
    /// The keys that head one in double brackets.
    pub(super) const KEYS: [&str; 2] = ["terrain", "scatter"];

    pub(super) fn read_all(top: &mut Table<'_>, declared: &Declared<'_>) -> Vec<Self> {
        let readers: [fn(&mut Table<'_>) -> Option<Kind>; 2] = [
            |table| Terrain::read(table).map(Kind::Terrain),
            |table| Scatter::read(table).map(|scatter| Kind::Scatter(Box::new(scatter))),
        ];
        let written = Self::KEYS.into_iter().zip(readers).filter_map(|(key, reader)| {
            Some(top.optional(key)?.tables(|table| {
                let id = table.required("id").and_then(Name::read);
                let (shared, kind) = (Shared::read(table, declared), reader(table));
                Some(Self { heading: Heading { id: id?, shared }, kind })
            }))
        });
        written.flatten().collect()
    }
}

impl Heading {
    fn grid(&self) -> GridId {
        self.shared.grid.unwrap_or(GridId(0))
    }

    /// The actor `ID/part`.
    fn actor(&self, part: impl std::fmt::Display) -> Actor {
        Actor {
            layers: self.shared.layers.clone().unwrap_or_default(),
            grid: self.grid(),
            proxy: self.shared.proxy.unwrap_or(ProxyChoice::Default),
            surface: self.shared.surface.unwrap_or_default(),
            tags: self.shared.tags.clone().unwrap_or_default(),
            ..Actor::new(format!("{}/{part}", self.id.text), self.id.at)
        }
    }
}

impl Site<'_, '_> {
    /// Counts `actors` of a feature towards the world's limits, unless they would pass one.
    fn reserve(&mut self, heading: &Heading, actors: u64) -> Option<()> {
        let Heading { id, shared } = heading;
        let bytes = actors * (id.text.len() + shared.layer_bytes() + shared.tag_bytes()) as u64;
        let by = Size { actors, bytes, depth: 0 };
        self.landscape.size =
            self.landscape.size.grow(by, (&id.text, id.at), "the world", self.diagnostics)?;
        Some(())
    }
}

impl Landscape {
    /// `lost` holds the ids that errors in the files may have hidden.
    pub(super) fn build(
        mut features: Vec<Feature>,
        lost: &Lost,
        grids: &[Grid],
        files: &mut Files<'_>,
        jobs: &Scheduler,
        diagnostics: &Diagnostics,
    ) -> Self {
        let mut ids = Names::new("terrain or scatter", diagnostics);
        features.retain(|Feature { heading, .. }| ids.declare(&heading.id.text, heading.id.at, ()));
        let (landscape, samples_left, scattered_left) = (Self::default(), MAX_SAMPLES, MAX_SCATTERED);
        let mut site = Site { grids, files, jobs, diagnostics, landscape, samples_left, scattered_left };

        let (mut grounds, mut terrains) = (Vec::new(), Names::new("terrain", diagnostics));
        for Feature { heading, kind } in &features {
            let first = site.landscape.actors.len();
            let ground = match kind {
                Some(Kind::Terrain(terrain)) => {
                    terrain.build(heading, &mut site).zip(Some(&terrain.heightmap))
                }
                Some(Kind::Scatter(_)) => continue,
                None => None,
            };
            match ground {
                Some((ground, heightmap)) => {
                    site.landscape.derive(first, [heightmap], None);
                    terrains.declare(&heading.id.text, heading.id.at, grounds.len());
                    grounds.push((ground, heightmap));
                }
                None => site.landscape.lost.add(&heading.id.text),
            }
        }
        terrains.lost = site.landscape.lost.clone();
        terrains.lost.merge(lost.clone());
        let ground = |name: &Name| Some(&grounds[terrains.resolve(&name.text, name.at)?].0);
        for Feature { heading, kind } in &features {
            let Some(Kind::Scatter(scatter)) = kind else { continue };
            let first = site.landscape.actors.len();
            if scatter.build(heading, ground, &mut site).is_none() {
                site.landscape.lost.add(&heading.id.text);
            }
            let under = scatter.terrain.as_ref().and_then(|name| terrains.get(&name.text));
            let files = scatter.file().into_iter().chain(under.map(|(terrain, _)| grounds[terrain].1));
            site.landscape.derive(first, files, under.map(|(_, at)| at));
        }
        site.landscape
    }

    /// Notes what the actors from `first` on are made from.
    fn derive<'a>(
        &mut self,
        first: usize,
        files: impl IntoIterator<Item = &'a Name>,
        ground: Option<Location>,
    ) {
        let files = files.into_iter().map(|file| file.text.clone()).collect();
        self.derived.push(Derived { actors: first..self.actors.len(), files, ground });
    }
}
