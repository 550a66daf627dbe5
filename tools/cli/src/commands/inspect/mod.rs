//! `cellstream inspect`.

mod graph;
mod preview;
mod spot;
mod weights;

use std::path::PathBuf;
use std::sync::Arc;

use cellstream::World;
use cellstream::pack::Pack;
use indicatif::HumanCount;
use serde::Serialize;

use crate::console::{Format, Outcome, row, size};
use crate::error::Result;
use crate::options::Threads;
use graph::Graph;
use preview::Preview;
use spot::Spot;
use weights::Weights;

/// Summarise a pack, list its groups, preview schedules, or say what is resident at a place
///
/// The summary comes from the index alone. Listing the groups reads the whole pack, and `--at` loads what a
/// source there would.
#[derive(Debug, clap::Args)]
pub(crate) struct Inspect {
    /// A folder that `cook` has written
    pack: PathBuf,
    /// List each group with its assets and the groups that it needs, and the group of each root
    #[arg(long, conflicts_with = "at")]
    groups: bool,
    /// Say which layers, actors, spawners and markers these schedules make live, and their memory; or with `--at`, play them
    /// first. The first is the standard schedule, and the others are additives
    #[arg(long, value_name = "NAME", num_args = 1.., conflicts_with = "groups")]
    schedule: Vec<String>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    spot: Spot,
}

impl Inspect {
    pub(super) fn run(self, format: Format) -> Result {
        let pack = Arc::new(Pack::open(&self.pack)?);
        match self.spot.at {
            Some(at) => self.spot.visit((at, &self.schedule), &pack, self.threads.for_batch()?, format),
            None if self.groups => format.print(&Graph::read(&pack, &self.threads.for_batch()?)?),
            None if !self.schedule.is_empty() => {
                let jobs = self.threads.for_batch()?;
                // With no room, it loads nothing.
                let mut world = World::builder(&jobs).memory_budget(0).build(pack.clone())?;
                preview::play(&self.schedule, &mut world)?;
                world.settle(|_, _| {});
                format.print(&Preview::of(&world, &pack, &jobs)?)
            }
            None => format.print(&Detailed(Summary::of(&pack))),
        }
    }
}

/// What a pack holds in all.
#[derive(Debug, Serialize)]
pub(super) struct Summary {
    pub name: String,
    pub actors: u64,
    pub cells: usize,
    pub groups: usize,
    pub roots: usize,
    /// Of the segments.
    pub bytes: u64,
    pub triangles: u64,
    pub bounds: Option<[[f64; 3]; 2]>,
    pub stripped_bytes: u64,
    pub deduplicated_bytes: u64,
    #[serde(flatten)]
    pub weights: Weights,
}

/// A summary that shows people its weights too.
#[derive(Debug, Serialize)]
struct Detailed(Summary);

impl Summary {
    pub(super) fn of(pack: &Pack) -> Self {
        let bounds = pack.bounds();
        Self {
            name: pack.settings().name.clone(),
            actors: pack.totals().actors,
            cells: pack.cells().len(),
            groups: pack.groups().len(),
            roots: pack.roots().len(),
            bytes: pack.segments().map(|(_, len)| len).sum(),
            triangles: pack.totals().triangles,
            bounds: (!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()]),
            stripped_bytes: pack.totals().savings.stripped,
            deduplicated_bytes: pack.totals().savings.deduplicated,
            weights: Weights::of(pack),
        }
    }
}

impl Outcome for Detailed {
    fn lines(&self) -> Vec<String> {
        let [stripped, deduplicated] = [self.0.stripped_bytes, self.0.deduplicated_bytes].map(size);
        let saved = row("saved", format_args!("{stripped} stripped, {deduplicated} deduplicated"));
        self.0.lines().into_iter().chain([saved]).chain(self.0.weights.lines()).collect()
    }
}

impl Outcome for Summary {
    fn lines(&self) -> Vec<String> {
        vec![
            row("world", &self.name),
            row("actors", HumanCount(self.actors)),
            row("cells", HumanCount(self.cells as u64)),
            row("groups", HumanCount(self.groups as u64)),
            row("roots", HumanCount(self.roots as u64)),
            row("triangles", HumanCount(self.triangles)),
            row("size", size(self.bytes)),
            row("bounds", self.bounds.map_or("none".into(), |[min, max]| format!("{min:.2?} to {max:.2?}"))),
        ]
    }
}
