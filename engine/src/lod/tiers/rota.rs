//! The members of one tier, dealt into shifts of which one is due in each frame.

use std::time::Duration;

use super::{Due, Tier};

/// Where a member is in a [`Rota`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Turn {
    shift: u16,
    index: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<K> {
    pub row: u32,
    pub key: K,
    /// When it was last due.
    pub served: Duration,
}

#[derive(Debug)]
pub(super) struct Rota<K> {
    shifts: Vec<Vec<Entry<K>>>,
}

impl<K: Copy> Rota<K> {
    pub(super) fn new(period: u16) -> Self {
        Self { shifts: vec![Vec::new(); period.into()] }
    }

    pub(super) fn len(&self) -> usize {
        self.shifts.iter().map(Vec::len).sum()
    }

    /// The most members that can be due at once before the tier passes its peak.
    pub(super) fn capacity(&self) -> usize {
        self.shifts[0].capacity()
    }

    /// Adds a member to the emptiest shift.
    pub(super) fn join(&mut self, entry: Entry<K>) -> Turn {
        let (index, shift) = self.shifts.iter().map(Vec::len).zip(0..).min().expect("a period is not zero");
        // They grow together, so that none allocates until the whole tier passes its peak.
        if index == self.capacity() {
            self.shifts.iter_mut().for_each(|shift| shift.reserve_exact(index.max(4)));
        }
        self.shifts[usize::from(shift)].push(entry);
        Turn { shift, index: index as u32 }
    }

    /// Takes a member out. Also returns the row of the member that has its turn from now on.
    pub(super) fn leave(&mut self, turn: Turn) -> (Entry<K>, Option<u32>) {
        let shift = &mut self.shifts[usize::from(turn.shift)];
        (shift.swap_remove(turn.index as usize), shift.get(turn.index as usize).map(|heir| heir.row))
    }

    pub(super) fn serve(&mut self, frame: u64, now: Duration, tier: Tier, due: &mut Vec<Due<K>>) {
        let shift = (frame % self.shifts.len() as u64) as usize;
        due.extend(self.shifts[shift].iter_mut().map(|entry| {
            let elapsed = now - std::mem::replace(&mut entry.served, now);
            Due { key: entry.key, tier, elapsed }
        }));
    }
}
