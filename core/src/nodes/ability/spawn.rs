//! The task `spawn`.

use super::task_node::task_node;
use crate::nodes::common::text;
use crate::task::{NodeType, Port};
use crate::value::{TargetData, Type, Value};

pub(super) fn node() -> NodeType {
    let about = "In an ability: has the authority spawn an object. Fails if it does not.";
    let inputs = vec![Port::new("class", Type::Name), Port::new("at", Type::Targets).optional()];
    task_node("spawn", about, inputs, 1, |activation, name, invocation| {
        let at =
            if let Value::Targets(at) = invocation.owner.input(2) { at } else { TargetData::EMPTY };
        activation.spawn(name, text(invocation, 1), &at)
    })
}
