//! What a group counts for against the two budgets.

use std::ops::{AddAssign, SubAssign};

use super::Catalog;
use crate::pack::{ClassId, GroupId, GroupInfo};

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cost {
    /// In the heap.
    pub memory: usize,
    /// In the host's copies.
    pub device: usize,
}

impl Cost {
    /// Before the host has said anything of the group. It is expected to copy what it draws.
    pub(in crate::stream) fn listed(group: &GroupInfo<'_>) -> Self {
        Self {
            // A loose cell's content is not in the heap.
            memory: if group.len == 0 { 0 } else { group.shape().footprint() },
            device: if group.class == ClassId::RENDER { group.len } else { 0 },
        }
    }

    pub(in crate::stream) fn fits(self, budget: Self) -> bool {
        self.memory <= budget.memory && self.device <= budget.device
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = Self { memory: self.memory + other.memory, device: self.device + other.device };
    }
}

impl SubAssign for Cost {
    fn sub_assign(&mut self, other: Self) {
        *self = Self { memory: self.memory - other.memory, device: self.device - other.device };
    }
}

impl Catalog {
    #[inline]
    pub(in crate::stream) fn cost(&self, group: GroupId, info: &GroupInfo<'_>) -> Cost {
        self.repriced.get(&group).copied().unwrap_or_else(|| Cost::listed(info))
    }

    /// Every tally that has the group must be told.
    pub(in crate::stream) fn reprice(&mut self, group: GroupId, cost: Cost) {
        self.repriced.insert(group, cost);
    }
}
