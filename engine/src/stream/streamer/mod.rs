//! Runs the steps of streaming in order, once a frame, and answers for what is resident.

use std::io;
use std::mem::take;
use std::time::Duration;

use cellstream_io::{Backend, BackendKind, Heap, Reader, ReaderOptions};
use cellstream_jobs::Scheduler;

use super::admit::Admission;
use super::demand::{Demand, Demands, EXPECTED, Key, Rank, Stage};
use super::fetch::Fetcher;
use super::layers::Layers;
use super::loader::Loader;
use super::residency::Residency;
use super::source::Sources;
use super::transitions::Transitions;
use super::{ASSETS, Asset, CELLS, Cause, Event, Failure, Provider, SharedAssets, Subject, select};
use crate::pack::{AssetId, CellColumns, CellId, PackError, RootId, State};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub budget: usize,
    pub backend: Backend,
    pub batch: u32,
}

/// Memory use and running totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The memory budget, in bytes.
    pub budget: usize,
    /// All that is charged to it: groups that are resident, loading or pinned.
    pub resident_bytes: usize,
    /// The highest that `resident_bytes` has been.
    pub peak_bytes: usize,
    /// What is wanted and kept out, by the budget or by the host's pins.
    pub shortfall_bytes: usize,
    /// How many times a cell has finished loading.
    pub cell_loads: u64,
    /// Requests to the disk, after coalescing.
    pub reads: u64,
    /// Their bytes.
    pub bytes_read: u64,
    /// Bytes slid within the heap to make room.
    pub bytes_moved: u64,
}

#[derive(Debug)]
pub(crate) struct Streamer {
    pub(crate) provider: Box<dyn Provider>,
    pub(crate) sources: Sources,
    pub(crate) layers: Layers,
    demands: Demands,
    admission: Admission,
    fetcher: Fetcher,
    residency: Residency,
    transitions: Transitions,
    fetching: Vec<(Rank, Key)>,
    /// The host has asked for something, or has been told of something, since the last plan.
    stirred: bool,
    /// A load is waiting for memory, so the next frame must try again.
    starved: bool,
    /// The footprint of the admitted groups that only the host's pins keep out.
    pinned_out: usize,
    settled: bool,
    requests: u64,
    cell_loads: u64,
}

impl Streamer {
    pub(crate) fn new(provider: Box<dyn Provider>, jobs: &Scheduler, options: Options) -> io::Result<Self> {
        let (counts, settings, files) = (provider.counts(), provider.settings(), provider.files());
        let mut reading = ReaderOptions::default();
        (reading.backend, reading.expected_reads) = (options.backend, EXPECTED);
        let loader = Loader::new(Reader::new(jobs, files.clone(), &reading)?, settings, counts.groups);
        let (layers, mut demands) = (Layers::new(settings), Demands::new(counts));
        select::add_placeless(&mut demands, &layers, &*provider);
        Ok(Self {
            sources: Sources::new(&settings.grids),
            layers,
            demands,
            admission: Admission::new(options.budget, counts.groups),
            fetcher: Fetcher::new(loader, files, counts.groups),
            residency: Residency::new(options.budget, &*provider)?,
            transitions: Transitions::new(options.batch),
            fetching: Vec::with_capacity(EXPECTED),
            stirred: true,
            starved: false,
            pinned_out: 0,
            settled: false,
            requests: 0,
            cell_loads: 0,
            provider,
        })
    }

    pub(crate) fn update(&mut self, elapsed: Duration) {
        let provider = &*self.provider;
        self.residency.reclaim();
        let mut replan = self.fetcher.collect(elapsed, &mut self.residency, provider) | self.starved;
        if take(&mut self.layers.changed) {
            select::apply_layers(&mut self.demands, &self.layers, provider);
            self.stirred = true;
        }
        if take(&mut self.sources.changed) | self.stirred {
            let asked_anew = select::select(&mut self.demands, &self.sources, &self.layers, provider);
            // Ranks matter only to those who wait for the disk, for memory or for their events.
            replan |= asked_anew || !self.settled || self.admission.shortfall() > 0;
        }
        if take(&mut self.stirred) | replan {
            self.plan();
        }
    }

    fn plan(&mut self) {
        self.admission.run(&mut self.demands, &*self.provider, &mut self.transitions.failures);
        self.hold_admitted();
        self.demands.sweep();
        let blocked = self.fetch();
        self.transitions.plan(&self.demands, &mut self.residency);

        let quiet =
            self.fetcher.loader.is_idle() && self.transitions.is_empty() && !self.residency.has_orphans();
        self.settled = quiet && !self.stirred && (self.fetching.is_empty() || blocked);
        let heap = self.residency.heap.stats();
        self.pinned_out =
            if quiet && blocked { self.residency.held.bytes() - (heap.used - heap.lingering) } else { 0 };
    }

    /// Holds the groups of what is admitted. What the host has not seen yet lets go at once when it is not.
    fn hold_admitted(&mut self) {
        for demand in self.demands.iter_mut() {
            match (demand.admitted, demand.stage) {
                (true, Stage::Idle) => {
                    demand.stage = Stage::Fetching;
                    self.residency.held.add(demand.group, &*self.provider);
                }
                (false, Stage::Fetching | Stage::Fetched) => {
                    demand.stage = Stage::Idle;
                    self.residency.release(demand.group, &*self.provider);
                }
                _ => {}
            }
        }
    }

    /// Returns whether a load is blocked for want of memory.
    fn fetch(&mut self) -> bool {
        let (provider, residency) = (&*self.provider, &mut self.residency);
        self.demands.sort_into(&mut self.fetching, |demand| demand.stage == Stage::Fetching);
        let mut pass = self.fetcher.begin_pass();
        for (priority, &(_, key)) in (0..).zip(&self.fetching) {
            let demand = &mut self.demands[key];
            let tag = if matches!(demand.subject, Subject::Cell(_)) { CELLS } else { ASSETS };
            let fetched = self.fetcher.fetch(demand.group, tag, priority, &mut pass, residency, provider);
            let outcome = match (fetched, demand.subject) {
                (Ok(false), _) => continue,
                (Ok(true), Subject::Root(_)) => Ok(0),
                (Ok(true), Subject::Cell(_)) => {
                    self.cell_loads += 1;
                    let cell = residency.group(demand.group).expect("a whole group is ready").cell();
                    let damaged = PackError::damaged(self.fetcher.file(&provider.group(demand.group)));
                    cell.map(|cell| cell.ids.len() as u32).map_err(|cause| damaged(cause).into())
                }
                (Err(error), _) => Err(error),
            };
            match outcome {
                Ok(actors) => (demand.stage, demand.actors) = (Stage::Fetched, actors),
                Err(error) => {
                    self.transitions.failures.push_back(demand.fail(Cause::Pack(error), provider));
                    self.stirred = true;
                }
            }
        }
        self.fetcher.end_pass(residency);
        self.starved = pass.starved;
        pass.blocked
    }

    pub(crate) fn next_event(&mut self) -> Option<Event> {
        self.stirred |= !self.transitions.is_empty() || self.residency.has_orphans();
        self.transitions.next(&mut self.demands, &mut self.residency, &*self.provider)
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.settled && !(self.stirred || self.sources.changed || self.layers.changed)
    }

    pub(crate) fn is_loading(&self) -> bool {
        !self.fetcher.loader.is_idle()
    }

    pub(crate) fn request(&mut self, root: RootId) {
        let demand = self.demands.root_or_add(root, &*self.provider);
        if demand.requests == 0 {
            demand.rank = Rank::Requested(self.requests);
        }
        (demand.requests, demand.failure) = (demand.requests.saturating_add(1), None);
        (self.requests, self.stirred) = (self.requests + 1, true);
    }

    /// Returns whether there was a request to release.
    pub(crate) fn release(&mut self, root: RootId) -> bool {
        let requests = &mut self.demands.root_or_add(root, &*self.provider).requests;
        self.stirred = true;
        std::mem::replace(requests, requests.saturating_sub(1)) > 0
    }

    pub(crate) fn retry_failures(&mut self) {
        self.demands.iter_mut().for_each(|demand| demand.failure = None);
        self.stirred = true;
    }

    pub(crate) fn hold_activation(&mut self, cell: CellId, held: bool) {
        if let Some(demand) = self.demands.cell_mut(cell).filter(|demand| demand.arrived > 0) {
            (demand.activation_held, self.stirred) = (held, true);
        }
    }

    pub(crate) fn cell_state(&self, cell: CellId) -> State {
        self.demands.cell(cell).map_or(State::Unloaded, Demand::state)
    }

    pub(crate) fn root_state(&self, root: RootId) -> State {
        self.demands.root(root).map_or(State::Unloaded, Demand::state)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (CellId, State)> {
        self.demands.iter().filter_map(|demand| match (demand.subject, demand.state()) {
            (Subject::Cell(cell), state) if state > State::Unloaded => Some((cell, state)),
            _ => None,
        })
    }

    /// The columns of a cell that has begun to arrive and has not finished leaving.
    pub(crate) fn columns(&self, cell: CellId) -> Option<CellColumns<'_>> {
        let demand = self.demands.cell(cell).filter(|demand| demand.stage == Stage::Present)?;
        self.residency.group(demand.group)?.cell().ok()
    }

    pub(crate) fn asset(&self, id: AssetId) -> Option<Asset<'_>> {
        Asset::find(&self.residency, id)
    }

    pub(crate) fn assets(&self) -> impl Iterator<Item = Asset<'_>> {
        self.residency.announced().filter_map(|id| self.asset(id))
    }

    pub(crate) fn shared_assets(&self) -> SharedAssets {
        self.residency.shared()
    }

    pub(crate) fn heap(&self) -> &Heap {
        &self.residency.heap
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.demands.iter().filter_map(|demand| demand.failure.as_ref())
    }

    pub(crate) fn backend(&self) -> (BackendKind, Option<&io::Error>) {
        (self.fetcher.loader.reader.backend(), self.fetcher.loader.reader.fallback())
    }

    pub(crate) fn shortfall(&self) -> usize {
        self.admission.shortfall() + self.pinned_out
    }

    pub(crate) fn stats(&self) -> Stats {
        let (heap, reads) = (self.residency.heap.stats(), self.fetcher.loader.reader.stats());
        Stats {
            budget: heap.budget,
            resident_bytes: heap.used,
            peak_bytes: heap.peak,
            shortfall_bytes: self.shortfall(),
            cell_loads: self.cell_loads,
            reads: reads.reads,
            bytes_read: reads.bytes,
            bytes_moved: heap.moved,
        }
    }
}
