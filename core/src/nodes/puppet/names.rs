//! The puppets that a tree asks for by name, for a host that finds those puppets by itself.

use crate::expression::Op;
use crate::task::NodeType;
use crate::tree::TreeAsset;
use crate::tree::asset::Input;
use crate::value::Value;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct PuppetNames {
    /// The names that are written out, without the empty name of the usual puppet.
    pub literal: BTreeSet<String>,
    /// An expression chooses a name.
    pub has_bound: bool,
}

pub fn puppet_names(asset: &TreeAsset) -> PuppetNames {
    let input_of = |node: &NodeType| {
        node.input_named("puppet")
            .filter(|_| asset.schema.builtin_task(node.name.as_str()).is_some())
    };
    let of_tasks =
        asset.tasks.iter().filter_map(|task| match task.inputs.get(input_of(&task.node)?)? {
            Input::Literal(value) => Some(Some(value)),
            _ => Some(None),
        });
    let of_calls = asset.calls.iter().filter_map(|call| {
        match &call.arguments.get(input_of(&call.node)?)?.op {
            Op::Constant(value) => Some(Some(value)),
            _ => Some(None),
        }
    });
    let mut names = PuppetNames::default();
    for value in of_tasks.chain(of_calls) {
        let text = value.and_then(Value::as_name).and_then(|name| asset.text(name));
        names.has_bound |= value.is_none();
        names.literal.extend(text.map(|it| it.as_str().to_owned()).filter(|it| !it.is_empty()));
    }
    names
}
