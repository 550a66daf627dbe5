//! Reference counts over the group graph, and the memory that the counted groups take.

use super::catalog::{Catalog, Cost, Successors};
use crate::pack::GroupId;

/// A set of groups that is closed under `needs`. A change costs what it adds or removes, and no more.
#[derive(Debug)]
pub(super) struct Tally {
    /// By group: the demands and the counted groups that need it.
    counts: Vec<u32>,
    cost: Cost,
    stack: Vec<GroupId>,
}

impl Tally {
    pub(super) fn new() -> Self {
        Self { counts: Vec::new(), cost: Cost::default(), stack: Vec::with_capacity(1024) }
    }

    /// Makes room for groups below `groups`.
    pub(super) fn grow(&mut self, groups: usize) {
        self.counts.resize(groups.max(self.counts.len()), 0);
    }

    pub(super) fn renumber(&mut self, groups: &Successors) {
        groups.permute(&mut self.counts);
    }

    /// The footprint in the heap of all groups in the set.
    pub(super) fn bytes(&self) -> usize {
        self.cost.memory
    }

    pub(super) fn cost(&self) -> Cost {
        self.cost
    }

    /// Follows [`Catalog::reprice`].
    pub(super) fn reprice(&mut self, group: GroupId, [old, new]: [Cost; 2]) {
        if self.contains(group) {
            self.cost += new;
            self.cost -= old;
        }
    }

    pub(super) fn contains(&self, group: GroupId) -> bool {
        self.counts[group.index()] > 0
    }

    /// Tells `joined` of each group that enters the set.
    pub(super) fn add(&mut self, group: GroupId, catalog: &Catalog, joined: impl FnMut(GroupId)) {
        let arrives = |count: &mut u32| std::mem::replace(count, *count + 1) == 0;
        let added = self.spread(group, catalog, arrives, joined);
        self.cost += added;
    }

    /// Undoes an [`Self::add`], and tells `dropped` of each group that leaves the set.
    pub(super) fn remove(&mut self, group: GroupId, catalog: &Catalog, dropped: impl FnMut(GroupId)) {
        let leaves = |count: &mut u32| std::mem::replace(count, *count - 1) == 1;
        let removed = self.spread(group, catalog, leaves, dropped);
        self.cost -= removed;
    }

    /// Adds or removes `group` so that `member` becomes `wanted`.
    pub(super) fn set(
        &mut self,
        member: &mut bool,
        wanted: bool,
        group: GroupId,
        catalog: &Catalog,
        dropped: impl FnMut(GroupId),
    ) {
        match (std::mem::replace(member, wanted), wanted) {
            (false, true) => self.add(group, catalog, drop),
            (true, false) => self.remove(group, catalog, dropped),
            _ => {}
        }
    }

    /// Steps the count of `first`, and those of the needs of each group that crosses zero.
    /// Returns the cost of the groups that did.
    fn spread(
        &mut self,
        first: GroupId,
        catalog: &Catalog,
        crosses: impl Fn(&mut u32) -> bool,
        mut crossed: impl FnMut(GroupId),
    ) -> Cost {
        let mut cost = Cost::default();
        self.stack.extend(crosses(&mut self.counts[first.index()]).then_some(first));
        while let Some(group) = self.stack.pop() {
            let info = catalog.group(group);
            cost += catalog.cost(group, &info);
            crossed(group);
            self.stack.extend(info.needs.iter().filter(|need| crosses(&mut self.counts[need.index()])));
        }
        cost
    }
}
