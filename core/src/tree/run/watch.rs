//! What another part needs in order to follow a tree, and to have the tree follow that part.

use super::Tree;
use crate::base::time::{Flicks, flicks};
use crate::expression::Op;
use crate::runtime::Instance;
use crate::tree::asset::{Action, Call};

impl Call {
    /// Whether the tree is woken when the result of this call changes.
    #[inline]
    pub(super) fn announces_changes(&self) -> bool {
        self.node.announces_changes
            && self.arguments.iter().all(|it| matches!(it.op, Op::Constant(_)))
    }
}

impl Instance<'_, Tree> {
    /// Wakes the tree, if any of its expressions relies on being told of changes. Runs no callback.
    pub fn wake_for_change(self) {
        self.machine(|it| {
            if it.asset.calls.iter().any(Call::announces_changes) {
                it.wake_unless_seen();
            }
        });
    }

    /// Returns the time left and the whole time of the last running `wait` in the active states.
    pub fn running_wait(self) -> Option<(Flicks, Flicks)> {
        self.machine(|it| {
            let waits = it.active_tasks().map(|id| it.asset.task(id)).filter(|task| {
                !matches!(task.action, Action::Call)
                    && task.node.name.as_str() == "wait"
                    && it.run_of(task).is_running()
            });
            let task = waits.last()?;
            let left = (it.time(task.next_tick_word()) - it.now).max(0);
            let seconds = it.input(task, 0).and_then(|value| value.as_float()).unwrap_or(0.0);
            // A variance may have made the wait longer than its input says.
            Some((left, flicks(seconds, "seconds").unwrap_or(0).max(left)))
        })
    }
}
