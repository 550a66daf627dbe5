//! What a caller asks for, and what it gets back.

use std::io;

use crate::{PAGE, Writer};

/// A place in the list of files that a [`Reader`](crate::Reader) was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// How soon a read is wanted. Lower values go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(pub u32);

impl Priority {
    /// The most urgent.
    pub const FIRST: Self = Self(0);
}

/// A request for a range of a file.
#[derive(Debug)]
pub struct Read<T> {
    /// The file.
    pub file: FileId,
    /// Where the range starts.
    pub offset: u64,
    /// Its length, at most [`MAX_READ`](crate::MAX_READ).
    pub len: usize,
    /// The memory that the bytes are for. The reader holds it until the device has let go of it.
    pub into: Writer,
    /// Whether `into` is to hold the bytes just as they are stored. If so, and `offset` and `into` are on
    /// page boundaries with room for whole pages, they land there with no copy.
    pub verbatim: bool,
    /// What happens next.
    pub then: T,
}

impl<T> Read<T> {
    pub(super) fn end(&self) -> u64 {
        self.offset + self.len as u64
    }

    /// The bytes of `into` that the device fills itself, if it can.
    pub(super) fn in_place(&self) -> Option<usize> {
        let pages = self.len.next_multiple_of(PAGE);
        let aligned =
            self.offset.is_multiple_of(PAGE as u64) && self.into.as_ptr().addr().is_multiple_of(PAGE);
        (self.verbatim && aligned && (1..=self.into.len()).contains(&pages)).then_some(pages)
    }
}

/// The caller's side of a [`Read`].
pub trait Completion: Send + 'static {
    /// How urgent the read is, or `None` to cancel it. Asked on an I/O thread after each
    /// [`Reader::flush`](crate::Reader::flush), until the read goes to the device.
    fn priority(&self) -> Option<Priority>;

    /// Called once, in a background job; or on an I/O thread, for [`Outcome::Cancelled`] alone.
    /// A read that is unfinished when its reader is dropped is dropped without this call.
    fn complete(self, into: Writer, outcome: Outcome<'_>);
}

/// How a [`Read`] ended.
#[derive(Debug)]
pub enum Outcome<'a> {
    /// The bytes are at the start of the writer.
    InPlace,
    /// The bytes are here, to be copied or decoded.
    Staged(&'a [u8]),
    /// The read failed, and failed again when tried apart from its neighbours.
    Failed(&'a io::Error),
    /// The read was cancelled before it went to the device.
    Cancelled,
}
