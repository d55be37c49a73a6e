//! The condition `window_open`.

use super::cue::{self, is_wanted, wanted_cue};
use super::{declare, with_puppet};
use crate::puppet::Puppet;
use crate::runtime::Instance;
use crate::task::{Invocation, Node, NodeKind, NodeType};
use crate::value::Value;

struct WindowOpen;

pub fn node() -> NodeType {
    let about = "Whether a cue window is open, named or by its flag.";
    declare("window_open", NodeKind::Condition, WindowOpen, about, cue::inputs())
}

impl Node for WindowOpen {
    fn evaluate(&self, invocation: &Invocation<'_>) -> Option<Value> {
        let wanted = wanted_cue(invocation);
        let is_open = |puppet: Instance<'_, Puppet>| {
            Ok(puppet.has_open_window(|cue| is_wanted(wanted, cue.name.id(), cue.flag)))
        };
        with_puppet(invocation, is_open).map(Value::Bool)
    }
}
