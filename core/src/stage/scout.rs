//! Runs ahead of a sweep, asking for the memory of instances that lie too far apart for the
//! processor to foresee.

use super::{Part, Pool};
use crate::base::bits::ones;

const BATCH: usize = 16;
const LINE: usize = 64;
/// Of each instance's cold fields.
const MOST_COLD_LINES: usize = 8;
/// Below this many instances, they are all in the cache anyway.
const SMALLEST_POOL: u32 = 2048;

/// Works in two stages: first a batch's slots, and one batch later the `user`s that they name.
#[derive(Default)]
pub(super) struct Scout {
    batch: [u32; BATCH],
    count: usize,
    /// The first id that has not been scouted.
    next: u32,
}

impl Scout {
    /// The sweep is about to visit the word that begins at `base`.
    #[inline]
    pub fn look_ahead<T: Part>(&mut self, pool: &Pool<T>, base: u32, bits: u64) {
        let has_caught_up = base + 64 > self.batch[0];
        if has_caught_up && pool.len.get() >= SMALLEST_POOL && bits.count_ones() < BATCH as u32 {
            self.next_batch(pool, base);
        }
    }

    #[inline(never)]
    fn next_batch<T: Part>(&mut self, pool: &Pool<T>, base: u32) {
        let cold_lines = if size_of::<T::Cold>() < LINE / 2 {
            0
        } else {
            size_of::<T::Cold>().div_ceil(LINE).min(MOST_COLD_LINES)
        };
        let (mut addresses, mut used) = ([std::ptr::null(); BATCH * (2 + MOST_COLD_LINES)], 0);
        let mut ask = |address: *const u8| {
            addresses[used] = address;
            used += 1;
        };
        for instance in self.batch[..self.count].iter().filter_map(|&id| pool.slot(id)) {
            if !instance.user().0.is_null() {
                ask(instance.user().0.cast());
            }
        }

        let awake = pool.awake.borrow();
        (self.count, self.next, self.batch[0]) = (0, self.next.max(base), u32::MAX);
        while self.count < BATCH
            && let Some((base, bits)) = awake.word_from(self.next)
            && let Some(page) = pool.page_of(base)
        {
            for id in ones(bits).take(BATCH - self.count).map(|bit| base + bit) {
                let instance = page.instance(pool, id);
                let cold = std::ptr::from_ref(instance.cold()).cast::<u8>();
                ask(std::ptr::from_ref(instance.slot).cast());
                (0..cold_lines).for_each(|line| ask(cold.wrapping_add(line * LINE)));
                self.batch[self.count] = id;
                (self.count, self.next) = (self.count + 1, id + 1);
            }
        }
        pool.stage.handles.prefetch(&addresses[..used]);
    }
}
