//! Copying a pool to or from a snapshot, and what a restore has changed.

use super::pool::PAGE;
use super::{Assign, CopyFrom, Handle, Instance, Kind, Part, Pool, User};

/// An instance as the host last saw it before a restore. The default is a vacant slot.
#[derive(Clone, Copy, Default)]
pub(super) struct SeenInstance {
    handle: Handle,
    /// Null if the pointer has a destructor, because the restore may have run that destructor.
    user: User,
    appearance: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Appeared,
    Vanished,
    Changed,
}

/// An instance that is not as it was just before the latest restore.
#[derive(Debug, Clone, Copy)]
pub struct Difference {
    pub kind: Kind,
    pub handle: Handle,
    pub user: User,
    pub change: Change,
}

impl<T: Part> CopyFrom for Pool<T> {
    fn copy_from(&self, source: &Self) {
        let used = self.len.get().max(source.len.get()) as usize;
        for number in 0..used.div_ceil(PAGE) {
            let theirs = source.pages.get(number);
            let page = match self.pages.get(number) {
                Some(page) => page,
                None if source.has_instance_on(number) => self.page(number),
                None => continue,
            };
            for at in 0..PAGE.min(used - number * PAGE) {
                let (slot, cold) = match theirs {
                    Some(theirs) => (&theirs.slots[at], &theirs.cold[at]),
                    None => (&self.blank.0, &self.blank.1),
                };
                let (before, after) = (page.slots[at].head.handle.get(), slot.head.handle.get());
                if before != after {
                    self.swap_handles(before, after);
                }
                page.slots[at].copy_from(slot);
                page.cold[at].copy_from(cold);
            }
        }
        self.len.copy_from(&source.len);
        self.count.copy_from(&source.count);
        self.alive.copy_from(&source.alive);
        self.vacant.copy_from(&source.vacant);
        self.awake.copy_from(&source.awake);
        self.alarms.copy_from(&source.alarms);
        self.scalings.copy_from(&source.scalings);
        self.copy_owners(source);
        self.members.mark_stale();
        T::copy_common(&self.common, &source.common);
        T::after_copy(self, source);
    }
}

impl<T: Part> Pool<T> {
    fn has_instance_on(&self, page: usize) -> bool {
        let first = self.alive.borrow().first_from((page * PAGE) as u32);
        first.is_some_and(|id| id as usize / PAGE == page)
    }

    #[cold]
    fn swap_handles(&self, before: Handle, after: Handle) {
        for (handle, live) in [(before, false), (after, true)] {
            if handle != Handle::NULL {
                self.runtime.handles.set_live(handle, live);
            }
        }
    }

    fn copy_owners(&self, source: &Self) {
        let (mut ours, theirs) = (self.owners.borrow_mut(), source.owners.borrow());
        ours.resize(theirs.len(), None);
        for (ours, theirs) in ours.iter_mut().zip(theirs.iter()) {
            ours.assign(theirs);
        }
    }

    pub(super) fn remember_seen_instances(&self) {
        let mut seen = self.before_restore.borrow_mut();
        let seen = seen.get_or_insert_default();
        seen.clear();
        seen.shrink_to(4 * self.len.get().max(PAGE as u32) as usize);
        seen.resize(self.len.get() as usize, SeenInstance::default());
        self.each(|instance| {
            seen[instance.id() as usize] = SeenInstance {
                handle: instance.handle(),
                user: if instance.has_destructor() { User::NULL } else { instance.user() },
                appearance: T::appearance(instance),
            };
        });
    }

    pub(super) fn each_difference(&self, visit: &mut dyn FnMut(Difference)) {
        let Some(seen) = &*self.before_restore.borrow() else { return };
        let mut report =
            |handle, user, change| visit(Difference { kind: T::KIND, handle, user, change });
        for id in 0..self.len.get().max(seen.len() as u32) {
            let before = seen.get(id as usize).copied().unwrap_or_default();
            let now = self.at(id);
            let is_same = now.map_or(Handle::NULL, Instance::handle) == before.handle;
            if !is_same && before.handle != Handle::NULL {
                report(before.handle, before.user, Change::Vanished);
            }
            match now {
                Some(now) if !is_same => report(now.handle(), now.user(), Change::Appeared),
                Some(now) if T::appearance(now) != before.appearance => {
                    report(now.handle(), now.user(), Change::Changed);
                }
                _ => {}
            }
        }
    }
}
