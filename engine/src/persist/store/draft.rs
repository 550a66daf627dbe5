//! Writing one record, in buffers that the store keeps for the next.

use std::ops::Range;

use super::Store;
use super::record::{Head, TAGGED};
use crate::pack::codec::Put;
use crate::pack::{ActorId, Value};
use crate::persist::changes::check_value;
use crate::persist::words::Word;

#[derive(Debug, Default)]
pub(super) struct Scratch {
    record: Vec<u8>,
    tags: Vec<u8>,
    values: Vec<u8>,
    /// Each component and field, with its place in `values`.
    fields: Vec<(Word, Word, Range<usize>)>,
}

/// A snapshot has no use for it.
impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A record in the making. Dropping it leaves the old one.
#[derive(Debug)]
#[must_use = "nothing is written until `finish`"]
pub(crate) struct Draft<'a> {
    store: &'a mut Store,
    id: ActorId,
    says_something: bool,
}

impl<'a> Draft<'a> {
    pub(super) fn new(store: &'a mut Store, id: ActorId, head: &Head<'_>) -> Self {
        let Scratch { record, values, fields, .. } = &mut store.scratch;
        record.clear();
        values.clear();
        fields.clear();
        head.put(record, |word| word);
        Self { store, id, says_something: head.says_something() }
    }

    /// Sets the actor's tags. Without this call they are not known.
    pub(crate) fn tags<'t>(&mut self, tags: impl IntoIterator<Item = &'t str>) {
        let Store { words, scratch, .. } = self.store;
        scratch.record[0] |= TAGGED;
        scratch.tags.clear();
        tags.into_iter().for_each(|tag| scratch.tags.number(words.intern(tag).0.into()));
    }

    /// Adds a field, in any order. Of two with one name the last counts.
    pub(crate) fn field(&mut self, component: &str, field: &str, value: &Value) {
        debug_assert_eq!(check_value(value), Ok(()));
        let Store { words, scratch, .. } = self.store;
        let start = scratch.values.len();
        scratch.values.value(value);
        scratch.fields.push((words.intern(component), words.intern(field), start..scratch.values.len()));
    }

    /// Replaces the actor's record, or removes it if this one says nothing.
    pub(crate) fn finish(self) {
        let Store { words, scratch: Scratch { record, tags, values, fields }, records, len } = self.store;
        if !self.says_something && fields.is_empty() {
            self.store.remove(self.id);
            return;
        }
        if record[0] & TAGGED != 0 {
            record.bytes(tags);
        }
        // Sorted by name, equal changes have equal bytes.
        fields.sort_unstable_by_key(|(component, field, value)| {
            (words.text(*component), words.text(*field), std::cmp::Reverse(value.start))
        });
        fields.dedup_by_key(|(component, field, _)| (*component, *field));
        for (component, field, value) in fields.drain(..) {
            record.number(component.0.into());
            record.number(field.0.into());
            record.extend_from_slice(&values[value]);
        }
        // An actor that leaves as it came must not cost a copy of a shard that a snapshot shares.
        let old = records.get(self.id.into());
        if old != Some(record) {
            *len += usize::from(old.is_none());
            records.put(self.id.into(), Some(record));
        }
    }
}
