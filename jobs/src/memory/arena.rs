//! Scratch memory that is freed all at once.
//!
//! `bumpalo` fills a chunk from its end towards its start. Under AddressSanitizer a reset poisons the whole
//! chunk, and each allocation first clears as much as it could take. An allocation that needs a new chunk
//! thereby clears all of the old one, so the poison is always a prefix of the current chunk.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr;

use bumpalo::Bump;

use super::{Tag, Usage, asan};

/// A bump allocator for one thread. It runs no destructors.
///
/// It grows when it must, and a reset keeps the largest chunk, so steady use stops allocating.
///
/// ```
/// use cellstream_jobs::memory::{Arena, Tag};
///
/// let mut arena = Arena::with_capacity(Tag::new("culling"), 4096);
/// let visible = arena.alloc_slice_fill_copy(100, false);
/// visible[7] = true;
///
/// arena.reset();
/// assert_eq!((arena.usage().used, arena.usage().peak), (0, 100));
/// ```
///
/// It dereferences to its [`Bump`], for `bumpalo`'s other methods and its collections. Those cannot tell
/// AddressSanitizer what they take, so using them lifts the poison until the next reset.
#[derive(Debug)]
pub struct Arena {
    bump: Bump,
    tag: Tag,
    /// The most that any reset has found in use.
    pub(super) peak: usize,
    /// How many bytes at the start of the current chunk are poisoned.
    poisoned: Cell<usize>,
}

impl Arena {
    /// An arena that allocates its first chunk when it is first used.
    pub fn new(tag: Tag) -> Self {
        Self::with_capacity(tag, 0)
    }

    /// An arena that holds at least `bytes` before it grows.
    pub fn with_capacity(tag: Tag, bytes: usize) -> Self {
        let mut arena = Self { bump: Bump::with_capacity(bytes), tag, peak: 0, poisoned: Cell::new(0) };
        arena.reset();
        arena
    }

    /// Moves `value` into the arena.
    #[inline(always)]
    pub fn alloc<T>(&self, value: T) -> &mut T {
        self.cleared_for::<T>(1).alloc(value)
    }

    /// Copies `values` into the arena.
    #[inline(always)]
    pub fn alloc_slice_copy<T: Copy>(&self, values: &[T]) -> &mut [T] {
        self.cleared_for::<T>(values.len()).alloc_slice_copy(values)
    }

    /// Makes `len` copies of `value`.
    #[inline(always)]
    pub fn alloc_slice_fill_copy<T: Copy>(&self, len: usize, value: T) -> &mut [T] {
        self.alloc_slice_fill_with(len, |_| value)
    }

    /// Makes `len` values, each from its index.
    #[inline(always)]
    pub fn alloc_slice_fill_with<T>(&self, len: usize, make: impl FnMut(usize) -> T) -> &mut [T] {
        self.cleared_for::<T>(len).alloc_slice_fill_with(len, make)
    }

    /// Frees everything.
    #[inline]
    pub fn reset(&mut self) {
        self.peak = self.peak.max(self.used());
        self.bump.reset();
        if asan::ACTIVE {
            let free = self.free();
            // SAFETY: the bytes are in the current chunk.
            unsafe { asan::poison(free) };
            self.poisoned.set(free.len());
        }
    }

    /// Its use. What is fragmented is the unfilled ends of the chunks that it has outgrown since a reset.
    pub fn usage(&self) -> Usage {
        let used = self.used();
        let fragmented = self.bump.allocated_bytes() - self.bump.chunk_capacity() - used;
        Usage { tag: self.tag, used, peak: self.peak.max(used), fragmented }
    }

    /// Checks the chunks and the poison, for tests.
    ///
    /// # Panics
    /// If any of it is inconsistent.
    pub fn validate(&self) {
        let (free, poisoned) = (self.free(), self.poisoned.get());
        assert!(self.used() + free.len() <= self.bump.allocated_bytes(), "the chunks are overfull");
        assert!(poisoned <= free.len(), "the poison reaches an allocation");

        let mut filled: Vec<_> = self.filled().map(|(start, len)| start..start.wrapping_add(len)).collect();
        filled.sort_unstable_by_key(|range| range.start);
        assert!(filled.windows(2).all(|pair| pair[0].end <= pair[1].start), "two chunks overlap");

        // SAFETY: every byte that is asked about lies in a chunk.
        let traps = |start: *mut u8, offset| unsafe { asan::is_poisoned(start.add(offset)) };
        if asan::ACTIVE {
            assert!((0..poisoned).all(|at| traps(free.cast(), at)), "a free byte is not poisoned");
            let mut filled = self.filled();
            assert!(
                !filled.any(|(start, len)| (0..len).any(|at| traps(start, at))),
                "a used byte is poisoned"
            );
        }
    }

    /// The allocator, with no poison where it would put `len` values.
    #[inline(always)]
    fn cleared_for<T>(&self, len: usize) -> &Bump {
        if asan::ACTIVE && self.poisoned.get() > 0 {
            let (free, most) =
                (self.free(), size_of::<T>().saturating_mul(len).saturating_add(align_of::<T>()));
            let kept = self.poisoned.get().min(free.len().saturating_sub(most) / asan::GRAIN * asan::GRAIN);
            let cleared = self.poisoned.replace(kept) - kept;
            // SAFETY: the poison is a prefix of the current chunk, and these bytes end it.
            unsafe { asan::unpoison(ptr::slice_from_raw_parts(free.cast::<u8>().add(kept), cleared)) };
        }
        &self.bump
    }

    #[inline]
    fn used(&self) -> usize {
        self.filled().map(|(_, len)| len).sum()
    }

    /// The unfilled start of the current chunk.
    fn free(&self) -> *mut [u8] {
        let (end, len) = (self.filled().next().unwrap_or_default().0, self.bump.chunk_capacity());
        ptr::slice_from_raw_parts_mut(end.wrapping_sub(len), len)
    }

    /// The start and length of what is filled of each chunk, the current one first.
    #[inline]
    fn filled(&self) -> impl Iterator<Item = (*mut u8, usize)> {
        // SAFETY: no caller allocates from the arena while it iterates, or reads through the pointers.
        unsafe { self.bump.iter_allocated_chunks_raw() }
    }
}

impl Deref for Arena {
    type Target = Bump;

    #[inline(always)]
    fn deref(&self) -> &Bump {
        self.cleared_for::<u8>(usize::MAX)
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        self.cleared_for::<u8>(usize::MAX);
    }
}
