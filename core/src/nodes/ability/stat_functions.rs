//! The functions `attribute`, `stacks` and `tagged`, which read a caster.

use super::body::own_caster;
use crate::ability::Caster;
use crate::base::error::{Error, Result};
use crate::nodes::common::{attempt, name, text};
use crate::runtime::Instance;
use crate::task::{Invocation, Node, NodeKind, NodeType, Port};
use crate::value::{Target, Type, Value};
use std::sync::Arc;

/// Reads a caster, and is told whether that is the tree's own caster.
type Read = fn(&Invocation<'_>, Instance<'_, Caster>, bool) -> Result<Value>;

struct StatFunction(Read);

fn function(name: &str, subject: &str, result: Type, about: &str, read: Read) -> NodeType {
    let kind = if result == Type::Bool { NodeKind::Condition } else { NodeKind::Function };
    NodeType {
        about: about.into(),
        inputs: vec![Port::new(subject, Type::Name), Port::new("of", Type::Any).optional()],
        result,
        announces_changes: true,
        ..NodeType::new(name, kind, Arc::new(StatFunction(read)))
    }
}

pub(super) fn attribute() -> NodeType {
    let about = "The current value of an attribute of the tree's caster, or of an object's caster.";
    function("attribute", "attribute", Type::Float, about, |invocation, caster, is_own| {
        let value = caster.attribute(name(invocation, 0));
        // Another character may well lack the attribute, but the tree's own caster should have it.
        if value.is_none() && is_own {
            caster.attribute_named(text(invocation, 0))?;
        }
        Ok(Value::Float(value.unwrap_or(0.0)))
    })
}

pub(super) fn stacks() -> NodeType {
    let about = "How many stacks of an effect the tree's caster has, or an object's caster.";
    function("stacks", "effect", Type::Int, about, |invocation, caster, _| {
        Ok(Value::Int(caster.effect_stacks(name(invocation, 0)).into()))
    })
}

pub(super) fn tagged() -> NodeType {
    let about = "Whether the tree's caster, or an object's caster, has a tag or one below it.";
    function("tagged", "tag", Type::Bool, about, |invocation, caster, _| {
        Ok(Value::Bool(caster.has_tag(name(invocation, 0))))
    })
}

impl Node for StatFunction {
    /// An object without a caster gives 0 or false.
    fn evaluate(&self, invocation: &Invocation<'_>) -> Option<Value> {
        attempt(invocation, |world, tree| {
            let object = match invocation.owner.input(1) {
                Value::Bool(false) => return self.0(invocation, own_caster(world, tree)?, true),
                Value::Object(object) => Some(object),
                Value::Targets(data) => data.iter().flat_map(Target::objects).next().copied(),
                _ => return Err(Error::argument("of must be an object or target data")),
            };
            let caster = object.and_then(|it| world.casters.caster_of(it));
            caster.map_or(Ok(invocation.node.result.zero()), |it| self.0(invocation, it, false))
        })
    }
}
