//! The host's `user` pointers, and when their destructors run.

use super::{Instance, Part, Runtime};
use crate::base::error::Outcome;
use crate::base::lists::entry;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::rc::{Rc, Weak};

/// A pointer of the host's, which the library hands back and never reads through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct User(pub *mut c_void);

impl User {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

pub type Destructor = extern "C" fn(User);

/// Counts the instances and snapshots that hold one `user` pointer. Dropping the last reference
/// queues the pointer's destructor.
pub(super) struct Owner {
    user: User,
    destructor: Cell<Option<Destructor>>,
    queue: Rc<DestructorQueue>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.queue.due.borrow_mut().push_back((self.user, self.destructor.get()));
        self.queue.has_deferred_work.set(true);
    }
}

struct DestructorQueue {
    due: RefCell<VecDeque<(User, Option<Destructor>)>>,
    has_deferred_work: Rc<Cell<bool>>,
}

pub(super) struct Users {
    /// A pointer keeps its entry until its destructor has run.
    owners: RefCell<BTreeMap<User, Weak<Owner>>>,
    /// Whether pointers with no destructor are counted too, because they may be given a destructor
    /// later.
    counts_all: Cell<bool>,
    queue: Rc<DestructorQueue>,
}

impl Users {
    pub fn new(has_deferred_work: Rc<Cell<bool>>) -> Self {
        let queue = Rc::new(DestructorQueue { due: RefCell::default(), has_deferred_work });
        Self { owners: RefCell::default(), counts_all: Cell::new(false), queue }
    }

    /// Returns whether no pointer is counted and none needs to be, which is the case in most
    /// worlds.
    #[inline]
    fn counts_none(&self) -> bool {
        !self.counts_all.get() && self.owners.borrow().is_empty()
    }

    /// Returns a counted reference to the pointer, if the pointer has a destructor, gets one now,
    /// or all pointers are counted.
    fn share(&self, user: User, mut destructor: Option<Destructor>) -> Option<Rc<Owner>> {
        let mut owners = self.owners.borrow_mut();
        if let Some(known) = owners.get(&user) {
            if let Some(owner) = known.upgrade() {
                owner.destructor.set(destructor.or(owner.destructor.get()));
                return Some(owner);
            }
            // The pointer's last holder was destroyed earlier in this call, so its queued
            // destructor is taken back.
            let mut due = self.queue.due.borrow_mut();
            let waiting =
                due.iter().position(|entry| entry.0 == user).and_then(|at| due.remove(at));
            destructor = destructor.or(waiting.and_then(|entry| entry.1));
        }
        if user == User::NULL || (destructor.is_none() && !self.counts_all.get()) {
            return None;
        }
        let destructor = Cell::new(destructor);
        let owner = Rc::new(Owner { user, destructor, queue: self.queue.clone() });
        owners.insert(user, Rc::downgrade(&owner));
        Some(owner)
    }

    pub fn run_destructors(&self) {
        loop {
            let Some((user, destructor)) = self.queue.due.borrow_mut().pop_front() else { return };
            self.owners.borrow_mut().remove(&user);
            destructor.inspect(|destructor| destructor(user));
        }
    }
}

impl Runtime {
    /// Counts the holders of every `user` pointer from now on. Returns `false` if they were counted
    /// already.
    pub(crate) fn begin_counting_users(&self) -> bool {
        !self.users.counts_all.replace(true)
    }
}

impl<T: Part> Instance<'_, T> {
    /// The destructor runs once, when no instance and no snapshot of this world holds the pointer.
    pub fn set_user(self, user: User, destructor: Option<Destructor>) -> Outcome {
        let outcome = self.unless_leaving(|| self.hold_user(user, destructor));
        self.runtime().finish_call();
        outcome
    }

    pub(super) fn hold_user(self, user: User, destructor: Option<Destructor>) {
        self.head().user.set(user);
        self.pool().members.note_user(self.id(), user);
        if destructor.is_none() && self.runtime().users.counts_none() {
            return;
        }
        self.share_user(self.runtime(), destructor);
    }

    /// `runtime` must be the world's own, also if the instance is in a snapshot.
    pub(crate) fn share_user(self, runtime: &Runtime, destructor: Option<Destructor>) {
        let owner = runtime.users.share(self.user(), destructor);
        let (mut owners, at) = (self.pool().owners.borrow_mut(), self.id() as usize);
        if owner.is_some() || at < owners.len() {
            *entry(&mut owners, at) = owner;
        }
    }

    pub(super) fn has_destructor(self) -> bool {
        let owners = self.pool().owners.borrow();
        matches!(owners.get(self.id() as usize), Some(Some(it)) if it.destructor.get().is_some())
    }
}
