//! Prefetches the memory of the instances that a sweep is about to reach.

use super::{Instance, Part, Pool};
use crate::base::prefetch::prefetch;

/// How many instances ahead the slots are prefetched (`FAR`), and the memory that the slots point
/// to (`NEAR`).
const FAR: usize = 16;
const NEAR: usize = 8;

pub(super) struct Prefetcher<'a, T: Part> {
    pool: &'a Pool<T>,
    /// The ids that the sweep has still to reach, as far as they are known.
    ahead: &'a [u32],
}

impl<'a, T: Part> Prefetcher<'a, T> {
    #[inline(always)]
    pub fn new(pool: &'a Pool<T>, ahead: &'a [u32]) -> Self {
        let prefetcher = Self { pool, ahead };
        (0..FAR.min(ahead.len())).for_each(|at| prefetcher.ask_for_slot(at));
        (0..NEAR.min(ahead.len())).for_each(|at| prefetcher.ask_for_the_rest(at));
        prefetcher
    }

    #[inline(always)]
    pub fn next(&self) -> Option<u32> {
        self.ahead.first().copied()
    }

    /// Moves on, once the sweep has passed every id below `first`.
    #[inline(always)]
    pub fn advance_to(&mut self, first: u32) {
        while let [id, rest @ ..] = self.ahead
            && *id < first
        {
            self.ask_for_slot(FAR);
            self.ask_for_the_rest(NEAR);
            self.ahead = rest;
        }
    }

    #[inline(always)]
    fn instance(&self, at: usize) -> Option<Instance<'a, T>> {
        self.pool.slot(*self.ahead.get(at)?)
    }

    #[inline(always)]
    fn ask_for_slot(&self, at: usize) {
        if let Some(instance) = self.instance(at) {
            prefetch(instance.slot);
        }
    }

    #[inline(always)]
    fn ask_for_the_rest(&self, at: usize) {
        if let Some(instance) = self.instance(at) {
            if !instance.user().0.is_null() {
                prefetch(instance.user().0);
            }
            T::prefetch(instance);
        }
    }
}

impl<T: Part> Instance<'_, T> {
    /// Prefetches a slot that a loop over neighbouring instances will reach soon.
    #[inline(always)]
    pub fn prefetch_later_slot(self) {
        prefetch(std::ptr::from_ref(self.slot).wrapping_add(12));
    }
}
