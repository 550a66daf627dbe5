//! Moves cells and roots towards their targets, one event at a time.
//!
//! Nothing is queued but failures. Each event is worked out from the present state when it is taken, so a
//! cell that is dropped and wanted again between two frames raises none, and no event can be stale.

use std::collections::VecDeque;

use super::demand::{Demand, Demands, EXPECTED, Key, Rank, Stage};
use super::residency::Residency;
use super::{Batch, Cause, Event, Failure, Provider, Subject, Swap};
use crate::pack::{GroupId, Malformed, PackError, State};

#[derive(Debug)]
pub(super) struct Transitions {
    pub failures: VecDeque<Failure>,
    /// Both are taken from the back. Departures go first, because arrivals may be waiting for their memory.
    departing: Vec<(Rank, Key)>,
    arriving: Vec<(Rank, Key)>,
    batch: u32,
}

fn is_departing(demand: &Demand) -> bool {
    let target = demand.target();
    demand.stage == Stage::Present && (target == State::Unloaded || demand.shown && target < State::Activated)
}

fn is_arriving(demand: &Demand) -> bool {
    let limit = if demand.activation_held { State::Loaded } else { State::Activated };
    demand.stage >= Stage::Fetched && demand.state() < demand.target().min(limit)
}

/// Fails a demand because an intact group is not what the provider says it is.
fn refuse(demand: &mut Demand, group: GroupId, fault: &'static str, provider: &dyn Provider) -> Event {
    let file = &provider.files()[provider.group(group).file.0 as usize];
    Event::Failed(demand.fail(Cause::Pack(PackError::damaged(file)(Malformed(fault)).into()), provider))
}

impl Transitions {
    pub(super) fn new(batch: u32) -> Self {
        let [departing, arriving] = [EXPECTED; 2].map(Vec::with_capacity);
        Self { failures: VecDeque::new(), departing, arriving, batch }
    }

    /// Lists the demands that have events to raise.
    pub(super) fn plan(&mut self, demands: &Demands, residency: &mut Residency) {
        demands.sort_into(&mut self.departing, is_departing);
        demands.sort_into(&mut self.arriving, is_arriving);
        self.arriving.reverse();
        residency.restart_announcing();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.failures.is_empty() && self.departing.is_empty() && self.arriving.is_empty()
    }

    pub(super) fn next(
        &mut self,
        demands: &mut Demands,
        residency: &mut Residency,
        provider: &dyn Provider,
    ) -> Option<Event> {
        if let Some(failure) = self.failures.pop_front() {
            return Some(Event::Failed(failure));
        }
        while let Some(&(_, key)) = self.departing.last() {
            match self.depart(&mut demands[key], residency, provider) {
                None => self.departing.pop(),
                event => return event,
            };
        }
        if let Some(asset) = residency.retire_next() {
            return Some(Event::AssetReleased(asset));
        }
        while let Some(&(_, key)) = self.arriving.last() {
            match self.arrive(&mut demands[key], residency, provider) {
                None => self.arriving.pop(),
                event => return event,
            };
        }
        None
    }

    fn depart(
        &self,
        demand: &mut Demand,
        residency: &mut Residency,
        provider: &dyn Provider,
    ) -> Option<Event> {
        if !is_departing(demand) || demand.is_overruled() {
            return None;
        }
        match demand.subject {
            Subject::Cell(cell) if std::mem::take(&mut demand.shown) => {
                Some(Event::Swap(Swap { shown: None, hidden: Some(cell) }))
            }
            Subject::Cell(cell) if demand.arrived > 0 => {
                let end = demand.arrived;
                demand.arrived = (end - 1) / self.batch * self.batch;
                demand.activation_held &= demand.arrived > 0;
                Some(Event::Left(Batch { cell, start: demand.arrived, end }))
            }
            subject => {
                demand.stage = Stage::Idle;
                residency.release(demand.group, provider);
                if let Subject::Root(id) = subject { Some(Event::RootReleased(id)) } else { None }
            }
        }
    }

    fn arrive(
        &self,
        demand: &mut Demand,
        residency: &mut Residency,
        provider: &dyn Provider,
    ) -> Option<Event> {
        if demand.is_overruled() || demand.failure.is_some() {
            residency.restart_announcing();
            return None;
        }
        if demand.stage == Stage::Fetched {
            match residency.announce_next(demand.group, provider) {
                Ok(Some(asset)) => return Some(Event::AssetReady(asset)),
                Ok(None) => {}
                Err(group) => {
                    return Some(refuse(
                        demand,
                        group,
                        "a link leads outside the groups that are needed",
                        provider,
                    ));
                }
            }
            if matches!(demand.subject, Subject::Root(id) if residency.home(id) != Some(demand.group)) {
                return Some(refuse(demand, demand.group, "a root is not in its group", provider));
            }
            demand.stage = Stage::Present;
            if let Subject::Root(id) = demand.subject {
                return Some(Event::RootReady(id));
            }
        }
        let Subject::Cell(cell) = demand.subject else { return None };
        if demand.arrived < demand.actors {
            let start = demand.arrived;
            demand.arrived = start.saturating_add(self.batch).min(demand.actors);
            return Some(Event::Arrived(Batch { cell, start, end: demand.arrived }));
        }
        let shows = is_arriving(demand);
        demand.shown |= shows;
        shows.then_some(Event::Swap(Swap { shown: Some(cell), hidden: None }))
    }
}
