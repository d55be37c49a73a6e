//! Prefetches the next characters' memory while the engine works on the current character.
//!
//! A character's objects are scattered over the heap, and leave the cache between frames.
//! Characters update in the order of their creation, which is mostly the order of their slots. A
//! wrong or stale address does no harm, because the address is never read.

use karakuri_core::host::prefetch;
use std::cell::RefCell;
use std::ptr::without_provenance;

/// How many slots ahead to prefetch.
const DISTANCE: usize = 2;
const CACHE_LINE: usize = 64;
/// The size of the two counts that precede an `Rc`'s value.
const RC_COUNTS: usize = 2 * size_of::<usize>();

/// Holds four addresses for each slot, and prefetches `LINES` cache lines from each address.
#[derive(Default)]
pub struct Prefetcher<const LINES: usize>(RefCell<Vec<[usize; 4]>>);

pub fn address<T>(thing: &T) -> usize {
    std::ptr::from_ref(thing).addr()
}

impl<const LINES: usize> Prefetcher<LINES> {
    /// Records the addresses that the updates of the character in `slot` will read.
    pub fn note(&self, slot: usize, addresses: [usize; 4]) {
        let mut all = self.0.borrow_mut();
        if all.len() <= slot {
            all.resize(slot + 1, [0; 4]);
        }
        all[slot] = addresses.map(|it| it.saturating_sub(RC_COUNTS));
    }

    #[inline]
    pub fn fetch_after(&self, slot: usize) {
        for &address in self.0.borrow().get(slot + DISTANCE).into_iter().flatten() {
            (0..LINES)
                .for_each(|line| prefetch(without_provenance::<u8>(address + line * CACHE_LINE)));
        }
    }
}
