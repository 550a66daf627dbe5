//! Access to a block's bytes from outside the heap: shared through a [`Pin`], exclusive through a [`Writer`].
//!
//! Each slot of the heap has one [`Lease`], and every pin and writer is a [`Hold`] on it. So:
//!
//! - The heap moves or reuses a block only while it has no hold and can gain none. [`State`] argues that.
//! - Writers come only from allocation or from splitting a writer, and cover disjoint parts. The block can
//!   be read once their count is zero, and a count of zero never rises while the block lives.
//! - A lease keeps the reservation mapped, so pins and writers may outlive the heap.

use std::fmt;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use super::atomic::{AtomicUsize, Ordering};
use super::reservation::Reservation;
use super::state::{Miss, State};

/// All that other threads need to know of whichever block lies in one slot of the heap.
#[derive(Debug)]
pub(super) struct Lease {
    pub(super) state: State,
    writers: AtomicUsize,
    /// The block's offsets. Relaxed throughout: they change only while there can be no hold, and `state`
    /// publishes them. Model: `a_pinner_never_sees_a_block_half_moved`.
    start: AtomicUsize,
    end: AtomicUsize,
    reservation: Arc<Reservation>,
}

impl Lease {
    pub(super) fn new(reservation: &Arc<Reservation>) -> Arc<Self> {
        let [writers, start, end] = [0; 3].map(AtomicUsize::new);
        Arc::new(Self { state: State::vacant(), writers, start, end, reservation: reservation.clone() })
    }

    /// Starts a block at these offsets.
    ///
    /// # Safety
    /// The slot is vacant, and nothing refers to those bytes.
    pub(super) unsafe fn begin(self: &Arc<Self>, place: Range<usize>) -> Writer {
        self.set_place(place);
        // Relaxed: `State::begin` publishes it.
        self.writers.store(1, Ordering::Relaxed);
        self.state.begin();
        Writer { hold: Hold(self.clone()), part: self.bytes(), counted: true }
    }

    /// Pins the block of this generation.
    pub(super) fn pin(self: Arc<Self>, generation: u32) -> Result<Pin, Miss> {
        self.state.try_hold(generation)?;
        let hold = Hold(self);
        hold.0.is_written().then(|| Pin { bytes: hold.0.bytes(), _hold: hold }).ok_or(Miss::Absent)
    }

    /// Whether the last writer is gone. If so, all their writes are visible.
    pub(super) fn is_written(&self) -> bool {
        // Acquire pairs with each writer's Release. Model: `the_heap_sees_every_part_written`.
        self.writers.load(Ordering::Acquire) == 0
    }

    pub(super) fn bytes(&self) -> NonNull<[u8]> {
        self.reservation.at(self.place())
    }

    pub(super) fn place(&self) -> Range<usize> {
        self.start.load(Ordering::Relaxed)..self.end.load(Ordering::Relaxed)
    }

    /// For a slot that is vacant, or a block that is being moved.
    pub(super) fn set_place(&self, place: Range<usize>) {
        self.start.store(place.start, Ordering::Relaxed);
        self.end.store(place.end, Ordering::Relaxed);
    }
}

/// One of the holders that a lease's state counts.
struct Hold(Arc<Lease>);

impl Clone for Hold {
    fn clone(&self) -> Self {
        self.0.state.hold_again();
        Self(self.0.clone())
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.state.let_go();
    }
}

/// Shared bytes of the heap, which stay in place and unchanged until the last clone is dropped.
///
/// A pin can be kept across frames and sent to other threads, and may outlive its block and its heap.
/// The bytes count against the budget until then.
#[derive(Clone)]
pub struct Pin {
    _hold: Hold,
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
    pub fn slice(self, range: Range<usize>) -> Self {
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
/// The block becomes readable when its last writer is dropped.
pub struct Writer {
    hold: Hold,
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
        self.hold.0.writers.fetch_add(1, Ordering::Relaxed);
        let part = NonNull::slice_from_raw_parts(start, len);
        Writer { hold: self.hold.clone(), part, counted: true }
    }

    /// Gives up this part. The last writer to do so gets the whole block instead, with every part's writes.
    pub fn finish(mut self) -> Option<Writer> {
        // Release publishes this part; Acquire shows the last writer everyone else's. The last stays counted,
        // so nobody reads the block before it is dropped. Model: `the_last_writer_sees_every_part`.
        let leave = |writers: usize| (writers > 1).then(|| writers - 1);
        self.counted = self.hold.0.writers.fetch_update(Ordering::Release, Ordering::Acquire, leave).is_err();
        self.counted.then(|| {
            self.part = self.hold.0.bytes();
            self
        })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.counted {
            // Release publishes this part. Model: `the_heap_sees_every_part_written`.
            self.hold.0.writers.fetch_sub(1, Ordering::Release);
        }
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
