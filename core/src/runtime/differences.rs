//! What a restore and the replay after it have changed, for a host's visuals to catch up on.

use super::{Handle, Instance, Kind, Part, Pool, User};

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

impl<T: Part> Pool<T> {
    pub(super) fn remember_seen_instances(&self) {
        self.before_restore.borrow_mut().get_or_insert_default().update(self, |seen, instance| {
            *seen = instance.map_or_else(SeenInstance::default, |instance| SeenInstance {
                handle: instance.handle(),
                user: if instance.has_destructor() { User::NULL } else { instance.user() },
                appearance: T::appearance(instance),
            });
        });
    }

    pub(super) fn each_difference(&self, visit: &mut dyn FnMut(Difference)) {
        let Some(seen) = &*self.before_restore.borrow() else { return };
        let mut report =
            |handle, user, change| visit(Difference { kind: T::KIND, handle, user, change });
        seen.each_outdated(self, |id| {
            let (before, now) = (seen.get(id), self.peek(id));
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
        });
    }
}
