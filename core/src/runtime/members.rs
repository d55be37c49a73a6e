//! The instances that are in a given state, so that a host can loop over them with no callback.

use super::changes::Version;
use super::{Instance, Part, Pool, User};
use crate::base::bits::BitSet;
use std::cell::{RefCell, RefMut};

/// Each time that this many lists have been added, the lists that nobody has asked for in
/// `FRAMES_KEPT` frames are dropped, so that memory follows the lists in use.
const LISTS_BETWEEN_SWEEPS: usize = 256;
const FRAMES_KEPT: u64 = 256;

/// The member lists of a pool. A list is built when it is first asked for, and kept up to date from
/// then on. The part chooses the keys of its lists.
#[derive(Default)]
pub(super) struct Members {
    lists: RefCell<Vec<List>>,
    /// A packed copy of every instance's `user` pointer, made when a host first asks for a list of
    /// those pointers.
    users: RefCell<Vec<User>>,
}

struct List {
    key: u64,
    /// The instances that have changed since this version have been restored, and must be looked at
    /// again.
    stale_since: Option<Version>,
    /// The frame in which the list was last asked for.
    last_used: u64,
    ids: BitSet,
}

impl Members {
    pub fn mark_stale(&self, since: Version) {
        for list in self.lists.borrow_mut().iter_mut() {
            list.stale_since = Some(list.stale_since.unwrap_or(since).min(since));
        }
    }

    #[inline]
    pub fn note_user(&self, id: u32, user: User) {
        if let Some(packed) = self.users.borrow_mut().get_mut(id as usize) {
            *packed = user;
        }
    }

    #[inline]
    fn edit(&self, key: u64, edit: impl FnOnce(&mut BitSet)) {
        let mut lists = self.lists.borrow_mut();
        if let Ok(at) = lists.binary_search_by_key(&key, |list| list.key) {
            edit(&mut lists[at].ids);
        }
    }
}

/// One member list, ordered by id. No callback may run while this value exists.
pub struct MemberList<'w, T: Part> {
    pool: &'w Pool<T>,
    ids: RefMut<'w, BitSet>,
}

impl<'w, T: Part> MemberList<'w, T> {
    /// `visit` must change no instance.
    #[inline(always)]
    pub fn each(&self, visit: impl FnMut(Instance<'w, T>)) {
        self.pool.each_in(&self.ids, visit);
    }

    /// Visits the members' `user` pointers, which is much faster than [`Self::each`] because no
    /// instance is touched. Each visit gets the pointers of 64 neighbouring instances, and a bit
    /// for each that is a member.
    #[inline(always)]
    pub fn each_user(&self, mut visit: impl FnMut(&[User; 64], u64)) {
        let (pool, mut users) = (self.pool, self.pool.members.users.borrow_mut());
        let unpacked = users.len() as u32..pool.len.get().next_multiple_of(64);
        users.extend(unpacked.map(|id| pool.slot(id).map_or(User::NULL, Instance::user)));
        let (words, mut first) = (users.as_chunks::<64>().0, 0);
        while let Some((base, bits)) = self.ids.word_from(first) {
            visit(&words[base as usize / 64], bits);
            first = base + 64;
        }
    }
}

impl<T: Part> Pool<T> {
    /// Returns the list for `key`. `is_member` builds the list, and must agree with the part's
    /// calls of `join_members` and `quit_members`.
    pub fn members<'w>(
        &'w self,
        key: u64,
        is_member: impl Fn(Instance<'w, T>) -> bool,
    ) -> MemberList<'w, T> {
        let mut lists = self.members.lists.borrow_mut();
        let frame = self.runtime.world_clock.frame();
        let at = lists.binary_search_by_key(&key, |list| list.key).unwrap_or_else(|_| {
            if lists.len().is_multiple_of(LISTS_BETWEEN_SWEEPS) {
                lists.retain(|list| list.last_used.abs_diff(frame) < FRAMES_KEPT);
            }
            let at = lists.partition_point(|list| list.key < key);
            let stale_since = Some(Version::default());
            lists.insert(at, List { key, stale_since, last_used: frame, ids: BitSet::default() });
            at
        });
        let list = &mut lists[at];
        list.last_used = frame;
        list.ids.reserve(self.len.get());
        if let Some(since) = list.stale_since.take() {
            if !self.changes.reaches_back_to(since) {
                list.ids.clear();
            }
            self.each_change_since(since, self.len.get(), |id| {
                if self.peek(id).is_some_and(&is_member) {
                    list.ids.insert(id);
                } else {
                    list.ids.remove(id);
                }
            });
        }
        MemberList { pool: self, ids: RefMut::map(lists, |lists| &mut lists[at].ids) }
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
