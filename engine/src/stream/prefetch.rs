//! Chooses cells to read before they are wanted, into memory that nothing wants.
//!
//! Their groups are a cache: the host is told nothing of them, and admission never counts them.

use std::cmp::Reverse;

use glam::DVec3;

use super::admit::Admission;
use super::catalog::Catalog;
use super::demand::{Demands, EXPECTED, Key};
use super::layers::Layers;
use super::residency::Residency;
use super::source::{Reach, Sources};
use crate::pack::State;

/// The most cells that stay cached once they are no longer foreseen, so that a source that turns back and
/// forth does not read them again.
const STALE_CELLS: usize = 512;

/// How likely a cell is to be wanted soon. The lowest is the likeliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hunch {
    /// The last round in which it was foreseen.
    round: Reverse<u64>,
    forecast: u8,
    /// The bits of a squared distance, which order as it does.
    remoteness: u32,
}

#[derive(Debug)]
pub(super) struct Prefetcher {
    /// Where the forecasts were in the last round.
    places: Vec<DVec3>,
    round: u64,
    /// The round and the admitted bytes for which the cache was last chosen; `None` if it was emptied.
    chosen_for: Option<(u64, usize)>,
    /// What is cached, likeliest first.
    order: Vec<(Hunch, Key)>,
}

impl Prefetcher {
    pub(super) fn new() -> Self {
        Self {
            places: Vec::with_capacity(64),
            round: 0,
            chosen_for: None,
            order: Vec::with_capacity(EXPECTED),
        }
    }

    /// Starts a new round if a forecast has moved, or if `anew`. Returns whether it did.
    pub(super) fn foresee(
        &mut self,
        anew: bool,
        demands: &mut Demands,
        (sources, layers): (&Sources, &Layers),
        catalog: &Catalog,
    ) -> bool {
        let places = || sources.forecasts().map(|(_, viewpoint)| viewpoint.position);
        let is_near = |(now, &then): (DVec3, _)| now.distance_squared(then) <= sources.slack().powi(2);
        if !anew && places().count() == self.places.len() && places().zip(&self.places).all(is_near) {
            return false;
        }
        self.places.clear();
        self.places.extend(places());
        self.round += 1;
        if sources.viewpoints().next().is_none() {
            demands.iter_mut().for_each(|demand| demand.hunch = None);
        }
        for (forecast, viewpoint) in sources.forecasts() {
            viewpoint.for_each_probe(catalog, |probe| {
                probe.for_each_cell(|cell, bounds, reach| {
                    if reach == Reach::Range {
                        let remoteness = (probe.remoteness(bounds) as f32).to_bits();
                        let new = Hunch { round: Reverse(self.round), forecast, remoteness };
                        let hunch = &mut demands.cell_or_add(cell, layers, catalog).hunch;
                        *hunch = Some(hunch.map_or(new, |old| old.min(new)));
                    }
                });
            });
        }
        true
    }

    /// The cached cells, likeliest first.
    pub(super) fn chosen(&self) -> impl Iterator<Item = Key> {
        self.order.iter().map(|&(_, key)| key)
    }

    /// Caches the likeliest cells that fit beside the admitted ones; or none, unless there is `room`.
    pub(super) fn choose(
        &mut self,
        room: bool,
        demands: &mut Demands,
        (admission, residency): (&mut Admission, &mut Residency),
        catalog: &Catalog,
    ) {
        let basis = room.then_some((self.round, admission.bytes()));
        if room && self.chosen_for == basis {
            return;
        }
        self.chosen_for = basis;
        let is_stale = |hunch: Hunch| hunch.round.0 < self.round;
        for demand in demands.iter_mut() {
            let is_kept = demand.cached && !demand.admitted && residency.is_whole(demand.group);
            demand.hunch.take_if(|&mut hunch| is_stale(hunch) && !is_kept);
        }
        demands.sort_into(&mut self.order, |it| it.hunch.filter(|_| room && it.terms.cap > State::Unloaded));
        self.order.truncate(self.order.partition_point(|&(hunch, _)| !is_stale(hunch)) + STALE_CELLS);
        let fitting = admission.count_fitting(self.order.iter().map(|&(_, key)| demands[key].group), catalog);

        self.order.truncate(fitting);
        let last = self.order.last().copied();
        for demand in demands.iter_mut() {
            let place =
                demand.hunch.filter(|_| demand.terms.cap > State::Unloaded).map(|it| (it, demand.key));
            residency.set_cached(demand, place.is_some() && place <= last, catalog);
            demand.hunch.take_if(|&mut hunch| is_stale(hunch) && !demand.cached);
        }
    }
}
