//! The types with which a host declares and runs its own nodes.

pub use crate::task::{
    DeclaredOnly, Direct, DirectCallId, DirectTest, DirectTick, Event, ExternalNeed, Fallback,
    Invocation, Node, NodeKind, NodeType, Port, PortMode, Priority, Request, Status, TaskFlags,
    Transition, Visit,
};
