//! A bounded ring that one thread writes and any thread copies, with neither waiting for the other.
//!
//! It is a sequence lock over the whole ring. The writer counts an entry as `begun` before it touches
//! the slot, and as `finished` after. A reader copies what is finished, then drops each entry whose
//! slot a begun one may have reused. Slots are atomic words, so a copy that overlaps a write is only
//! garbage, and is dropped unseen. Model: `a_copy_holds_only_whole_entries_in_order`.

use std::sync::Arc;

use crossbeam_utils::CachePadded;

use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicU64, fence};

pub(super) type Entry = [u64; 4];

type Slot = [AtomicU64; 4];

#[derive(Clone)]
struct Ring {
    /// Padding keeps two threads' counts off one cache line.
    counts: Arc<CachePadded<Counts>>,
    /// A power of two of them.
    slots: Arc<[Slot]>,
}

#[derive(Default)]
struct Counts {
    begun: AtomicU64,
    finished: AtomicU64,
}

/// The only way to write to a ring. It holds all that a push reads, so a push follows no chain of pointers.
pub(super) struct Writer {
    ring: Ring,
    position: u64,
}

#[derive(Clone)]
pub(super) struct Reader(Ring);

/// Makes a ring that keeps the last `capacity` entries, rounded up to a power of two.
pub(super) fn ring(capacity: usize) -> (Writer, Reader) {
    let ring = Ring { counts: Arc::default(), slots: zeroed(capacity.next_power_of_two()) };
    (Writer { ring: ring.clone(), position: 0 }, Reader(ring))
}

/// Leaves the pages untouched, so a ring that is never written costs only address space.
#[cfg(not(loom))]
fn zeroed(slots: usize) -> Arc<[Slot]> {
    // SAFETY: all zeros is a valid `AtomicU64`.
    unsafe { Arc::new_zeroed_slice(slots).assume_init() }
}

#[cfg(loom)]
fn zeroed(slots: usize) -> Arc<[Slot]> {
    (0..slots).map(|_| Slot::default()).collect()
}

impl Ring {
    #[inline]
    fn slot(&self, position: u64) -> &Slot {
        &self.slots[position as usize & (self.slots.len() - 1)]
    }

    /// The oldest position that is left once `count` entries have been written.
    fn oldest(&self, count: u64) -> u64 {
        count.saturating_sub(self.slots.len() as u64)
    }
}

impl Writer {
    /// Adds `entry` in place of the oldest, and returns how many came before it.
    #[inline]
    pub(super) fn push(&mut self, entry: Entry) -> u64 {
        let position = self.position;
        let (counts, slot) = (&**self.ring.counts, self.ring.slot(position));
        self.position += 1;
        counts.begun.store(position + 1, Relaxed);
        // A reader that sees any word stored below also sees `begun`, after its own fence.
        fence(Release);
        for (word, value) in slot.iter().zip(entry) {
            word.store(value, Relaxed);
        }
        // Release publishes the words.
        counts.finished.store(position + 1, Release);
        position
    }
}

impl Reader {
    /// Returns how many entries are lost, and all that follow them. Each is exactly as it was pushed.
    pub(super) fn copy(&self) -> (u64, Vec<Entry>) {
        let ring = &self.0;
        // Acquire shows us the words of every entry before `end`.
        let end = ring.counts.finished.load(Acquire);
        let start = ring.oldest(end);
        let load = |position| ring.slot(position).each_ref().map(|word| word.load(Relaxed));
        let mut entries: Vec<Entry> = (start..end).map(load).collect();
        // Pairs with the writer's fence: if we copied a word of a later entry, `begun` now counts it.
        fence(Acquire);
        let lost = ring.oldest(ring.counts.begun.load(Relaxed)).min(end);
        entries.drain(..(lost - start) as usize);
        (lost, entries)
    }

    /// Whether the writer is gone. Another reader's clone makes the answer no.
    pub(super) fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0.counts) == 1
    }
}
