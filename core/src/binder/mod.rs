//! The binder: a small state machine of enter, update and exit callbacks. Uses `stage` and `base`.

mod bindings;
mod calls;
mod crowd;
mod portrait;
mod step;

pub use bindings::{Callbacks, MOST_STATES, StateFn, UpdateFn};
pub use calls::check_state_number;
pub use crowd::StateChange;
pub use portrait::Portrait;

use crate::base::time::Flicks;
use crate::stage::Held;
use bindings::Bindings;
use std::cell::Cell;

/// A state's number, or one of the two values below.
type State = i16;

/// No state is current; or, as a request, the current one is to exit.
const NO_STATE: State = -1;
/// No request or timer stands; or, as the previous state, there has been no update yet.
const UNSET: State = -2;

/// Its instance's clock is the time in the current state.
#[derive(Default)]
pub struct Binder {
    /// The current state's, copied here so that an update touches one cache line.
    on_update: Cell<Option<UpdateFn>>,
    bindings: Held<Bindings>,
    timer_due: Cell<Flicks>,
    timer_state: Cell<State>,
    current: Cell<State>,
    previous: Cell<State>,
    /// Equal to `current` only for a restart.
    pending: Cell<State>,
}

const _: () = assert!(size_of::<Binder>() <= 32, "a binder and its head fill one cache line");

crate::mirror_fields!(Binder {
    on_update,
    bindings,
    timer_due,
    timer_state,
    current,
    previous,
    pending
});
