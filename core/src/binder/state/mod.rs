//! What a binder stores.

mod restore;
mod saved;

pub use saved::{SavedState, StateName};

use super::bindings::Bindings;
use super::{StateNumber, UNSET, UpdateFn};
use crate::base::time::{Flicks, NEVER};
use crate::runtime::{RcCell, State};
use std::cell::Cell;

/// The clock of a binder's instance counts the time in the current state.
#[derive(Default, State)]
#[state(cells)]
pub struct Binder {
    /// A copy of the current state's update callback, so that an update touches one cache line.
    #[state(no_hash)]
    pub(super) on_update: Cell<Option<UpdateFn>>,
    #[state(flatten, hash = self.bindings.get())]
    pub(super) bindings: RcCell<Bindings>,
    #[state(name = "state")]
    pub(super) current: Cell<StateNumber>,
    #[state(name = "previous state")]
    pub(super) previous: Cell<StateNumber>,
    /// The requested state. It equals `current` only for a restart.
    #[state(name = "pending state", hash = Some(self.pending.get()).filter(|&it| it != UNSET))]
    pub(super) pending: Cell<StateNumber>,
    /// The state that is requested once the time in the current state reaches `timer_due`.
    pub(super) timer_state: Cell<StateNumber>,
    #[state(time, hash = self.timer().unwrap_or(NEVER))]
    pub(super) timer_due: Cell<Flicks>,
}

const _: () = assert!(size_of::<Binder>() <= 32, "a binder and its head fill one cache line");

impl Binder {
    /// Returns the time in the state at which the timer is due, if a timer is set.
    pub(super) fn timer(&self) -> Option<Flicks> {
        (self.timer_state.get() != UNSET).then(|| self.timer_due.get())
    }
}
