//! Byte strings by actor id, in a trie whose clones share whatever neither has written since.
//!
//! Ids are hashes, so the trie is balanced without any effort. It grows one shard at a time, and never rehashes.

use std::ops::Range;
use std::sync::Arc;

/// How many bits of an id, from the highest down, choose among a fork's children.
const BITS: u32 = 3;
const FAN: usize = 1 << BITS;
/// These bound what a write moves or copies. A shard of one entry may have more bytes.
const MAX_ENTRIES: usize = 128;
const MAX_BYTES: usize = 16 << 10;

/// One cache line.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(super) enum Node {
    #[default]
    Empty,
    Shard(Arc<Shard>, Filter),
    Fork(Arc<[Node; FAN]>),
}

impl Node {
    pub(super) fn get(&self, key: u64) -> Option<&[u8]> {
        let (mut node, mut depth) = (self, 0);
        loop {
            match node {
                Self::Shard(shard, filter) if filter.may_hold(key) => {
                    return Some(&shard.bytes[shard.span(shard.find(key).ok()?)]);
                }
                Self::Shard(..) | Self::Empty => return None,
                Self::Fork(children) => (node, depth) = (&children[branch(key, depth)], depth + 1),
            }
        }
    }

    /// Gives `key` these bytes, or with none removes it.
    pub(super) fn put(&mut self, key: u64, bytes: Option<&[u8]>) {
        self.put_below(0, key, bytes);
    }

    fn put_below(&mut self, depth: u32, key: u64, bytes: Option<&[u8]>) {
        match self {
            Self::Fork(children) => {
                return Arc::make_mut(children)[branch(key, depth)].put_below(depth + 1, key, bytes);
            }
            Self::Shard(shard, filter) if bytes.is_none_or(|bytes| shard.has_room(key, bytes.len())) => {
                Arc::make_mut(shard).put(key, bytes);
                *filter = match bytes {
                    Some(_) => filter.with(key),
                    None => shard.entries.iter().map(|entry| entry.key).fold(Filter::default(), Filter::with),
                };
                return;
            }
            Self::Shard(shard, _) => *self = shard.split(depth),
            Self::Empty => *self = Self::Shard(Arc::default(), Filter::default()),
        }
        self.put_below(depth, key, bytes);
    }

    /// Every entry, by ascending key.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let shards = self.nodes().filter_map(|node| match node {
            Self::Shard(shard, _) => Some(shard),
            _ => None,
        });
        shards.flat_map(|shard| shard.iter())
    }

    /// What it has allocated, shared or not.
    pub(super) fn bytes(&self) -> usize {
        let counts = 2 * size_of::<usize>();
        let own = |node: &Self| match node {
            Self::Empty => 0,
            Self::Fork(_) => align_of::<Self>() + size_of::<[Self; FAN]>(),
            Self::Shard(shard, _) => {
                let entries = shard.entries.capacity() * size_of::<Entry>();
                counts + size_of::<Shard>() + entries + shard.bytes.capacity()
            }
        };
        self.nodes().map(own).sum()
    }

    /// Itself and all below it, depth first.
    fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut stack =
            arrayvec::ArrayVec::<_, { FAN * u64::BITS.div_ceil(BITS) as usize }>::from_iter([self]);
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            if let Self::Fork(children) = node {
                stack.extend(children.iter().rev());
            }
            Some(node)
        })
    }
}

fn branch(key: u64, depth: u32) -> usize {
    ((key << (depth * BITS)) >> (u64::BITS - BITS)) as usize
}

/// A Bloom filter of a shard's keys. Most actors have no record, and learn so without a visit to the shard.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Filter([u64; 6]);

impl Filter {
    /// A word and three bits in it, from the low half of `key`: a shard's keys begin alike.
    fn place(key: u64) -> (usize, u64) {
        (
            (usize::from(key as u8) * 6) >> 8,
            [8, 14, 20].iter().fold(0, |bits, by| bits | 1 << (key >> by & 63)),
        )
    }

    fn with(mut self, key: u64) -> Self {
        let (word, bits) = Self::place(key);
        self.0[word] |= bits;
        self
    }

    fn may_hold(&self, key: u64) -> bool {
        let (word, bits) = Self::place(key);
        self.0[word] & bits == bits
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(2))]
struct Entry {
    key: u64,
    /// Its bytes end where the next entry's start.
    start: u16,
}

/// Entries sorted by key, with their bytes in the same order.
#[derive(Clone, Debug, Default)]
pub(super) struct Shard {
    entries: Vec<Entry>,
    bytes: Vec<u8>,
}

impl Shard {
    fn find(&self, key: u64) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&key, |entry| entry.key)
    }

    fn start(&self, at: usize) -> usize {
        self.entries.get(at).map_or(self.bytes.len(), |entry| entry.start.into())
    }

    fn span(&self, at: usize) -> Range<usize> {
        self.start(at)..self.start(at + 1)
    }

    fn iter(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.entries.iter().enumerate().map(|(at, entry)| (entry.key, &self.bytes[self.span(at)]))
    }

    fn has_room(&self, key: u64, len: usize) -> bool {
        let replaced = self.find(key).ok().map(|at| self.span(at).len());
        let others = self.entries.len() - usize::from(replaced.is_some());
        others == 0 || (others < MAX_ENTRIES && self.bytes.len() - replaced.unwrap_or(0) + len <= MAX_BYTES)
    }

    fn put(&mut self, key: u64, bytes: Option<&[u8]>) {
        let at = self.find(key).unwrap_or_else(|at| {
            let start = self.start(at) as u16;
            reserve(&mut self.entries, 1);
            self.entries.insert(at, Entry { key, start });
            at
        });
        let (old, new) = (self.span(at), bytes.unwrap_or_default());
        if old.len() != new.len() {
            let (end, len) = (self.bytes.len(), self.bytes.len() - old.len() + new.len());
            reserve(&mut self.bytes, len.saturating_sub(end));
            self.bytes.resize(len.max(end), 0);
            self.bytes.copy_within(old.end..end, old.start + new.len());
            self.bytes.truncate(len);
            for later in &mut self.entries[at + 1..] {
                later.start = (usize::from(later.start) - old.len() + new.len()) as u16;
            }
        }
        self.bytes[old.start..][..new.len()].copy_from_slice(new);
        if bytes.is_none() {
            self.entries.remove(at);
        }
    }

    fn split(&self, depth: u32) -> Node {
        let mut fork = Node::Fork(Arc::default());
        self.iter().for_each(|(key, bytes)| fork.put_below(depth, key, Some(bytes)));
        fork
    }
}

/// Grows by a quarter, since doubling would leave a third of a large store unused.
fn reserve<T>(list: &mut Vec<T>, more: usize) {
    if list.capacity() - list.len() < more {
        list.reserve_exact(more + list.len() / 4);
    }
}
