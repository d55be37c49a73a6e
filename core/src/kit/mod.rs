//! The built-in nodes that join the parts. Uses every other layer.

mod ability_body;
mod ability_nodes;
mod ability_puppet;
mod puppet;

pub use ability_body::{TreeBody, set_caster};
pub(crate) use ability_nodes::{await_node, end_unclaimed_tasks, is_run_by};
pub(crate) use puppet::attach_puppet;
pub use puppet::{CUE_TAG, set_puppet};

use crate::tree::Schema;

/// A schema with every built-in node, to which a game adds its own.
pub fn schema() -> Schema {
    Schema::with_builtins(puppet::nodes().into_iter().chain(ability_nodes::nodes()))
}
