//! Whether a group can be read yet, whichever pack it is in.

use super::{Catalog, Shelf};
use crate::pack::GroupId;
use crate::stream::Supply;

impl Catalog {
    /// An add-on waits as a whole for all that it imports.
    pub(in crate::stream) fn supply(&self, group: GroupId) -> Supply {
        if let Some(slot) = self.runtime.of_group(group) {
            if self.is_withheld || slot.is_stale || slot.outline.is_none() {
                return Supply::Pending;
            }
            let mut supplies = slot.needs.iter().map(|&need| self.supply(need));
            return supplies.find(|supply| !matches!(supply, Supply::Ready)).unwrap_or(Supply::Ready);
        }
        let shelf = self.shelf_of(group);
        match self.awaited_by(shelf) {
            _ if self.is_withheld => Supply::Pending,
            Some(import) => match self.shelves[0].provider.supply(import) {
                Supply::Ready => Supply::Pending,
                other => other,
            },
            None => shelf.provider.supply(GroupId(group.0 - shelf.groups.start)),
        }
    }

    /// Returns whether there is room for more.
    pub(in crate::stream) fn prepare(&self, group: GroupId) -> bool {
        if let Some(slot) = self.runtime.of_group(group) {
            let is_pending = |need: &&GroupId| matches!(self.supply(**need), Supply::Pending);
            return slot.needs.iter().filter(is_pending).all(|&need| self.prepare(need));
        }
        let shelf = self.shelf_of(group);
        let own = || shelf.provider.prepare(GroupId(group.0 - shelf.groups.start));
        !self.is_withheld && (self.awaited_by(shelf).is_some() || own())
    }

    pub(in crate::stream) fn prepare_imports(&mut self) {
        let base = &self.shelves[0].provider;
        self.awaited.retain(|_, imports| {
            while imports.pop_if(|import| matches!(base.supply(*import), Supply::Ready)).is_some() {}
            let pending =
                imports.iter().rev().filter(|&&import| matches!(base.supply(import), Supply::Pending));
            pending.take_while(|&&import| base.prepare(import)).for_each(drop);
            !imports.is_empty()
        });
    }

    fn awaited_by(&self, shelf: &Shelf) -> Option<GroupId> {
        self.awaited.get(&shelf.groups.start)?.last().copied()
    }
}
