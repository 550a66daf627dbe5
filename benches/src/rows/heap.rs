//! The occupancy that a heap of 256 MiB holds under churn with no refused load and no pins, against `rlsf`.
//!
//! Loads are spread evenly over the octaves from 4 KiB to 8 MiB. Before each, random blocks are freed until
//! it fits under a ceiling. The ceiling comes down a percent at a time until a whole run has no refusal, and
//! the figure is that run's mean occupancy in bytes asked for, so padding and headers count against a side.
//!
//! Ours may slide blocks, 4 MiB a frame, for as many frames as it takes. The search starts just above the
//! aim of 95%, so our figure is a floor.

use std::alloc::Layout;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use anyhow::{Context, Result, ensure};
use cellstream::io::{Block, Heap, MoveAllowance, Room, Shape};
use fastrand::Rng;

use crate::contest::{Contest, Sample};

const BUDGET: usize = 256 << 20;
const HIGHEST_PERCENT: usize = 97;
/// About eight times as many as fill the heap.
const LOADS: usize = 2000;
const MOVE_BYTES: usize = 4 << 20;

/// Blocks carry a stamp in their first bytes, so that a side which loses one is found out.
trait Allocator {
    type Block;

    fn load(&mut self, len: usize, stamp: u64) -> Option<Self::Block>;
    /// Returns the block's stamp.
    fn unload(&mut self, block: Self::Block) -> u64;
}

impl Allocator for Heap {
    type Block = Block;

    fn load(&mut self, len: usize, stamp: u64) -> Option<Block> {
        let shape = Shape::packed(len);
        while self.make_room(shape, &mut MoveAllowance::new(MOVE_BYTES)) == Room::Started {}
        let (block, mut writer) = self.allocate(shape)?;
        writer[..8].copy_from_slice(&stamp.to_le_bytes());
        Some(block)
    }

    fn unload(&mut self, block: Block) -> u64 {
        let stamp = self.bytes(block).and_then(<[u8]>::first_chunk).copied().map_or(0, u64::from_le_bytes);
        self.free(block);
        stamp
    }
}

/// With the most size classes that it allows, which is when it wastes least.
type Tlsf<'pool> = rlsf::Tlsf<'pool, u32, u64, 24, 64>;

impl Allocator for Tlsf<'_> {
    type Block = NonNull<u64>;

    fn load(&mut self, len: usize, stamp: u64) -> Option<Self::Block> {
        let block = self.allocate(Layout::from_size_align(len, align_of::<u64>()).ok()?)?.cast();
        // SAFETY: the block is new, aligned, and at least 4 KiB long.
        unsafe { block.write(stamp) };
        Some(block)
    }

    fn unload(&mut self, block: Self::Block) -> u64 {
        // SAFETY: `churn` passes each block from `load` once, and `load` stamped it and gave this alignment.
        unsafe {
            let stamp = block.read();
            self.deallocate(block.cast(), align_of::<u64>());
            stamp
        }
    }
}

/// Runs the seed's loads under `ceiling` bytes and empties the allocator. Gives no sample if one is refused.
fn churn(allocator: &mut impl Allocator, seed: u64, ceiling: usize) -> Option<Sample> {
    let (mut loads, mut victims) = (Rng::with_seed(seed), Rng::with_seed(!seed));
    let (mut live, mut used, mut stamps, mut occupancies) = (Vec::new(), 0, 0_u64, Vec::new());
    let mut is_full = false;
    let placed_all = (0..LOADS).all(|_| {
        let len = (4096.0 * (11.0 * loads.f64()).exp2()) as usize;
        while used + len > ceiling {
            let (block, len) = live.swap_remove(victims.usize(..live.len()));
            (stamps, used, is_full) = (stamps.wrapping_add(allocator.unload(block)), used - len, true);
        }
        used += len;
        occupancies.extend(is_full.then_some(100.0 * used as f64 / BUDGET as f64));
        allocator.load(len, loads.u64(..)).map(|block| live.push((block, len))).is_some()
    });
    let answer = live.into_iter().fold(stamps, |sum, (block, _)| sum.wrapping_add(allocator.unload(block)));
    placed_all.then(|| Sample { figure: occupancies.iter().sum::<f64>() / occupancies.len() as f64, answer })
}

/// The best run of the side's next seed.
fn highest_held(allocator: &mut impl Allocator, seed: &mut u64) -> Result<Sample> {
    *seed += 1;
    let held =
        (10..=HIGHEST_PERCENT).rev().find_map(|percent| churn(allocator, *seed, BUDGET / 100 * percent));
    held.context("a load is refused at any occupancy")
}

struct Occupancy {
    heap: Heap,
    pool: Box<[MaybeUninit<u8>]>,
    our_seed: u64,
    peer_seed: u64,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let (heap, pool) = (Heap::new(BUDGET, LOADS)?, Box::new_uninit_slice(BUDGET));
    Ok(Box::new(Occupancy { heap, pool, our_seed: 0, peer_seed: 0 }))
}

impl Contest for Occupancy {
    fn ours(&mut self) -> Result<Sample> {
        let sample = highest_held(&mut self.heap, &mut self.our_seed)?;
        ensure!(self.heap.stats().used == 0, "the heap has leaked");
        Ok(sample)
    }

    fn peer(&mut self) -> Result<Sample> {
        let mut tlsf = Tlsf::new();
        tlsf.insert_free_block(&mut self.pool);
        highest_held(&mut tlsf, &mut self.peer_seed)
    }
}
