//! The declarations of the tasks that the runtime itself carries out.

use std::sync::Arc;

use crate::base::name::Name;
use crate::task::{DeclaredOnly, NodeKind, NodeType, Port, PortMode, TaskFlags};
use crate::value::{EnumType, Type};

pub(super) const NAMES: [&str; 7] =
    ["wait", "finish", "log", "set", "send", "wait_event", "parallel"];

/// The inputs that are read while running, by their place in the declarations below.
pub(super) const WAIT_SECONDS: usize = 0;
pub(super) const WAIT_VARIANCE: usize = 1;
pub(super) const LOG_TEXT: usize = 0;
pub(super) const SET_VARIABLE: usize = 0;
pub(super) const SET_VALUE: usize = 1;
pub(super) const SEND_KEEP: usize = 1;
pub(super) const SEND_FIELDS: usize = 3;
pub(super) const WAIT_EVENT_CONSUME: usize = 1;

/// `send` also takes `payload`, and `parallel` the keys of a link.
pub(super) fn tasks() -> [NodeType; 7] {
    let choice = |name: &str, choices: &[&str]| {
        let choices = choices.iter().map(|choice| Name::new(choice)).collect();
        let ty = Type::Enum(Arc::new(EnumType { name: Name::new(name), choices }));
        Port::new(name, ty).optional()
    };
    let when = || choice("when", &["enter", "exit"]);
    let event = || Port::new("event", Type::Name);
    let variable = Port { mode: PortMode::Reference, ..Port::new("var", Type::Any) };
    let counted = TaskFlags { ticks: false, ..TaskFlags::default() };
    let uncounted = TaskFlags { counts_for_completion: false, ..counted };
    let on_events = TaskFlags { ticks_only_on_events: true, ..TaskFlags::default() };
    // A parallel tree asks for the ticks that it needs.
    let parallel = TaskFlags { counts_for_scheduling: false, ..TaskFlags::default() };
    let task = |name, flags, about: &str, inputs| NodeType {
        about: about.into(),
        flags,
        inputs,
        ..NodeType::new(name, NodeKind::Task, Arc::new(DeclaredOnly))
    };
    [
        task(
            "wait",
            counted,
            "Succeeds after some seconds, give or take up to the variance.",
            vec![Port::new("seconds", Type::Float), Port::new("variance", Type::Float).optional()],
        ),
        task(
            "finish",
            counted,
            "Finishes in its enter.",
            vec![choice("result", &["succeeded", "failed"])],
        ),
        task(
            "log",
            uncounted,
            "Writes a text or a value to the log and the trace.",
            vec![Port::new("text", Type::Any), when()],
        ),
        task(
            "set",
            uncounted,
            "Writes a variable.",
            vec![variable, Port::new("value", Type::Any), when()],
        ),
        task(
            "send",
            uncounted,
            "Sends an event to this tree, for its next tick.",
            vec![event(), Port::new("keep", Type::Float).optional(), when()],
        ),
        task(
            "wait_event",
            on_events,
            "Succeeds when an event arrives.",
            vec![event(), Port::new("consume", Type::Bool).optional()],
        ),
        task("parallel", parallel, "Runs another tree, and finishes with it.", vec![]),
    ]
}
