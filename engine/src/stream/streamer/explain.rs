//! Says why a cell is not activated.

use std::fmt;

use super::Streamer;
use crate::pack::{CellId, LayerLogic, State};
use crate::stream::Failure;
use crate::stream::demand::{Demand, Stage, Stock};
use crate::stream::proxy::Cut;

/// What keeps a cell from being activated, as of the last update. It displays as a clause about the cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reason {
    /// The world is a server, and the cell is on a client-only grid.
    ClientOnly,
    /// Its pack is being unmounted.
    Unmounting,
    /// A layer of it, or one above such a layer, has this state.
    Layer(String, State),
    /// No enabled source streams its grid.
    NoSource,
    /// No source reaches it.
    OutOfRange {
        /// From the source that comes nearest to reaching it, in metres.
        distance: f64,
        /// How far that source reaches.
        range: f64,
    },
    /// The sources that reach it ask only that it be loaded.
    OnlyLoaded,
    /// It cannot load.
    Failed(Failure),
    /// It is not installed.
    Absent,
    /// Its provider is making it, or a reload is under way.
    Pending,
    /// What outranks it takes the whole budget.
    OverBudget,
    /// Its bytes are on their way, or wait for memory.
    Loading,
    /// The host has not taken its events yet.
    EventsWaiting,
    /// The host holds its activation.
    Held,
    /// It is a moved or spawned actor's, and waits for the cells under it.
    Ground,
    /// It is a proxy whose place another cell takes, or a cell whose proxies have yet to arrive.
    Proxies,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ClientOnly => f.write_str("its grid is client-only, and this is a server"),
            Self::Unmounting => f.write_str("its pack is being unmounted"),
            Self::Layer(name, State::Unloaded) => write!(f, "the layer `{name}` is unloaded"),
            Self::Layer(name, _) => write!(f, "the layer `{name}` is only loaded"),
            Self::NoSource => f.write_str("no enabled source streams its grid"),
            Self::OutOfRange { distance, range } if distance > range => {
                write!(f, "it is {distance:.0} m from the nearest source, which reaches {range:.0} m")
            }
            Self::OutOfRange { .. } => f.write_str("it is outside the shapes of the nearest source"),
            Self::OnlyLoaded => f.write_str("the sources that reach it ask only that it be loaded"),
            Self::Failed(failure) => failure.fmt(f),
            Self::Absent => f.write_str("it is not installed"),
            Self::Pending => f.write_str("it is being built or reloaded"),
            Self::OverBudget => f.write_str("nearer or more urgent cells and roots fill the memory budget"),
            Self::Loading => f.write_str("it is loading"),
            Self::EventsWaiting => f.write_str("its events have not been taken yet"),
            Self::Held => f.write_str("the host holds its activation"),
            Self::Ground => f.write_str("the cells under it have to be shown first"),
            Self::Proxies => f.write_str("a finer or a coarser cell has to be shown or loaded first"),
        }
    }
}

impl Streamer {
    pub(crate) fn explain(&self, cell: CellId) -> Option<Reason> {
        let (info, demand) = (self.catalog.cell(cell), self.demands.cell(cell));
        let states = info.layers.iter().map(|&layer| (self.layers.effective(layer), layer));
        let deciding =
            if self.catalog.layer_logic(cell) == LayerLogic::Or { states.max() } else { states.min() };
        let cut = Cut { demands: &self.demands, catalog: &self.catalog };
        Some(match (demand, deciding) {
            (Some(Demand { shown: true, .. }), _) => return None,
            _ if info.client_only && self.catalog.is_server => Reason::ClientOnly,
            _ if self.catalog.is_unmounting(cell) => Reason::Unmounting,
            (_, Some((state, layer))) if state < State::Activated => Reason::Layer(
                self.catalog.settings.layers[self.layers.limiting(layer).index()].name.clone(),
                state,
            ),
            (Some(demand), _) if demand.claim.state > State::Unloaded => match demand {
                Demand { failure: Some(failure), .. } => Reason::Failed(failure.clone()),
                Demand { stock: Stock::Absent, .. } => Reason::Absent,
                Demand { stock: Stock::Awaited, .. } => Reason::Pending,
                _ if demand.claim.state == State::Loaded => Reason::OnlyLoaded,
                Demand { admitted: false, .. } => Reason::OverBudget,
                Demand { stage: Stage::Idle | Stage::Fetching, .. } => Reason::Loading,
                Demand { activation_held: true, .. } => Reason::Held,
                _ if demand.state() == State::Loaded && !cut.shows(cell) => Reason::Proxies,
                _ if self.transitions.is_unsupported(demand, cut) => Reason::Ground,
                _ => Reason::EventsWaiting,
            },
            _ => self.out_of_reach(cell),
        })
    }

    pub(super) fn out_of_reach(&self, cell: CellId) -> Reason {
        let (listing, (bounds, _)) = (self.catalog.listing(cell), self.catalog.own_bounds(cell));
        let (grid, mut nearest) = (self.catalog.cell(cell).place.map(|place| place.grid), None::<(f64, f64)>);
        for viewpoint in self.sources.viewpoints() {
            viewpoint.for_each_probe(&self.catalog, |probe| {
                let (distance, range) = (probe.distance(&bounds), probe.extent());
                if probe.mount.id == listing.and_then(|mount| mount.id)
                    && grid == Some(probe.mount.shelf.grids[probe.id.index()])
                    && nearest.is_none_or(|(best, reach)| distance - range < best - reach)
                {
                    nearest = Some((distance, range));
                }
            });
        }
        nearest.map_or(Reason::NoSource, |(distance, range)| Reason::OutOfRange { distance, range })
    }
}
