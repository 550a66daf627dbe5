//! When each agent of a page next makes a plan.

use cellstream_jobs::memory::prefetch;

use super::GameTime;
use super::page::ROWS;

const FAN: usize = ROWS.isqrt();

/// A tournament of two rounds, so that setting an alarm reads four cache lines, and finding the soonest none.
#[derive(Clone, Debug)]
pub(super) struct Alarms {
    /// A row with the earliest alarm, and that alarm.
    pub soonest: (usize, GameTime),
    rounds: Box<Rounds>,
}

/// Each entry is a time and then a row, so the least names its row.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Rounds {
    winners: [u64; FAN],
    entries: [[u64; FAN]; FAN],
}

/// Far past the latest that a clock may show.
const NEVER: u64 = u64::MAX / ROWS as u64;

impl Alarms {
    pub(super) fn none() -> Self {
        let rounds = Rounds { winners: [u64::MAX; _], entries: [[u64::MAX; _]; _] };
        Self { soonest: (0, GameTime::from_millis(NEVER)), rounds: Box::new(rounds) }
    }

    #[inline]
    pub(super) fn set(&mut self, row: usize, time: GameTime) {
        let Rounds { winners, entries } = &mut *self.rounds;
        entries[row / FAN][row % FAN] = time.millis().min(NEVER) * ROWS as u64 + row as u64;
        winners[row / FAN] = least(&entries[row / FAN]);
        let first = least(winners);
        self.soonest = (first as usize % ROWS, GameTime::from_millis(first / ROWS as u64));
    }

    #[inline]
    pub(super) fn prefetch(&self, row: usize) {
        prefetch(&self.rounds.winners);
        prefetch(&self.rounds.entries[row / FAN]);
    }
}

#[inline]
fn least(entries: &[u64; FAN]) -> u64 {
    entries.iter().copied().fold(u64::MAX, u64::min)
}
