//! A streaming heap with a hard budget, and prioritised reads that land in it.
//!
//! - [`Heap`] holds blocks in one reservation. It slides them to make room, but never while a [`Pin`]
//!   or a [`Writer`] fixes their address.
//! - [`Reader`] merges neighbouring [`Read`]s, serves the most urgent first through io_uring, a thread
//!   pool or a [`SimulatedDisk`], and releases a background job when the bytes have arrived. Neither its
//!   caller nor a job worker waits on the disk.
//!
//! ```
//! use cellstream_io::{Completion, FileId, Heap, Outcome, Priority, Read, Reader, ReaderOptions, Shape, Writer};
//! use std::{sync::mpsc, time::Duration};
//!
//! struct Reply(mpsc::Sender<Vec<u8>>);
//!
//! impl Completion for Reply {
//!     fn priority(&self) -> Option<Priority> {
//!         Some(Priority::FIRST)
//!     }
//!
//!     fn complete(self, _: Writer, outcome: Outcome<'_>) {
//!         if let Outcome::Staged(bytes) = outcome {
//!             self.0.send(bytes.to_vec()).unwrap();
//!         }
//!     }
//! }
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("greeting"), "hello, world")?;
//! let jobs = cellstream_jobs::Scheduler::builder().build()?;
//! let mut reader = Reader::new(&jobs, vec![folder.path().join("greeting")], &ReaderOptions::default())?;
//! let mut heap = Heap::new(1 << 20, 16)?;
//!
//! let (_block, into) = heap.allocate(Shape::packed(5)).unwrap();
//! let (reply, arrived) = mpsc::channel();
//! reader.push(Read { file: FileId(0), offset: 7, len: 5, into, verbatim: false, then: Reply(reply) });
//! reader.flush();
//! assert_eq!(arrived.recv().unwrap(), b"world");
//! # Ok::<(), std::io::Error>(())
//! ```

mod heap;
mod os;
mod read;

pub use heap::{AtomicBlock, Block, Heap, HeapStats, Miss, MoveAllowance, Pin, Pinner, Room, Shape, Writer};
pub use read::{
    Backend, BackendKind, Completion, Extent, Fault, FileId, Outcome, Priority, Read, ReadStats, Reader,
    ReaderOptions, SimulatedDisk, SimulatedRead,
};

/// What direct reads align their offset, length and address to, in bytes.
pub const PAGE: usize = 4096;

/// The longest single [`Read`], in bytes. Longer loads are split so that urgent reads can overtake them.
pub const MAX_READ: usize = 256 << 10;
