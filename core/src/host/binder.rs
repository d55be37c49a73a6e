//! Binders.

pub use crate::binder::{Binder, Callbacks, StateFn, UpdateFn, check_state_number};
