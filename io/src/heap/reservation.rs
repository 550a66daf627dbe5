//! The heap's memory: one anonymous mapping.

use std::io;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cellstream_jobs::memory::asan;
use memmap2::{MmapOptions, MmapRaw};

use crate::{PAGE, os};

const HUGE_PAGE: usize = 2 << 20;

/// Initialised bytes, starting on a huge page.
#[derive(Debug)]
pub(super) struct Reservation {
    mapping: MmapRaw,
    start: usize,
    /// No offset from here on has been poisoned. Relaxed: only the heap writes it, and only `drop` reads it.
    poisoned_end: AtomicUsize,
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
        Ok(Self { mapping: mapping.into(), start, poisoned_end: AtomicUsize::new(0) })
    }

    /// Points at the bytes of these offsets.
    ///
    /// # Panics
    /// If they are not all mapped.
    pub(super) fn at(&self, offsets: Range<usize>) -> NonNull<[u8]> {
        assert!(offsets.start <= offsets.end && offsets.end <= self.mapping.len() - self.start);
        let first = self.mapping.as_mut_ptr().wrapping_add(self.start + offsets.start);
        NonNull::slice_from_raw_parts(NonNull::new(first).expect("a mapping is never null"), offsets.len())
    }

    pub(super) fn poison(&self, offsets: Range<usize>) {
        if asan::ACTIVE {
            self.poisoned_end.fetch_max(offsets.end, Relaxed);
            // SAFETY: `at` gives only mapped bytes.
            unsafe { asan::poison(self.at(offsets).as_ptr()) };
        }
    }

    pub(super) fn unpoison(&self, offsets: Range<usize>) {
        if asan::ACTIVE {
            // SAFETY: `at` gives only mapped bytes.
            unsafe { asan::unpoison(self.at(offsets).as_ptr()) };
        }
    }

    pub(super) fn is_poisoned(&self, offset: usize) -> bool {
        // SAFETY: `at` gives only mapped bytes.
        unsafe { asan::is_poisoned(self.at(offset..offset + 1).cast().as_ptr()) }
    }
}

impl Drop for Reservation {
    /// The poison would otherwise outlast the mapping, and trap whatever is mapped here next.
    fn drop(&mut self) {
        self.unpoison(0..self.poisoned_end.load(Relaxed));
    }
}
