//! Delegates: their listeners, and their broadcasts.

use super::Machine;
use crate::base::error::{Error, ErrorKind, Outcome, Result};
use crate::base::name::NameId;
use crate::task::{Event, Run, Status};
use crate::tree::asset::TaskId;

impl Machine<'_> {
    pub(super) fn listen(&self, task: TaskId, delegate: NameId, listens: bool) -> Outcome {
        let listeners = &mut self.extra().borrow_mut().listeners;
        match listeners.binary_search(&(task, delegate)) {
            Err(at) if listens && delegate != NameId::NONE => {
                listeners.insert(at, (task, delegate))
            }
            Ok(at) if !listens => _ = listeners.remove(at),
            _ => return Outcome::Ignored,
        }
        Outcome::Done
    }

    #[inline]
    pub(super) fn stop_listening(&self, task: TaskId) {
        let Some(extra) = self.extra_if_any() else { return };
        let listeners = &mut extra.borrow_mut().listeners;
        if !listeners.is_empty() {
            let start = listeners.partition_point(|it| it.0 < task);
            listeners.drain(start..listeners.partition_point(|it| it.0 <= task));
        }
    }

    /// Calls the listeners at once, in the order of their tasks, and queues the broadcast for
    /// transitions.
    pub(super) fn broadcast(&self, delegate: NameId) -> Result {
        if self.status() != Status::Running || self.tree.is_leaving() {
            return Ok(Outcome::Ignored);
        }
        if self.extra().borrow().broadcasting.contains(&delegate) {
            let message = format!("{} is being broadcast already", self.name(delegate));
            return Err(Error::new(ErrorKind::Reentrant, message));
        }
        if self.extra().borrow_mut().queues.own.broadcast_count(delegate) >= self.capacity() {
            return Err(self.full("broadcasts of this delegate"));
        }
        if let Some(mut record) = self.tree.trace("broadcast") {
            record.text("delegate", self.name(delegate));
        }
        self.enqueue(&Event::default(), Some(delegate), None);
        self.extra().borrow_mut().broadcasting.push(delegate);
        let mut last = None;
        while let Some(id) = self.next_listener(delegate, last).filter(|_| !self.tree.is_leaving())
        {
            let task = self.asset.task(id);
            if self.run_of(task) != Run::NONE {
                let region = self.in_region(self.state(task.state).region);
                region
                    .call_task(id, task, None, |node, invocation| node.hear(invocation, delegate));
            }
            last = Some(id);
        }
        self.extra().borrow_mut().broadcasting.pop();
        Ok(Outcome::Done)
    }

    fn next_listener(&self, delegate: NameId, after: Option<TaskId>) -> Option<TaskId> {
        let listeners = &self.extra().borrow().listeners;
        let later = &listeners[listeners.partition_point(|it| Some(it.0) <= after)..];
        later.iter().find(|it| it.1 == delegate).map(|it| it.0)
    }
}
