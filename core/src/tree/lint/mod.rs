//! Warns of a designer's mistakes that can be seen without running a tree.
//!
//! A warning must never be given for a sound tree, so each check says nothing when it is not sure.

mod conditions;
mod events;
mod names;
mod transitions;

use super::TreeAsset;
use crate::base::name::NameId;
use crate::expression::{Expr, Expression, Op};
use crate::text::Faults;

pub(super) fn check(asset: &TreeAsset, faults: &Faults) {
    conditions::check(asset, faults);
    transitions::check(asset, faults);
    events::check(asset, faults);
    names::check(asset, faults);
}

fn text_of(asset: &TreeAsset, name: NameId) -> &str {
    asset.text(name).map_or("", |text| text.as_str())
}

/// Visits each part of an expression, without the parameters that the expression reads.
fn walk<'e>(asset: &'e TreeAsset, expr: &'e Expr, visit: &mut dyn FnMut(&'e Expr)) {
    visit(expr);
    let mut each = |parts: &'e [Expr]| parts.iter().for_each(|part| walk(asset, part, visit));
    match &expr.op {
        Op::Component(inner, _) | Op::Admit(inner, _) | Op::Not(inner) | Op::Negate(inner) => {
            each(std::slice::from_ref(inner));
        }
        Op::And(parts) | Op::Or(parts) | Op::Function(_, parts) => each(parts),
        Op::Compare(_, sides) => each(&**sides),
        Op::Arithmetic(first, rest) => {
            each(std::slice::from_ref(first));
            rest.iter().for_each(|(_, part)| each(std::slice::from_ref(part)));
        }
        &Op::Call(call) => each(&asset.calls[call as usize].arguments),
        _ => {}
    }
}

fn conditions_of(asset: &TreeAsset) -> impl Iterator<Item = &Expression> {
    let of_states = asset.states.iter().filter_map(|state| state.enter_if.as_deref());
    of_states.chain(asset.transitions.iter().filter_map(|it| it.condition.as_deref()))
}
