//! The code of a tree task that runs a task of the ability whose body the tree is.
//!
//! The tree task's data is hashed, so it cannot hold a handle. Instead, the listener of the
//! ability's task holds the serial of the tree task's run, by which the exit finds the task.

use super::body::{activation_of, own_activation};
use crate::ability::{Activation, Listener, Report, Task, TaskEvent, Verdict};
use crate::base::error::Result;
use crate::base::name::NameId;
use crate::nodes::common::{attempt, task, text};
use crate::runtime::Instance;
use crate::task::{Event, Invocation, Node, NodeType, Port, Status};
use crate::tree::Tree;
use crate::value::{Field, Object, Tag, Type, Value};
use crate::world::World;
use std::sync::Arc;

/// The indices of the outputs.
const TARGETS: usize = 0;
const BEYOND: usize = 1;

/// Marks a loaded task in place of the serial of a run. Serials never count this far.
const UNCLAIMED: u64 = u64::MAX;

/// Creates the ability's task, with the given instance name, from the inputs of the tree task.
type Create = for<'w> fn(Activation<'w>, &str, &Invocation<'_>) -> Result<Option<Task<'w>>>;

struct Run(Create);

/// Input 0 is the task's instance name, and `inputs` follow it. The type gets the first `outputs`
/// of the outputs `targets` and `beyond`.
pub(super) fn task_node(
    name: &str,
    about: &str,
    mut inputs: Vec<Port>,
    outputs: usize,
    create: Create,
) -> NodeType {
    inputs.insert(0, Port::new("name", Type::Name).optional());
    let all = [Port::new("targets", Type::Targets), Port::new("beyond", Type::Bool)];
    task(name, Arc::new(Run(create)), about, inputs, all[..outputs].into())
}

impl Node for Run {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        let start = |world: &World, tree: Instance<'_, Tree>| {
            let activation = own_activation(world, tree)?;
            activation.with_listener(listener(invocation), || {
                let task = self.0(activation, text(invocation, 0), invocation)?;
                task.map_or(Ok(Status::Failed), |task| task.start().map(|_| Status::Running))
            })
        };
        attempt(invocation, start).unwrap_or(Status::Failed)
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        with_task(invocation, listener(invocation).words, |task| task.end());
    }

    /// Saves the position of the ability's task among the caster's tasks, if that task still
    /// exists.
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

/// Runs `work` on the task whose listener has these words, in the tree's own activation.
fn with_task<R>(
    invocation: &Invocation<'_>,
    words: [u64; 2],
    work: impl FnOnce(Task<'_>) -> R,
) -> Option<R> {
    let world = World::of(invocation.owner.runtime())?;
    let mut tasks = activation_of(&world, world.trees.at(invocation.owner.tree()?)?)?.tasks();
    tasks.find(|task| task.listener().is_some_and(|it| it.words == words)).map(work)
}

/// Marks a loaded task, so that the tree task that has saved the position `place` finds it.
pub(crate) fn await_node(task: Task<'_>, place: u32) {
    task.listen(Some(Listener { relay: |_, _| {}, words: [UNCLAIMED, place.into()] }));
}

/// Ends the loaded tasks that no tree task has claimed.
pub(crate) fn end_unclaimed_tasks(activation: Activation<'_>) {
    let is_unclaimed = |task: &Task<'_>| task.listener().is_some_and(|it| it.words[0] == UNCLAIMED);
    activation.tasks().rev().filter(is_unclaimed).for_each(|task| _ = task.end());
}

pub(crate) fn is_run_by(task: Task<'_>, tree: Instance<'_, Tree>) -> bool {
    task.listener().is_some_and(|it| tree.has_run(it.words[0]))
}

/// Passes a result to the tree task. If the ability's task goes on, the data is sent as an event.
fn relay_task([serial, outputs]: [u64; 2], event: &TaskEvent<'_>) {
    let (activation, runtime) = (event.task.activation(), event.task.caster.runtime());
    if !activation.is_running() {
        return; // The tree is about to stop, and must not take a failure's transition first.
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
