//! Chooses cells to read before they are wanted, into memory that nothing wants.
//!
//! Their groups are a cache: the host is told nothing of them, and admission never counts them. They are not
//! demands, so they add nothing to a frame in which no forecast has moved and memory is not tight.

use std::cmp::Reverse;

use glam::DVec3;

use super::Supply;
use super::admit::Admission;
use super::catalog::Catalog;
use super::demand::{Demands, EXPECTED};
use super::fetch::{Errand, Pass};
use super::layers::Layers;
use super::residency::Residency;
use super::source::{Forecast, Reach, Sources, Viewpoint};
use crate::pack::{CellId, GroupId, State};

/// The most cells that stay cached once they are no longer foreseen, so that a source that turns back and
/// forth does not read them again.
const STALE_CELLS: usize = 512;

/// A cell that may be wanted soon.
#[derive(Clone, Copy, Debug)]
struct Hunch {
    cell: CellId,
    group: GroupId,
    /// The lowest is the likeliest: the last round that foresaw it, its forecast, and the bits of its squared
    /// distance from that.
    likelihood: (Reverse<u64>, u8, u32),
    cached: bool,
}

#[derive(Debug)]
pub(super) struct Prefetcher {
    /// Where the forecasts were in the last round.
    places: Vec<DVec3>,
    round: u64,
    /// Likeliest first. Those before `fitting` are cached, and those before `fetched` are whole as well.
    hunches: Vec<Hunch>,
    fitting: usize,
    fetched: usize,
    /// How many admissions there had been when `fitting` was counted; `None` if it is to be counted again.
    counted_at: Option<u64>,
}

impl Prefetcher {
    pub(super) fn new() -> Self {
        let (places, hunches) = (Vec::with_capacity(64), Vec::with_capacity(EXPECTED));
        Self { places, round: 0, hunches, fitting: 0, fetched: 0, counted_at: None }
    }

    /// Whether some forecast has come, gone or moved far enough for a new round.
    pub(super) fn is_outdated(&self, sources: &Sources) -> bool {
        let is_near = |(now, &then): (Forecast<'_>, _)| {
            let Viewpoint { position, source, .. } = now.viewpoint;
            // One that is only a little way ahead must not be overtaken.
            let slack = (sources.stride() / 4.0).min(position.distance(source.position) / 2.0);
            position.distance(then) <= slack
        };
        sources.forecasts().count() != self.places.len()
            || !sources.forecasts().zip(&self.places).all(is_near)
    }

    /// Lists the cells that the forecasts reach, ahead of those that earlier rounds have left in the cache.
    pub(super) fn foresee(
        &mut self,
        (sources, layers, demands): (&Sources, &Layers, &Demands),
        residency: &mut Residency,
        catalog: &Catalog,
    ) {
        let is_wanted = |cell| demands.cell(cell).is_some_and(|demand| demand.wanted() > State::Unloaded);
        self.round += 1;
        self.places.clear();
        for forecast in sources.forecasts() {
            self.places.push(forecast.viewpoint.position);
            forecast.viewpoint.for_each_probe(catalog, |probe| {
                probe.for_each_cell(|cell, bounds, reach| {
                    let is_listed = catalog.listing(cell).is_some();
                    let is_new =
                        reach == Reach::Range && is_listed && (forecast.is_lasting || !is_wanted(cell));
                    let is_ready = || matches!(catalog.supply(catalog.group_of(cell)), Supply::Ready);
                    if is_new && catalog.terms(cell, layers).cap > State::Unloaded && is_ready() {
                        let remoteness = (probe.remoteness(bounds) as f32).to_bits();
                        let likelihood = (Reverse(self.round), forecast.order, remoteness);
                        self.hunches.push(Hunch {
                            cell,
                            group: catalog.group_of(cell),
                            likelihood,
                            cached: false,
                        });
                    }
                });
            });
        }
        self.hunches.sort_unstable_by_key(|hunch| hunch.cell);
        self.hunches.dedup_by(|later, first| {
            if later.cell == first.cell {
                (first.likelihood, first.cached) =
                    (first.likelihood.min(later.likelihood), first.cached | later.cached);
            }
            later.cell == first.cell
        });
        self.hunches.sort_unstable_by_key(|hunch| (hunch.likelihood, hunch.cell));

        let (round, mut spare) =
            (self.round, if sources.viewpoints().next().is_some() { STALE_CELLS } else { 0 });
        self.retain(residency, catalog, |hunch, residency| {
            let is_worth_keeping =
                || hunch.cached && residency.is_whole(hunch.group) && !is_wanted(hunch.cell);
            let has_place = |spare: &mut usize| spare.checked_sub(1).map(|left| *spare = left).is_some();
            hunch.likelihood.0.0 == round || is_worth_keeping() && has_place(&mut spare)
        });
    }

    pub(super) fn cached(&self) -> impl Iterator<Item = CellId> {
        self.hunches.iter().filter(|hunch| hunch.cached).map(|hunch| hunch.cell)
    }

    pub(super) fn forget(
        &mut self,
        is_gone: impl Fn(CellId) -> bool,
        residency: &mut Residency,
        catalog: &Catalog,
    ) {
        self.retain(residency, catalog, |hunch, _| !is_gone(hunch.cell));
    }

    /// Has the next pass see again whether each cell is whole.
    pub(super) fn doubt(&mut self) {
        self.fetched = 0;
    }

    /// Caches the likeliest cells that fit beside the admitted ones; or none, unless there is `room`.
    pub(super) fn choose(
        &mut self,
        room: bool,
        admission: &mut Admission,
        residency: &mut Residency,
        catalog: &Catalog,
    ) {
        let all_fit = self.fitting == self.hunches.len() && admission.has_room_for(residency.cache_bytes());
        if room && self.counted_at.is_some_and(|then| all_fit || then == admission.changes) {
            return;
        }
        let groups = self.hunches.iter().map(|hunch| hunch.group);
        self.fitting = if room { admission.count_fitting(groups, catalog) } else { 0 };
        (self.fetched, self.counted_at) = (self.fetched.min(self.fitting), room.then_some(admission.changes));
        for (at, hunch) in self.hunches.iter_mut().enumerate() {
            residency.set_cached(&mut hunch.cached, at < self.fitting, hunch.group, catalog);
        }
    }

    /// Starts the loads of the cached cells, after all that the pass has started.
    pub(super) fn fetch(&mut self, pass: &mut Pass<'_>, catalog: &Catalog) {
        let mut at = self.fetched;
        while at < self.fitting {
            let hunch = &mut self.hunches[at];
            let Ok(is_whole) = pass.fetch(hunch.group, Errand::Prefetch) else {
                // The fault is reported if the cell is ever wanted, and read again.
                pass.residency.set_cached(&mut hunch.cached, false, hunch.group, catalog);
                self.hunches.remove(at);
                self.fitting -= 1;
                continue;
            };
            self.fetched += usize::from(is_whole && self.fetched == at);
            at += 1;
        }
    }

    fn retain(
        &mut self,
        residency: &mut Residency,
        catalog: &Catalog,
        mut keep: impl FnMut(&Hunch, &Residency) -> bool,
    ) {
        self.hunches.retain_mut(|hunch| {
            let (is_kept, was_cached) = (keep(hunch, residency), hunch.cached);
            residency.set_cached(&mut hunch.cached, is_kept && was_cached, hunch.group, catalog);
            is_kept
        });
        (self.fitting, self.fetched, self.counted_at) = (0, 0, None);
    }
}
