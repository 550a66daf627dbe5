//! Sets of roots, stored so that equal sets are one number and similar sets share their memory.
//!
//! A set is a binary trie over the roots' numbers, with 64 roots in a leaf and every node interned. Adding
//! a root costs the trie's height, and a union costs only the parts in which its sets differ. Plain lists
//! would take quadratic time and memory on a long chain of roots.

use std::cmp::Ordering;

use foldhash::HashMap;

/// Names a set; or, below the top of the trie, a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RootSet(u32);

impl RootSet {
    const EMPTY: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The nodes at one height. A leaf's word has a bit for each root, and any other's holds two children.
#[derive(Debug)]
struct Level {
    words: Vec<u64>,
    names: HashMap<u64, RootSet>,
}

impl Level {
    fn new() -> Self {
        Self { words: vec![0], names: HashMap::from_iter([(0, RootSet::EMPTY)]) }
    }

    fn intern(&mut self, word: u64) -> RootSet {
        *self.names.entry(word).or_insert_with(|| {
            self.words.push(word);
            RootSet(self.words.len() as u32 - 1)
        })
    }
}

#[derive(Debug)]
pub(super) struct RootSets {
    /// The leaves first.
    levels: Vec<Level>,
    /// The operands of each union under way.
    operands: Vec<RootSet>,
}

impl RootSets {
    pub(super) fn new(roots: usize) -> Self {
        let height = roots.div_ceil(64).next_power_of_two().ilog2();
        Self { levels: (0..=height).map(|_| Level::new()).collect(), operands: Vec::new() }
    }

    /// By set: how many roots it has.
    pub(super) fn sizes(&self) -> Vec<u32> {
        let leaves = Vec::from_iter(self.levels[0].words.iter().map(|bits| bits.count_ones()));
        self.levels[1..].iter().fold(leaves, |below, level| {
            level
                .words
                .iter()
                .map(|&word| below[word as u32 as usize] + below[(word >> 32) as usize])
                .collect()
        })
    }

    /// Of two sets, the one that has the lowest root in which they differ is the lesser.
    pub(super) fn compare(&self, mut one: RootSet, mut other: RootSet) -> Ordering {
        let words =
            |level: &Level, one: RootSet, other: RootSet| [one, other].map(|it| level.words[it.index()]);
        for level in self.levels[1..].iter().rev() {
            let words = words(level, one, other);
            let shift = if words[0] as u32 == words[1] as u32 { 32 } else { 0 };
            [one, other] = words.map(|word| RootSet((word >> shift) as u32));
        }
        let [one, other] = words(&self.levels[0], one, other).map(u64::reverse_bits);
        other.cmp(&one)
    }

    pub(super) fn singleton(&mut self, root: usize) -> RootSet {
        let leaf = self.levels[0].intern(1 << (root % 64));
        let wrap = |child: RootSet, (height, level): (usize, &mut Level)| {
            level.intern(u64::from(child.0) << (32 * ((root / 64) >> height & 1)))
        };
        self.levels[1..].iter_mut().enumerate().fold(leaf, wrap)
    }

    /// Joins all the sets in one pass, so that no partial result is stored.
    pub(super) fn union(&mut self, sets: impl IntoIterator<Item = RootSet>) -> RootSet {
        self.operands.extend(sets);
        self.unite(self.levels.len() - 1, 0)
    }

    /// Takes away the operands from `first` on, and returns their union.
    fn unite(&mut self, height: usize, first: usize) -> RootSet {
        let operands = &mut self.operands[first..];
        operands.sort_unstable();
        let union = match *operands {
            [] => RootSet::EMPTY,
            [lowest, .., highest] if lowest != highest && height == 0 => {
                let bits = operands.iter().fold(0, |bits, leaf| bits | self.levels[0].words[leaf.index()]);
                self.levels[0].intern(bits)
            }
            [lowest, .., highest] if lowest != highest => {
                let [low, high] = [0, 32].map(|shift| u64::from(self.unite_children(height, first, shift).0));
                self.levels[height].intern(low | high << 32)
            }
            [only, ..] => only,
        };
        self.operands.truncate(first);
        union
    }

    /// The union of one child of each of the sorted operands from `first` on.
    fn unite_children(&mut self, height: usize, first: usize, shift: u32) -> RootSet {
        let end = self.operands.len();
        for at in first..end {
            let child = RootSet((self.levels[height].words[self.operands[at].index()] >> shift) as u32);
            if child != RootSet::EMPTY && (at == first || self.operands[at] != self.operands[at - 1]) {
                self.operands.push(child);
            }
        }
        self.unite(height - 1, end)
    }
}
