//! The check of a whole heap.

use std::ops::Range;

use cellstream_jobs::memory::{Usage, asan};

use super::extents::Slot;
use super::{Heap, Shape, Tenant};

impl Heap {
    /// Checks all the bookkeeping and, under AddressSanitizer, the poison. For tests.
    ///
    /// # Panics
    /// If any of it is inconsistent.
    pub fn validate(&self) {
        let live = self.tenants.iter().filter_map(|tenant| tenant.shape).map(Shape::footprint);
        let lingering = self.lingering.iter().map(|&slot| self.extents.len(slot)).sum();
        assert_eq!(self.stats.lingering, lingering, "freed blocks and their count disagree");
        assert_eq!(self.extents.validate(self.stats.budget), self.stats.used, "extents and use disagree");
        assert_eq!(live.sum::<usize>() + lingering, self.stats.used, "blocks and use disagree");
        assert_eq!(self.leases.len(), self.tenants.len(), "pinners lack a lease");

        for (account, &Usage { tag, used, peak, .. }) in self.accounts.iter().enumerate() {
            let footprints = self.slots_of(account).map(|slot| self.extents.len(slot));
            assert_eq!(footprints.sum::<usize>(), used, "the blocks and use of `{tag}` disagree");
            assert!(used <= peak && peak <= self.stats.peak, "the peak of `{tag}` is impossible");
        }
        for (slot, Tenant { lease, shape, .. }) in self.tenants.iter().enumerate() {
            assert_eq!(
                lease.state.generation() % 2 == 1,
                shape.is_some(),
                "slot {slot} has the wrong parity"
            );
            let place = shape.map(|shape| self.place(slot, shape));
            assert!(place.is_none_or(|place| place == lease.place()), "lease {slot} points elsewhere");
        }
        if asan::ACTIVE {
            self.extents.slots().for_each(|slot| self.validate_poison(slot));
        }
    }

    /// Checks the two ends of a block, and of the hole before it.
    fn validate_poison(&self, slot: Slot) {
        let all_are = |poisoned: bool, range: Range<usize>| {
            let mut ends = range.clone().take(1).chain(range.rev().take(1));
            ends.all(|offset| self.reservation.is_poisoned(offset) == poisoned)
        };
        let (start, place) = (self.extents.range(slot).start, self.tenants[slot].lease.place());
        assert!(all_are(true, start - self.extents.gap_before(slot)..place.start), "hole {slot} is open");
        assert!(all_are(false, place), "block {slot} is poisoned");
    }
}
