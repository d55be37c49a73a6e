//! The built-in nodes, and the links between parts that those nodes use.

pub use crate::nodes::{CUE_TAG, TreeBody, schema, set_caster, set_puppet};
