//! What is kept of one frame.

use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;

use crate::gameplay::Query;
use crate::nav::Mesh;
use crate::pack::{Bounds, GridId, SizeId};
use crate::stream::{Sector, Standing};
use crate::{CellId, Stats, World};

/// The most markers in a scenery, and how far from the first source they may be, in metres.
const MARKERS: usize = 2000;
const HORIZON: f64 = 4000.0;

#[derive(Debug)]
pub(super) struct Frame {
    pub number: u64,
    /// Since the recorder was made.
    pub end: Duration,
    pub took: Duration,
    pub is_wait: bool,
    pub stats: Stats,
    pub lobes: Vec<Sector>,
    pub changes: Vec<Change>,
}

/// How a cell is from some frame on.
#[derive(Clone, Debug)]
pub(super) struct Change {
    pub id: CellId,
    pub cell: Arc<Cell>,
    /// `None` once it is neither wanted nor resident.
    pub standing: Option<Standing>,
    pub is_late: bool,
    pub why: String,
    pub bounds: Bounds,
}

#[derive(Debug)]
pub(super) struct Cell {
    pub name: String,
    pub grid: Option<GridId>,
    pub is_proxy: bool,
    /// How many actors it has, and the names of the first. There are none until it has loaded.
    pub actors: (usize, Vec<Box<str>>),
    /// Its own, and the first of those that it needs.
    pub groups: Vec<Arc<Group>>,
}

#[derive(Debug)]
pub(super) struct Group {
    /// That of its first object.
    pub name: String,
    pub objects: usize,
    pub bytes: usize,
}

/// What changes too slowly to be looked at in each frame.
#[derive(Debug)]
pub(super) struct Scenery {
    /// Those of its frame.
    pub number: u64,
    pub time: Duration,
    pub mesh: Option<Mesh>,
    pub markers: Vec<(String, DVec3)>,
}

impl Scenery {
    pub(super) fn of(world: &World, (number, time): (u64, Duration), lobes: &[Sector]) -> Self {
        let near =
            world.markers().find(Query::within(lobes.first().map_or(DVec3::ZERO, |it| it.centre), HORIZON));
        let markers = near.take(MARKERS).map(|marker| {
            let label = Some(&*marker.definition().label).filter(|label| !label.is_empty());
            (label.unwrap_or(marker.actor().name).into(), marker.position())
        });
        Self { number, time, mesh: world.navmesh(SizeId(0)).ok().cloned(), markers: markers.collect() }
    }
}
