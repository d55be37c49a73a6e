//! The task `wait_input`.

use super::task_node::task_node;
use crate::task::NodeType;

pub(super) fn node() -> NodeType {
    let about = "In an ability: succeeds on the confirm input, and fails on the cancel input.";
    task_node("wait_input", about, vec![], 0, |activation, name, _| activation.wait_input(name))
}
