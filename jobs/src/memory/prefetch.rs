//! Hints to the processor's caches.

/// Asks for a value to be brought into this core's cache, without waiting. It does nothing but on x86-64.
///
/// Asking for many scattered values before using any lets their misses overlap.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    const LINE: usize = 64;
    let start = std::ptr::from_ref(value).cast::<i8>();
    for offset in (0..size_of::<T>().min(8 * LINE)).step_by(LINE).chain([size_of::<T>().saturating_sub(1)]) {
        let _line = start.wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing that a program can see.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
        }
    }
}
