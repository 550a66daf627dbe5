//! Works out which levels of detail are wanted: those that would show, and those that the host asks for.
//!
//! A level is a demand like a root, ranked after every cell. So it never affects which cells are admitted, and the
//! cells that have arrived can say what they show.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::catalog::{Catalog, Level};
use super::demand::{Demand, Demands, Stage};
use super::rank::{Claim, Rank};
use super::residency::Residency;
use super::source::{Gaze, Sources};
use crate::pack::{AssetId, Bounds, CellId, GroupId, State};

#[derive(Debug, Default)]
pub(super) struct Details {
    /// The finest level that the host asks of each asset.
    requests: HashMap<AssetId, u8>,
    /// A hash of the cells that the last selection saw; `None` if the requests have changed since.
    seen: Option<u64>,
}

/// The cell of a demand whose showings count.
fn on_show(demand: &Demand) -> Option<CellId> {
    demand
        .cell()
        .filter(|_| !demand.is_proxy && demand.stage == Stage::Present && demand.target() > State::Unloaded)
}

fn hash_of_cells(demands: &Demands) -> u64 {
    demands.iter().filter_map(on_show).fold(0, |hash, cell| hash ^ FixedState::with_seed(1).hash_one(cell))
}

fn ask(level: Level, rank: Rank, demands: &mut Demands) {
    let reaching = &mut demands.level_or_add(level).reaching;
    *reaching = reaching.join(Claim::new(State::Loaded, rank));
}

impl Details {
    pub(super) fn request(&mut self, asset: AssetId, level: u8) {
        match level {
            0 => self.requests.remove(&asset),
            _ => self.requests.insert(asset, level),
        };
        self.seen = None;
    }

    /// Whether the requests or the cells have changed since the last selection.
    pub(super) fn is_outdated(&self, demands: &Demands) -> bool {
        self.seen != Some(hash_of_cells(demands))
    }

    /// Returns whether another set of levels is wanted.
    pub(super) fn select(
        &mut self,
        demands: &mut Demands,
        sources: &Sources,
        residency: &Residency,
        catalog: &Catalog,
    ) -> bool {
        self.seen = Some(hash_of_cells(demands));
        for (&asset, &finest) in &self.requests {
            // Ahead of all that merely shows, and the coarser levels of every asset first.
            let levels = (1..=finest).zip(catalog.levels(asset));
            levels.for_each(|(nth, level)| ask(level, Rank::detail(f32::from(nth) / 256.0), demands));
        }
        for at in 0..demands.all().len() {
            let demand = &demands.all()[at];
            if let Some(cell) = on_show(demand) {
                look_at((cell, demand.group), demands, sources, residency, catalog);
            }
        }
        let mut changed = false;
        for demand in demands.iter_mut().filter(|demand| demand.is_detail()) {
            demand.claim = std::mem::replace(&mut demand.reaching, Claim::NONE);
            changed |= std::mem::replace(&mut demand.reached, demand.claim.state) != demand.reached;
        }
        changed
    }
}

fn look_at(
    (cell, group): (CellId, GroupId),
    demands: &mut Demands,
    sources: &Sources,
    residency: &Residency,
    catalog: &Catalog,
) {
    if let Some(slot) = catalog.runtime.of_cell(cell) {
        for ((gaze, resolution), &(asset, scale)) in
            sources.gazes().flat_map(|gaze| slot.shows.iter().map(move |shown| (gaze, shown)))
        {
            ask_in_sight(catalog.levels(asset), (&slot.bounds, scale), (&gaze, resolution), demands);
        }
        return;
    }
    let Some(group) = residency.group(group).filter(|group| !group.showings().is_empty()) else { return };
    let (mount, Ok(columns)) = (catalog.mount_of(cell), group.cell()) else { return };
    for (gaze, resolution) in sources.gazes() {
        let gaze = if mount.id.is_some() { gaze.transformed(&mount.to_pack) } else { gaze };
        let least = (gaze.least_range(&mount.own_cell(cell).bounds) / resolution) as f32;
        for showing in group.showings().iter().take_while(|showing| showing.coarseness >= least) {
            let [min, max] = [showing.min, showing.max].map(|corner| columns.origin + corner.as_dvec3());
            let levels = catalog.levels_from(&mount.shelf, showing.asset);
            ask_in_sight(levels, (&Bounds { min, max }, showing.scale), (&gaze, resolution), demands);
        }
    }
}

/// Asks for those of an asset's levels that would show, where one of its units spans `scale` metres.
fn ask_in_sight(
    levels: impl Iterator<Item = Level>,
    (bounds, scale): (&Bounds, f32),
    (gaze, resolution): (&Gaze, f64),
    demands: &mut Demands,
) {
    for level in levels {
        let range = f64::from(scale * level.coarseness) * resolution;
        let Some(remoteness) = gaze.remoteness(bounds, range) else { break };
        // Of those that the source is inside of, the coarser still come first.
        ask(level, Rank::detail(1.0 + remoteness + (1.0 / range).min(1.0) as f32 / 16.0), demands);
    }
}
