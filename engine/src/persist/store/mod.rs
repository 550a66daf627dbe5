//! The changes of every actor, packed, and cheap to snapshot.

mod draft;
mod exchange;
mod record;
mod shards;
#[cfg(test)]
mod tests;

pub(crate) use draft::Draft;
use draft::Scratch;
use record::Head;
pub(crate) use record::Record;
use shards::Node;

use super::changes::{Changes, Fate, OriginRef};
use super::words::Words;
use crate::pack::ActorId;

/// A record for each actor that differs from its cooked or generated state, and for no other.
///
/// A clone is a snapshot, and costs the same for any number of records. While it lives, the first write to each
/// shard copies that shard.
#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    records: Node,
    len: usize,
    /// Owners, tags, prefabs, components and fields.
    words: Words,
    scratch: Scratch,
}

impl Store {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The memory that the records take. It visits every shard.
    pub(crate) fn bytes(&self) -> usize {
        self.records.bytes()
    }

    pub(crate) fn get(&self, id: ActorId) -> Option<Record<'_>> {
        Some(Record::new(&self.words, self.records.get(id.into())?))
    }

    /// Every record, by ascending id.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ActorId, Record<'_>)> {
        self.records.iter().map(|(key, bytes)| (bytemuck::cast(key), Record::new(&self.words, bytes)))
    }

    /// Returns whether there was a record.
    pub(crate) fn remove(&mut self, id: ActorId) -> bool {
        let is_present = self.records.get(id.into()).is_some();
        if is_present {
            self.records.put(id.into(), None);
            self.len -= 1;
        }
        is_present
    }

    /// Replaces an actor's record, or removes it if `changes` says nothing.
    pub(crate) fn insert(&mut self, changes: &Changes) {
        let Changes { owner, name, tags, origin, fate, fields } = changes;
        let mut draft = self.write(changes.id(), owner, name, origin.borrowed(), *fate);
        if let Some(tags) = tags {
            draft.tags(tags.iter().map(String::as_str));
        }
        fields.iter().for_each(|change| draft.field(&change.component, &change.field, &change.value));
        draft.finish();
    }

    /// Starts an [`insert`](Self::insert) that allocates nothing if the record is there and keeps its size.
    /// `id` is that of `owner` and `name`, and a placement is finite.
    pub(crate) fn write(
        &mut self,
        id: ActorId,
        owner: &str,
        name: &str,
        origin: OriginRef<'_>,
        fate: Fate,
    ) -> Draft<'_> {
        debug_assert_eq!((id, fate.check(origin)), (ActorId::owned(owner, name), Ok(())), "{owner}: {name}");
        let head = Head::new(&mut self.words, owner, name, origin, fate);
        Draft::new(self, id, &head)
    }
}
