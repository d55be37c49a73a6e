//! A binder in a save. A state is saved by its name, or by its number if it has no name.

use super::Binder;
use crate::base::time::Flicks;
use crate::binder::bindings::Bindings;
use crate::binder::{NO_STATE, StateNumber, UNSET};
use crate::runtime::Instance;
use crate::serialize::{Saved, SavedText};

#[derive(Saved)]
#[saved(capture(binder: &Binder, bindings: &Bindings))]
pub struct SavedState {
    #[saved(from = StateName::of(binder.current.get(), bindings))]
    pub(super) current: StateName,
    #[saved(from = StateName::of(binder.previous.get(), bindings))]
    pub(super) previous: StateName,
    #[saved(from = StateName::of(binder.pending.get(), bindings))]
    pub(super) pending: StateName,
    #[saved(from = StateName::of(binder.timer_state.get(), bindings))]
    pub(super) timer: StateName,
    #[saved(from = binder.timer().unwrap_or(0))]
    pub(super) timer_due: Flicks,
    #[saved(since = 2, from = Some(bindings.count as u32))]
    pub(super) state_count: Option<u32>,
}

#[derive(Saved)]
#[saved(variants(Unset, NoState, State))]
pub enum StateName {
    Unset,
    NoState,
    State { number: u32, name: Option<SavedText> },
}

impl StateName {
    fn of(state: StateNumber, bindings: &Bindings) -> Self {
        match state {
            UNSET => Self::Unset,
            NO_STATE => Self::NoState,
            _ => Self::State { number: state as u32, name: bindings.name(state).cloned() },
        }
    }
}

impl Instance<'_, Binder> {
    /// Describes a request that another thread has posted. Returns `None` if there is no such state.
    pub fn saved_request(self, state: i32) -> Option<StateName> {
        self.is_valid_state(state).then(|| StateName::of(state as StateNumber, &self.bindings()))
    }

    pub fn saved_state(self) -> SavedState {
        SavedState::capture(&self, &self.bindings())
    }
}
