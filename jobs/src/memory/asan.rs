//! Tells AddressSanitizer which bytes inside a larger allocation are free, so that touching one traps.
//!
//! In a build without `-Zsanitizer=address` these functions compile to nothing.
//!
//! The sanitizer tracks memory in aligned runs of 8 bytes. Where a range ends within one, it errs
//! towards allowing access. Memory must be unpoisoned before it goes back to where it came from.

/// Whether this build has the sanitizer.
pub const ACTIVE: bool = cfg!(asan);

/// Ranges that start and end on a multiple of this many bytes are tracked exactly.
pub(super) const GRAIN: usize = 8;

#[cfg(asan)]
mod runtime {
    unsafe extern "C" {
        #[link_name = "__asan_poison_memory_region"]
        pub(super) fn poison(start: *const u8, len: usize);
        #[link_name = "__asan_unpoison_memory_region"]
        pub(super) fn unpoison(start: *const u8, len: usize);
        #[link_name = "__asan_address_is_poisoned"]
        pub(super) fn is_poisoned(byte: *const u8) -> std::ffi::c_int;
    }
}

#[cfg(not(asan))]
mod runtime {
    #[inline(always)]
    pub(super) unsafe fn poison(_: *const u8, _: usize) {}

    #[inline(always)]
    pub(super) unsafe fn unpoison(_: *const u8, _: usize) {}

    #[inline(always)]
    pub(super) unsafe fn is_poisoned(_: *const u8) -> std::ffi::c_int {
        0
    }
}

/// Makes any access to `values` trap.
///
/// # Safety
/// They lie within an allocation that the caller manages.
#[inline(always)]
pub unsafe fn poison<T>(values: *const [T]) {
    // SAFETY: the sanitizer has shadow memory for every allocation.
    unsafe { runtime::poison(values.cast(), values.len() * size_of::<T>()) };
}

/// Allows access to `values` again.
///
/// # Safety
/// As for [`poison`].
#[inline(always)]
pub unsafe fn unpoison<T>(values: *const [T]) {
    // SAFETY: the sanitizer has shadow memory for every allocation.
    unsafe { runtime::unpoison(values.cast(), values.len() * size_of::<T>()) };
}

/// Whether touching `byte` would trap. Without the sanitizer, it never would.
///
/// # Safety
/// It is, or once was, part of an allocation.
#[inline(always)]
pub unsafe fn is_poisoned(byte: *const u8) -> bool {
    // SAFETY: shadow memory outlasts the allocation.
    unsafe { runtime::is_poisoned(byte) != 0 }
}
