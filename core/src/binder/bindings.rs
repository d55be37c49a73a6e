//! A binder's states and their callbacks, which its clones share until one clone changes them.

use super::{Binder, StateNumber};
use crate::base::name::Name;
use crate::runtime::State;
use crate::runtime::{Handle, Instance, User};
use std::rc::Rc;

pub const MAX_STATES: i32 = StateNumber::MAX as i32;

pub type StateFn = extern "C" fn(user: User, binder: Handle, state: i32);
pub type UpdateFn = extern "C" fn(user: User, binder: Handle, state: i32, dt: f64);

#[derive(Debug, Clone, Copy, Default)]
pub struct Callbacks {
    pub enter: Option<StateFn>,
    pub update: Option<UpdateFn>,
    pub exit: Option<StateFn>,
}

#[derive(Clone, Default, State)]
pub(super) struct Bindings {
    #[state(name = "states")]
    pub count: StateNumber,
    pub group: u32,
    /// This list and `names` end at the last state that has an entry.
    #[state(no_hash)]
    pub callbacks: Vec<Callbacks>,
    #[state(no_hash)]
    pub names: Vec<Option<Rc<Name>>>,
}

impl Bindings {
    #[inline]
    pub fn callbacks(&self, state: StateNumber) -> Callbacks {
        self.callbacks.get(state as usize).copied().unwrap_or_default()
    }

    pub fn name(&self, state: StateNumber) -> Option<&Rc<Name>> {
        self.names.get(state as usize)?.as_ref()
    }

    pub fn set_count(&mut self, count: StateNumber) {
        self.count = count;
        self.callbacks.truncate(count as usize);
        self.names.truncate(count as usize);
    }
}

impl Instance<'_, Binder> {
    #[inline]
    pub(super) fn bindings(self) -> Rc<Bindings> {
        self.bindings.get().unwrap_or_default()
    }

    pub(super) fn edit_bindings(self, edit: impl FnOnce(&mut Bindings)) {
        let mut bindings = self.bindings.replace(None).unwrap_or_default();
        edit(Rc::make_mut(&mut bindings));
        self.on_update.set(bindings.callbacks(self.current.get()).update);
        self.bindings.replace(Some(bindings));
        self.wake();
    }
}
