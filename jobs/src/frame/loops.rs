//! Parallel loops over slices.
//!
//! A loop halves its range down to pieces of a fixed length and offers every upper half. All but the
//! piece in hand can always be stolen, so uneven items balance, and a short slice goes item by item.
//! Even items stay in long runs on one thread, in loops that the compiler can vectorise.

use std::ops::Range;
use std::{mem, ptr, slice};

use super::Worker;
use crate::Scheduler;

/// A loop is cut into up to this many pieces for each thread, and half as many if it has the items.
const PIECES_PER_THREAD: usize = 32;

impl Scheduler {
    /// Calls `work` on every item, in parallel.
    ///
    /// # Panics
    /// Resumes a panic of `work` once no call of it is running. Some items may have been skipped.
    pub fn for_each<'a, T: Sync>(&self, items: &'a [T], work: impl Fn(&'a T) + Sync) {
        self.in_pieces(items.len(), |piece| items[piece].iter().for_each(&work), |(), ()| ());
    }

    /// Calls `work` on every item, in parallel, and lets it change the item.
    ///
    /// ```
    /// # let jobs = cellstream_jobs::Scheduler::builder().build()?;
    /// let mut heights = vec![10.0_f32; 100_000];
    /// jobs.for_each_mut(&mut heights, |height| *height -= 0.5);
    /// assert!(heights.iter().all(|&height| height == 9.5));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Panics
    /// As [`for_each`](Self::for_each).
    pub fn for_each_mut<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let first = Slot(items.as_mut_ptr());
        let run = |piece: Range<usize>| {
            // SAFETY: the pieces are disjoint and lie within `items`, which we borrow exclusively.
            let items = unsafe { slice::from_raw_parts_mut(first.add(piece.start).0, piece.len()) };
            items.iter_mut().for_each(&work);
        };
        self.in_pieces(items.len(), run, |(), ()| ());
    }

    /// Calls `work` on every item, in parallel, and returns the results in the items' order.
    /// The vector is the only allocation.
    ///
    /// ```
    /// # let jobs = cellstream_jobs::Scheduler::builder().build()?;
    /// assert_eq!(jobs.map(&["dock", "crane", "buoy"], |name| name.len()), [4, 5, 4]);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Panics
    /// As [`for_each`](Self::for_each). The results so far are dropped.
    pub fn map<'a, T: Sync, R: Send>(&self, items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
        let mut results = Vec::<R>::with_capacity(items.len());
        let first = Slot(results.as_mut_ptr());
        let run = |piece: Range<usize>| {
            let mut written = Written { first: first.add(piece.start), len: 0 };
            for item in &items[piece] {
                // SAFETY: the pieces are disjoint and lie within the vector's capacity.
                unsafe { written.first.add(written.len).0.write(work(item)) };
                written.len += 1;
            }
            written
        };
        mem::forget(self.in_pieces(items.len(), run, Written::append));
        // SAFETY: nothing panicked, so every piece is written, and the vector is now its only owner.
        unsafe { results.set_len(items.len()) };
        results
    }

    /// Calls `run` once on each piece of `0..len`, and merges the results of neighbours in order.
    fn in_pieces<R: Send>(
        &self,
        len: usize,
        run: impl Fn(Range<usize>) -> R + Sync,
        merge: impl Fn(R, R) -> R + Sync,
    ) -> R {
        if len <= 1 || self.workers() == 0 {
            return run(0..len);
        }
        // A power of two keeps every piece as well aligned as the slice, so no vector straddles a cache line.
        let longest = len.div_ceil((self.workers() + 1) * PIECES_PER_THREAD).next_power_of_two();
        self.frame().call(|worker| Loop { longest, run, merge }.halve(worker, 0..len))
    }
}

struct Loop<Run, Merge> {
    longest: usize,
    run: Run,
    merge: Merge,
}

impl<R: Send, Run: Fn(Range<usize>) -> R + Sync, Merge: Fn(R, R) -> R + Sync> Loop<Run, Merge> {
    fn halve(&self, worker: &Worker<'_>, range: Range<usize>) -> R {
        if range.len() <= self.longest || !worker.shared {
            return (self.run)(range);
        }
        let middle = range.start + range.len().div_ceil(self.longest) / 2 * self.longest;
        let (lower, upper) = worker.fork(
            |worker| self.halve(worker, range.start..middle),
            |worker| self.halve(worker, middle..range.end),
        );
        (self.merge)(lower, upper)
    }
}

/// A position in a buffer that threads divide between them.
struct Slot<T>(*mut T);

// SAFETY: each element is reached by one thread at a time, which amounts to sending it there.
unsafe impl<T: Send> Send for Slot<T> {}
// SAFETY: as above.
unsafe impl<T: Send> Sync for Slot<T> {}

impl<T> Slot<T> {
    fn add(&self, count: usize) -> Self {
        Self(self.0.wrapping_add(count))
    }
}

/// Owns a run of results, so that a panic drops them.
struct Written<R> {
    first: Slot<R>,
    len: usize,
}

impl<R> Written<R> {
    /// Takes over the run that directly follows this one.
    fn append(mut self, next: Self) -> Self {
        self.len += next.len;
        mem::forget(next);
        self
    }
}

impl<R> Drop for Written<R> {
    fn drop(&mut self) {
        // SAFETY: these results are written, and nothing else owns them.
        unsafe { ptr::slice_from_raw_parts_mut(self.first.0, self.len).drop_in_place() };
    }
}
