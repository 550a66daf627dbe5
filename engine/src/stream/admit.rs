//! Chooses which wanted cells and roots get memory.
//!
//! The admitted ones are the longest prefix, by rank, whose groups fit the budget together. That depends on
//! nothing but what is wanted, so a source at rest never thrashes, and timing never changes the outcome.

use std::collections::VecDeque;

use super::demand::{Demand, Demands, EXPECTED, Key, Rank};
use super::tally::Tally;
use super::{Cause, Failure, Provider};
use crate::pack::State;

#[derive(Debug)]
pub(super) struct Admission {
    budget: usize,
    wanted: Tally,
    admitted: Tally,
    /// Empty between uses.
    alone: Tally,
    order: Vec<(Rank, Key)>,
}

fn is_candidate(demand: &Demand) -> bool {
    demand.wanted() > State::Unloaded && demand.failure.is_none()
}

impl Admission {
    pub(super) fn new(budget: usize, groups: usize) -> Self {
        let [wanted, admitted, alone] = [groups; 3].map(Tally::new);
        Self { budget, wanted, admitted, alone, order: Vec::with_capacity(EXPECTED) }
    }

    /// The footprint of the groups that are wanted and not admitted.
    pub(super) fn shortfall(&self) -> usize {
        self.wanted.bytes() - self.admitted.bytes()
    }

    pub(super) fn run(
        &mut self,
        demands: &mut Demands,
        provider: &dyn Provider,
        failures: &mut VecDeque<Failure>,
    ) {
        for demand in demands.iter_mut() {
            if demand.wanted() == State::Unloaded {
                demand.failure = None;
            }
            let too_large = demand.failure.as_ref().is_some_and(Failure::is_too_large);
            let (candidate, group) = (is_candidate(demand), demand.group);
            self.wanted.set(&mut demand.counted, candidate || too_large, group, provider);
            if !candidate {
                self.admit(demand, false, provider);
            }
        }
        if self.wanted.bytes() <= self.budget {
            demands.iter_mut().for_each(|demand| self.admit(demand, is_candidate(demand), provider));
        } else {
            self.admit_prefix(demands, provider, failures);
        }
    }

    fn admit_prefix(
        &mut self,
        demands: &mut Demands,
        provider: &dyn Provider,
        failures: &mut VecDeque<Failure>,
    ) {
        demands.sort_into(&mut self.order, is_candidate);
        // Those after both `at` and this are not admitted.
        let mut tail = self.order.len();
        for at in 0..self.order.len() {
            let key = self.order[at].1;
            self.admit(&mut demands[key], true, provider);
            while self.admitted.bytes() > self.budget && tail > at + 1 {
                tail -= 1;
                self.admit(&mut demands[self.order[tail].1], false, provider);
            }
            if self.admitted.bytes() > self.budget {
                let demand = &mut demands[key];
                self.admit(demand, false, provider);
                // One that could never fit must not keep out all that come after it.
                let Some(cause) = self.too_large(demand, provider) else { break };
                failures.push_back(demand.fail(cause, provider));
            }
        }
    }

    fn admit(&mut self, demand: &mut Demand, admitted: bool, provider: &dyn Provider) {
        self.admitted.set(&mut demand.admitted, admitted, demand.group, provider);
    }

    fn too_large(&mut self, demand: &Demand, provider: &dyn Provider) -> Option<Cause> {
        self.alone.add(demand.group, provider);
        let needed = self.alone.bytes();
        self.alone.remove(demand.group, provider, |_| {});
        (needed > self.budget).then_some(Cause::TooLarge { needed, budget: self.budget })
    }
}
