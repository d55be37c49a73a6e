//! Finds what stands behind a node, from the node or from the core's `user` pointer.

use godot::prelude::*;
use karakuri_core::host::{Kind, User};
use rustc_hash::FxHashMap;
use slab::Slab;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A pointer holds its kind, because the core keeps one destructor for each pointer in a world.
const KIND_BITS: u32 = 3;

/// A number, and never null.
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

pub struct Roster<T> {
    /// An entry outlives its node until the core has run its last callback.
    by_user: RefCell<Slab<Rc<T>>>,
    by_node: RefCell<FxHashMap<InstanceId, Rc<T>>>,
    /// Nodes whose instance has ended, while the engine is still taking them apart.
    departing: RefCell<Vec<InstanceId>>,
    pub idle: Lineup<T>,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self {
            by_user: RefCell::default(),
            by_node: RefCell::default(),
            departing: RefCell::default(),
            idle: Lineup::default(),
        }
    }
}

impl<T> Roster<T> {
    /// Returns the pointer that finds it again.
    pub fn add(&self, node: InstanceId, kind: Kind, member: Rc<T>) -> User {
        self.by_node.borrow_mut().insert(node, member.clone());
        let slot = self.by_user.borrow_mut().insert(member);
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

    /// Those whose nodes exist, oldest slot first.
    pub fn all(&self) -> Vec<Rc<T>>
    where
        T: super::Member,
    {
        let is_current =
            |it: &&Rc<T>| self.of_node(it.seat().node).is_some_and(|of| Rc::ptr_eq(it, &of));
        self.by_user.borrow().iter().map(|(_, it)| it).filter(is_current).cloned().collect()
    }

    /// Also those that only a snapshot holds.
    pub fn held(&self) -> Vec<Rc<T>> {
        self.by_user.borrow().iter().map(|(_, it)| it.clone()).collect()
    }

    /// Changes what stands behind a node that lives on.
    pub fn seat(&self, node: InstanceId, member: Option<Rc<T>>) {
        let before = match member {
            Some(member) => self.by_node.borrow_mut().insert(node, member),
            None => self.by_node.borrow_mut().remove(&node),
        };
        drop(before);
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

/// Some members, in the order of their local ids.
pub struct Lineup<T> {
    members: RefCell<BTreeMap<u32, Rc<T>>>,
    /// Kept for its memory.
    spare: Cell<Vec<Rc<T>>>,
}

impl<T> Default for Lineup<T> {
    fn default() -> Self {
        Self { members: RefCell::default(), spare: Cell::default() }
    }
}

impl<T> Lineup<T> {
    pub fn set(&self, id: u32, member: &Rc<T>, is_in: bool) {
        let mut members = self.members.borrow_mut();
        if is_in {
            members.insert(id, member.clone());
        } else {
            members.remove(&id);
        }
    }

    /// Visits those that are in it now. A visit may change it, so check that each still belongs.
    pub fn each(&self, mut visit: impl FnMut(&Rc<T>)) {
        let mut members = self.spare.take();
        members.extend(self.members.borrow().values().cloned());
        members.drain(..).for_each(|member| visit(&member));
        self.spare.set(members);
    }
}
