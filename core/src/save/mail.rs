//! The posted messages that an instance has not read yet, in a save.

use crate::ability::{Caster, Task};
use crate::base::time::Flicks;
use crate::binder::{self, Binder};
use crate::runtime::{Instance, Key};
use crate::serialize::{Report, Saved, SavedText, text};
use crate::task::{Event, Fallback, Priority};
use crate::tree::{RunName, Tree};
use crate::world::{Mailbox, PostedMessage};

/// A request for a binder's state.
#[derive(Saved)]
pub(super) struct BinderMessage(binder::StateName);

impl BinderMessage {
    pub fn of(binder: Instance<'_, Binder>, message: &PostedMessage) -> Option<Self> {
        let PostedMessage::Request { state, .. } = *message else { return None };
        binder.saved_request(state).map(Self)
    }

    pub fn restore(&self, binder: Instance<'_, Binder>, mailbox: &Mailbox, report: &mut Report) {
        if let Some(state @ 0..) = binder.match_state(&self.0, "so its request is dropped", report)
        {
            mailbox.put_back(PostedMessage::Request { binder: binder.key(), state: state.into() });
        }
    }
}

#[derive(Saved)]
#[saved(variants(Event, Transition, Finish))]
pub(super) enum TreeMessage {
    Event { event: Event, keep: Flicks },
    Transition { target: SavedText, priority: Priority, falls_back: bool },
    Finish { run: RunName, success: bool },
}

impl TreeMessage {
    /// Returns `None` for the result of a task that has already ended.
    pub fn of(tree: Instance<'_, Tree>, message: &PostedMessage) -> Option<Self> {
        Some(match *message {
            PostedMessage::Event { ref event, keep, .. } => {
                Self::Event { event: Event::clone(event), keep }
            }
            PostedMessage::Transition { ref target, priority, fallback, .. } => {
                let falls_back = fallback == Fallback::NextSelectable;
                Self::Transition { target: text(target), priority, falls_back }
            }
            PostedMessage::Finish { serial, success, .. } => {
                Self::Finish { run: tree.name_of_run(serial)?, success }
            }
            _ => return None,
        })
    }

    /// A task's result is delivered at once, so that the task does not start its work again when it
    /// hears of the load.
    pub fn restore(&self, instance: Instance<'_, Tree>, mailbox: &Mailbox) {
        let tree = instance.key();
        match *self {
            Self::Event { ref event, keep } => {
                mailbox.put_back(PostedMessage::Event {
                    tree,
                    event: Box::new(event.clone()),
                    keep,
                });
            }
            Self::Transition { ref target, priority, falls_back } => {
                let fallback = if falls_back { Fallback::NextSelectable } else { Fallback::None };
                let target = target.as_str().into();
                mailbox.put_back(PostedMessage::Transition { tree, target, priority, fallback });
            }
            Self::Finish { ref run, success } => {
                _ = instance.run_named(run).map(|serial| instance.deliver_finish(serial, success));
            }
        }
    }
}

/// The result of a caster's task.
#[derive(Saved)]
pub(super) struct CasterMessage {
    /// An index into the caster's saved tasks.
    task: u32,
    success: bool,
}

impl CasterMessage {
    pub fn of(caster: Instance<'_, Caster>, message: &PostedMessage) -> Option<Self> {
        let PostedMessage::FinishTask { serial, success, .. } = *message else { return None };
        let mut tasks = caster.activations().flat_map(|activation| activation.tasks());
        let task: Task<'_> = tasks.find(|task| task.handle().id == serial)?;
        Some(Self { task: task.rank()? as u32, success })
    }

    /// `tasks` holds the restored task for each saved task.
    pub fn restore(&self, caster: Instance<'_, Caster>, tasks: &[Option<Key>]) {
        if let Some(Some(task)) = tasks.get(self.task as usize) {
            caster.finish_task(task.handle.id, self.success);
        }
    }
}
