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
}

#[derive(Saved)]
#[saved(variants(Unset, NoState, State))]
pub(super) enum StateName {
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
    pub fn saved_state(self) -> SavedState {
        SavedState::capture(&self, &self.bindings())
    }
}
