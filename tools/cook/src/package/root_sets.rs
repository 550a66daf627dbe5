//! Sets of roots, stored so that equal sets are one number and similar sets share their memory.
//!
//! A set is a binary trie over the roots' numbers, with 64 roots in a leaf and every node interned. Adding
//! a root costs the trie's height, and a union costs only the parts in which its sets differ. Plain lists
//! would take quadratic time and memory on a long chain of roots.

use foldhash::HashMap;

/// Names a set; or, below the top of the trie, a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label(u32);

impl Label {
    pub(super) const EMPTY: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The nodes at one height. A leaf's word has a bit for each root, and any other's holds two children.
#[derive(Debug)]
struct Level {
    words: Vec<u64>,
    labels: HashMap<u64, Label>,
}

impl Level {
    fn new() -> Self {
        Self { words: vec![0], labels: HashMap::from_iter([(0, Label::EMPTY)]) }
    }

    fn intern(&mut self, word: u64) -> Label {
        *self.labels.entry(word).or_insert_with(|| {
            self.words.push(word);
            Label(self.words.len() as u32 - 1)
        })
    }
}

#[derive(Debug)]
pub(super) struct RootSets {
    /// The leaves first.
    levels: Vec<Level>,
    /// The operands of each union under way.
    operands: Vec<Label>,
}

impl RootSets {
    pub(super) fn new(roots: usize) -> Self {
        let height = roots.div_ceil(64).next_power_of_two().ilog2();
        Self { levels: (0..=height).map(|_| Level::new()).collect(), operands: Vec::new() }
    }

    /// One more than the highest label so far.
    pub(super) fn len(&self) -> usize {
        self.levels.last().map_or(0, |top| top.words.len())
    }

    pub(super) fn singleton(&mut self, root: usize) -> Label {
        let leaf = self.levels[0].intern(1 << (root % 64));
        let wrap = |child: Label, (height, level): (usize, &mut Level)| {
            level.intern(u64::from(child.0) << (32 * ((root / 64) >> height & 1)))
        };
        self.levels[1..].iter_mut().enumerate().fold(leaf, wrap)
    }

    /// Joins all the sets in one pass, so that no partial result is stored.
    pub(super) fn union(&mut self, sets: impl IntoIterator<Item = Label>) -> Label {
        self.operands.extend(sets);
        self.unite(self.levels.len() - 1, 0)
    }

    /// Takes away the operands from `first` on, and returns their union.
    fn unite(&mut self, height: usize, first: usize) -> Label {
        let operands = &mut self.operands[first..];
        operands.sort_unstable();
        let union = match *operands {
            [] => Label::EMPTY,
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
    fn unite_children(&mut self, height: usize, first: usize, shift: u32) -> Label {
        let end = self.operands.len();
        for at in first..end {
            let child = Label((self.levels[height].words[self.operands[at].index()] >> shift) as u32);
            if child != Label::EMPTY && (at == first || self.operands[at] != self.operands[at - 1]) {
                self.operands.push(child);
            }
        }
        self.unite(height - 1, end)
    }
}
