//! Warns of an ability or a targeter class that is not among those that the schema lists.

use super::text_of;
use crate::base::name::NameId;
use crate::expression::Op;
use crate::task::NodeType;
use crate::text::{Faults, Place, Severity, quoted};
use crate::tree::TreeAsset;
use crate::tree::asset::Input;

pub(super) fn check(asset: &TreeAsset, faults: &Faults) {
    for task in asset.enabled_tasks() {
        check_node(asset, &task.node, &task.place, faults, |at| match task.inputs.get(at)? {
            Input::Literal(value) => value.as_name(),
            _ => None,
        });
    }
    for call in &asset.calls {
        check_node(asset, &call.node, &call.place, faults, |at| {
            match &call.arguments.get(at)?.op {
                Op::Constant(value) => value.as_name(),
                _ => None,
            }
        });
    }
}

/// `literal` gives the name that the file has for an input, unless that input is computed.
fn check_node(
    asset: &TreeAsset,
    node: &NodeType,
    place: &Place,
    faults: &Faults,
    literal: impl Fn(usize) -> Option<NameId>,
) {
    let schema = &asset.schema;
    let (input, listed, built_in, code) = match node.name.as_str() {
        "activate" | "can_activate" => ("ability", &schema.abilities, &[][..], "unknown-ability"),
        "wait_target" => {
            ("class", &schema.targeters, &schema.built_in_targeters[..], "unknown-targeter")
        }
        _ => return,
    };
    let Some(name) = node.input_named(input).and_then(literal) else { return };
    let name = text_of(asset, name);
    let is_known = listed.contains(name) || built_in.contains(&name);
    if !listed.is_empty() && !is_known && schema.builtin_task(node.name.as_str()).is_some() {
        let message = format!("the schema lists no {input} {}", quoted(name));
        let nearest =
            faults.nearest(name, listed.iter().map(String::as_str).chain(built_in.iter().copied()));
        faults.add(Severity::Warning, place, code, message, nearest);
    }
}
