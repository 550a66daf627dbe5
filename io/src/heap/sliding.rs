//! Making room for a block by sliding others together.

use super::extents::Slot;
use super::{Heap, Shape};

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

impl Heap {
    /// Slides unpinned blocks together until `shape` fits, choosing the stretch that moves least.
    pub fn make_room(&mut self, shape: Shape, allowance: &mut MoveAllowance) -> Room {
        let needed = shape.footprint();
        if needed > self.stats.budget - self.stats.used {
            return Room::Blocked;
        }
        let movable = |slot: Slot| self.tenants[slot].is_movable();
        let Some(mut owner) = self.extents.cheapest_stretch(needed, movable) else { return Room::Blocked };
        while self.extents.gap(owner) < needed {
            owner = self.extents.next(owner).expect("the stretch's gaps add up to what is needed");
            if !(allowance.spend(self.extents.len(owner)) && self.slide(owner)) {
                return Room::Started;
            }
        }
        Room::Made
    }

    /// Moves a block down into the gap before it, unless it is pinned.
    fn slide(&mut self, slot: Slot) -> bool {
        let tenant = &self.tenants[slot];
        let Some(shape) = tenant.shape.filter(|_| tenant.lease.state.try_begin_move()) else { return false };
        let (old_extent, from) = (self.extents.range(slot), self.place(slot, shape));
        self.extents.slide(slot);
        let to = self.place(slot, shape);

        self.reservation.unpoison(to.clone());
        let [source, target] = [from, to.clone()].map(|range| self.reservation.at(range).cast::<u8>());
        // SAFETY: both ranges lie in the block's old extent and the gap before it. The move shuts out pins
        // and writers, and `&mut self` excludes borrows from `bytes`. `copy_from` allows the overlap.
        // Model: `a_pinner_never_sees_a_block_half_moved`.
        unsafe { target.copy_from(source, shape.len) };
        self.reservation.poison(old_extent);
        self.expose(slot, shape);

        tenant.lease.set_place(to);
        tenant.lease.state.end_move();
        self.stats.moved += shape.len as u64;
        true
    }
}
