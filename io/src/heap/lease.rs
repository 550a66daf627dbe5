//! Access to a block's bytes from outside the heap: shared through a [`Pin`], exclusive through a [`Writer`].
//!
//! Each slot of the heap has one [`Lease`] in an `Arc`, and every pin and writer holds a clone. So:
//!
//! - The heap moves or reuses a block only after `Arc::get_mut` has shown its own clone to be the last.
//!   It holds `&mut Heap` then, and clones come only from `&Heap` or from another clone, so none can appear.
//! - Writers come only from allocation or from splitting a writer, and cover disjoint parts. The block can
//!   be read once their count is zero, and a count of zero never rises while the block lives.
//! - A lease keeps the reservation mapped, so pins and writers may outlive the heap.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
#[cfg(not(loom))]
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

#[cfg(loom)]
use loom::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::reservation::Reservation;

#[derive(Debug)]
struct Shared {
    writers: AtomicUsize,
    _mapped: std::sync::Arc<Reservation>,
}

/// A claim on whichever block lies in one slot of the heap.
#[derive(Clone, Debug)]
pub(super) struct Lease(Arc<Shared>);

impl Lease {
    pub(super) fn new(reservation: &std::sync::Arc<Reservation>) -> Self {
        Self(Arc::new(Shared { writers: AtomicUsize::new(0), _mapped: reservation.clone() }))
    }

    /// Whether no pin or writer is left. If so, all that they did happened before this returns.
    /// Model: `a_block_moves_only_after_its_last_reader`.
    pub(super) fn is_sole(&mut self) -> bool {
        Arc::get_mut(&mut self.0).is_some()
    }

    /// A cheaper [`Self::is_sole`] that orders nothing. For planning only.
    pub(super) fn seems_sole(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// Whether the last writer is gone. If so, all their writes are visible.
    pub(super) fn is_written(&self) -> bool {
        // Acquire pairs with the Release in `Writer::leave`. Model: `the_heap_sees_every_part_written`.
        self.0.writers.load(Ordering::Acquire) == 0
    }

    /// # Safety
    /// `block` is the block just placed in this lease's slot, and nothing else refers to it.
    pub(super) unsafe fn writer(&self, block: NonNull<[u8]>) -> Writer {
        // Relaxed: no other clone exists, and whatever hands the writer to a thread orders this store.
        self.0.writers.store(1, Ordering::Relaxed);
        Writer { lease: self.clone(), block, part: block, counted: true }
    }

    /// # Safety
    /// `block` is the block in this lease's slot, and its writers are gone.
    pub(super) unsafe fn pin(&self, block: NonNull<[u8]>) -> Pin {
        Pin { _lease: self.clone(), bytes: block }
    }
}

/// Shared bytes of the heap, which stay in place and unchanged until the last clone is dropped.
///
/// A pin can be kept across frames and sent to other threads, and may outlive its block and its heap.
/// The bytes count against the budget until then.
#[derive(Clone)]
pub struct Pin {
    _lease: Lease,
    bytes: NonNull<[u8]>,
}

// SAFETY: a pin is a `&[u8]` that an atomically counted lease keeps alive.
unsafe impl Send for Pin {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pin {}

impl Pin {
    /// Narrows the pin to a part of its bytes. The whole block stays pinned.
    ///
    /// # Panics
    /// If `range` is out of bounds.
    #[must_use]
    pub fn slice(self, range: std::ops::Range<usize>) -> Self {
        Self { bytes: NonNull::from(&self[range]), ..self }
    }
}

impl Deref for Pin {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the lease keeps the block mapped and in place, and it had no writer left when pinned.
        unsafe { self.bytes.as_ref() }
    }
}

impl AsRef<[u8]> for Pin {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pin").field(&self.bytes).finish()
    }
}

/// Exclusive access to a new block, or to a part of it. It starts with whatever the heap last held there.
///
/// The block becomes readable when its last writer is finished or dropped.
pub struct Writer {
    lease: Lease,
    block: NonNull<[u8]>,
    part: NonNull<[u8]>,
    counted: bool,
}

// SAFETY: a writer is a `&mut [u8]` that an atomically counted lease keeps alive.
unsafe impl Send for Writer {}
// SAFETY: `&Writer` gives only `&[u8]`.
unsafe impl Sync for Writer {}

impl Writer {
    /// Splits off the first `len` bytes, so that another thread can fill them.
    ///
    /// # Panics
    /// If the writer is shorter than that.
    pub fn split_front(&mut self, len: usize) -> Writer {
        let (start, rest) = (self.part.cast::<u8>(), self.part.len().strict_sub(len));
        // SAFETY: `len` is within the part.
        self.part = NonNull::slice_from_raw_parts(unsafe { start.add(len) }, rest);
        // Relaxed: `self` holds the count above zero, so no reader can act on this value.
        self.lease.0.writers.fetch_add(1, Ordering::Relaxed);
        let part = NonNull::slice_from_raw_parts(start, len);
        Writer { lease: self.lease.clone(), block: self.block, part, counted: true }
    }

    /// Gives up this part. The last writer to do so gets the whole block, with every part's writes.
    pub fn finish(mut self) -> Option<Pin> {
        // SAFETY: `block` is the lease's block, and `leave` has seen the last writer go.
        self.leave().then(|| unsafe { self.lease.pin(self.block) })
    }

    /// Returns whether this call took the last writer away.
    fn leave(&mut self) -> bool {
        // Release publishes this part; Acquire shows the last writer everyone else's.
        // Model: `the_last_writer_sees_every_part`.
        std::mem::take(&mut self.counted) && self.lease.0.writers.fetch_sub(1, Ordering::AcqRel) == 1
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.leave();
    }
}

impl Deref for Writer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the lease keeps the part mapped and in place, and no other writer or pin covers it.
        unsafe { self.part.as_ref() }
    }
}

impl DerefMut for Writer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `deref`, and `&mut self` excludes this writer's other borrows.
        unsafe { self.part.as_mut() }
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Writer").field(&self.part).finish()
    }
}
