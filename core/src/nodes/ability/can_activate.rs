//! The condition `can_activate`.

use super::activate::ability;
use super::body::own_caster;
use crate::ability::Source;
use crate::nodes::common::attempt;
use crate::task::{Invocation, Node, NodeKind, NodeType, Port};
use crate::value::{Type, Value};
use std::sync::Arc;

struct CanActivate;

pub(super) fn node() -> NodeType {
    NodeType {
        about: "Whether the tree's caster could activate an ability now.".into(),
        inputs: vec![Port::new("ability", Type::Name)],
        ..NodeType::new("can_activate", NodeKind::Condition, Arc::new(CanActivate))
    }
}

impl Node for CanActivate {
    fn evaluate(&self, invocation: &Invocation<'_>) -> Option<Value> {
        attempt(invocation, |world, tree| {
            let caster = own_caster(world, tree)?;
            let ability = ability(invocation, caster)?;
            let refusal = caster.refusal(ability, Source::Code)?;
            if let Some(refusal) = refusal.filter(|_| tree.is_traced()) {
                let reason = caster.explain_refusal(ability, refusal, &[]);
                let ability = caster.catalog().text(ability);
                tree.give_reason(format_args!("{ability}: {reason}"));
            }
            Ok(Value::Bool(refusal.is_none()))
        })
    }
}
