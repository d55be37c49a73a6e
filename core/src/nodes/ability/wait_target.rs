//! The task `wait_target`.

use super::task_node::task_node;
use crate::ability::Confirmation;
use crate::base::name::{Name, NameId};
use crate::nodes::common::{name, text};
use crate::task::{NodeType, Port};
use crate::value::{EnumType, Type};
use std::sync::Arc;

const MODES: [(&str, Confirmation); 4] = [
    ("player", Confirmation::Player),
    ("instant", Confirmation::Instant),
    ("custom", Confirmation::Custom),
    ("custom_multi", Confirmation::CustomMulti),
];

pub(super) fn node() -> NodeType {
    let about =
        "In an ability: succeeds with valid target data, and fails if the aim is cancelled.";
    let choices = MODES.iter().map(|mode| Name::new(mode.0)).collect();
    let mode = Type::Enum(Arc::new(EnumType { name: Name::new("mode"), choices }));
    let inputs = vec![Port::new("class", Type::Name), Port::new("mode", mode).optional()];
    task_node("wait_target", about, inputs, 2, |activation, task_name, invocation| {
        let catalog = activation.caster.catalog();
        let class = activation.find_class(name(invocation, 1));
        let class = class.map_or_else(|| catalog.class_named(text(invocation, 1)), Ok)?;
        let mode = MODES.iter().find(|mode| NameId::of(mode.0) == name(invocation, 2));
        activation.wait_target(task_name, class, mode.unwrap_or(&MODES[0]).1)
    })
}
