//! Joins abilities to trees and puppets, and lists the tree nodes that use abilities.

mod activate;
mod body;
mod can_activate;
mod commit;
mod puppet;
mod spawn;
mod task_node;
mod wait_input;
mod wait_overlap;
mod wait_target;

pub use body::{TreeBody, set_caster};
pub(crate) use task_node::{await_node, end_unclaimed_tasks, is_run_by};

use crate::task::NodeType;

pub(super) fn nodes() -> impl Iterator<Item = NodeType> {
    let nodes = [
        wait_target::node,
        wait_input::node,
        wait_overlap::node,
        spawn::node,
        commit::node,
        activate::node,
        can_activate::node,
    ];
    nodes.into_iter().map(|node| node())
}
