//! Follows values into the variables that the tree writes.

use super::expressions::{Analysis, Origin, Reads};
use karakuri_core::host::expression::{Expr, Op};
use karakuri_core::host::tree::TreeAsset;
use karakuri_core::host::tree::asset::{Action, Input, StateId};
use std::ops::RangeInclusive;

/// One place where the tree writes a variable.
pub struct Write {
    pub variable: u32,
    pub state: StateId,
    pub value: Expr,
}

/// A variable that the tree writes, and whose value can change what the tree does.
pub struct Tracked {
    pub id: u32,
    /// A counter that has left this range never comes back, and behaves as if it were at the edge.
    pub range: RangeInclusive<f64>,
}

pub fn writes(tree: &TreeAsset) -> Vec<Write> {
    let mut all = Vec::new();
    let actions = tree.transitions.iter().flat_map(|it| &it.actions);
    for (id, task) in (0..).zip(tree.tasks.iter().chain(actions)).filter(|(_, task)| task.enabled) {
        let write =
            |variable, op| Write { variable, state: task.state, value: Expr { op, span: 0..0 } };
        // An action has no id, so a variable that takes its output stays an input.
        let copies = task.copies.iter().filter(|_| (id as usize) < tree.tasks.len());
        all.extend(copies.map(|&(output, variable)| write(variable, Op::Output(id, output))));
        match (&task.action, &*task.inputs) {
            (Action::Set(_), [Input::Reference(variable), Input::Literal(value), ..]) => {
                all.push(write(*variable, Op::Constant(value.clone())));
            }
            (Action::Set(_), [Input::Reference(variable), Input::Bound(value, _), ..]) => {
                all.push(write(*variable, value.root.op.clone()));
            }
            _ => {}
        }
    }
    // The other members of a squad may write a shared variable at any time, so it is an input.
    all.retain(|write| !tree.variables[write.variable as usize].is_shared);
    all
}

/// Call this once every condition has been read. Returns the variables that matter, and what the
/// writes of those variables read in each state.
pub fn follow(analysis: &mut Analysis, writes: &[Write]) -> (Vec<Tracked>, Vec<(StateId, Reads)>) {
    let (mut tracked, mut reads, mut copies) = (Vec::new(), Vec::new(), Vec::new());
    // Reading a write can add sources, whose own writes this loop then reaches.
    let mut at = 0;
    while let Some(source) = analysis.sources.get(at) {
        if let Origin::Written(id) = source.origin {
            let near: Vec<_> = source.uses.comparisons.iter().map(|it| it.1).take(2).collect();
            let mut directions = Vec::new();
            for write in writes.iter().filter(|write| write.variable == id) {
                let direction = analysis.direction_of_write(id, &write.value);
                directions.push(direction);
                if let Some(from) = analysis.direct(&write.value) {
                    copies.push((from, at));
                    reads.push((write.state, Reads { sources: [from].into(), is_inexact: false }));
                } else if direction.is_none() {
                    reads.push((write.state, analysis.formula(&write.value, &near)));
                }
            }
            tracked.push((id, at, directions));
        }
        at += 1;
    }
    // A value that is copied into a variable is compared with whatever that variable is.
    for _ in 0..2 {
        for &(from, to) in &copies {
            let uses = analysis.sources[to].uses.clone();
            analysis.sources[from].uses.include(&uses);
        }
    }
    for (_, read) in &mut reads {
        let is_rough = |at: &usize| !analysis.sources[*at].uses.hints.is_empty();
        let mut inputs = read
            .sources
            .iter()
            .filter(|&&at| !matches!(analysis.sources[at].origin, Origin::Written(_)));
        read.is_inexact |= inputs.any(is_rough);
    }
    let tracked = tracked.into_iter().map(|(id, at, directions)| {
        let uses = &analysis.sources[at].uses;
        let only_moves = |sign: f64| {
            uses.hints.is_empty()
                && directions.iter().all(|it| it.is_some_and(|it| it * sign >= 0.0))
        };
        let limits = || uses.comparisons.iter().map(|it| it.1);
        let low = limits().reduce(f64::min).filter(|_| only_moves(-1.0)).map(|it| it - 1.0);
        let high = limits().reduce(f64::max).filter(|_| only_moves(1.0)).map(|it| it + 1.0);
        Tracked { id, range: low.unwrap_or(f64::MIN)..=high.unwrap_or(f64::MAX) }
    });
    (tracked.collect(), reads)
}
