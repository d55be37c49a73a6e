//! Hints that memory is about to be used. Any address is harmless.

pub const CACHE_LINE: usize = 64;

#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    branches::prefetch_read_data::<T, 0>(address);
}

/// Prefetches `lines` cache lines, from `address` on.
#[inline(always)]
pub fn prefetch_lines<T>(address: *const T, lines: usize) {
    (0..lines).for_each(|line| prefetch(address.wrapping_byte_add(line * CACHE_LINE)));
}
