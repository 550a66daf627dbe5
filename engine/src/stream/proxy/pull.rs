//! Hands each cell's claim on to the proxies that it would fall back on.

use crate::pack::{CellId, State};
use crate::stream::catalog::Catalog;
use crate::stream::demand::Demands;
use crate::stream::layers::Layers;
use crate::stream::rank::Claim;

/// Strengthens the claims that a selection has left. Only proxies under one that a source reaches are pulled.
pub(in crate::stream) fn pull(demands: &mut Demands, layers: &Layers, catalog: &Catalog) {
    if !demands.iter().any(|demand| demand.is_proxy && demand.reached > State::Unloaded) {
        return;
    }
    let mut puller = Puller { demands, layers, catalog };
    for at in 0..puller.demands.all().len() {
        let demand = &puller.demands.all()[at];
        if let Some(cell) = demand.cell().filter(|_| demand.reached > State::Unloaded) {
            puller.pull_above(cell, demand.claim);
        }
    }
    for at in 0..puller.demands.all().len() {
        let demand = &puller.demands.all()[at];
        if let Some(proxy) = demand.cell().filter(|_| demand.is_proxy && demand.claim.state > State::Unloaded)
        {
            puller.pull_children(proxy, demand.claim.state);
            puller.mark_horizon(proxy);
        }
    }
}

struct Puller<'a> {
    demands: &'a mut Demands,
    layers: &'a Layers,
    catalog: &'a Catalog,
}

impl Puller<'_> {
    fn pull_above(&mut self, cell: CellId, claim: Claim) {
        for proxy in self.catalog.proxies_of(cell) {
            let state = claim.state.min(self.highest_reached(proxy));
            let lifted = Claim { state, rank: claim.rank.lifted(), turn: claim.turn.lifted() };
            // A claim that a proxy has already is handed on by whoever gave it that.
            if state > State::Unloaded && self.strengthen(proxy, lifted) {
                self.pull_above(proxy, lifted);
            }
        }
    }

    /// A proxy gives way only to all its children at once, so if they are proxies, each wants the others.
    fn pull_children(&mut self, proxy: CellId, limit: State) {
        let children = self.catalog.stands_for(proxy).filter_map(|child| self.demands.cell(child));
        let best =
            children.filter(|child| child.is_proxy).fold(Claim::NONE, |best, child| best.join(child.claim));
        if best.state > State::Unloaded {
            let shared = Claim { state: best.state.min(limit), ..best };
            self.catalog.stands_for(proxy).for_each(|child| _ = self.strengthen(child, shared));
        }
    }

    fn mark_horizon(&mut self, proxy: CellId) {
        if self.catalog.proxies_of(proxy).all(|above| self.highest_reached(above) == State::Unloaded) {
            let claim = &mut self.demands.cell_or_add(proxy, self.layers, self.catalog).claim;
            claim.rank = claim.rank.on_the_horizon();
        }
    }

    /// Returns whether that is a change.
    fn strengthen(&mut self, proxy: CellId, by: Claim) -> bool {
        let claim = &mut self.demands.cell_or_add(proxy, self.layers, self.catalog).claim;
        std::mem::replace(claim, claim.join(by)) != *claim
    }

    /// The highest state that sources ask of a proxy, or of any above it.
    fn highest_reached(&self, proxy: CellId) -> State {
        match self.demands.cell(proxy).map_or(State::Unloaded, |demand| demand.reached) {
            State::Activated => State::Activated,
            own => {
                self.catalog.proxies_of(proxy).map(|above| self.highest_reached(above)).fold(own, State::max)
            }
        }
    }
}
