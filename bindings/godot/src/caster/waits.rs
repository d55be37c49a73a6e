//! An ability's tasks as signals.
//!
//! A task may finish before its script has come to the `await`. So a result is kept until something
//! is connected to its signal, and a task's last one also for whoever comes later still.

use super::LiveCaster;
use super::retired::{coroutines_on, listeners_of};
use crate::world::Host;
use godot::prelude::*;
use karakuri_core::host::Key;
use karakuri_core::host::ability::{Activation, Report, Task, TaskEvent};
use std::cell::RefCell;
use std::collections::VecDeque;

/// The oldest is dropped, or an ability that never awaits its tasks would grow without end.
const MAX_KEPT_RESULTS: usize = 64;

/// Of those that have been delivered. Each costs a look in every frame.
const MAX_SPENT_RESULTS: usize = 8;

/// What a task's signal carries.
#[derive(Clone, Copy)]
pub enum Yield {
    Success,
    Targets,
    Payload,
}

/// The object that has one task's signal.
#[derive(Clone)]
pub struct Emitter(Gd<RefCounted>);

impl Emitter {
    pub fn new() -> Self {
        let mut object = RefCounted::new_gd();
        object.add_user_signal("finished");
        Self(object)
    }

    pub fn signal(&self) -> Signal {
        Signal::from_object_signal(&self.0, "finished")
    }

    /// It, and the coroutines that wait for it.
    pub fn remains(&self) -> Vec<Variant> {
        let mut all = coroutines_on(&self.signal());
        all.push(self.0.to_variant());
        all
    }
}

struct Wait {
    task: Key,
    emitter: Emitter,
    yields: Yield,
}

#[derive(Clone)]
struct Answer {
    emitter: Emitter,
    value: Variant,
    is_last: bool,
}

/// Oldest first.
#[derive(Default)]
struct Answers(RefCell<VecDeque<Answer>>);

impl Answers {
    fn keep(&self, answer: Answer, most: usize) {
        let mut all = self.0.borrow_mut();
        if all.len() == most {
            all.pop_front();
        }
        all.push_back(answer);
    }

    fn take_wanted(&self) -> Option<Answer> {
        let is_wanted = |it: &Answer| !it.emitter.signal().connections().is_empty();
        let at = self.0.borrow().iter().position(is_wanted)?;
        self.0.borrow_mut().remove(at)
    }
}

#[derive(Default)]
pub struct Waits {
    running: RefCell<Vec<Wait>>,
    fresh: Answers,
    spent: Answers,
}

impl Waits {
    pub fn follow(&self, task: Task<'_>, yields: Yield) -> Signal {
        let emitter = Emitter::new();
        self.running.borrow_mut().push(Wait { task: task.key(), emitter: emitter.clone(), yields });
        emitter.signal()
    }

    /// The signal of a task that could not be made.
    pub fn fail(&self, yields: Yield) -> Signal {
        let emitter = Emitter::new();
        let answer = Answer { emitter: emitter.clone(), value: nothing(yields), is_last: true };
        self.fresh.keep(answer, MAX_KEPT_RESULTS);
        emitter.signal()
    }

    /// A task of this name that a restore has left running, and that the script has not asked for.
    pub fn unclaimed<'w>(&self, activation: Activation<'w>, name: &str) -> Option<Task<'w>> {
        let is_followed = |task: Task| self.running.borrow().iter().any(|it| it.task == task.key());
        activation
            .tasks()
            .find(|&it| it.is_live() && it.name().as_str() == name && !is_followed(it))
    }

    pub fn task_of(&self, signal: &Signal) -> Option<Key> {
        let is_its = |wait: &&Wait| Some(wait.emitter.0.instance_id()) == signal.object_id();
        self.running.borrow().iter().find(is_its).map(|wait| wait.task)
    }

    pub fn hear(&self, host: &Host, caster: &LiveCaster, event: &TaskEvent<'_>) {
        let mut running = self.running.borrow_mut();
        let Some(at) = running.iter().position(|it| it.task == event.task.key()) else { return };
        let value = match (event.report, running[at].yields) {
            (Report::Succeeded, Yield::Success) => true.to_variant(),
            (Report::Succeeded, Yield::Targets) => caster.targets(host, event.data).to_variant(),
            (Report::Succeeded, Yield::Payload) => {
                let mut payload = VarDictionary::new();
                for field in event.event.iter().flat_map(|it| it.payload.iter()) {
                    let name = host.values.name(field.name).to_variant();
                    payload.set(&name, &host.values.variant(&field.value));
                }
                payload.to_variant()
            }
            (_, yields) => nothing(yields),
        };
        let (emitter, is_last) = (running[at].emitter.clone(), !event.task.is_live());
        if is_last {
            running.remove(at);
        }
        drop(running);
        self.fresh.keep(Answer { emitter, value, is_last }, MAX_KEPT_RESULTS);
    }

    pub fn is_owing(&self) -> bool {
        [&self.fresh, &self.spent].iter().any(|answers| !answers.0.borrow().is_empty())
    }

    /// Emits the oldest result that has a listener, if there is one.
    pub fn deliver_one(&self) -> bool {
        let next = self.fresh.take_wanted().or_else(|| self.spent.take_wanted());
        let Some(answer) = next else { return false };
        let signal = answer.emitter.signal();
        let served = if answer.is_last { listeners_of(&signal) } else { Vec::new() };
        if answer.is_last {
            self.spent.keep(answer.clone(), MAX_SPENT_RESULTS);
        }
        signal.emit(&[answer.value]);
        let is_left = |it: &&Callable| it.is_valid() && signal.is_connected(it);
        served.iter().filter(is_left).for_each(|listener| signal.disconnect(listener));
        true
    }

    /// Nothing is delivered any more. Returns what must last as long as the script's object.
    pub fn abandon(&self) -> Vec<Variant> {
        let running = self.running.take().into_iter().map(|wait| wait.emitter);
        let answers = self.fresh.0.take().into_iter().chain(self.spent.0.take());
        running.chain(answers.map(|it| it.emitter)).flat_map(|it| it.remains()).collect()
    }
}

/// Each is false in a condition.
fn nothing(yields: Yield) -> Variant {
    match yields {
        Yield::Success => false.to_variant(),
        Yield::Targets => Array::<VarDictionary>::new().to_variant(),
        Yield::Payload => VarDictionary::new().to_variant(),
    }
}
