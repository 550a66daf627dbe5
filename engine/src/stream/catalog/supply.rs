//! Whether a group can be read yet, whichever pack it is in.

use super::Catalog;
use crate::pack::GroupId;
use crate::stream::Supply;

impl Catalog {
    /// An add-on waits as a whole for all that add-ons import.
    pub(in crate::stream) fn supply(&self, group: GroupId) -> Supply {
        let shelf = self.shelf_of(group);
        match self.awaited.last().filter(|_| !shelf.imported.is_empty()) {
            _ if self.is_withheld => Supply::Pending,
            Some(&import) => match self.shelves[0].provider.supply(import) {
                Supply::Ready => Supply::Pending,
                other => other,
            },
            None => shelf.provider.supply(GroupId(group.0 - shelf.groups.start)),
        }
    }

    /// Returns whether there is room for more.
    pub(in crate::stream) fn prepare(&self, group: GroupId) -> bool {
        let shelf = self.shelf_of(group);
        !self.is_withheld && shelf.provider.prepare(GroupId(group.0 - shelf.groups.start))
    }

    pub(in crate::stream) fn prepare_imports(&mut self) {
        let base = &self.shelves[0].provider;
        while self.awaited.pop_if(|import| matches!(base.supply(*import), Supply::Ready)).is_some() {}
        self.awaited.iter().rev().all(|&import| base.prepare(import));
    }
}
