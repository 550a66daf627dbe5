//! The word through which the heap and other threads agree on whether a block may move or go.
//!
//! ```text
//! | generation: 32 bits | moving: 1 bit | holders: 31 bits |
//! ```
//!
//! The generation is odd while a block lives in the slot. Holders are its pins and writers. A new holder
//! comes either from an existing one or from a compare-and-swap that has seen the right generation and no
//! move. So once the heap has changed the generation or begun a move, a count of zero stays zero, and
//! nothing but the heap writes the word.

use std::fmt;

use super::atomic::AtomicU64;
use super::atomic::Ordering::{Acquire, Relaxed, Release};

const GENERATION: u64 = 1 << 32;
const MOVING: u64 = 1 << 31;
const HOLDERS: u64 = MOVING - 1;
/// Half the range, which leaves room for every thread that can be between counting and checking.
const MAX_HOLDERS: u64 = HOLDERS / 2;

/// Why bytes could not be pinned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// They are not there: not yet, or no longer.
    Absent,
    /// The heap is sliding them at this moment. They are back after one copy.
    Moving,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Absent => "the bytes are not resident",
            Self::Moving => "the bytes are being moved; try again",
        })
    }
}

impl std::error::Error for Miss {}

#[derive(Debug)]
pub(super) struct State(AtomicU64);

fn generation_of(word: u64) -> u32 {
    (word / GENERATION) as u32
}

/// Only leaked pins can get this far, and a count that wrapped would free bytes in use.
fn check_holders(word: u64) {
    if word & HOLDERS >= MAX_HOLDERS {
        std::process::abort();
    }
}

/// For any thread.
impl State {
    /// Becomes a holder of the block of this generation, and sees where it lies and what was moved there.
    pub(super) fn try_hold(&self, generation: u32) -> Result<(), Miss> {
        let open = |word| generation_of(word) == generation && word & MOVING == 0;
        // Acquire pairs with the Release in `begin` and in `end_move`.
        // Models: `a_pinner_never_sees_a_block_half_written`, `a_pinner_never_sees_a_block_half_moved`.
        match self.0.fetch_update(Acquire, Relaxed, |word| open(word).then(|| word + 1)) {
            Ok(word) => {
                check_holders(word);
                Ok(())
            }
            Err(word) if generation_of(word) == generation => Err(Miss::Moving),
            Err(_) => Err(Miss::Absent),
        }
    }

    /// Adds a holder. The caller is one already.
    pub(super) fn hold_again(&self) {
        // Relaxed: the caller keeps the count above zero, so the heap cannot act on this value.
        check_holders(self.0.fetch_add(1, Relaxed));
    }

    pub(super) fn let_go(&self) {
        // Release puts the holder's accesses before the block's move or reuse.
        // Model: `a_block_moves_only_after_its_last_reader`.
        self.0.fetch_sub(1, Release);
    }
}

/// For the heap alone.
impl State {
    pub(super) fn vacant() -> Self {
        Self(AtomicU64::new(0))
    }

    pub(super) fn generation(&self) -> u32 {
        // Relaxed: only the heap changes these bits.
        generation_of(self.0.load(Relaxed))
    }

    /// Starts a block, with one holder, in a slot that [`Self::is_unheld`] has shown to be vacant.
    pub(super) fn begin(&self) {
        let generation = u64::from(self.generation() + 1);
        // Release publishes the block's place, and that it has a writer.
        // Model: `a_pinner_never_sees_a_block_half_written`.
        self.0.store(generation * GENERATION + 1, Release);
    }

    /// Ends the block. It gains no more holders, but through those that it has.
    pub(super) fn end(&self) {
        // Relaxed: this and `try_hold` change one word, so one of them sees the other.
        // Model: `a_pinner_never_sees_a_block_reused`.
        self.0.fetch_add(GENERATION, Relaxed);
    }

    /// Whether no holder is left. If so, all that they did happened before this returns.
    pub(super) fn is_unheld(&self) -> bool {
        // Acquire pairs with the Release in `let_go`. Model: `a_pinner_never_sees_a_block_reused`.
        self.0.load(Acquire) & HOLDERS == 0
    }

    /// Shuts out new holders until [`Self::end_move`], unless there is a holder already.
    pub(super) fn try_begin_move(&self) -> bool {
        let unheld = u64::from(self.generation()) * GENERATION;
        // Acquire pairs with the Release in `let_go`. Model: `a_block_moves_only_after_its_last_reader`.
        self.0.compare_exchange(unheld, unheld | MOVING, Acquire, Relaxed).is_ok()
    }

    pub(super) fn end_move(&self) {
        // Release publishes the new place and the bytes in it. Model: `a_pinner_never_sees_a_block_half_moved`.
        self.0.store(u64::from(self.generation()) * GENERATION, Release);
    }
}
