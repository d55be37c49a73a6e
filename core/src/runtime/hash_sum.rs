//! A pool's share of the state hash: the sum of the hashes of its instances. A sum can be kept up
//! to date by hashing only the instances that have changed.

use super::changes::Cache;
use super::{Instance, Part, Pool, StateHasher};

#[derive(Default)]
pub(super) struct HashSum {
    hashes: Cache<u64>,
    sum: u64,
}

impl<T: Part> Pool<T> {
    pub(super) fn sum_of_hashes(&self) -> u64 {
        if self.runtime.is_in_callback() {
            // The instance whose callback is running can still change without being looked up.
            return self.full_sum_of_hashes();
        }
        let HashSum { hashes, sum } = &mut *self.hash_sum.borrow_mut();
        hashes.update(self, |hash, instance| {
            let before = std::mem::replace(hash, instance.map_or(0, hash_of));
            *sum = sum.wrapping_sub(before).wrapping_add(*hash);
        });
        debug_assert_eq!(*sum, self.full_sum_of_hashes(), "a {} changed unnoticed", T::KIND.name());
        *sum
    }

    fn full_sum_of_hashes(&self) -> u64 {
        let mut sum = 0u64;
        self.each_in(&self.alive.borrow(), |instance| sum = sum.wrapping_add(hash_of(instance)));
        sum
    }
}

fn hash_of<T: Part>(instance: Instance<'_, T>) -> u64 {
    let mut out = StateHasher::default();
    instance.hash_state(&mut out);
    out.hash()
}
