//! Chooses which wanted cells and roots get memory.
//!
//! The admitted ones are the longest prefix, by rank, whose groups fit both budgets together. That depends on
//! nothing but what is wanted, so a source at rest never thrashes, and timing never changes the outcome.

use std::collections::VecDeque;

use super::catalog::{Catalog, Cost, Successors};
use super::demand::{Demand, Demands, EXPECTED, Order, Stock};
use super::tally::Tally;
use super::{Cause, Failure, Subject};
use crate::pack::{GroupId, State};

#[derive(Debug)]
pub(super) struct Admission {
    budget: Cost,
    wanted: Tally,
    admitted: Tally,
    /// Empty between uses.
    alone: Tally,
    order: Order,
    /// How many times a demand has been admitted or dropped.
    pub changes: u64,
    /// Some cell or root is wanted and not admitted. Detail does not count.
    pub is_short: bool,
    /// Some group has come to cost less since the last run, so what was too large may fit.
    has_cheapened: bool,
}

fn is_candidate(demand: &Demand) -> bool {
    demand.wanted() > State::Unloaded && demand.failure.is_none() && demand.stock == Stock::Ready
}

fn is_detail(demand: &Demand) -> bool {
    matches!(demand.subject, Subject::Detail { .. })
}

impl Admission {
    pub(super) fn new(budget: Cost) -> Self {
        let [wanted, admitted, alone] = std::array::from_fn(|_| Tally::new());
        Self {
            budget,
            wanted,
            admitted,
            alone,
            order: Vec::with_capacity(EXPECTED),
            changes: 0,
            is_short: false,
            has_cheapened: false,
        }
    }

    /// Makes room for groups below `groups`.
    pub(super) fn grow(&mut self, groups: usize) {
        [&mut self.wanted, &mut self.admitted, &mut self.alone]
            .into_iter()
            .for_each(|tally| tally.grow(groups));
    }

    pub(super) fn renumber(&mut self, groups: &Successors) {
        self.wanted.renumber(groups);
        self.admitted.renumber(groups);
    }

    pub(super) fn reprice(&mut self, group: GroupId, costs: [Cost; 2]) {
        self.wanted.reprice(group, costs);
        self.admitted.reprice(group, costs);
        self.changes += 1;
        self.has_cheapened |= !costs[0].fits(costs[1]);
    }

    pub(super) fn budget(&self) -> Cost {
        self.budget
    }

    pub(super) fn has_room_for(&self, bytes: usize) -> bool {
        self.admitted.bytes() + bytes <= self.budget.memory
    }

    /// How many of `groups`, from the first, would fit beside the admitted ones with all that they need.
    pub(super) fn count_fitting(
        &mut self,
        groups: impl Iterator<Item = GroupId> + Clone,
        catalog: &Catalog,
    ) -> usize {
        let (tally, mut added) = (&mut self.admitted, 0);
        let fits = |&group: &GroupId| {
            tally.add(group, catalog, drop);
            added += 1;
            tally.bytes() <= self.budget.memory
        };
        let fitting = groups.clone().take_while(fits).count();
        groups.take(added).for_each(|group| tally.remove(group, catalog, drop));
        fitting
    }

    /// The footprint of the groups that are wanted and not admitted.
    pub(super) fn shortfall(&self) -> usize {
        self.wanted.bytes() - self.admitted.bytes()
    }

    pub(super) fn run(&mut self, demands: &mut Demands, catalog: &Catalog, failures: &mut VecDeque<Failure>) {
        let has_cheapened = std::mem::take(&mut self.has_cheapened);
        for demand in demands.iter_mut() {
            let is_too_large = |demand: &Demand| demand.failure.as_ref().is_some_and(Failure::is_too_large);
            if demand.wanted() == State::Unloaded
                || has_cheapened && is_too_large(demand) && self.too_large(demand, catalog).is_none()
            {
                demand.failure = None;
            }
            let too_large = is_too_large(demand);
            let (candidate, group) = (is_candidate(demand), demand.group);
            self.wanted.set(&mut demand.counted, candidate || too_large, group, catalog, drop);
            if !candidate {
                self.admit(demand, false, catalog);
            }
        }
        self.is_short = false;
        if self.wanted.cost().fits(self.budget) {
            demands.iter_mut().for_each(|demand| self.admit(demand, is_candidate(demand), catalog));
        } else {
            self.admit_prefix(demands, catalog, failures);
            self.is_short = demands.iter().any(|it| it.counted && !it.admitted && !is_detail(it));
        }
    }

    fn admit_prefix(&mut self, demands: &mut Demands, catalog: &Catalog, failures: &mut VecDeque<Failure>) {
        demands.sort_into(&mut self.order, |demand| is_candidate(demand).then_some(demand.claim.rank));
        // Those after both `at` and this are not admitted.
        let mut tail = self.order.len();
        for at in 0..self.order.len() {
            let key = self.order[at].1;
            self.admit(&mut demands[key], true, catalog);
            while !self.admitted.cost().fits(self.budget) && tail > at + 1 {
                tail -= 1;
                self.admit(&mut demands[self.order[tail].1], false, catalog);
            }
            if !self.admitted.cost().fits(self.budget) {
                let demand = &mut demands[key];
                self.admit(demand, false, catalog);
                // One that could never fit must not keep out all that come after it.
                let Some(cause) = self.too_large(demand, catalog) else { break };
                // Doing without detail is no failure.
                if !is_detail(demand) {
                    failures.push_back(demand.fail(cause, catalog));
                }
            }
        }
    }

    pub(super) fn admit(&mut self, demand: &mut Demand, admitted: bool, catalog: &Catalog) {
        self.changes += u64::from(demand.admitted != admitted);
        self.admitted.set(&mut demand.admitted, admitted, demand.group, catalog, drop);
    }

    fn too_large(&mut self, demand: &Demand, catalog: &Catalog) -> Option<Cause> {
        self.alone.add(demand.group, catalog, drop);
        let (needed, budget) = (self.alone.cost(), self.budget);
        self.alone.remove(demand.group, catalog, drop);
        if needed.memory > budget.memory {
            return Some(Cause::TooLarge { needed: needed.memory, budget: budget.memory });
        }
        (!needed.fits(budget))
            .then_some(Cause::TooLargeForDevice { needed: needed.device, budget: budget.device })
    }
}
