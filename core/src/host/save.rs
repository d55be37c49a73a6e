//! Saves.

pub use crate::save::{ChangeKind, Keyed, KeyedChange, Scope, names_in, objects_in};
