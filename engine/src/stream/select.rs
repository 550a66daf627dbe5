//! Works out which cells and roots are wanted, in which state, and in which order.

use std::cmp::Reverse;

use super::demand::{Demand, Demands, Rank};
use super::layers::Layers;
use super::source::{Placed, Reach, Sources};
use super::{Provider, Subject};
use crate::pack::{CellId, Grid, GridId, State};

/// Adds the cells that are asked for wherever the sources are.
pub(super) fn add_placeless(demands: &mut Demands, layers: &Layers, provider: &dyn Provider) {
    for cell in provider.placeless_cells() {
        add(demands, cell, layers, provider).rank = Rank::Placeless;
    }
}

/// Caps each cell anew, after a layer has changed.
pub(super) fn apply_layers(demands: &mut Demands, layers: &Layers, provider: &dyn Provider) {
    for demand in demands.iter_mut() {
        if let Subject::Cell(cell) = demand.subject {
            demand.cap = layers.cap(provider.cell(cell).layers);
        }
    }
}

/// Sets what is asked of each demand, and its rank. Returns whether what is asked has changed.
pub(super) fn select(
    demands: &mut Demands,
    sources: &Sources,
    layers: &Layers,
    provider: &dyn Provider,
) -> bool {
    let changed = select_once(demands, sources, layers, provider);
    // A margin ranks only a cell that is wanted already, so it may have missed one that a later source wants.
    if changed && sources.iter().nth(1).is_some() {
        select_once(demands, sources, layers, provider);
    }
    changed
}

fn select_once(demands: &mut Demands, sources: &Sources, layers: &Layers, provider: &dyn Provider) -> bool {
    for source in sources.iter() {
        for (id, grid) in (0..).map(GridId).zip(&provider.settings().grids) {
            select_on(source, (id, grid), demands, layers, provider);
        }
    }
    let mut changed = false;
    for demand in demands.iter_mut() {
        let asked = match demand.rank {
            Rank::Placeless => State::Activated,
            Rank::Requested(_) if demand.requests > 0 => State::Loaded,
            _ => std::mem::take(&mut demand.asking),
        };
        changed |= std::mem::replace(&mut demand.asked, asked) != asked;
    }
    changed
}

fn select_on(
    source: &Placed,
    (id, grid): (GridId, &Grid),
    demands: &mut Demands,
    layers: &Layers,
    provider: &dyn Provider,
) {
    let Some(range) = source.range_on(id, grid) else { return };
    // A wedge's margin is square, so its corners reach further.
    let radius = range + grid.unload_margin * std::f64::consts::SQRT_2;
    provider.for_each_near(
        id,
        glam::DVec3::new(source.centre().x, 0.0, source.centre().y),
        radius,
        &mut |cell, bounds| {
            let Some(reach) = source.reach(bounds, range, grid.unload_margin) else { return };
            let (demand, state) = match (demands.cell_mut(cell), reach) {
                (Some(demand), Reach::Range) => (demand, source.state()),
                (Some(demand), Reach::Margin) => {
                    let kept = source.state().min(demand.asked);
                    (demand, kept)
                }
                (None, Reach::Range) => (add(demands, cell, layers, provider), source.state()),
                (None, Reach::Margin) => return,
            };
            let rank = Rank::Reached(Reverse(source.priority()), source.remoteness(bounds).to_bits());
            demand.rank = if demand.asking == State::Unloaded { rank } else { rank.min(demand.rank) };
            demand.asking = demand.asking.max(state);
        },
    );
}

fn add<'a>(
    demands: &'a mut Demands,
    cell: CellId,
    layers: &Layers,
    provider: &dyn Provider,
) -> &'a mut Demand {
    let info = provider.cell(cell);
    demands.add_cell(cell, info.group, layers.cap(info.layers))
}
