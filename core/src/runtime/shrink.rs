//! Gives back the memory of a pool that has lost most of its instances.

use super::pool::{PAGE, Slot, flag};
use super::{Part, Pool};
use std::cell::Cell;

/// A pool with at most this many pages keeps them all.
const MIN_PAGES: u32 = 4;
/// A pool that has grown again since it last shrank waits for this many frames, so that a game which
/// spawns and destroys a crowd in every frame does not allocate in every frame.
const FRAMES_BETWEEN_SHRINKS: u64 = 60;

/// Decides when a pool shrinks. None of this is state: shrinking changes nothing that a host can
/// see but the memory in use.
#[derive(Default)]
pub(super) struct ShrinkPolicy {
    pages: Cell<u32>,
    /// The pool shrinks once it has fewer instances than this.
    min_count: Cell<u32>,
    last_frame: Cell<Option<u64>>,
    has_grown: Cell<bool>,
}

impl ShrinkPolicy {
    pub fn note_new_page(&self) {
        self.pages.update(|pages| pages + 1);
        self.has_grown.set(true);
        if self.pages.get() > MIN_PAGES {
            self.min_count.set(self.pages.get() * (PAGE as u32 / 4));
        }
    }
}

impl<T: Part> Pool<T> {
    #[inline]
    pub(crate) fn should_shrink(&self) -> bool {
        let ShrinkPolicy { min_count, last_frame, has_grown, .. } = &self.shrink_policy;
        let is_recent =
            |last: u64| self.runtime.world_clock.frame().abs_diff(last) < FRAMES_BETWEEN_SHRINKS;
        self.count() < min_count.get()
            && !(has_grown.get() && last_frame.get().is_some_and(is_recent))
    }

    /// Frees the empty pages, the memory that vacant slots keep for their next instance, and the
    /// unused ends of the lists that are indexed by id.
    pub(crate) fn shrink(&mut self) {
        let len = self.alive.get_mut().last().map_or(0, |last| last + 1);
        let (runtime, mut pages) = (&self.runtime, 0);
        self.pages.retain(|number, page| {
            let is_alive = |slot: &Slot<T>| slot.head.flags.get() & flag::ALIVE != 0;
            if !page.slots.iter().any(is_alive) {
                runtime.handles.forget_page(T::KIND, (number * PAGE) as u32);
                return false;
            }
            for (slot, cold) in page.slots.iter_mut().zip(page.cold.iter_mut()) {
                slot.head.is_unchanged.set(false);
                if !is_alive(slot) {
                    (*slot, *cold) = Default::default();
                }
            }
            pages += 1;
            true
        });
        self.len.set(len);
        for set in [&mut self.alive, &mut self.vacant, &mut self.awake] {
            set.get_mut().shrink_to(len);
        }
        self.alarms.get_mut().shrink_to(len);
        shrink_list(self.scalings.get_mut(), len);
        shrink_list(self.owners.get_mut(), len);
        shrink_list(self.just_created.get_mut(), 0);
        self.members = Default::default();
        self.hash_sum = Default::default();
        self.changes.forget();
        // A snapshot whose lists have been cut short is copied in full the next time.
        self.copied_version = Default::default();
        T::shrink_common(&mut self.common);

        self.shrink_policy = ShrinkPolicy {
            pages: Cell::new(pages),
            // Instances that are scattered over many pages are looked at again when half are gone.
            min_count: Cell::new(if pages > MIN_PAGES { self.count().div_ceil(2) } else { 0 }),
            last_frame: Cell::new(Some(self.runtime.world_clock.frame())),
            has_grown: Cell::new(false),
        };
    }
}

fn shrink_list<E>(list: &mut Vec<E>, len: u32) {
    list.truncate(len as usize);
    list.shrink_to_fit();
}
