//! Which offsets of the heap are taken. Bookkeeping only: nothing here touches the bytes.
//!
//! Extents form a list in address order, and each owns the gap that follows it, so freeing and sliding
//! need no merging of free nodes. Gaps are also filed by size class, which makes placement constant time.

use std::iter;
use std::ops::Range;

/// An extent's place in the table. It is reused once the extent is removed.
pub(super) type Slot = usize;

/// An empty extent at offset 0, which owns the first gap.
const HEAD: Slot = 0;
const NONE: u32 = u32::MAX;

/// Each power of two is cut into this many size classes.
const STEPS: usize = 8;
const CLASSES: usize = usize::BITS as usize * STEPS;

/// How many gaps of a request's own class are tried before a larger one is cut.
const CLOSE_FITS: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Links {
    previous: u32,
    next: u32,
}

impl Links {
    const ALONE: Self = Self { previous: NONE, next: NONE };
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    start: usize,
    len: usize,
    gap: usize,
    by_address: Links,
    by_class: Links,
}

#[derive(Debug)]
pub(super) struct Extents {
    table: Vec<Extent>,
    vacant: Vec<u32>,
    classes: Box<[u32; CLASSES]>,
    /// One bit for each class that has a gap.
    stocked: [u64; CLASSES / 64],
}

fn class_of(size: usize) -> usize {
    let power = size.max(STEPS).ilog2() as usize;
    power * STEPS + (size.max(STEPS) >> (power - STEPS.ilog2() as usize)) % STEPS
}

fn slot(link: u32) -> Option<Slot> {
    (link != NONE).then_some(link as Slot)
}

impl Extents {
    pub(super) fn new(capacity: usize, expected: usize) -> Self {
        let mut table = Vec::with_capacity(expected + 1);
        table.push(Extent { start: 0, len: 0, gap: 0, by_address: Links::ALONE, by_class: Links::ALONE });
        let mut extents = Self {
            table,
            vacant: Vec::with_capacity(expected),
            classes: Box::new([NONE; CLASSES]),
            stocked: [0; CLASSES / 64],
        };
        extents.set_gap(HEAD, capacity);
        extents
    }

    pub(super) fn range(&self, slot: Slot) -> Range<usize> {
        self.table[slot].start..self.table[slot].start + self.len(slot)
    }

    pub(super) fn len(&self, slot: Slot) -> usize {
        self.table[slot].len
    }

    /// The free bytes just after `slot`.
    pub(super) fn gap(&self, slot: Slot) -> usize {
        self.table[slot].gap
    }

    /// The free bytes just before `slot`.
    pub(super) fn gap_before(&self, slot: Slot) -> usize {
        self.gap(self.table[slot].by_address.previous as Slot)
    }

    /// Every extent that has been inserted, in address order.
    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        iter::successors(self.next(HEAD), |&slot| self.next(slot))
    }

    /// The extent just after `after` in address order.
    pub(super) fn next(&self, after: Slot) -> Option<Slot> {
        slot(self.table[after].by_address.next)
    }

    /// Takes `len` bytes from the start of a gap that fits them closely.
    pub(super) fn insert(&mut self, len: usize) -> Option<Slot> {
        let before = self.owner_of_gap(len)?;
        let Extent { start, len: before_len, gap, by_address: Links { next, .. }, .. } = self.table[before];
        let by_address = Links { previous: before as u32, next };
        let extent = Extent { start: start + before_len, len, gap: 0, by_address, by_class: Links::ALONE };
        let new = self.vacant.pop().map_or(self.table.len(), |vacant| vacant as Slot);
        match self.table.get_mut(new) {
            Some(vacant) => *vacant = extent,
            None => self.table.push(extent),
        }
        self.table[before].by_address.next = new as u32;
        if let Some(next) = slot(next) {
            self.table[next].by_address.previous = new as u32;
        }
        self.set_gap(before, 0);
        self.set_gap(new, gap - len);
        Some(new)
    }

    pub(super) fn remove(&mut self, gone: Slot) {
        let Extent { len, gap, by_address: Links { previous, next }, .. } = self.table[gone];
        self.set_gap(gone, 0);
        self.set_gap(previous as Slot, self.gap(previous as Slot) + len + gap);
        self.table[previous as Slot].by_address.next = next;
        if let Some(next) = slot(next) {
            self.table[next].by_address.previous = previous;
        }
        self.vacant.push(gone as u32);
    }

    /// Moves an extent down to its predecessor's end, which joins the gaps on its two sides.
    pub(super) fn slide(&mut self, moved: Slot) {
        let before = self.table[moved].by_address.previous as Slot;
        let distance = self.gap(before);
        self.table[moved].start -= distance;
        self.set_gap(before, 0);
        self.set_gap(moved, self.gap(moved) + distance);
    }

    /// Finds the stretch whose gaps add up to `len` with the fewest bytes between them, all `movable`.
    /// Returns the owner of its first gap. One pass over the extents.
    pub(super) fn cheapest_stretch(&self, len: usize, movable: impl Fn(Slot) -> bool) -> Option<Slot> {
        let mut best: Option<(usize, Slot)> = None;
        let (mut first, mut free, mut cost) = (HEAD, 0, 0);
        for last in iter::successors(Some(HEAD), |&slot| self.next(slot)) {
            if last == HEAD || !movable(last) {
                (first, free, cost) = (last, self.gap(last), 0);
            } else {
                free += self.gap(last);
                cost += self.len(last);
            }
            while first != last && free - self.gap(first) >= len {
                free -= self.gap(first);
                first = self.table[first].by_address.next as Slot;
                cost -= self.len(first);
            }
            if free >= len && best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, first));
            }
        }
        best.map(|(_, first)| first)
    }

    fn owner_of_gap(&self, len: usize) -> Option<Slot> {
        let class = class_of(len);
        let fits = |&owner: &Slot| self.gap(owner) >= len;
        self.members(class)
            .take(CLOSE_FITS)
            .find(fits)
            .or_else(|| self.members(self.stocked_above(class)?).next())
            .or_else(|| self.members(class).find(fits))
    }

    fn members(&self, class: usize) -> impl Iterator<Item = Slot> {
        iter::successors(slot(self.classes[class]), |&member| slot(self.table[member].by_class.next))
    }

    fn stocked_above(&self, class: usize) -> Option<usize> {
        (class / 64..self.stocked.len()).find_map(|word| {
            let above = if word == class / 64 { !1 << (class % 64) } else { !0 };
            let bits = self.stocked[word] & above;
            (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize)
        })
    }

    /// Changes the gap after `owner`, and files it under its new class. Empty gaps are not filed.
    fn set_gap(&mut self, owner: Slot, gap: usize) {
        let Extent { gap: old, by_class: Links { previous, next }, .. } = self.table[owner];
        if old > 0 {
            let class = class_of(old);
            match slot(previous) {
                Some(previous) => self.table[previous].by_class.next = next,
                None => self.classes[class] = next,
            }
            if let Some(next) = slot(next) {
                self.table[next].by_class.previous = previous;
            }
            if self.classes[class] == NONE {
                self.stocked[class / 64] &= !(1 << (class % 64));
            }
        }
        self.table[owner].gap = gap;
        if gap > 0 {
            let class = class_of(gap);
            let next = std::mem::replace(&mut self.classes[class], owner as u32);
            self.table[owner].by_class = Links { previous: NONE, next };
            if let Some(next) = slot(next) {
                self.table[next].by_class.previous = owner as u32;
            }
            self.stocked[class / 64] |= 1 << (class % 64);
        }
    }

    /// Checks the whole structure, and returns the bytes that are taken.
    ///
    /// # Panics
    /// If extents and gaps do not tile `capacity`, or the size classes disagree with the gaps.
    pub(super) fn validate(&self, capacity: usize) -> usize {
        let (mut end, mut taken, mut count, mut gaps, mut previous) = (0, 0, 0, 0, NONE);
        for slot in iter::successors(Some(HEAD), |&slot| self.next(slot)) {
            let extent = &self.table[slot];
            assert_eq!(
                (extent.start, extent.by_address.previous),
                (end, previous),
                "extent {slot} is adrift"
            );
            end += extent.len + extent.gap;
            taken += extent.len;
            count += 1;
            gaps += usize::from(extent.gap > 0);
            previous = slot as u32;
        }
        assert_eq!(end, capacity, "the extents do not tile the heap");
        assert_eq!(count + self.vacant.len(), self.table.len(), "a slot is lost");
        let mut filed = 0;
        for class in 0..CLASSES {
            let stocked = self.stocked[class / 64] >> (class % 64) & 1 == 1;
            assert_eq!(stocked, self.classes[class] != NONE, "class {class} has the wrong bit");
            for member in self.members(class) {
                assert!(
                    self.gap(member) > 0 && class_of(self.gap(member)) == class,
                    "gap {member} is misfiled"
                );
                filed += 1;
            }
        }
        assert_eq!(filed, gaps, "a gap is not filed");
        taken
    }
}
