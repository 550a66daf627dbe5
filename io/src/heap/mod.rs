//! The streaming heap: relocatable blocks under a hard budget.

mod block;
mod extents;
mod lease;
#[cfg(all(test, loom))]
mod models;
mod pinner;
mod reservation;
mod sliding;
mod state;
mod validate;

use std::io;
use std::ops::Range;
#[cfg(not(loom))]
use std::sync::atomic;
use std::sync::{Arc, Weak};

use cellstream_jobs::memory::{Publisher, Tag, Usage};
#[cfg(loom)]
use loom::sync::atomic;

pub use block::{AtomicBlock, Block, Shape};
use extents::{Extents, Slot};
use lease::Lease;
pub use lease::{Pin, Writer};
pub use pinner::Pinner;
use reservation::Reservation;
pub use sliding::{MoveAllowance, Room};
pub use state::Miss;

/// How many tags a heap can have before its list of them has to grow.
const EXPECTED_TAGS: usize = 16;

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

#[derive(Debug)]
struct Tenant {
    lease: Arc<Lease>,
    /// `None` once the block is freed.
    shape: Option<Shape>,
    /// The position of its tag in the heap's accounts.
    account: usize,
}

impl Tenant {
    /// Only a forecast: another thread may pin the block the next moment.
    fn is_movable(&self) -> bool {
        self.shape.is_some() && self.lease.state.is_unheld()
    }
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
    /// The tenants' leases, for pinners.
    leases: Publisher<Vec<Weak<Lease>>>,
    /// Freed blocks that pins or writers still hold.
    lingering: Vec<Slot>,
    /// One for each tag that has been used. Fragmentation is worked out only on demand.
    accounts: Vec<Usage>,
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
        let (reservation, mut tenants) = (Arc::new(Reservation::new(budget, expected_bytes)?), Vec::new());
        Ok(Self {
            leases: Publisher::new(extend(&mut tenants, expected_blocks + 1, &reservation)),
            reservation,
            extents: Extents::new(budget, expected_blocks),
            tenants,
            lingering: Vec::with_capacity(expected_blocks),
            accounts: Vec::with_capacity(EXPECTED_TAGS),
            stats: HeapStats { budget, ..HeapStats::default() },
        })
    }

    /// Places a block, if some gap fits it as things lie. See [`Self::make_room`] for when none does.
    pub fn allocate(&mut self, shape: Shape) -> Option<(Block, Writer)> {
        self.allocate_tagged(shape, Tag::UNTAGGED)
    }

    /// Like [`Self::allocate`], and counts the block in the [usage](Self::usage) of `tag`.
    pub fn allocate_tagged(&mut self, shape: Shape, tag: Tag) -> Option<(Block, Writer)> {
        let slot = self.extents.insert(shape.footprint())?;
        if slot >= self.tenants.len() {
            self.leases.publish(extend(&mut self.tenants, 2 * slot, &self.reservation));
        }
        self.tenants[slot].account = self.charge(tag, shape.footprint());
        self.tenants[slot].shape = Some(shape);
        self.expose(slot, shape);
        let lease = &self.tenants[slot].lease;
        // SAFETY: extents never overlap, and this one and its slot were vacant. Both fall vacant only once
        // their block has ended and has been seen to be unheld.
        let writer = unsafe { lease.begin(self.place(slot, shape)) };
        Some((Block::new(slot, lease.state.generation()), writer))
    }

    /// Frees a block. If it is pinned, its bytes stay until a [`Self::reclaim`] after the last pin is gone.
    pub fn free(&mut self, block: Block) {
        if self.find(block).is_none() {
            return;
        }
        let slot = block.slot();
        let tenant = &mut self.tenants[slot];
        tenant.shape = None;
        tenant.lease.state.end();
        if tenant.lease.state.is_unheld() {
            self.vacate(slot);
        } else {
            self.stats.lingering += self.extents.len(slot);
            self.lingering.push(slot);
        }
    }

    /// Takes back the freed blocks whose pins have gone.
    pub fn reclaim(&mut self) {
        self.leases.reclaim();
        for at in (0..self.lingering.len()).rev() {
            if self.tenants[self.lingering[at]].lease.state.is_unheld() {
                let slot = self.lingering.swap_remove(at);
                self.stats.lingering -= self.extents.len(slot);
                self.vacate(slot);
            }
        }
    }

    /// A block's bytes, unless it is freed or still being written.
    pub fn bytes(&self, block: Block) -> Option<&[u8]> {
        let lease = self.find(block).filter(|lease| lease.is_written())?;
        // SAFETY: the block has no writer, and moving or freeing it takes `&mut self`.
        Some(unsafe { lease.bytes().as_ref() })
    }

    /// Fixes a block's address and keeps its bytes, unless it is freed or still being written.
    pub fn pin(&self, block: Block) -> Option<Pin> {
        self.find(block)?.clone().pin(block.generation()).ok()
    }

    /// A way for other threads to pin blocks.
    pub fn pinner(&self) -> Pinner {
        Pinner { leases: self.leases.subscriber() }
    }

    /// Use, peak and work done.
    pub fn stats(&self) -> HeapStats {
        self.stats
    }

    /// The footprints of the blocks of one tag. Unlike [`Self::usage`], it is cheap enough for every frame.
    pub fn used_by(&self, tag: Tag) -> usize {
        self.account(tag).map_or(0, |account| self.accounts[account].used)
    }

    /// The use of each tag that has ever had a block. A hole is counted as fragmented against the block that
    /// follows it, which takes a pass over the blocks for each tag.
    pub fn usage(&self) -> impl Iterator<Item = Usage> {
        (0..self.accounts.len()).map(|account| {
            let holes = self.slots_of(account).map(|slot| self.extents.gap_before(slot));
            Usage { fragmented: holes.sum(), ..self.accounts[account] }
        })
    }

    /// Counts `bytes` against a tag, and returns its account.
    fn charge(&mut self, tag: Tag, bytes: usize) -> usize {
        let account = self.account(tag).unwrap_or_else(|| {
            self.accounts.push(Usage::none(tag));
            self.accounts.len() - 1
        });
        let usage = &mut self.accounts[account];
        usage.used += bytes;
        usage.peak = usage.peak.max(usage.used);
        self.stats.used += bytes;
        self.stats.peak = self.stats.peak.max(self.stats.used);
        account
    }

    fn vacate(&mut self, slot: Slot) {
        self.accounts[self.tenants[slot].account].used -= self.extents.len(slot);
        self.stats.used -= self.extents.len(slot);
        self.reservation.poison(self.extents.range(slot));
        self.extents.remove(slot);
    }

    /// Leaves a block's bytes open to access, and its padding poisoned.
    fn expose(&self, slot: Slot, shape: Shape) {
        self.reservation.poison(self.extents.range(slot));
        self.reservation.unpoison(self.place(slot, shape));
    }

    fn account(&self, tag: Tag) -> Option<usize> {
        self.accounts.iter().position(|usage| usage.tag == tag)
    }

    fn slots_of(&self, account: usize) -> impl Iterator<Item = Slot> {
        self.extents.slots().filter(move |&slot| self.tenants[slot].account == account)
    }

    fn find(&self, block: Block) -> Option<&Arc<Lease>> {
        let lease = &self.tenants.get(block.slot())?.lease;
        (lease.state.generation() == block.generation()).then_some(lease)
    }

    /// The offsets of a block's bytes, within its extent.
    fn place(&self, slot: Slot, shape: Shape) -> Range<usize> {
        let start = self.extents.range(slot).start.next_multiple_of(shape.align);
        start..start + shape.len
    }
}

impl Drop for Heap {
    /// Ends every block, or a pinner could still find those that pins keep alive.
    fn drop(&mut self) {
        let live = self.tenants.iter().filter(|tenant| tenant.shape.is_some());
        live.for_each(|tenant| tenant.lease.state.end());
    }
}

/// Adds vacant tenants until there are `len`, and returns the table of their leases.
fn extend(tenants: &mut Vec<Tenant>, len: usize, reservation: &Arc<Reservation>) -> Vec<Weak<Lease>> {
    tenants.resize_with(len, || Tenant { lease: Lease::new(reservation), shape: None, account: 0 });
    tenants.iter().map(|tenant| Arc::downgrade(&tenant.lease)).collect()
}
