//! Moves cells and roots towards their targets, one event at a time.
//!
//! Nothing is queued but failures and absences. Each event is worked out from the present state when it is taken, so a
//! cell that is dropped and wanted again between two frames raises none, and no event can be stale.

use std::collections::VecDeque;

use glam::Vec3Swizzles;

use super::catalog::Catalog;
use super::demand::{Demand, Demands, EXPECTED, Key, Order, Stage};
use super::proxy::Cut;
use super::rank::Rank;
use super::residency::Residency;
use super::{Batch, Cause, Change, Failure, Subject, Swap};
use crate::pack::{Bounds, CellId, GroupId, Malformed, PackError, State};

#[derive(Debug)]
pub(super) struct Transitions {
    pub failures: VecDeque<Failure>,
    pub absent: Vec<CellId>,
    /// These are taken in turn, each from the back. Swaps come first: they need no memory, and the proxies that
    /// take over are still there. Arrivals come last, because they may be waiting for the others' memory.
    showing: Order,
    hiding: Order,
    leaving: Order,
    arriving: Order,
    /// If any demand is loose: the other cells that were on their way to being shown.
    ground: Vec<(Key, Bounds)>,
    batch: u32,
    /// The residency's, when the fetched demands were last known to be whole.
    era: u64,
    /// The last swap and its cells: first the shown, of which there are `shown`, and then the hidden.
    swap: Swap,
    swapped: Vec<CellId>,
    shown: usize,
    /// The next swap is to have every cell that can be shown or is to be hidden.
    pub are_together: bool,
}

fn is_hiding(demand: &Demand) -> bool {
    demand.shown && demand.target() < State::Activated
}

fn is_leaving(demand: &Demand) -> bool {
    demand.stage == Stage::Present && demand.target() == State::Unloaded
}

fn is_arriving(demand: &Demand) -> bool {
    demand.stage >= Stage::Fetched && demand.state() == State::Unloaded && demand.target() > State::Unloaded
}

/// The demand's cell, if that is hidden and is to be shown. A loose one waits for the `ground` under it.
fn appearing(demand: &Demand, cut: Cut<'_>, ground: &[(Key, Bounds)]) -> Option<CellId> {
    let is_unsupported = |cell| {
        let at = cut.catalog.own_bounds(cell).0.centre().xz();
        let is_under = |bounds: &Bounds| bounds.min.xz().cmple(at).all() && at.cmple(bounds.max.xz()).all();
        ground.iter().any(|(key, bounds)| is_under(bounds) && !cut.demands[*key].shown)
    };
    let hidden = demand.cell().filter(|_| demand.state() == State::Loaded);
    hidden.filter(|&cell| cut.shows(cell) && !(demand.is_loose && is_unsupported(cell)))
}

/// Fails a demand because an intact group is not what the provider says it is.
fn refuse(demand: &mut Demand, group: GroupId, fault: &'static str, catalog: &Catalog) -> Change {
    let error = PackError::damaged(catalog.path(group))(Malformed(fault));
    Change::Failed(demand.fail(Cause::Pack(error.into()), catalog))
}

impl Transitions {
    pub(super) fn new(batch: u32) -> Self {
        let ([showing, hiding, leaving, arriving], swapped) =
            ([EXPECTED; 4].map(Vec::with_capacity), Vec::with_capacity(256));
        Self {
            failures: VecDeque::new(),
            absent: Vec::with_capacity(256),
            showing,
            hiding,
            leaving,
            arriving,
            ground: Vec::with_capacity(EXPECTED),
            batch,
            era: 1,
            swap: Swap(0),
            swapped,
            shown: 0,
            are_together: false,
        }
    }

    /// Lists the demands that have events to raise.
    pub(super) fn plan(&mut self, demands: &Demands, residency: &mut Residency, catalog: &Catalog) {
        let cut = Cut { demands, catalog };
        self.ground.clear();
        if demands.iter().any(|demand| demand.is_loose && !demand.shown) {
            let is_due =
                |it: &&Demand| !(it.is_loose || it.is_proxy || it.shown) && it.expected() == State::Activated;
            let place = |it: &Demand| Some((it.key, catalog.cell(it.cell()?).bounds));
            self.ground.extend(demands.iter().filter(is_due).filter_map(place));
        }
        demands.sort_into(&mut self.showing, |it| appearing(it, cut, &self.ground).map(|_| it.claim.turn));
        let hides_at = |it: &Demand| if it.is_loose { Rank::UNWANTED } else { it.claim.rank.min(Rank::LAST) };
        demands.sort_into(&mut self.hiding, |demand| is_hiding(demand).then(|| hides_at(demand)));
        demands.sort_into(&mut self.leaving, |demand| is_leaving(demand).then_some(demand.claim.rank));
        demands.sort_into(&mut self.arriving, |demand| is_arriving(demand).then_some(demand.claim.turn));
        self.showing.reverse();
        self.arriving.reverse();
        residency.restart_announcing();
    }

    /// Whether only the ground under it keeps a loaded cell hidden.
    pub(super) fn is_unsupported(&self, demand: &Demand, cut: Cut<'_>) -> bool {
        appearing(demand, cut, &[]) != appearing(demand, cut, &self.ground)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.failures.is_empty()
            && self.absent.is_empty()
            && [&self.showing, &self.hiding, &self.leaving, &self.arriving].iter().all(|it| it.is_empty())
    }

    /// The cells that a swap shows and hides; none, if it is not the last.
    pub(super) fn cells_of(&self, swap: Swap) -> (&[CellId], &[CellId]) {
        if swap == self.swap { self.swapped.split_at(self.shown) } else { (&[], &[]) }
    }

    pub(super) fn next(
        &mut self,
        demands: &mut Demands,
        residency: &mut Residency,
        catalog: &Catalog,
    ) -> Option<Change> {
        if let Some(failure) = self.failures.pop_front() {
            return Some(Change::Failed(failure));
        }
        if let Some(cell) = self.absent.pop() {
            return Some(Change::Absent(cell));
        }
        if std::mem::take(&mut self.are_together)
            && let Some(swap) = self.swap_all(demands, catalog)
        {
            return Some(swap);
        }
        while let Some((_, key)) = self.showing.pop() {
            if let Some(cell) = appearing(&demands[key], Cut { demands, catalog }, &self.ground) {
                return Some(self.swap(cell, demands, catalog));
            }
        }
        while let Some((_, key)) = self.hiding.pop() {
            if let Some(cell) = demands[key].cell().filter(|_| is_hiding(&demands[key])) {
                return Some(self.swap(cell, demands, catalog));
            }
        }
        while let Some(&(_, key)) = self.leaving.last() {
            match self.leave(&mut demands[key], residency, catalog) {
                None => self.leaving.pop(),
                event => return event,
            };
        }
        if let Some(asset) = residency.retire_next(catalog) {
            return Some(Change::AssetReleased(asset));
        }
        if std::mem::replace(&mut self.era, residency.era) != residency.era {
            // Something that they need may be gone.
            demands
                .iter_mut()
                .filter(|it| it.stage == Stage::Fetched)
                .for_each(|it| it.stage = Stage::Fetching);
            self.arriving.clear();
        }
        while let Some(&(_, key)) = self.arriving.last() {
            if let Some(event) = self.arrive(&mut demands[key], residency, catalog) {
                return Some(event);
            }
            self.arriving.pop();
            if let Some(cell) = appearing(&demands[key], Cut { demands, catalog }, &self.ground) {
                return Some(self.swap(cell, demands, catalog));
            }
        }
        None
    }

    /// Shows a hidden cell or hides a shown one, along with the relatives that must change with it.
    pub(super) fn swap(&mut self, cell: CellId, demands: &mut Demands, catalog: &Catalog) -> Change {
        self.swapped.clear();
        self.add_to_swap(cell, demands, catalog);
        self.close_swap(demands)
    }

    /// Shows every cell that can be shown, the loose ones after their ground, and hides all that are to be hidden.
    fn swap_all(&mut self, demands: &mut Demands, catalog: &Catalog) -> Option<Change> {
        self.swapped.clear();
        self.shown = 0;
        for is_loose in [false, true] {
            for nth in 0..demands.all().len() {
                let demand = &demands.all()[nth];
                let hiding = demand.cell().filter(|_| is_hiding(demand));
                let changing = hiding.or_else(|| appearing(demand, Cut { demands, catalog }, &self.ground));
                if let Some(cell) = changing.filter(|_| demand.is_loose == is_loose) {
                    self.add_to_swap(cell, demands, catalog);
                }
            }
        }
        // A proxy may have been shown for one cell's sake, and hidden for another's.
        self.swapped.sort_unstable();
        let listed = self.swapped.clone();
        self.swapped.clear();
        self.swapped.extend(listed.chunk_by(CellId::eq).filter(|run| run.len() % 2 == 1).map(|run| run[0]));
        (!self.swapped.is_empty()).then(|| self.close_swap(demands))
    }

    fn add_to_swap(&mut self, cell: CellId, demands: &mut Demands, catalog: &Catalog) {
        let first = self.swapped.len();
        Cut { demands, catalog }.swap(cell, &mut self.swapped);
        self.swapped[first..].iter().for_each(|cell| demands[Key(cell.0)].shown ^= true);
    }

    fn close_swap(&mut self, demands: &Demands) -> Change {
        self.swapped.sort_unstable_by_key(|&cell| (!demands[Key(cell.0)].shown, cell));
        self.shown = self.swapped.partition_point(|cell| demands[Key(cell.0)].shown);
        self.swap.0 += 1;
        Change::Swap(self.swap)
    }

    fn leave(&self, demand: &mut Demand, residency: &mut Residency, catalog: &Catalog) -> Option<Change> {
        match demand.subject {
            // An adopted cell may have been shown since the plan.
            _ if !is_leaving(demand) || demand.is_overruled() || demand.shown => None,
            Subject::Cell(cell) if demand.arrived > 0 => {
                let end = demand.arrived;
                demand.arrived = (end - 1) / self.batch * self.batch;
                demand.activation_held &= demand.arrived > 0;
                Some(Change::Left(Batch { cell, start: demand.arrived, end }))
            }
            subject => {
                demand.stage = Stage::Idle;
                residency.release(demand.group, catalog);
                if let Subject::Root(id) = subject { Some(Change::RootReleased(id)) } else { None }
            }
        }
    }

    fn arrive(&self, demand: &mut Demand, residency: &mut Residency, catalog: &Catalog) -> Option<Change> {
        if demand.is_overruled() || demand.failure.is_some() {
            residency.restart_announcing();
            return None;
        }
        if demand.stage == Stage::Fetched {
            match residency.announce_next(demand.group, catalog) {
                Ok(Some(asset)) => return Some(Change::AssetReady(asset)),
                Ok(None) => {}
                Err(group) => {
                    return Some(refuse(
                        demand,
                        group,
                        "a link leads outside the groups that are needed",
                        catalog,
                    ));
                }
            }
            if matches!(demand.subject, Subject::Root(id) if residency.home(id) != Some(demand.group)) {
                return Some(refuse(demand, demand.group, "a root is not in its group", catalog));
            }
            demand.stage = Stage::Present;
            if let Subject::Root(id) = demand.subject {
                return Some(Change::RootReady(id));
            }
        }
        let (cell, start) = (demand.cell().filter(|_| demand.arrived < demand.actors)?, demand.arrived);
        demand.arrived = start.saturating_add(self.batch).min(demand.actors);
        Some(Change::Arrived(Batch { cell, start, end: demand.arrived }))
    }
}
