//! The binder: a small state machine of enter, update and exit callbacks.

mod bindings;
mod calls;
mod crowd;
mod state;
mod step;

pub use bindings::{Callbacks, MAX_STATES, StateFn, UpdateFn};
pub use calls::check_state_number;
pub use state::{Binder, SavedState, StateName};

/// The number of a binder's state, or one of the two values below.
type StateNumber = i16;

/// The binder is in no state. As a request, this asks the current state to exit.
const NO_STATE: StateNumber = -1;
/// There is no request or timer. As the previous state, this means that no update has run yet.
const UNSET: StateNumber = -2;
