//! Who has each slot. Any number of jobs may read and write it at once, and none ever waits for another.
//!
//! A seat is a word and an agent. The word has a phase, and a serial that each claim raises:
//!
//! ```text
//! FREE -> TAKING -> CLAIMED -> IN_USE
//!   ^------------------'----------'
//! ```
//!
//! Whoever wins the step to `TAKING` writes the agent. A reader takes the word, the agent and the word again, so it never
//! pairs one claim's word with another's agent; and a change is an exchange of that word, so it never reaches a later
//! claim. Like a lock, a seat shows each holder what the last one wrote.
//! Models: `a_slot_has_one_holder_who_sees_the_last_ones_writes`, `a_late_release_never_ends_the_next_claim`.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
#[cfg(not(loom))]
use std::sync::atomic::{AtomicBool, AtomicU64};

#[cfg(loom)]
use loom::sync::atomic::{AtomicBool, AtomicU64};

use crate::pack::ActorId;

const PHASE: u64 = 0b11;
const FREE: u64 = 0;
const TAKING: u64 = 1;
const CLAIMED: u64 = 2;
const IN_USE: u64 = 3;
const SERIAL: u64 = PHASE + 1;

/// A position among all the slots of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SeatId(pub u32);

#[derive(Debug, Default)]
struct Seat {
    word: AtomicU64,
    agent: AtomicU64,
}

/// One claim, as it was when it was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tenancy {
    pub agent: ActorId,
    word: u64,
}

impl Tenancy {
    pub(super) fn is_in_use(self) -> bool {
        self.word & PHASE == IN_USE
    }

    /// Whether it is the same claim of one seat, in whatever phase.
    pub(super) fn is(self, other: Self) -> bool {
        self.word / SERIAL == other.word / SERIAL
    }
}

#[derive(Debug, Default)]
pub(super) struct Board {
    seats: Vec<Seat>,
    /// A bit for each seat that has changed, and whether any has. They are read only through `&mut`, which follows
    /// every job's writes, so they need no ordering.
    changed: Vec<AtomicU64>,
    has_changed: AtomicBool,
}

impl Board {
    pub(super) fn new(seats: usize) -> Self {
        Self {
            seats: std::iter::repeat_with(Seat::default).take(seats).collect(),
            changed: std::iter::repeat_with(AtomicU64::default).take(seats.div_ceil(64)).collect(),
            has_changed: AtomicBool::default(),
        }
    }

    #[inline]
    pub(super) fn tenancy(&self, id: SeatId) -> Option<Tenancy> {
        let seat = &self.seats[id.0 as usize];
        loop {
            // Acquire shows the agent of this claim, or of a later one.
            let word = Some(seat.word.load(Acquire)).filter(|word| word & PHASE >= CLAIMED)?;
            // If it is a later one's, Acquire shows the next load that claim's serial.
            let agent = bytemuck::cast(seat.agent.load(Acquire));
            if seat.word.load(Relaxed) == word {
                return Some(Tenancy { agent, word });
            }
        }
    }

    /// Returns whether the seat was free.
    pub(super) fn claim(&self, id: SeatId, agent: ActorId) -> bool {
        let seat = &self.seats[id.0 as usize];
        let take = |word: u64| (word & PHASE == FREE).then_some(word + SERIAL + TAKING);
        // Acquire shows what the last holder wrote before its release.
        let Ok(free) = seat.word.fetch_update(Acquire, Relaxed, take) else { return false };
        // Each Release is for the matching load in `tenancy`.
        seat.agent.store(agent.into(), Release);
        seat.word.store(free + SERIAL + CLAIMED, Release);
        self.mark(id);
        true
    }

    /// Returns whether `agent` has the seat.
    pub(super) fn start_using(&self, id: SeatId, agent: ActorId) -> bool {
        self.change(id, agent, IN_USE)
    }

    /// Returns whether `agent` had the seat.
    pub(super) fn release(&self, id: SeatId, agent: ActorId) -> bool {
        self.change(id, agent, FREE)
    }

    fn change(&self, id: SeatId, agent: ActorId, phase: u64) -> bool {
        while let Some(Tenancy { word, .. }) = self.tenancy(id).filter(|tenancy| tenancy.agent == agent) {
            // Release publishes the holder's writes to the next; Acquire is for a holder that is two jobs.
            if self.seats[id.0 as usize]
                .word
                .compare_exchange(word, word & !PHASE | phase, AcqRel, Relaxed)
                .is_ok()
            {
                self.mark(id);
                return true;
            }
        }
        false
    }

    fn mark(&self, id: SeatId) {
        self.changed[id.0 as usize / 64].fetch_or(1 << (id.0 % 64), Relaxed);
        self.has_changed.store(true, Relaxed);
    }

    /// Whether [`Self::take_changed`] would find any. During jobs it is only a hint.
    pub(super) fn has_changed(&self) -> bool {
        self.has_changed.load(Relaxed)
    }

    /// Appends the seats that have changed since the last call, in order.
    pub(super) fn take_changed(&mut self, into: &mut Vec<SeatId>) {
        if !self.has_changed() {
            return;
        }
        self.has_changed.store(false, Relaxed);
        for (first, word) in (0..).step_by(64).zip(&self.changed).filter(|(_, word)| word.load(Relaxed) != 0)
        {
            let bits = word.swap(0, Relaxed);
            into.extend((0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| SeatId(first + bit)));
        }
    }
}
