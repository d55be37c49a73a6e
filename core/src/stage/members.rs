//! The instances that are in a given state, so that a host can loop over them with no callback.

use super::{Instance, Part, Pool};
use crate::base::bits::BitSet;
use std::cell::RefCell;

/// A list is built when it is first asked for, and kept up from then on. A part chooses the keys.
#[derive(Default)]
pub(super) struct Members(RefCell<Vec<List>>);

struct List {
    key: u64,
    is_stale: bool,
    ids: BitSet,
}

impl Members {
    pub fn mark_stale(&self) {
        self.0.borrow_mut().iter_mut().for_each(|list| list.is_stale = true);
    }

    #[inline]
    fn edit(&self, key: u64, edit: impl FnOnce(&mut BitSet)) {
        let mut lists = self.0.borrow_mut();
        if let Ok(at) = lists.binary_search_by_key(&key, |list| list.key) {
            edit(&mut lists[at].ids);
        }
    }
}

impl<T: Part> Pool<T> {
    /// Visits a list by rising id. `is_member` agrees with the part's joins and quits, and `visit`
    /// runs no callback.
    #[inline]
    pub fn each_member<'w>(
        &'w self,
        key: u64,
        is_member: impl Fn(Instance<'w, T>) -> bool,
        visit: impl FnMut(Instance<'w, T>),
    ) {
        let mut lists = self.members.0.borrow_mut();
        let at = lists.binary_search_by_key(&key, |list| list.key).unwrap_or_else(|at| {
            lists.insert(at, List { key, is_stale: true, ids: BitSet::default() });
            at
        });
        let list = &mut lists[at];
        list.ids.reserve(self.len.get());
        if std::mem::take(&mut list.is_stale) {
            list.ids.clear();
            self.each(|instance| {
                if is_member(instance) {
                    list.ids.insert(instance.id());
                }
            });
        }
        self.each_in(&list.ids, visit);
    }
}

impl<T: Part> Instance<'_, T> {
    #[inline]
    pub fn join_members(self, key: u64) {
        self.pool().members.edit(key, |ids| ids.insert(self.id()));
    }

    #[inline]
    pub fn quit_members(self, key: u64) {
        self.pool().members.edit(key, |ids| ids.remove(self.id()));
    }
}
