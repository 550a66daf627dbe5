//! A store as the last part of a binary save: its words, then its records by ascending id.
//!
//! Words are numbered anew in the order of their first use, so the bytes do not depend on the store's history.

use super::{Record, Store};
use crate::pack::codec::{Put, Reader};
use crate::pack::sections::require;
use crate::pack::{ActorId, Malformed, Scope};
use crate::persist::words::Word;

impl Store {
    pub(in crate::persist) fn export(&self, out: &mut Vec<u8>) {
        let (mut used, mut numbers) = (Vec::new(), vec![None; self.words.len()]);
        let mut renumber = |word: Word| {
            *numbers[word.index()].get_or_insert_with(|| {
                used.push(word);
                Word(used.len() as u32 - 1)
            })
        };
        let start = out.len();
        for (_, record) in self.iter() {
            out.counted(|out| record.put(out, &mut renumber));
        }
        let mut words = Vec::new();
        words.number(used.len() as u64);
        used.iter().for_each(|&word| words.text(self.words.text(word)));
        out.splice(start..start, words);
    }

    /// Takes all that is left of `reader`. Ids are not stored but worked out, so none can contradict its name.
    pub(in crate::persist) fn import(mut reader: Reader<'_>) -> Result<Self, Malformed> {
        let mut store = Self::default();
        for at in 0..reader.number::<u32>()? {
            require(store.words.intern(reader.text()?) == Word(at), "a name is listed twice")?;
        }
        // However long a word is, each use of it takes constant time.
        let (ranks, mut scopes) = (store.words.ranks(), vec![None; store.words.len()]);
        let mut last = None;
        while !reader.is_empty() {
            let bytes = reader.bytes()?;
            let record = Record::checked(&store.words, &ranks, bytes)?;
            let scope =
                scopes[record.owner_word().index()].get_or_insert_with(|| Scope::of_owner(record.owner()));
            let id = ActorId::named(record.name()).within(*scope);
            require(last.replace(id) < Some(id), "an actor is listed twice, or out of order")?;
            store.records.put(id.into(), Some(bytes));
            store.len += 1;
        }
        Ok(store)
    }
}
