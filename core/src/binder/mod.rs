//! The binder: a small state machine of enter, update and exit callbacks. Uses `runtime` and `base`.

mod bindings;
mod calls;
mod crowd;
mod saved_state;
mod step;

pub use bindings::{Callbacks, MAX_STATES, StateFn, UpdateFn};
pub use calls::check_state_number;
pub use saved_state::SavedState;

use crate::base::time::Flicks;
use crate::runtime::RcCell;
use bindings::Bindings;
use std::cell::Cell;

/// A state's number, or one of the two values below.
type State = i16;

/// No state is current; or, as a request, the current one is to exit.
const NO_STATE: State = -1;
/// No request or timer stands; or, as the previous state, there has been no update yet.
const UNSET: State = -2;

/// Its instance's clock is the time in the current state.
#[derive(Default, crate::runtime::State)]
#[state(cells)]
pub struct Binder {
    /// The current state's, copied here so that an update touches one cache line.
    #[state(no_hash)]
    on_update: Cell<Option<UpdateFn>>,
    #[state(no_hash)]
    bindings: RcCell<Bindings>,
    timer_due: Cell<Flicks>,
    timer_state: Cell<State>,
    current: Cell<State>,
    previous: Cell<State>,
    /// Equal to `current` only for a restart.
    pending: Cell<State>,
}

const _: () = assert!(size_of::<Binder>() <= 32, "a binder and its head fill one cache line");
