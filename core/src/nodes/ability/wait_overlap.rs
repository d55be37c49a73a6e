//! The task `wait_overlap`.

use super::task_node::task_node;
use crate::task::NodeType;

pub(super) fn node() -> NodeType {
    let about = "In an ability: succeeds when something touches the owner.";
    task_node("wait_overlap", about, vec![], 1, |activation, name, _| activation.wait_overlap(name))
}
