//! A script's object for one character.
//!
//! GDScript drops the coroutines of an object that is freed, however deep they nest. So an `await`
//! is abandoned by moving the variables to a new object.

use super::ScriptClass;
use super::base::KarakuriScript;
use super::calls::AwaitedCalls;
use super::coroutine::{awaited_by, on_completion};
use crate::convert::{assign, copy_of};
use crate::direct::{self, Receiver};
use crate::runtime::{Addon, address, report, slot_of};
use crate::script::{Character, Characters, Scripts};
use godot::prelude::*;
use karakuri_core::host::task::{Invocation, NodeKind, Status};
use karakuri_core::host::value::Value;
use karakuri_core::host::{Error, Outcome, Result};
use smallvec::SmallVec;
use std::cell::{Cell, LazyCell, RefCell};
use std::rc::Rc;

/// A character's script objects, in the order in which they were last entered.
#[derive(Default)]
pub struct Runs(RefCell<SmallVec<[Rc<Run>; 2]>>, AwaitedCalls);

impl Runs {
    pub(super) fn calls(&self) -> &AwaitedCalls {
        &self.1
    }

    #[inline]
    pub(super) fn find(&self, is_wanted: impl Fn(&Run) -> bool) -> Option<Rc<Run>> {
        self.0.borrow().iter().rfind(|run| is_wanted(run)).cloned()
    }

    /// Moves a run to the end of the list, where a tick's search begins.
    fn move_to_end(&self, run: &Run) {
        let mut all = self.0.borrow_mut();
        let at = all.iter().position(|it| std::ptr::eq(&**it, run));
        at.inspect(|&at| all[at..].rotate_left(1));
    }

    /// Finds or creates a run that is free for this invocation.
    pub(super) fn idle(
        &self,
        character: &Character,
        class: &Rc<ScriptClass>,
        invocation: &Invocation<'_>,
    ) -> Option<Rc<Run>> {
        let site = if class.kind.is_called() { 0 } else { invocation.owner.site() };
        let is_free =
            |run: &Run| run.site == site && !run.is_entered() && Rc::ptr_eq(&run.class, class);
        self.find(is_free).or_else(|| {
            let made = new_object(class, invocation.user);
            let mut object = report::refusal(character.node, &class.name, made)?;
            give_actor(&mut object, character);
            let run = Rc::new(Run {
                class: class.clone(),
                site,
                user: invocation.user,
                id: Cell::new(object.instance_id()),
                receiver: RefCell::new(with_receiver(object)),
                serial: Cell::new(0),
                is_awaiting: Cell::new(false),
                was_awaiting: Cell::new(false),
                needs_restored: Cell::new(false),
                coroutine: Cell::new(None),
                inputs: RefCell::new(class.inputs.iter().map(|it| it.port.initial()).collect()),
            });
            self.0.borrow_mut().push(run.clone());
            Some(run)
        })
    }

    pub(super) fn of_object(&self, id: InstanceId) -> Option<Rc<Run>> {
        self.find(|run| run.id.get() == id)
    }

    pub(super) fn all(&self) -> Vec<Rc<Run>> {
        self.0.borrow().to_vec()
    }

    /// Gives every script object the character's current actor.
    pub fn give_actor(&self, character: &Character) {
        self.all().iter().for_each(|run| give_actor(&mut run.object(), character));
    }
}

/// The fields that a tick reads come first.
#[repr(C)]
pub(super) struct Run {
    pub class: Rc<ScriptClass>,
    /// The object is held twice. A `Receiver` is the quickest way to call, and the engine takes a
    /// lock for each reference that a call makes unless there are two references already.
    receiver: RefCell<(Receiver, Gd<Object>)>,
    /// The core's serial number for this entry of the state, or 0 while the state is inactive.
    pub serial: Cell<u64>,
    pub is_awaiting: Cell<bool>,
    site: u64,
    user: usize,
    id: Cell<InstanceId>,
    /// The input values that the object was last given.
    pub inputs: RefCell<Vec<Value>>,
    /// Whether the script was awaiting when it was saved. Valid from a load until `_restored`.
    pub was_awaiting: Cell<bool>,
    /// Whether a restore has left the script's `_restored` for later.
    pub needs_restored: Cell<bool>,
    /// The coroutine of the latest call that awaited.
    coroutine: Cell<Option<InstanceId>>,
}

fn give_actor(object: &mut Gd<Object>, character: &Character) {
    object.set("actor", &character.actor().to_variant());
    object.set("agent", &character.agent.to_variant());
}

fn with_receiver(object: Gd<Object>) -> (Receiver, Gd<Object>) {
    (Receiver::object(&object.clone().cast::<RefCounted>()), object)
}

fn new_object(class: &ScriptClass, user: usize) -> Result<Gd<Object>> {
    let object = class.instantiate()?;
    if let Ok(mut script) = object.clone().try_cast::<KarakuriScript>() {
        script.bind_mut().user = user;
    }
    Ok(object)
}

impl Run {
    pub fn object(&self) -> Gd<Object> {
        self.receiver.borrow().1.clone()
    }

    pub fn is_entered(&self) -> bool {
        self.serial.get() != 0
    }

    #[inline]
    pub fn give_inputs(&self, addon: &Addon, invocation: &Invocation<'_>, gives_all: bool) {
        for (index, port) in self.class.inputs.iter().enumerate() {
            let value = invocation.owner.input(index);
            if gives_all || self.inputs.borrow()[index] != value {
                port.set(addon, &mut self.object(), &value);
                self.inputs.borrow_mut()[index] = value;
            }
        }
    }

    #[inline]
    pub fn take_outputs(&self, addon: &Addon, character: &Character, put: impl Fn(usize, Value)) {
        for (index, output) in self.class.outputs.iter().enumerate() {
            let value = output.get(addon, &self.object()).and_then(|value| {
                let wrong = || Error::argument(format!("{} has the wrong type", output.name));
                output.port.ty.admit(value).ok_or_else(wrong)
            });
            report::refusal(character.node, &self.class.name, value.map(|it| put(index, it)));
        }
    }

    /// Calls a method of the script. Returns null after a script error.
    #[inline]
    pub fn call(&self, method: &StringName, arguments: &[Variant]) -> Variant {
        direct::call(&self.receiver.borrow().0, method, arguments).unwrap_or_default()
    }

    /// Calls a method that may await, and gives the task's status.
    #[inline]
    pub fn step(
        &self,
        character: &Character,
        method: &StringName,
        arguments: &[Variant],
    ) -> Status {
        let result = self.call(method, arguments);
        if result.get_type() == VariantType::OBJECT && self.follow(&result) {
            return Status::Running;
        }
        self.status_in(character, &result)
    }

    #[inline]
    fn status_in(&self, character: &Character, result: &Variant) -> Status {
        let statuses = [Status::Running, Status::Succeeded, Status::Failed];
        let number = (result.get_type() == VariantType::INT).then(|| result.to::<i64>());
        match statuses.into_iter().find(|&status| Some(status as i64) == number) {
            _ if self.class.kind != NodeKind::Task => Status::Running,
            Some(status) => status,
            None => {
                let why = Error::argument("it returned no Status, so it fails");
                report::refusal::<()>(character.node, &self.class.name, Err(why));
                Status::Failed
            }
        }
    }

    /// If `result` is a coroutine, finishes the task when the coroutine ends, and returns `true`.
    #[cold]
    fn follow(&self, result: &Variant) -> bool {
        let (user, id) = (self.user, self.id.get());
        let is_coroutine = on_completion(result, move |addon, result| {
            let Some(character) = Characters::of(addon).get(user) else { return };
            if let Some(run) = character.runs.of_object(id).filter(|it| it.is_awaiting.take()) {
                _ = run.finish(addon, &character, run.status_in(&character, result));
            }
        });
        self.is_awaiting.set(is_coroutine);
        self.coroutine.set(result.try_to::<Gd<Object>>().ok().map(|it| it.instance_id()));
        is_coroutine
    }

    /// Delivers the script's outputs and status to the tree, from outside the core's callbacks.
    pub fn finish(&self, addon: &Addon, character: &Character, status: Status) -> Result {
        self.take_outputs(addon, character, |index, value| {
            _ = character.tree(addon).map(|it| it.deliver_output(self.serial.get(), index, &value));
        });
        match status.is_finished() {
            true => {
                character.tree(addon)?.finish_run(self.serial.get(), status == Status::Succeeded)
            }
            false => Ok(Outcome::Done),
        }
    }

    pub fn abandon_await(&self) {
        // The object cannot be replaced while one of its methods is running.
        if self.receiver.try_borrow_mut().is_err() || !self.is_awaiting.take() {
            return;
        }
        let (old, Ok(mut new)) = (self.object(), new_object(&self.class, self.user)) else {
            return;
        };
        self.class.variables.iter().for_each(|name| new.set(name, &old.get(name)));
        self.id.set(new.instance_id());
        // The engine frees a dropped coroutine's variables only if the coroutine is still held.
        let first = self.coroutine.take().and_then(|id| Gd::try_from_instance_id(id).ok());
        let coroutines: Vec<_> = std::iter::successors(first, awaited_by).collect();
        drop((old, self.receiver.replace(with_receiver(new))));
        drop(coroutines);
    }

    pub fn set_saved<'v>(&self, values: impl Iterator<Item = (&'v StringName, &'v Variant)>) {
        values.for_each(|(name, value)| assign(&mut self.object(), name, &copy_of(value)));
    }

    /// Gives the saved variables their first values. Those with objects come from a new script.
    fn reset_saved(&self) {
        let sample = LazyCell::new(|| self.class.instantiate().ok());
        for (name, first) in &self.class.saved {
            let first = first.as_ref().map(copy_of).or_else(|| Some(sample.as_ref()?.get(name)));
            first.inspect(|first| assign(&mut self.object(), name, first));
        }
    }

    pub fn begin(&self, addon: &Addon, character: &Character, invocation: &Invocation<'_>) {
        character.runs.move_to_end(self);
        if self.class.tick.is_some() {
            let actor = character.actor().map_or(0, |it| it.obj_sys().addr());
            let object = self.receiver.borrow().1.obj_sys().addr();
            let all = [address(character), address(self), object, actor];
            Scripts::of(addon).prefetcher.note(slot_of(self.user), all);
        }
        self.abandon_await();
        self.needs_restored.set(false);
        self.serial.set(invocation.owner.serial());
        self.reset_saved();
        self.give_inputs(addon, invocation, true);
    }
}
