//! What the built-in tasks do.

use super::Machine;
use crate::base::time::{Flicks, LATEST, flicks};
use crate::task::{Event, Status};
use crate::tree::asset::{Action, Input, Moment, Task};
use crate::tree::builtin::{
    LOG_TEXT, SEND_FIELDS, SEND_KEEP, SET_VALUE, SET_VARIABLE, WAIT_EVENT_CONSUME, WAIT_SECONDS,
    WAIT_VARIANCE,
};
use crate::value::{Field, Object, Value};

impl Machine<'_> {
    pub(super) fn enter_builtin(&self, task: &Task) -> Status {
        match task.action {
            Action::Wait => {
                let [length, variance] =
                    [WAIT_SECONDS, WAIT_VARIANCE].map(|at| self.seconds(task, at));
                self.set_time(task.word + 1, self.now.saturating_add(self.vary(length, variance)));
            }
            Action::Finish(status) => return status,
            Action::Log(_) | Action::Set(_) | Action::Send { .. } => {
                self.act(task, Moment::Enter);
                return Status::Succeeded;
            }
            Action::Parallel(region) => {
                self.share_mail_with(region);
                self.in_region(region).start_region();
            }
            Action::WaitEvent(_) | Action::Call => {}
        }
        Status::Running
    }

    /// A wait ticks only when its time has come.
    #[inline(never)]
    pub(super) fn tick_builtin(&self, task: &Task) -> Status {
        let mut status = Status::Running;
        match task.action {
            Action::Wait => status = Status::Succeeded,
            Action::WaitEvent(tag) => {
                let consumes = self.input(task, WAIT_EVENT_CONSUME) == Some(Value::Bool(true));
                if let Some(at) = self.find_event_for_tasks(tag) {
                    self.use_event(at, task.state, Some(&task.name), consumes);
                    status = Status::Succeeded;
                }
            }
            Action::Parallel(region) => self.in_region(region).tick_in_parallel(),
            _ => {}
        }
        status
    }

    /// Logs, sets or sends, if this is the task's moment.
    pub(super) fn act(&self, task: &Task, now: Moment) {
        match &task.action {
            Action::Log(moment) if *moment == now => self.log(task),
            Action::Set(moment) if *moment == now => {
                if let Input::Reference(variable) = task.inputs[SET_VARIABLE]
                    && let Some(value) = self.input(task, SET_VALUE)
                {
                    self.assign(variable, value);
                }
            }
            Action::Send { moment, tag, fields } if *moment == now => {
                let fields = fields.iter().enumerate().filter_map(|(at, &name)| {
                    Some(Field { name, value: self.input(task, SEND_FIELDS + at)? })
                });
                let recycler = &self.tree.runtime().lists.fields;
                let event =
                    Event { tag: *tag, payload: recycler.collect(fields), origin: Object::NONE };
                self.send_or_warn(event, self.seconds(task, SEND_KEEP));
            }
            _ => {}
        }
    }

    fn log(&self, task: &Task) {
        let Some(value) = self.input(task, LOG_TEXT) else { return };
        let known = value.as_name().and_then(|name| self.asset.text(name));
        let text = std::fmt::from_fn(|out| match known {
            Some(text) => out.write_str(text.as_str()),
            None => write!(out, "{}", self.show(&value)),
        });
        self.tree.runtime().log.info(&text);
        if let Some(mut record) = self.tree.trace("log") {
            record.text("text", &text).text("state", self.state(task.state).label());
        }
    }

    /// What is not a time counts as the nearest one.
    fn seconds(&self, task: &Task, index: usize) -> Flicks {
        match self.input(task, index).and_then(|value| value.as_float()) {
            Some(seconds) if seconds > 0.0 => flicks(seconds, "seconds").unwrap_or(LATEST),
            _ => 0,
        }
    }
}
