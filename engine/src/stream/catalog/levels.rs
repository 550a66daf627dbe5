//! The levels of detail of every pack.

use super::{Catalog, Shelf};
use crate::pack::{AssetId, GroupId, levels_of};
use crate::stream::Subject;
use crate::stream::demand::Key;

/// A level of detail, with the world's ids.
#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct Level {
    pub key: Key,
    pub subject: Subject,
    pub group: GroupId,
    pub coarseness: f32,
}

impl Shelf {
    /// The levels from 1 on of the asset that it calls `own`; none, if their class is left out.
    pub(in crate::stream) fn levels(&self, own: AssetId) -> impl ExactSizeIterator<Item = Level> {
        let (table, asset) = (self.details(), self.linker.scope.apply(own));
        let (found, first_key) =
            (levels_of(table, own), self.roots.end - self.provider.details().len() as u32);
        (1..=u8::MAX).zip(found).map(move |(level, at)| Level {
            key: Key(first_key + at as u32),
            subject: Subject::Detail { asset, level },
            group: GroupId(self.groups.start + table[at].group.0),
            coarseness: table[at].coarseness,
        })
    }
}

impl Catalog {
    pub(in crate::stream) fn has_details(&self) -> bool {
        self.shelves.iter().any(|shelf| !shelf.details().is_empty())
    }

    /// Those of an asset of any pack that is not being unmounted.
    pub(in crate::stream) fn levels(&self, asset: AssetId) -> impl Iterator<Item = Level> {
        let staying =
            self.shelves.iter().filter(|shelf| self.mounts_of(shelf).any(|mount| !mount.is_leaving));
        staying.flat_map(move |shelf| shelf.levels(shelf.linker.scope.apply(asset)))
    }

    /// Those of what a cell of `shelf` calls `own`, which for an add-on may be an asset of the base pack.
    pub(in crate::stream) fn levels_from<'a>(
        &'a self,
        shelf: &'a Shelf,
        own: AssetId,
    ) -> impl Iterator<Item = Level> {
        match shelf.levels(own) {
            levels if levels.len() == 0 && !shelf.imported.is_empty() => self.shelves[0].levels(own),
            levels => levels,
        }
    }
}
