//! What a block looks like, and what names it.

use std::num::NonZero;

use super::atomic::AtomicU64;
use super::atomic::Ordering::Relaxed;
use super::extents::Slot;
use crate::PAGE;

/// Every block starts on a cache line.
pub(super) const LINE: usize = 64;

/// The size and alignment of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(super) len: usize,
    pub(super) align: usize,
}

impl Shape {
    /// `len` bytes, aligned to a cache line.
    pub fn packed(len: usize) -> Self {
        Self { len, align: LINE }
    }

    /// Whole pages that hold `len` bytes, so that a direct read can land in them.
    pub fn paged(len: usize) -> Self {
        Self { len: len.div_ceil(PAGE).saturating_mul(PAGE), align: PAGE }
    }

    /// What the block takes of the budget. It includes room to align the block wherever it is placed, so
    /// any blocks whose footprints add up to the budget fit together.
    pub fn footprint(self) -> usize {
        self.len.max(1).div_ceil(LINE).saturating_mul(LINE).saturating_add(self.align - LINE)
    }
}

/// Names a block wherever it has moved to. Once the block is freed, the handle misses, until its slot has
/// held 2³¹ more blocks. It may then find another block, but never freed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(NonZero<u64>);

impl Block {
    /// `generation` is odd, so no handle matches a vacant slot, even of another heap.
    pub(super) fn new(slot: Slot, generation: u32) -> Self {
        Self(NonZero::new(u64::from(generation) << 32 | slot as u64).expect("a block's generation is odd"))
    }

    pub(super) fn slot(self) -> Slot {
        self.0.get() as u32 as Slot
    }

    pub(super) fn generation(self) -> u32 {
        (self.0.get() >> 32) as u32
    }
}

/// A [`Block`] that one thread can replace while others read it. It starts as none.
///
/// It orders no other memory. A block's bytes need nothing from it, because pinning orders those.
#[derive(Debug, Default)]
pub struct AtomicBlock(AtomicU64);

impl AtomicBlock {
    /// The block that was stored last.
    pub fn load(&self) -> Option<Block> {
        NonZero::new(self.0.load(Relaxed)).map(Block)
    }

    /// Replaces the block.
    pub fn store(&self, block: Option<Block>) {
        // Relaxed, as is the load. Model: `a_pinner_never_sees_a_block_half_written`.
        self.0.store(block.map_or(0, |block| block.0.get()), Relaxed);
    }
}
