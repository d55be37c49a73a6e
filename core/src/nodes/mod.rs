//! The built-in nodes that join the parts. Uses every layer but `save`.

mod ability_body;
mod ability_puppet;
mod activate;
mod body_nodes;
mod common;
mod puppet;

pub use ability_body::{TreeBody, set_caster};
pub(crate) use body_nodes::{await_node, end_unclaimed_tasks, is_run_by};
pub(crate) use puppet::attach_puppet;
pub use puppet::{CUE_TAG, set_puppet};

use crate::tree::Schema;

/// A schema with every built-in node, to which a game adds its own.
pub fn schema() -> Schema {
    let of_abilities = body_nodes::nodes().into_iter().chain(activate::nodes());
    Schema::with_builtins(puppet::nodes().into_iter().chain(of_abilities))
}
