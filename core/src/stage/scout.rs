//! Runs ahead of a sweep, asking for the memory of the instances that it is about to reach.

use super::{Instance, Part, Pool};
use crate::base::bits::ones;
use crate::base::prefetch::prefetch;

/// With this many of 64 neighbours awake, the next to be visited are simply the next in memory.
const DENSE: u32 = 16;
/// Below this many instances, they are all in the cache anyway.
const SMALLEST_POOL: u32 = 2048;
const BATCH: usize = 8;

/// Works in two stages: first it asks for slots, and later for the memory that they name.
pub(super) struct Scout<'w, T: Part> {
    pool: &'w Pool<T>,
    /// Those whose slots have been asked for.
    batch: [Option<Instance<'w, T>>; BATCH],
    /// When the sweep comes to this id, the next batch is due.
    horizon: u32,
    /// The first id that has not been scouted.
    next: u32,
}

impl<'w, T: Part> Scout<'w, T> {
    pub fn new(pool: &'w Pool<T>) -> Self {
        let horizon = if pool.len.get() < SMALLEST_POOL { u32::MAX } else { 0 };
        Self { pool, batch: [None; BATCH], horizon, next: 0 }
    }

    /// The sweep is about to visit these of the word that begins at `base`. Returns whether they
    /// are dense: then the sweep asks for later neighbours as it goes.
    #[inline(always)]
    pub fn look_ahead(&mut self, base: u32, bits: u64) -> bool {
        let is_dense = bits.count_ones() >= DENSE;
        if !is_dense && base + 64 > self.horizon {
            self.take_batches(base);
        }
        is_dense
    }

    #[inline(never)]
    fn take_batches(&mut self, base: u32) {
        let (pool, awake) = (self.pool, self.pool.awake.borrow());
        self.next = self.next.max(base);
        while base + 64 > self.horizon {
            self.horizon = self.batch[0].map_or(self.next, Instance::id);
            for instance in self.batch.iter_mut().map_while(Option::take) {
                if !instance.user().0.is_null() {
                    prefetch(instance.user().0);
                }
                T::prefetch(instance);
            }
            let mut count = 0;
            while count < BATCH
                && let Some((base, bits)) = awake.word_from(self.next)
                && let Some(page) = pool.page_of(base)
            {
                for id in ones(bits).take(BATCH - count).map(|bit| base + bit) {
                    let instance = page.instance(pool, id);
                    prefetch(instance.slot);
                    self.batch[count] = Some(instance);
                    (count, self.next) = (count + 1, id + 1);
                }
            }
            if count == 0 {
                self.horizon = u32::MAX;
            }
        }
    }
}

impl<T: Part> Instance<'_, T> {
    /// For a loop over neighbours.
    #[inline(always)]
    pub fn prefetch_later_slot(self) {
        prefetch(std::ptr::from_ref(self.slot).wrapping_add(12));
    }
}
