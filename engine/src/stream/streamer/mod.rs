//! Runs the steps of streaming in order, once a frame.

mod debug;
mod device;
mod explain;
mod ground;
mod mounting;
#[cfg(feature = "record")]
mod recording;
mod reloading;
mod requests;
mod resident;
mod runtime;
mod tiles;

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use cellstream_io::{Backend, Reader, ReaderOptions, Room};
use cellstream_jobs::Scheduler;
pub use debug::{Colouring, Line};
pub use device::UploadError;
pub use explain::Reason;
pub(crate) use ground::HeldCell;
pub use requests::RequestError;
pub use resident::Stats;
use tiles::Tiler;
#[cfg(feature = "record")]
pub(crate) use {debug::Standing, recording::Sector};

use super::admit::Admission;
use super::catalog::{Catalog, Cost, Revision};
use super::demand::{Demand, Demands, EXPECTED, Order, Stage};
use super::detail::Details;
use super::fetch::{Errand, Fetcher};
use super::lag::LagReport;
use super::layers::Layers;
use super::loader::Loader;
use super::prefetch::Prefetcher;
use super::residency::Residency;
use super::source::Sources;
use super::transitions::Transitions;
use super::watch::{Gauge, Watches};
use super::{Cause, Change, Lag, MountError, Progress, Provider, Watch, proxy, select, supply};
use crate::pack::{CellId, GroupId, PackError, State};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub budget: Cost,
    /// The names of the classes that are left out.
    pub without: Vec<String>,
    pub backend: Backend,
    pub batch: u32,
    pub is_server: bool,
}

#[derive(Debug)]
pub(crate) struct Streamer {
    pub(crate) catalog: Catalog,
    pub(crate) sources: Sources,
    pub(crate) layers: Layers,
    pub(crate) watches: Watches,
    demands: Demands,
    details: Details,
    admission: Admission,
    prefetcher: Prefetcher,
    fetcher: Fetcher,
    residency: Residency,
    transitions: Transitions,
    fetching: Order,
    /// The runtime cells whose content is wanted, and those that are leaving to have it forgotten.
    asked: Order,
    stale: Vec<CellId>,
    tiler: Tiler,
    /// Scratch.
    homes: Vec<GroupId>,
    /// The version that a reload is clearing the way for.
    revision: Option<Revision>,
    /// That reload is to keep nothing.
    is_device_lost: bool,
    /// Since the last plan: the host has changed what it wants, other than through sources and layers; and it
    /// has been told of something, or something has failed.
    outdated: bool,
    stirred: bool,
    /// A load is waiting for memory, so the next frame must try again.
    starved: bool,
    /// Something that is wanted is waiting for its provider, so the next frame must ask again.
    awaiting: bool,
    /// Pins leave no gap for a load, so nothing is cached until none is waiting.
    cramped: bool,
    /// The footprint of the admitted groups that only the host's pins keep out.
    pinned_out: usize,
    settled: bool,
    lag: LagReport,
    unopened: u32,
    requests: u64,
    cell_loads: u64,
}

impl Streamer {
    pub(crate) fn new(
        provider: Arc<dyn Provider>,
        jobs: &Scheduler,
        options: Options,
    ) -> Result<Self, MountError> {
        let residency = Residency::new(options.budget.memory, &*provider)?;
        let catalog = Catalog::new(provider, options.is_server, options.without)?;
        let mut reading = ReaderOptions::default();
        (reading.backend, reading.expected_reads) = (options.backend, EXPECTED);
        let mut streamer = Self {
            sources: Sources::new(&catalog.settings),
            layers: Layers::default(),
            watches: Watches::new(),
            demands: Demands::new(),
            details: Details::default(),
            admission: Admission::new(options.budget),
            prefetcher: Prefetcher::new(),
            fetcher: Fetcher::new(Loader::new(Reader::new(jobs, Vec::new(), &reading)?)),
            residency,
            transitions: Transitions::new(options.batch),
            fetching: Vec::with_capacity(EXPECTED),
            asked: Vec::new(),
            stale: Vec::new(),
            tiler: Tiler::default(),
            homes: Vec::new(),
            revision: None,
            is_device_lost: false,
            outdated: true,
            stirred: false,
            starved: false,
            awaiting: false,
            cramped: false,
            pinned_out: 0,
            settled: false,
            lag: LagReport::default(),
            unopened: 0,
            requests: 0,
            cell_loads: 0,
            catalog,
        };
        streamer.take_in(None);
        Ok(streamer)
    }

    pub(crate) fn update(&mut self, elapsed: Duration) {
        self.lag.end_frame(&self.demands);
        self.residency.reclaim();
        self.thin();
        self.forget_stale();
        self.place_tiles();
        let Self { demands, sources, layers, catalog, .. } = self;
        let mut replan =
            self.fetcher.collect(elapsed, &mut self.residency, catalog) | self.starved | self.awaiting;
        let layers_changed = take(&mut layers.changed);
        if layers_changed {
            select::apply_layers(demands, layers, catalog);
        }
        let reshaped = take(&mut sources.replaced) | layers_changed;
        let anew = take(&mut self.outdated) | reshaped;
        if take(&mut sources.changed) | anew {
            let asked_anew = select::select(demands, sources, layers, catalog);
            proxy::pull(demands, layers, catalog);
            // Ranks matter only to those who wait for the disk, for memory or for their events.
            replan |= anew || asked_anew || !self.settled || self.admission.shortfall() > 0;
            if reshaped || self.prefetcher.is_outdated(sources) {
                self.prefetcher.foresee((sources, layers, demands), &mut self.residency, catalog);
                replan = true;
            }
            self.watches.make_due();
        }
        replan |= take(&mut self.stirred);
        let has_details = catalog.has_details();
        if has_details && replan {
            runtime::survey(demands, &self.residency, catalog);
        }
        if anew || has_details && (take(&mut sources.glanced) || replan && self.details.is_outdated(demands))
        {
            replan |= self.details.select(demands, sources, &self.residency, catalog);
        }
        if replan {
            self.plan(has_details);
        }
        self.order_tiles();
    }

    /// Notes how many runtime cells that may be wanted have yet to be opened, so that no watch ends without them.
    pub(crate) fn set_unopened(&mut self, cells: usize) {
        if std::mem::replace(&mut self.unopened, cells as u32) != cells as u32 {
            self.watches.make_due();
        }
    }

    fn plan(&mut self, has_details: bool) {
        let Self { demands, catalog, admission, residency, .. } = self;
        self.awaiting = supply::take_stock(demands, &mut self.fetching, catalog, &mut self.transitions);
        admission.run(demands, catalog, &mut self.transitions.failures);
        hold_admitted(demands, residency, catalog);
        let room = !self.cramped && !admission.is_short;
        self.prefetcher.choose(room, admission, residency, catalog);
        demands.sweep();
        self.stirred |= has_details && self.details.is_outdated(demands);
        let blocked = self.fetch();
        self.list_asked();
        self.transitions.plan(&self.demands, &mut self.residency, &self.catalog);
        self.lag.is_due = true;

        let quiet =
            self.fetcher.loader.is_idle() && self.transitions.is_empty() && !self.residency.has_orphans();
        let is_stuck = quiet && blocked;
        self.pinned_out = if is_stuck && self.cramped { self.residency.missing_bytes() } else { 0 };
        let cramped = is_stuck || self.cramped && !self.fetching.is_empty();
        self.stirred |= std::mem::replace(&mut self.cramped, cramped) != cramped;
        let settled = quiet && !(self.stirred || self.awaiting) && (self.fetching.is_empty() || blocked);
        // A load that pins block is planned in every frame, and that is no change.
        if !(std::mem::replace(&mut self.settled, settled) && settled) {
            self.watches.make_due();
        }
    }

    /// Returns whether a load is blocked for want of memory.
    fn fetch(&mut self) -> bool {
        let Self { demands, catalog, residency, .. } = self;
        demands.sort_into(&mut self.fetching, |it| (it.stage == Stage::Fetching).then_some(it.claim.turn));
        let mut pass = self.fetcher.begin_pass(residency, catalog);
        for &(_, key) in &self.fetching {
            let demand = &mut demands[key];
            let errand = if demand.cell().is_some() { Errand::Cell } else { Errand::Root };
            let outcome = match pass.fetch(demand.group, errand) {
                Ok(false) => continue,
                Ok(true) if errand == Errand::Root => Ok(0),
                Ok(true) => {
                    self.cell_loads += 1;
                    let cell = pass.residency.group(demand.group).expect("a whole group is ready").cell();
                    let damaged = PackError::damaged(catalog.path(demand.group));
                    cell.map(|cell| cell.ids.len() as u32).map_err(|cause| damaged(cause).into())
                }
                Err(error) => Err(error),
            };
            match outcome {
                Ok(actors) => (demand.stage, demand.actors) = (Stage::Fetched, actors),
                Err(error) => {
                    self.transitions.failures.push_back(demand.fail(Cause::Pack(error), catalog));
                    self.stirred = true;
                }
            }
        }
        self.prefetcher.fetch(&mut pass, catalog);
        let room = pass.end();
        self.starved = room.is_some();
        room == Some(Room::Blocked)
    }

    pub(crate) fn next_change(&mut self) -> Option<Change> {
        if let Some((layer, state)) = self.layers.take_news() {
            return Some(Change::LayerChanged(layer, state));
        }
        if let Some(lag) = self.lag.take_news() {
            return Some(Change::Lag(lag));
        }
        let Self { demands, sources, layers, catalog, .. } = self;
        let is_outdated = self.outdated || sources.changed || layers.changed;
        if let Some((id, progress)) = self.watches.take_ended(Gauge {
            demands,
            sources,
            layers,
            catalog,
            unopened: self.unopened,
            is_outdated,
        }) {
            return Some(Change::Watched(id, progress));
        }
        self.stirred |= !self.transitions.is_empty() || self.residency.has_orphans();
        self.transitions
            .next(demands, &mut self.residency, catalog)
            .or_else(|| if self.revision.is_some() { self.next_reloaded() } else { self.next_unmounted() })
            .or_else(|| {
                self.lag.end_frame(&self.demands);
                self.lag.take_news().map(Change::Lag)
            })
    }

    pub(crate) fn is_settled(&self) -> bool {
        let has_news =
            || self.layers.has_news() || self.watches.are_due() || self.lag.has_news(&self.demands);
        let is_changing = || self.revision.is_some() || !self.stale.is_empty() || self.is_unmounting();
        self.settled && !(self.stirred || self.is_outdated() || has_news() || is_changing())
    }

    fn is_outdated(&self) -> bool {
        self.outdated || self.sources.changed || self.layers.changed
    }

    pub(crate) fn is_loading(&self) -> bool {
        self.awaiting || !self.asked.is_empty() || !self.fetcher.loader.is_idle()
    }

    pub(crate) fn lag(&self) -> Lag {
        Lag::of(&self.demands)
    }

    pub(crate) fn progress(&self, watch: Watch) -> Option<Progress> {
        let Self { demands, sources, layers, catalog, .. } = self;
        Gauge { demands, sources, layers, catalog, unopened: self.unopened, is_outdated: self.is_outdated() }
            .measure(watch)
    }

    pub(crate) fn retry_failures(&mut self) {
        self.demands.iter_mut().for_each(|demand| demand.failure = None);
        self.outdated = true;
    }

    /// Whether some cell that only its layers keep hidden has yet to arrive, or is held by the host.
    pub(crate) fn is_preloading(&self) -> bool {
        let is_kept_hidden =
            |it: &&Demand| it.terms.cap == State::Loaded && it.claim.state == State::Activated;
        let is_late =
            |it: &Demand| it.expected() > it.state() || it.admitted && it.activation_held && !it.shown;
        self.demands.iter().filter(is_kept_hidden).any(is_late)
    }

    /// Has one swap show and hide all that the layers have just changed. An update must follow before any event.
    pub(crate) fn swap_together(&mut self) {
        self.transitions.are_together = true;
    }

    pub(crate) fn hold_activation(&mut self, cell: CellId, held: bool) {
        if let Some(demand) = self.demands.cell_mut(cell).filter(|demand| demand.arrived > 0) {
            (demand.activation_held, self.stirred) = (held, true);
        }
    }
}

/// Holds the groups of what is admitted. What the host has not seen yet lets go at once when it is not.
fn hold_admitted(demands: &mut Demands, residency: &mut Residency, catalog: &Catalog) {
    for demand in demands.iter_mut() {
        match (demand.admitted, demand.stage) {
            (true, Stage::Idle) => {
                demand.stage = Stage::Fetching;
                residency.hold(demand.group, catalog);
            }
            (false, Stage::Fetching | Stage::Fetched) => {
                demand.stage = Stage::Idle;
                residency.release(demand.group, catalog);
            }
            _ => {}
        }
    }
}
