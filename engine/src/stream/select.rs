//! Works out which cells and roots are wanted, in which state, and in which order.

use super::Lag;
use super::catalog::Catalog;
use super::demand::{Demand, Demands};
use super::layers::Layers;
use super::rank::{Band, Claim, Rank};
use super::source::{Probe, Reach, Sources, Viewpoint};
use crate::pack::{Bounds, CellId, State};

/// The cells that are asked for wherever the sources are.
pub(super) fn placeless(catalog: &Catalog) -> impl Iterator<Item = CellId> {
    let listed = catalog.staying().flat_map(move |mount| {
        let is_left_out = move |&cell: &CellId| catalog.is_server && mount.own_cell(cell).client_only;
        mount.shelf.placeless.iter().map(|&own| mount.cell_id(own)).filter(move |cell| !is_left_out(cell))
    });
    listed.chain(catalog.runtime.open().filter(|slot| slot.grid.is_none()).map(|slot| slot.cell))
}

/// Sets each cell's terms anew, after a layer has changed.
pub(super) fn apply_layers(demands: &mut Demands, layers: &Layers, catalog: &Catalog) {
    for demand in demands.iter_mut() {
        if let Some(cell) = demand.cell() {
            demand.terms = catalog.terms(cell, layers);
        }
    }
}

/// Sets what sources and requests ask of each demand. Returns whether any is asked for another state.
pub(super) fn select(demands: &mut Demands, sources: &Sources, layers: &Layers, catalog: &Catalog) -> bool {
    let changed = select_once(demands, sources, layers, catalog);
    // A margin ranks only a cell that is wanted already, so it may have missed one that a later source wants.
    if changed && sources.viewpoints().nth(1).is_some() {
        select_once(demands, sources, layers, catalog);
    }
    changed
}

fn select_once(demands: &mut Demands, sources: &Sources, layers: &Layers, catalog: &Catalog) -> bool {
    demands.iter_mut().for_each(|demand| demand.lag = Lag::None);
    for viewpoint in sources.viewpoints() {
        viewpoint.for_each_probe(catalog, |probe| {
            probe.for_each_cell(|cell, bounds, reach| match reach {
                Reach::Range => ask(
                    demands.cell_or_add(cell, layers, catalog),
                    &viewpoint,
                    viewpoint.state,
                    probe,
                    bounds,
                ),
                Reach::Margin => {
                    if let Some(demand) =
                        demands.cell_mut(cell).filter(|demand| demand.reached > State::Unloaded)
                    {
                        ask(demand, &viewpoint, viewpoint.state.min(demand.reached), probe, bounds);
                    }
                }
            });
        });
    }
    let mut changed = false;
    for demand in demands.iter_mut().filter(|demand| !demand.is_detail()) {
        let asked = std::mem::replace(&mut demand.reaching, Claim::NONE);
        demand.claim = if demand.claim.rank == Rank::PLACELESS {
            demand.lag = if demand.terms.blocking { Lag::Blocking } else { Lag::Slow };
            demand.claim
        } else if demand.requests > 0 {
            Claim::new(State::Loaded, demand.claim.rank)
        } else {
            asked
        };
        changed |= std::mem::replace(&mut demand.reached, demand.claim.state) != demand.reached;
    }
    changed
}

#[inline]
fn ask(demand: &mut Demand, viewpoint: &Viewpoint<'_>, state: State, probe: &Probe<'_>, bounds: &Bounds) {
    let coverage = &viewpoint.source.coverage;
    let priorities = [coverage.priority, probe.grid.priority.saturating_add(demand.terms.priority)];
    let remoteness = probe.remoteness(bounds);
    let band = if remoteness == 0.0 { Band::Underfoot } else { Band::Around };
    let mut claim = Claim::new(state, Rank::reached(priorities, band, remoteness));
    if demand.shown {
        claim.turn = Rank::UNWANTED;
    } else {
        claim.turn = Rank::reached(priorities, Band::Around, probe.time_to(bounds));
        if state == State::Activated && !demand.is_proxy {
            let blocks = coverage.blocking || probe.grid.blocking || demand.terms.blocking;
            demand.lag = demand.lag.max(Lag::at(probe.distance(bounds), probe.extent(), blocks));
        }
    }
    demand.reaching = demand.reaching.join(claim);
}
