//! The task `wait_event`.

use super::BuiltinTask;
use crate::base::name::NameId;
use crate::task::{Port, Status, TaskFlags};
use crate::tree::run::{Machine, Wanted};
use crate::tree::{asset::Task, link::TaskLinker};
use crate::value::{Type, Value};

pub struct WaitEvent;

const CONSUME: usize = 1;

impl BuiltinTask for WaitEvent {
    /// The tag that the task waits for.
    type Settings = NameId;

    const NAME: &str = "wait_event";
    const ABOUT: &str = "Succeeds when an event arrives.";
    const FLAGS: TaskFlags = TaskFlags { ticks_only_on_events: true, ..TaskFlags::DEFAULT };

    fn inputs() -> Vec<Port> {
        vec![Port::new("event", Type::Name), Port::new("consume", Type::Bool).optional()]
    }

    fn link(linker: &mut TaskLinker) -> Option<NameId> {
        Some(linker.tag("event")?.id())
    }

    fn digest(tag: &NameId, word: &mut dyn FnMut(u64)) {
        word(tag.0);
    }

    fn tick(tag: &NameId, tree: &Machine, task: &Task) -> Status {
        let consumes = tree.input(task, CONSUME) == Some(Value::Bool(true));
        let Some(at) = tree.find_queued(Wanted::EventForTasks(*tag)) else {
            return Status::Running;
        };
        tree.use_event(at, task.state, Some(&task.name), consumes);
        Status::Succeeded
    }
}
