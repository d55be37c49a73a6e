//! Digests that tell whether two assets say the same, apart from their numbering and places in
//! files.

use super::asset::{Input, State, Task, Transition, TreeAsset, Trigger};
use crate::base::name::NameId;
use crate::base::random::scramble;
use crate::expression::{Expr, Expression, Op};
use crate::task::{NodeType, TaskFlags};

pub(super) struct Digests {
    pub tasks: Vec<u64>,
    /// For each state, the digest of the nodes that are entered with the state.
    pub nodes: Vec<u64>,
    /// The digest of everything whose change makes a tree look at its transitions again. Saves hold
    /// this.
    pub whole: u64,
    /// Covers `whole`, and also what the transitions wait for and which variables are parameters.
    exact: u64,
}

impl Digests {
    pub fn of(asset: &TreeAsset) -> Self {
        let begin = || Digest { asset, sum: 0 };
        let tasks: Vec<u64> = asset.tasks.iter().map(|task| begin().task(task).sum).collect();
        let nodes_of = |state: &State| {
            let mut digest = begin();
            let enabled = state.tasks.clone().filter(|&id| asset.task(id).enabled);
            enabled.for_each(|id| digest.word(tasks[id as usize]));
            for call in state.caching.iter().map(|&id| &asset.calls[id as usize]) {
                digest.node(&call.node, |_| true);
                call.arguments.iter().for_each(|argument| digest.expr(argument));
            }
            digest.sum
        };
        let nodes: Vec<u64> = asset.states.iter().map(nodes_of).collect();
        let mut whole = begin();
        nodes.iter().for_each(|&sum| whole.word(sum));
        asset.states.iter().for_each(|state| whole.rules(state));
        for variable in &asset.variables {
            whole.word(variable.name.id().0);
            variable.initial.to_words(&mut |word| whole.word(word));
        }
        let mut exact = Digest { asset, sum: whole.sum };
        exact.words(asset.variables.iter().map(|variable| variable.is_parameter));
        asset.transitions.iter().for_each(|transition| exact.awaited(transition));
        Self { tasks, nodes, whole: whole.sum, exact: exact.sum }
    }
}

impl TreeAsset {
    /// Tells assets apart in the state hash, in traces and in warnings.
    pub(crate) fn digest(&self) -> u64 {
        self.index().digests.exact
    }
}

struct Digest<'a> {
    asset: &'a TreeAsset,
    sum: u64,
}

impl Digest<'_> {
    fn word(&mut self, word: u64) {
        self.sum = scramble(self.sum ^ word).wrapping_add(1);
    }

    fn words(&mut self, words: impl IntoIterator<Item = impl Into<u64>>) {
        words.into_iter().for_each(|word| self.word(word.into()));
    }

    fn text(&mut self, text: &str) {
        self.word(NameId::of(text).0);
    }

    /// `counts` says whether the input at an index is part of the digest.
    fn node(&mut self, node: &NodeType, counts: impl Fn(usize) -> bool) {
        self.words([node.name.id().0, node.data_size as u64, node.code.data_version().into()]);
        let inputs = node.inputs.iter().enumerate().filter(|&(at, _)| counts(at));
        for port in inputs.map(|(_, port)| port).chain(&node.outputs) {
            self.text(&format!("{} {}", port.name, port.ty));
        }
    }

    fn task(mut self, task: &Task) -> Self {
        let counts = |at: usize| {
            let is_left_out = || task.inputs[at].literal() == Some(&task.node.inputs[at].initial());
            !(task.node.later_inputs.contains(&at) && is_left_out())
        };
        self.node(&task.node, counts);
        self.word(task.name.id().0);
        let TaskFlags { ticks, ticks_only_on_events, counts_for_completion, .. } = task.flags;
        self.words([ticks, ticks_only_on_events, counts_for_completion]);
        task.action.digest(&mut |word| self.word(word));
        for (_, input) in task.inputs.iter().enumerate().filter(|&(at, _)| counts(at)) {
            match input {
                Input::Literal(value) => value.to_words(&mut |word| self.word(word)),
                Input::Bound(expression, _) => self.expression(expression),
                Input::Reference(id) => self.word(self.asset.variable(*id).name.id().0),
            }
        }
        for &(output, variable) in &task.copies {
            self.words([output as u64, self.asset.variable(variable).name.id().0]);
        }
        self
    }

    fn rules(&mut self, state: &State) {
        let cooldown = state.cooldown.map_or(0, |cooldown| cooldown.length);
        self.words([state.path.id().0, state.required_event.unwrap_or_default().0]);
        self.words([state.select as u64, cooldown as u64, state.tick_every as u64]);
        self.words([state.is_final.into(), state.completes_on_all.into(), state.weight.to_bits()]);
        if let Some(limit) = &state.limit {
            self.words([limit.max_active.into(), limit.slot.as_ref().map_or(0, |it| it.id().0)]);
        }
        state.enter_if.iter().chain(&state.score).for_each(|it| self.expression(it));
        for transition in state.transitions.clone().map(|id| self.asset.transition(id)) {
            self.text(transition.trigger.as_str());
            let delay = transition.delay.map_or(0, |delay| 1 + u64::from(delay.holds));
            self.words([transition.to.id().0, transition.priority as u64, delay]);
            self.words([transition.reenters]);
            transition.condition.iter().for_each(|it| self.expression(it));
            for action in &transition.actions {
                self.word(Digest { asset: self.asset, sum: 0 }.task(action).sum);
            }
        }
    }

    fn awaited(&mut self, transition: &Transition) {
        if let Trigger::Event(name) | Trigger::Delegate(name) = transition.trigger {
            self.words([name.0, transition.consumes.into()]);
        }
        if let Some(delay) = transition.delay {
            self.words([delay.length as u64, delay.variance as u64]);
        }
    }

    /// Digests the typed form as well as the text, which does not show what parameters stand for.
    fn expression(&mut self, expression: &Expression) {
        self.text(&expression.text.replace(' ', ""));
        self.expr(&expression.root);
    }

    fn expr(&mut self, expr: &Expr) {
        let asset = self.asset;
        match &expr.op {
            Op::Constant(value) => value.to_words(&mut |word| self.word(word)),
            Op::Variable(id) | Op::Shared { variable: id, .. } => {
                self.word(asset.variable(*id).name.id().0)
            }
            Op::Output(task, at) => self.words([asset.task(*task).name.id().0, *at as u64]),
            Op::Context(at) => self.word(asset.supplies[*at].name.id().0),
            Op::Property(read) => self.word(read.name.id().0),
            Op::EventField(name) | Op::HasEvent(name) | Op::OverrideValue(_, name) => {
                self.word(name.0)
            }
            Op::IsActive(_) | Op::TimeInState(_) => self.word(0),
            Op::Parameter(_, inner) => self.expr(inner),
            Op::Component(inner, _) | Op::Admit(inner, _) | Op::Not(inner) | Op::Negate(inner) => {
                self.expr(inner);
            }
            Op::And(all) | Op::Or(all) => all.iter().for_each(|it| self.expr(it)),
            Op::Function(function, all) => {
                self.word(*function as u64);
                all.iter().for_each(|it| self.expr(it));
            }
            Op::Compare(comparison, both) => {
                self.word(*comparison as u64);
                both.iter().for_each(|it| self.expr(it));
            }
            Op::Arithmetic(first, rest) => {
                self.expr(first);
                for (operator, operand) in rest {
                    self.word(*operator as u64);
                    self.expr(operand);
                }
            }
            Op::Call(id) => {
                let call = &asset.calls[*id as usize];
                self.word(call.node.name.id().0);
                call.arguments.iter().for_each(|it| self.expr(it));
            }
        }
    }
}
