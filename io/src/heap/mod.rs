//! The streaming heap: relocatable blocks under a hard budget.

mod extents;
mod lease;
#[cfg(all(test, loom))]
mod models;
mod reservation;

use std::io;
use std::ptr::NonNull;
use std::sync::Arc;

use extents::{Extents, Slot};
use lease::Lease;
pub use lease::{Pin, Writer};
use reservation::Reservation;

use crate::PAGE;

/// Every block starts on a cache line.
const LINE: usize = 64;

/// The size and alignment of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    len: usize,
    align: usize,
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

/// Names a block wherever it has moved to. Once the block is freed, the handle misses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    slot: u32,
    generation: u32,
}

/// How a heap is used, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapStats {
    /// The most that can be in use.
    pub budget: usize,
    /// The footprints of all blocks, including freed ones that are still pinned.
    pub used: usize,
    /// The part of `used` that is freed, and waits for its pins to go.
    pub lingering: usize,
    /// The highest that `used` has been.
    pub peak: usize,
    /// All that has been slid to make room.
    pub moved: u64,
}

/// How many bytes [`Heap::make_room`] may still slide, shared by the calls of one frame.
///
/// The first block is moved even if it is larger than the allowance, or it could never move.
#[derive(Debug)]
pub struct MoveAllowance {
    limit: usize,
    spent: usize,
}

impl MoveAllowance {
    /// Allows `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: 0 }
    }

    fn spend(&mut self, bytes: usize) -> bool {
        let allowed = self.spent == 0 || self.spent + bytes <= self.limit;
        self.spent += if allowed { bytes } else { 0 };
        allowed
    }
}

/// What [`Heap::make_room`] achieved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// The block fits.
    Made,
    /// The allowance ran out. Further calls will get there.
    Started,
    /// Too little is free, or pinned blocks keep the free bytes apart.
    Blocked,
}

#[derive(Debug)]
struct Tenant {
    lease: Lease,
    generation: u32,
    /// `None` once the block is freed.
    shape: Option<Shape>,
}

/// Blocks of bytes in one reservation that never grows.
///
/// Allocating and freeing take constant time and, up to the expected number of blocks, never call the
/// global allocator.
///
/// ```
/// use cellstream_io::{Heap, Shape};
///
/// let mut heap = Heap::new(1 << 20, 16)?;
/// let (block, mut writer) = heap.allocate(Shape::packed(5)).unwrap();
/// writer.copy_from_slice(b"hello");
/// drop(writer);
///
/// let pin = heap.pin(block).unwrap();
/// heap.free(block);
/// assert_eq!(heap.bytes(block), None);
/// assert_eq!(&*pin, b"hello");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Heap {
    reservation: Arc<Reservation>,
    extents: Extents,
    /// By slot.
    tenants: Vec<Tenant>,
    /// Freed blocks that pins or writers still hold.
    lingering: Vec<Slot>,
    stats: HeapStats,
}

impl Heap {
    /// Reserves and touches `budget` bytes, and the bookkeeping of `expected_blocks` blocks.
    pub fn new(budget: usize, expected_blocks: usize) -> io::Result<Self> {
        Self::partly_touched(budget, budget, expected_blocks)
    }

    /// Like [`Self::new`], for content known to be about `expected_bytes` at most. Memory beyond that is
    /// touched only if it comes into use.
    pub fn partly_touched(budget: usize, expected_bytes: usize, expected_blocks: usize) -> io::Result<Self> {
        let mut heap = Self {
            reservation: Arc::new(Reservation::new(budget, expected_bytes)?),
            extents: Extents::new(budget, expected_blocks),
            tenants: Vec::new(),
            lingering: Vec::with_capacity(expected_blocks),
            stats: HeapStats { budget, ..HeapStats::default() },
        };
        heap.add_tenants_up_to(expected_blocks);
        Ok(heap)
    }

    /// Places a block, if some gap fits it as things lie. See [`Self::make_room`] for when none does.
    pub fn allocate(&mut self, shape: Shape) -> Option<(Block, Writer)> {
        let slot = self.extents.insert(shape.footprint())?;
        self.add_tenants_up_to(slot);
        self.stats.used += shape.footprint();
        self.stats.peak = self.stats.peak.max(self.stats.used);
        let bytes = self.address(slot, shape);
        let tenant = &mut self.tenants[slot];
        tenant.shape = Some(shape);
        // SAFETY: extents never overlap, and this one and its slot were vacant. Both fall vacant only once
        // their lease has been seen to be the sole one.
        let writer = unsafe { tenant.lease.writer(bytes) };
        Some((Block { slot: slot as u32, generation: tenant.generation }, writer))
    }

    /// Frees a block. If it is pinned, its bytes stay until a [`Self::reclaim`] after the last pin is gone.
    pub fn free(&mut self, block: Block) {
        if self.find(block).is_none() {
            return;
        }
        let slot = block.slot as Slot;
        let tenant = &mut self.tenants[slot];
        tenant.shape = None;
        tenant.generation = tenant.generation.wrapping_add(1);
        if tenant.lease.is_sole() {
            self.vacate(slot);
        } else {
            self.stats.lingering += self.extents.len(slot);
            self.lingering.push(slot);
        }
    }

    /// Takes back the freed blocks whose pins have gone.
    pub fn reclaim(&mut self) {
        for at in (0..self.lingering.len()).rev() {
            if self.tenants[self.lingering[at]].lease.is_sole() {
                let slot = self.lingering.swap_remove(at);
                self.stats.lingering -= self.extents.len(slot);
                self.vacate(slot);
            }
        }
    }

    /// A block's bytes, unless it is freed or still being written.
    pub fn bytes(&self, block: Block) -> Option<&[u8]> {
        // SAFETY: the block has no writer, and moving or freeing it takes `&mut self`.
        self.readable(block).map(|(_, bytes)| unsafe { bytes.as_ref() })
    }

    /// Fixes a block's address and keeps its bytes, unless it is freed or still being written.
    pub fn pin(&self, block: Block) -> Option<Pin> {
        // SAFETY: `readable` gives a lease with its own block, once the writers are gone.
        self.readable(block).map(|(lease, bytes)| unsafe { lease.pin(bytes) })
    }

    /// Slides unpinned blocks together until `shape` fits, choosing the stretch that moves least.
    pub fn make_room(&mut self, shape: Shape, allowance: &mut MoveAllowance) -> Room {
        let needed = shape.footprint();
        if needed > self.stats.budget - self.stats.used {
            return Room::Blocked;
        }
        let movable =
            |slot: Slot| self.tenants[slot].shape.is_some() && self.tenants[slot].lease.seems_sole();
        let Some(mut owner) = self.extents.cheapest_stretch(needed, movable) else { return Room::Blocked };
        while self.extents.gap(owner) < needed {
            owner = self.extents.next(owner).expect("the stretch's gaps add up to what is needed");
            if !(allowance.spend(self.extents.len(owner)) && self.slide(owner)) {
                return Room::Started;
            }
        }
        Room::Made
    }

    /// Use, peak and work done.
    pub fn stats(&self) -> HeapStats {
        self.stats
    }

    /// Checks all the bookkeeping, for tests.
    ///
    /// # Panics
    /// If any of it is inconsistent.
    pub fn validate(&self) {
        let live = self.tenants.iter().filter_map(|tenant| tenant.shape).map(Shape::footprint);
        let lingering = self.lingering.iter().map(|&slot| self.extents.len(slot)).sum();
        assert_eq!(self.stats.lingering, lingering, "freed blocks and their count disagree");
        assert_eq!(self.extents.validate(self.stats.budget), self.stats.used, "extents and use disagree");
        assert_eq!(live.sum::<usize>() + lingering, self.stats.used, "blocks and use disagree");
    }

    /// Moves a block down into the gap before it, unless it is pinned.
    fn slide(&mut self, slot: Slot) -> bool {
        let tenant = &mut self.tenants[slot];
        let Some(shape) = tenant.shape.filter(|_| tenant.lease.is_sole()) else { return false };
        let from = self.address(slot, shape);
        self.extents.slide(slot);
        // SAFETY: both ranges lie in the block's old extent and the gap before it. No pin or writer refers
        // to those, and `&mut self` excludes borrows from `bytes`. `copy_from` allows the overlap.
        unsafe { self.address(slot, shape).cast::<u8>().copy_from(from.cast(), shape.len) };
        self.stats.moved += shape.len as u64;
        true
    }

    fn vacate(&mut self, slot: Slot) {
        self.stats.used -= self.extents.len(slot);
        self.extents.remove(slot);
    }

    fn find(&self, block: Block) -> Option<(&Lease, Shape)> {
        let tenant =
            self.tenants.get(block.slot as Slot).filter(|tenant| tenant.generation == block.generation)?;
        Some((&tenant.lease, tenant.shape?))
    }

    fn readable(&self, block: Block) -> Option<(&Lease, NonNull<[u8]>)> {
        let (lease, shape) = self.find(block)?;
        lease.is_written().then(|| (lease, self.address(block.slot as Slot, shape)))
    }

    fn address(&self, slot: Slot, shape: Shape) -> NonNull<[u8]> {
        let start = (self.extents.start(slot) + shape.align - 1) & !(shape.align - 1);
        self.reservation.at(start, shape.len)
    }

    fn add_tenants_up_to(&mut self, slot: Slot) {
        let new = |_| Tenant { lease: Lease::new(&self.reservation), generation: 0, shape: None };
        self.tenants.extend((self.tenants.len()..=slot).map(new));
    }
}
