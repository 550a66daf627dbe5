//! The heap's memory: one anonymous mapping.

use std::io;
use std::ptr::NonNull;

use memmap2::{MmapOptions, MmapRaw};

use crate::{PAGE, os};

const HUGE_PAGE: usize = 2 << 20;

/// Initialised bytes, starting on a huge page.
#[derive(Debug)]
pub(super) struct Reservation {
    mapping: MmapRaw,
    start: usize,
}

impl Reservation {
    /// Maps `len` bytes and touches the first `touched`, so that no read or frame faults those in.
    pub(super) fn new(len: usize, touched: usize) -> io::Result<Self> {
        let mapped = len.checked_add(HUGE_PAGE).ok_or(io::ErrorKind::OutOfMemory)?;
        let mut mapping = MmapOptions::new().len(mapped).no_reserve_swap().map_anon()?;
        let start = mapping.as_ptr().align_offset(HUGE_PAGE);
        if touched >= HUGE_PAGE {
            os::prefer_huge_pages(&mapping);
        }
        mapping[start..][..touched.min(len)].iter_mut().step_by(PAGE).for_each(|byte| *byte = 0);
        Ok(Self { mapping: mapping.into(), start })
    }

    /// Points at `len` bytes from `offset`.
    ///
    /// # Panics
    /// If they are not all mapped.
    pub(super) fn at(&self, offset: usize, len: usize) -> NonNull<[u8]> {
        assert!(self.start + offset + len <= self.mapping.len());
        let first = self.mapping.as_mut_ptr().wrapping_add(self.start + offset);
        NonNull::slice_from_raw_parts(NonNull::new(first).expect("a mapping is never null"), len)
    }
}
