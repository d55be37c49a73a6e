//! Finds a node's state, from the node's id or from the core's `user` pointer.

use godot::prelude::*;
use karakuri_core::host::{Kind, User};
use rustc_hash::FxHashMap;
use slab::Slab;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A pointer holds its instance's kind, because the core keeps one destructor for each pointer.
const KIND_BITS: u32 = u8::BITS;

/// Encodes a slot and a kind as a `user` pointer, which is never null and never dereferenced.
pub fn user_at(slot: usize, kind: Kind) -> User {
    User(std::ptr::without_provenance_mut((slot + 1) << KIND_BITS | usize::from(kind.number())))
}

#[inline]
pub fn slot_of(user: usize) -> usize {
    (user >> KIND_BITS).wrapping_sub(1)
}

#[inline]
pub fn is_of_kind(user: usize, kind: Kind) -> bool {
    user & ((1 << KIND_BITS) - 1) == usize::from(kind.number())
}

pub struct Registry<T> {
    /// An entry outlives its node until the core has run its last callback.
    by_user: RefCell<Slab<Rc<T>>>,
    by_node: RefCell<FxHashMap<InstanceId, Rc<T>>>,
    /// The nodes whose instances have ended, while the engine is still freeing those nodes.
    departing: RefCell<Vec<InstanceId>>,
    pub idle: UpdateList<T>,
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self {
            by_user: RefCell::default(),
            by_node: RefCell::default(),
            departing: RefCell::default(),
            idle: UpdateList::default(),
        }
    }
}

impl<T> Registry<T> {
    /// Adds an entry, and returns the `user` pointer that finds the entry.
    pub fn add(&self, node: InstanceId, kind: Kind, entry: Rc<T>) -> User {
        self.by_node.borrow_mut().insert(node, entry.clone());
        let slot = self.by_user.borrow_mut().insert(entry);
        user_at(slot, kind)
    }

    #[inline]
    pub fn of_node(&self, node: InstanceId) -> Option<Rc<T>> {
        self.by_node.borrow().get(&node).cloned()
    }

    #[inline]
    pub fn of_user(&self, user: User) -> Option<Rc<T>> {
        self.by_user.borrow().get(slot_of(user.0.addr())).cloned()
    }

    pub fn forget_node(&self, node: InstanceId) -> Option<Rc<T>> {
        let mut departing = self.departing.borrow_mut();
        departing.retain(|node| node.lookup_validity());
        departing.push(node);
        self.by_node.borrow_mut().remove(&node)
    }

    /// Returns the entries whose nodes exist, in the order of their slots.
    pub fn all(&self) -> Vec<Rc<T>>
    where
        T: super::LiveNode,
    {
        let is_current =
            |it: &&Rc<T>| self.of_node(it.binding().node).is_some_and(|of| Rc::ptr_eq(it, &of));
        self.by_user.borrow().iter().map(|(_, it)| it).filter(is_current).cloned().collect()
    }

    /// Returns all entries, including the entries that only a snapshot holds.
    pub fn held(&self) -> Vec<Rc<T>> {
        self.by_user.borrow().iter().map(|(_, it)| it.clone()).collect()
    }

    /// Replaces or removes the entry of a node that still exists.
    pub fn replace(&self, node: InstanceId, entry: Option<Rc<T>>) {
        let before = match entry {
            Some(entry) => self.by_node.borrow_mut().insert(node, entry),
            None => self.by_node.borrow_mut().remove(&node),
        };
        drop(before);
    }

    pub fn shrink_to_fit(&self) {
        self.by_user.borrow_mut().shrink_to_fit();
        self.by_node.borrow_mut().shrink_to_fit();
    }

    pub fn is_empty(&self) -> bool {
        self.by_user.borrow().is_empty()
    }

    pub fn is_departing(&self, node: InstanceId) -> bool {
        self.departing.borrow().contains(&node)
    }

    pub fn forget_user(&self, user: User) -> Option<Rc<T>> {
        self.by_user.borrow_mut().try_remove(slot_of(user.0.addr()))
    }
}

/// The nodes that need some work in each frame, in the order of their local ids.
pub struct UpdateList<T> {
    entries: RefCell<BTreeMap<u32, Rc<T>>>,
    /// A buffer that is reused, so that a visit allocates nothing.
    spare: Cell<Vec<Rc<T>>>,
}

impl<T> Default for UpdateList<T> {
    fn default() -> Self {
        Self { entries: RefCell::default(), spare: Cell::default() }
    }
}

impl<T> UpdateList<T> {
    pub fn set(&self, id: u32, entry: &Rc<T>, is_in: bool) {
        let mut entries = self.entries.borrow_mut();
        if is_in {
            entries.insert(id, entry.clone());
        } else {
            entries.remove(&id);
        }
    }

    /// Visits the current entries. A visit may change the list, so check that each still belongs.
    pub fn each(&self, mut visit: impl FnMut(&Rc<T>)) {
        let mut entries = self.spare.take();
        entries.extend(self.entries.borrow().values().cloned());
        entries.drain(..).for_each(|entry| visit(&entry));
        self.spare.set(entries);
    }
}
