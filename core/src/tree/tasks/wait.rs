//! The task `wait`. The task asks for one tick, at the time when the wait is over.

use super::{BuiltinTask, NO_TICKS};
use crate::base::time::seconds;
use crate::task::{Port, Status, TaskFlags};
use crate::tree::{asset::Task, link::TaskLinker, run::Machine};
use crate::value::Type;

pub struct Wait;

const SECONDS: usize = 0;
const VARIANCE: usize = 1;

impl BuiltinTask for Wait {
    type Settings = ();

    const NAME: &str = "wait";
    const ABOUT: &str = "Succeeds after some seconds, give or take up to the variance.";
    const FLAGS: TaskFlags = NO_TICKS;

    fn inputs() -> Vec<Port> {
        vec![Port::new("seconds", Type::Float), Port::new("variance", Type::Float).optional()]
    }

    fn link(linker: &mut TaskLinker) -> Option<()> {
        linker.refuse_negative("seconds");
        linker.refuse_negative("variance");
        Some(())
    }

    #[inline]
    fn enter((): &(), tree: &Machine, task: &Task) -> Status {
        let [Some(length), Some(variance)] =
            [SECONDS, VARIANCE].map(|at| tree.duration_input(task, at))
        else {
            return Status::Failed;
        };
        tree.set_time(task.next_tick_word(), tree.now.saturating_add(tree.vary(length, variance)));
        Status::Running
    }

    fn tick((): &(), _: &Machine, _: &Task) -> Status {
        Status::Succeeded
    }

    fn describe(tree: &Machine, task: &Task) -> Option<String> {
        Some(format!("{} s left", seconds((tree.time(task.next_tick_word()) - tree.now).max(0))))
    }
}
