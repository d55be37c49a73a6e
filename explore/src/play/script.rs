//! Stands in for a game: its nodes and its objects answer what they were last told to.

use karakuri_core::host::Flicks;
use karakuri_core::host::NameId;
use karakuri_core::host::nodes;
use karakuri_core::host::task::{Invocation, Node, NodeType, Status};
use karakuri_core::host::tree::Schema;
use karakuri_core::host::tree::schema::{Property, PropertyHost};
use karakuri_core::host::value::{Object, Value, Vec3};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What the stand-ins are told. A node is given by the name of its type.
#[derive(Clone)]
pub enum Instruction {
    /// What a condition, consideration or function gives.
    Result(NameId, Value),
    Output(NameId, usize, Value),
    /// Finishes the runs of a task that are in progress, or else the next.
    Finish(NameId, Status),
    /// Has every run of a task finish this long after its enter, or with `None` run on.
    FinishAfter(NameId, Option<(Status, Flicks)>),
    /// Of the context with this index.
    Property(usize, NameId, Value),
    Position(Object, Vec3),
}

#[derive(Default)]
pub struct Script(Mutex<Answers>);

#[derive(Default, Clone)]
pub(super) struct Answers {
    results: BTreeMap<NameId, Value>,
    outputs: BTreeMap<(NameId, usize), Value>,
    /// With whether a run has used it in this frame.
    finishes: BTreeMap<NameId, (Status, bool)>,
    durations: BTreeMap<NameId, (Status, Flicks)>,
    /// When each run in progress began, by its serial.
    entered: BTreeMap<u64, Flicks>,
    properties: BTreeMap<(usize, NameId), Value>,
    positions: BTreeMap<Object, Vec3>,
}

impl Script {
    pub(super) fn answers(&self) -> MutexGuard<'_, Answers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The built-in nodes. Abilities are defined by a game's code, so their nodes are stand-ins too.
    pub(super) fn built_in_schema(self: &Arc<Self>, mocks_puppet: bool) -> Schema {
        let (whole, of_trees) = (nodes::schema(), Schema::with_builtins([]));
        let joining = whole.nodes().filter(|node| of_trees.node(node.name.as_str()).is_none());
        let mut schema =
            Schema::with_builtins(joining.map(|node| match node.input_named("puppet") {
                Some(_) if !mocks_puppet => NodeType::clone(node),
                _ => NodeType { code: self.clone(), ..NodeType::clone(node) },
            }));
        schema.built_in_targeters = whole.built_in_targeters;
        schema
    }

    pub(super) fn clear(&self) {
        *self.answers() = Answers::default();
    }

    pub(super) fn follow(&self, instruction: Instruction) {
        let mut answers = self.answers();
        match instruction {
            Instruction::Result(node, value) => _ = answers.results.insert(node, value),
            Instruction::Output(node, at, value) => _ = answers.outputs.insert((node, at), value),
            Instruction::Finish(node, status) => _ = answers.finishes.insert(node, (status, false)),
            Instruction::FinishAfter(node, Some(end)) => _ = answers.durations.insert(node, end),
            Instruction::FinishAfter(node, None) => {
                answers.durations.remove(&node);
                answers.finishes.remove(&node);
            }
            Instruction::Property(of, name, value) => {
                _ = answers.properties.insert((of, name), value)
            }
            Instruction::Position(object, point) => _ = answers.positions.insert(object, point),
        }
    }

    pub(super) fn end_frame(&self) {
        self.answers().finishes.retain(|_, (_, is_used)| !*is_used);
    }

    /// Also asks for the next frame: an instruction may come for a node whose flags never tick it.
    fn publish(&self, invocation: &Invocation<'_>) {
        for at in 0..invocation.node.outputs.len() {
            let value = self.answers().outputs.get(&(invocation.node.name.id(), at)).cloned();
            _ = value.map(|value| invocation.set_output(at, value));
        }
        invocation.owner.schedule_tick(Some(1));
    }
}

impl Node for Script {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        self.answers().entered.insert(invocation.owner.serial(), invocation.owner.now());
        self.publish(invocation);
        Status::Running
    }

    fn tick(&self, invocation: &Invocation<'_>, _: Flicks) -> Status {
        self.publish(invocation);
        let (mut answers, node) = (self.answers(), invocation.node.name.id());
        if let Some((status, is_used)) = answers.finishes.get_mut(&node) {
            *is_used = true;
            return *status;
        }
        let age =
            answers.entered.get(&invocation.owner.serial()).map(|it| invocation.owner.now() - it);
        let end = answers.durations.get(&node).filter(|(_, after)| age >= Some(*after));
        end.map_or(Status::Running, |&(status, _)| status)
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        self.answers().entered.remove(&invocation.owner.serial());
    }

    fn evaluate(&self, invocation: &Invocation<'_>) -> Option<Value> {
        self.answers().results.get(&invocation.node.name.id()).cloned()
    }
}

impl PropertyHost for Script {
    fn property(&self, _: usize, _: Object, property: Property<'_>) -> Option<Value> {
        self.answers().properties.get(&(property.context, property.name.id())).cloned()
    }

    fn position(&self, _: usize, object: Object) -> Option<Vec3> {
        Some(self.answers().positions.get(&object).copied().unwrap_or_default())
    }
}
