//! The nodes of a tree that is an ability's body.
//!
//! Such a node runs a task of the ability. It keeps no handle, since its data is hashed: the task's
//! listener names the node's run, and the exit looks for that.

use super::ability_body::activation_of;
use super::common::{attempt, name, task, text};
use crate::ability::{Activation, Confirmation, Listener, Report, Task, TaskEvent, Verdict};
use crate::base::error::{Error, Result};
use crate::base::name::{Name, NameId};
use crate::runtime::Instance;
use crate::task::{Event, Invocation, Node, NodeType, Port, Status};
use crate::tree::Tree;
use crate::value::{EnumType, Field, Object, Tag, TargetData, Type, Value};
use crate::world::World;
use std::sync::Arc;

const MODES: [(&str, Confirmation); 4] = [
    ("player", Confirmation::Player),
    ("instant", Confirmation::Instant),
    ("custom", Confirmation::Custom),
    ("custom_multi", Confirmation::CustomMulti),
];

/// The outputs.
const TARGETS: usize = 0;
const BEYOND: usize = 1;

/// In place of the serial of a node's run, which never counts that far.
const UNCLAIMED: u64 = u64::MAX;

/// Creates the ability's task from the node's inputs.
struct Run(for<'w> fn(&Invocation<'_>, Activation<'w>) -> Result<Option<Task<'w>>>);
struct CommitNow;

pub(super) fn nodes() -> [NodeType; 5] {
    let optional = |name, ty| Port::new(name, ty).optional();
    let choices = MODES.iter().map(|mode| Name::new(mode.0)).collect();
    let mode =
        optional("mode", Type::Enum(Arc::new(EnumType { name: Name::new("mode"), choices })));
    let (name, targets) = (|| optional("name", Type::Name), || Port::new("targets", Type::Targets));
    let class = || Port::new("class", Type::Name);
    [
        task(
            "wait_target",
            Arc::new(Run(wait_target)),
            "In an ability: succeeds with valid target data, and fails if the aim is cancelled.",
            vec![name(), class(), mode],
            vec![targets(), Port::new("beyond", Type::Bool)],
        ),
        task(
            "wait_input",
            Arc::new(Run(|invocation, it| it.wait_input(text(invocation, 0)))),
            "In an ability: succeeds on the confirm input, and fails on the cancel input.",
            vec![name()],
            vec![],
        ),
        task(
            "wait_overlap",
            Arc::new(Run(|invocation, it| it.wait_overlap(text(invocation, 0)))),
            "In an ability: succeeds when something touches the owner.",
            vec![name()],
            vec![targets()],
        ),
        task(
            "spawn",
            Arc::new(Run(spawn)),
            "In an ability: has the authority spawn an object. Fails if it does not.",
            vec![name(), class(), optional("at", Type::Targets)],
            vec![targets()],
        ),
        task(
            "commit",
            Arc::new(CommitNow),
            "In an ability: pays its cost, and starts its cooldown.",
            vec![],
            vec![],
        ),
    ]
}

fn wait_target<'w>(
    invocation: &Invocation<'_>,
    activation: Activation<'w>,
) -> Result<Option<Task<'w>>> {
    let catalog = activation.caster.catalog();
    let class = activation.find_class(name(invocation, 1));
    let class = class.map_or_else(|| catalog.class_named(text(invocation, 1)), Ok)?;
    let mode = MODES.iter().find(|mode| NameId::of(mode.0) == name(invocation, 2));
    activation.wait_target(text(invocation, 0), class, mode.unwrap_or(&MODES[0]).1)
}

fn spawn<'w>(invocation: &Invocation<'_>, activation: Activation<'w>) -> Result<Option<Task<'w>>> {
    let at =
        if let Value::Targets(at) = invocation.owner.input(2) { at } else { TargetData::EMPTY };
    activation.spawn(text(invocation, 0), text(invocation, 1), &at)
}

fn own_activation<'w>(world: &'w World, tree: Instance<'_, Tree>) -> Result<Activation<'w>> {
    activation_of(world, tree)
        .ok_or_else(|| Error::argument("this task needs a tree that is an active ability's body"))
}

impl Node for Run {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        let start = |world: &World, tree: Instance<'_, Tree>| {
            let activation = own_activation(world, tree)?;
            activation.with_listener(listener(invocation), || {
                let task = self.0(invocation, activation)?;
                task.map_or(Ok(Status::Failed), |task| task.start().map(|_| Status::Running))
            })
        };
        attempt(invocation, start).unwrap_or(Status::Failed)
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        with_task(invocation, listener(invocation).words, |task| task.end());
    }

    /// The place of its task among the caster's, if it still has one.
    fn write_data(&self, invocation: &Invocation<'_>) -> Option<Vec<u8>> {
        let place = with_task(invocation, listener(invocation).words, |task| task.rank()).flatten();
        Some(place.map(|place| (place as u64).to_le_bytes().into()).unwrap_or_default())
    }

    fn migrate_data(&self, invocation: &Invocation<'_>, _: u32, bytes: &[u8]) -> bool {
        let Ok(place) = bytes.try_into().map(u64::from_le_bytes) else { return bytes.is_empty() };
        with_task(invocation, [UNCLAIMED, place], |task| task.listen(Some(listener(invocation))))
            .is_some()
    }
}

fn listener(invocation: &Invocation<'_>) -> Listener {
    Listener {
        relay: relay_task,
        words: [invocation.owner.serial(), invocation.node.outputs.len() as u64],
    }
}

/// The task of the tree's activation whose listener has these words.
fn with_task<R>(
    invocation: &Invocation<'_>,
    words: [u64; 2],
    work: impl FnOnce(Task<'_>) -> R,
) -> Option<R> {
    let world = World::of(invocation.owner.runtime())?;
    let mut tasks = activation_of(&world, world.trees.at(invocation.owner.tree()?)?)?.tasks();
    tasks.find(|task| task.listener().is_some_and(|it| it.words == words)).map(work)
}

/// Marks a loaded task as the one that a node has saved by this place.
pub(crate) fn await_node(task: Task<'_>, place: u32) {
    task.listen(Some(Listener { relay: |_, _| {}, words: [UNCLAIMED, place.into()] }));
}

/// Ends the loaded tasks whose nodes are gone.
pub(crate) fn end_unclaimed_tasks(activation: Activation<'_>) {
    let is_unclaimed = |task: &Task<'_>| task.listener().is_some_and(|it| it.words[0] == UNCLAIMED);
    activation.tasks().rev().filter(is_unclaimed).for_each(|task| _ = task.end());
}

pub(crate) fn is_run_by(task: Task<'_>, tree: Instance<'_, Tree>) -> bool {
    task.listener().is_some_and(|it| tree.has_run(it.words[0]))
}

/// Records a result in the node. Data after which the task goes on is sent as an event.
fn relay_task([serial, outputs]: [u64; 2], event: &TaskEvent<'_>) {
    let (activation, runtime) = (event.task.activation(), event.task.caster.runtime());
    if !activation.is_running() {
        return; // Its tree is about to stop, and must not take a failure's transition first.
    }
    super::TreeBody::with_tree(activation, |tree| {
        let is_beyond = event.verdict == Verdict::Beyond;
        let values = [Value::Targets(event.data.clone()), Value::Bool(is_beyond)];
        if event.report != Report::Ended {
            for index in [TARGETS, BEYOND].into_iter().take(outputs as usize) {
                tree.deliver_output(serial, index, &values[index]);
            }
        }
        if !event.task.is_live() {
            tree.deliver_finish(serial, event.report == Report::Succeeded);
            return;
        }
        let fields = ["targets", "beyond"].into_iter().zip(values);
        let fields = fields.map(|(name, value)| Field { name: NameId::of(name), value });
        let tag = Tag::parse("target").unwrap_or_default();
        tree.deliver(
            Event { tag, payload: runtime.lists.fields.collect(fields), origin: Object::NONE },
            0,
        );
    });
}

impl Node for CommitNow {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        let commit =
            |world: &World, tree: Instance<'_, Tree>| Ok(own_activation(world, tree)?.commit());
        Status::of(attempt(invocation, commit) == Some(true))
    }
}
