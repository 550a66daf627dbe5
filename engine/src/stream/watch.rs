//! Watches: how much of what a source, a region or the whole world needs is there.

use cellstream_jobs::memory::{Handle, Pool, Tag};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::catalog::Catalog;
use super::demand::{Demand, Demands, Stock};
use super::layers::Layers;
use super::proxy::Cut;
use super::source::{Reach, Sources, Viewpoint};
use super::{SourceId, select};
use crate::pack::{Bounds, CellId, Grid, GridId, State};

/// Some cells, each in the state that is needed of it, as far as its layers allow. Every watch includes the
/// cells that are not spatial.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Watch {
    /// Those within a source's range, in its state.
    Source(SourceId),
    /// Those within the range of a source's [destination](crate::World::prepare_source), loaded.
    Destination(SourceId),
    /// Those of actors that touch a box, in this state. A watch loads nothing: some source has to want them.
    Region(Bounds, State),
    /// All that are wanted, the requested roots, and the detail that is on its way.
    World,
}

/// Names a watch of one world, until it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WatchId(Handle<Watch>);

/// How far the cells of a [`Watch`] are, as far as the events taken have told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Those that are in the state needed.
    pub ready: u32,
    /// Those that are on their way there.
    pub pending: u32,
    /// Those that cannot load.
    pub failed: u32,
    /// Those that do not fit the budget, or that no source wants.
    pub left_out: u32,
    /// Those that are not installed.
    pub absent: u32,
}

impl Progress {
    /// Whether all are ready.
    pub fn is_complete(self) -> bool {
        self.pending + self.failed + self.left_out + self.absent == 0
    }

    /// Whether none is pending, so that waiting changes nothing.
    pub fn is_over(self) -> bool {
        self.pending == 0
    }

    /// The share that is no longer pending, from 0 to 1: for a loading bar.
    pub fn fraction(self) -> f32 {
        let over = self.ready + self.failed + self.left_out + self.absent;
        if self.is_over() { 1.0 } else { over as f32 / (over + self.pending) as f32 }
    }
}

/// Measures watches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gauge<'a> {
    pub demands: &'a Demands,
    pub sources: &'a Sources,
    pub layers: &'a Layers,
    pub catalog: &'a Catalog,
    /// Other runtime cells that may be wanted, and are not open yet.
    pub unopened: u32,
    /// The host has changed what is wanted since the last update.
    pub is_outdated: bool,
}

impl Gauge<'_> {
    /// `None` if it names a source or a destination that is not there.
    pub(super) fn measure(self, watch: Watch) -> Option<Progress> {
        let mut progress = Progress { pending: self.unopened, ..Progress::default() };
        match watch {
            Watch::Source(id) => self.count_around(self.sources.viewpoint(id)?, &mut progress),
            Watch::Destination(id) => self.count_around(self.sources.destination(id)?, &mut progress),
            Watch::Region(region, state) => self.count_within(region, state, &mut progress),
            Watch::World => {
                // Detail is worth waiting for, and the world is complete without it.
                let is_on_its_way = |it: &Demand| it.expected() > it.state();
                let counted =
                    self.demands.iter().filter(|demand| !demand.is_detail() || is_on_its_way(demand));
                counted.for_each(|demand| self.count(Some(demand), demand.wanted(), &mut progress));
                // What is wanted is not known yet, so the world must not look complete.
                progress.pending = progress.pending.max(self.is_outdated.into());
            }
        }
        Some(progress)
    }

    fn count_around(self, viewpoint: Viewpoint<'_>, progress: &mut Progress) {
        self.count_placeless(viewpoint.state, progress);
        viewpoint.for_each_probe(self.catalog, |probe| {
            probe.for_each_cell(|cell, _, reach| {
                if reach == Reach::Range {
                    self.count_cell(cell, viewpoint.state, progress);
                }
            });
            if let Some(grid) = probe.runtime_grid() {
                let area = (probe.centre(), DVec2::splat(probe.extent()));
                let is_wanted = |bounds: &Bounds| probe.reach_in_world(bounds) == Some(Reach::Range);
                self.count_unopened(grid, area, is_wanted, viewpoint.state, progress);
            }
        });
    }

    fn count_within(self, region: Bounds, state: State, progress: &mut Progress) {
        self.count_placeless(state, progress);
        let touches = |grid: &Grid, bounds: &Bounds, region: &Bounds| {
            grid.flatten((bounds.min - region.max).max(region.min - bounds.max)).max_element() <= 0.0
        };
        for slot in self.catalog.runtime.open().filter(|_| !region.is_empty()) {
            let grid = slot.grid.map(|grid| &self.catalog.settings.grids[grid.index()]);
            if grid.is_some_and(|grid| touches(grid, &slot.bounds, &region)) {
                self.count_cell(slot.cell, state, progress);
            }
        }
        for (id, grid) in (0..).map(GridId).zip(&self.catalog.settings.grids) {
            if !(region.is_empty() || grid.client_only && self.catalog.is_server) {
                let near = region.clamped(1e18);
                let area = (near.centre(), near.size().xz() / 2.0);
                self.count_unopened(id, area, |bounds| touches(grid, bounds, &region), state, progress);
            }
        }
        for mount in self.catalog.staying().filter(|_| !region.is_empty()) {
            // No cell is this far out, and infinities would make the middle of the box NaN.
            let region = region.clamped(1e18).transformed(&mount.to_pack);
            let grids = (0..).map(GridId).zip(&mount.settings().grids);
            for (id, grid) in
                grids.filter(|(_, it)| !(it.is_proxy() || it.client_only && self.catalog.is_server))
            {
                let radius = grid.flatten(region.size()).length() / 2.0;
                mount.shelf.provider.for_each_near(id, region.centre(), radius, &mut |cell, bounds| {
                    if touches(grid, bounds, &region) {
                        self.count_cell(mount.cell_id(cell), state, progress);
                    }
                });
            }
        }
    }

    /// Counts the generated tiles that have no cell yet. All those past the limit count as one.
    fn count_unopened(
        self,
        grid: GridId,
        (centre, reach): (DVec3, DVec2),
        is_watched: impl Fn(&Bounds) -> bool,
        state: State,
        progress: &mut Progress,
    ) {
        for plane in self.catalog.runtime.planes.iter().filter(|plane| plane.grid() == grid) {
            let cap = self.layers.terms(plane.tiling.terms().1, self.catalog.settings.layer_logic).cap;
            let tiles = plane.unopened(centre, reach).filter(&is_watched).count();
            for _ in 0..tiles + usize::from(plane.is_past_the_limit(reach)) {
                self.count(None, state.min(cap), progress);
            }
        }
    }

    fn count_placeless(self, state: State, progress: &mut Progress) {
        select::placeless(self.catalog).for_each(|cell| self.count_cell(cell, state, progress));
    }

    fn count_cell(self, cell: CellId, state: State, progress: &mut Progress) {
        self.count(self.demands.cell(cell), state.min(self.catalog.terms(cell, self.layers).cap), progress);
    }

    fn count(self, demand: Option<&Demand>, needed: State, progress: &mut Progress) {
        let is_there = |demand: &Demand| {
            // A proxy that finer cells replace is as far as it will get.
            let cut = Cut { demands: self.demands, catalog: self.catalog };
            let is_spare = || demand.is_proxy && demand.cell().is_some_and(|cell| !cut.shows(cell));
            let is_backed = || demand.shown || demand.cell().is_none_or(|cell| cut.has_fallbacks(cell));
            (demand.state() >= needed || demand.state() == State::Loaded && is_spare()) && is_backed()
        };
        *match demand {
            _ if needed == State::Unloaded => return,
            Some(demand) if demand.target() >= needed && is_there(demand) => &mut progress.ready,
            Some(Demand { failure: Some(_), .. }) => &mut progress.failed,
            Some(Demand { stock: Stock::Absent, .. }) => &mut progress.absent,
            Some(demand) if demand.expected() >= needed => &mut progress.pending,
            _ if self.is_outdated => &mut progress.pending,
            _ => &mut progress.left_out,
        } += 1;
    }
}

/// The watches that are to raise an event.
#[derive(Debug)]
pub(crate) struct Watches {
    live: Pool<Watch>,
    /// Those that have not been measured since the world last changed.
    due: Vec<Handle<Watch>>,
}

impl Watches {
    pub(super) fn new() -> Self {
        Self { live: Pool::with_capacity(Tag::new("watches"), 16), due: Vec::with_capacity(16) }
    }

    pub(crate) fn add(&mut self, watch: Watch) -> WatchId {
        WatchId(*self.due.push_mut(self.live.insert(watch)))
    }

    pub(crate) fn remove(&mut self, id: WatchId) -> bool {
        self.live.remove(id.0).is_some()
    }

    pub(super) fn make_due(&mut self) {
        self.due.clear();
        self.due.extend(self.live.iter().map(|(handle, _)| handle));
    }

    pub(super) fn are_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Ends a watch that is over. One whose source or destination is gone ends without a word.
    pub(super) fn take_ended(&mut self, gauge: Gauge<'_>) -> Option<(WatchId, Progress)> {
        while let Some(handle) = self.due.pop() {
            let progress = self.live.get(handle).and_then(|&watch| gauge.measure(watch));
            if progress.is_none_or(Progress::is_over) {
                self.live.remove(handle);
            }
            if let Some(progress) = progress.filter(|progress| progress.is_over()) {
                return Some((WatchId(handle), progress));
            }
        }
        None
    }
}
