//! Pinning blocks from other threads, while the heap goes on allocating, sliding and freeing.

use std::sync::Weak;

use cellstream_jobs::memory::Subscriber;

use super::lease::Lease;
use super::{Block, Miss, Pin};

/// Pins the blocks of a [`Heap`](super::Heap) from any thread, without a lock.
///
/// It keeps no block and not the heap's memory alive. Once the heap is dropped, everything misses.
///
/// ```
/// use cellstream_io::{Heap, Miss, Shape};
///
/// let mut heap = Heap::new(1 << 20, 16)?;
/// let (block, mut writer) = heap.allocate(Shape::packed(4)).unwrap();
/// writer.copy_from_slice(b"bell");
/// drop(writer);
///
/// let pinner = heap.pinner();
/// let audio = std::thread::spawn(move || pinner.pin(block));
/// heap.free(block);
/// match audio.join().unwrap() {
///     Ok(pin) => assert_eq!(&*pin, b"bell"),
///     Err(miss) => assert_eq!(miss, Miss::Absent),
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pinner {
    /// By slot.
    pub(super) leases: Subscriber<Vec<Weak<Lease>>>,
}

impl Pinner {
    /// Fixes a block's address and keeps its bytes, unless it is freed, still being written, or on the move.
    pub fn pin(&self, block: Block) -> Result<Pin, Miss> {
        let lease = self.leases.read(|leases| leases.get(block.slot())?.upgrade());
        lease.ok_or(Miss::Absent)?.pin(block.generation())
    }
}
