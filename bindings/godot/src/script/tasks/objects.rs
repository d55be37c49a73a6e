//! `call`, `set_property` and `wait_signal`. Each acts on its `object`, by default the actor.

use super::{attempt, task, text_in};
use crate::convert::{assign, converted, id_of, object_of, property_of};
use crate::runtime::Addon;
use crate::script::{Character, on_completion};
use godot::prelude::*;
use karakuri_core::host::task::{Invocation, Node as Code, NodeType, Port, Status};
use karakuri_core::host::value::{self as core, Type, Value};
use karakuri_core::host::{Error, Flicks, NameId, Result, flicks};
use std::any::Any;
use std::cell::RefCell;

/// The index of the input that names the method, the property or the signal.
const NAME: usize = 0;
const OBJECT: usize = 1;
/// The index of the input that holds the value, or the first argument.
const VALUE: usize = 2;

/// These defaults mark the inputs that the file leaves out.
const THE_ACTOR: core::Object = core::Object(u64::MAX);
const NO_ARGUMENT: Value = Value::Enum(NameId::NONE);

pub fn nodes() -> [NodeType; 3] {
    let inputs = |name, more: Vec<Port>| {
        let object = Port::new("object", Type::Object).or(Value::Object(THE_ACTOR));
        [vec![Port::new(name, Type::Name), object], more].concat()
    };
    let arguments =
        ["arg1", "arg2", "arg3", "arg4"].map(|it| Port::new(it, Type::Any).or(NO_ARGUMENT));
    let mut call = task("call", Call, inputs("method", arguments.into()));
    call.outputs.push(Port::new("result", Type::Any));
    let value = vec![Port::new("value", Type::Any)];
    let mut set = task("set_property", SetProperty, inputs("property", value));
    let mut wait = task("wait_signal", WaitSignal, inputs("signal", Vec::new()));
    (call.flags.counts_for_completion, set.flags.counts_for_completion) = (false, false);
    (wait.data_size, wait.flags.refreshes_on_tick) = (16, false);
    [call, set, wait].map(|mut node| {
        node.flags.ticks = false;
        node
    })
}

/// Returns `None` if the object has been freed, which is no fault of the file.
fn object(invocation: &Invocation<'_>, character: &Character) -> Option<Gd<Object>> {
    match invocation.owner.input(OBJECT).as_object()? {
        THE_ACTOR => object_of(character.actor.get()),
        other => object_of(other),
    }
}

fn lacks(object: &Gd<Object>, what: &str, name: &StringName) -> Error {
    Error::argument(format!("this {} has no {what} \"{name}\"", object.get_class()))
}

struct Call;

/// Converts a method's result to the task's output, and to whether the task succeeds.
fn outcome(addon: &Addon, result: &Variant) -> (Value, bool) {
    let value = addon.values.value(result).unwrap_or(Value::Object(core::Object::NONE));
    let has_succeeded = value != Value::Bool(false);
    (value, has_succeeded)
}

impl Code for Call {
    /// The task fails, because the coroutine that the task awaited is not in the save.
    fn restored(&self, invocation: &Invocation<'_>, _: Status) {
        invocation.owner.finish(Status::Failed);
    }

    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        attempt(invocation, |addon, character| {
            let Some(mut object) = object(invocation, character) else { return Ok(Status::Failed) };
            let method = text_in(addon, invocation, NAME);
            if !object.has_method(&method) {
                return Err(lacks(&object, "method", &method));
            }
            let given = (VALUE..invocation.node.inputs.len()).map(|at| invocation.owner.input(at));
            let given = given.take_while(|it| *it != NO_ARGUMENT);
            let given: Vec<_> = given.map(|it| addon.values.variant(&it)).collect();
            let result = object.try_call(&method, &given).map_err(|_| {
                Error::argument(format!("\"{method}\" does not take the arguments {given:?}"))
            })?;
            let (key, serial) = (character.key, invocation.owner.serial());
            let is_coroutine = on_completion(&result, move |addon, result| {
                let (value, has_succeeded) = outcome(addon, result);
                if let Ok(tree) = addon.world.trees.get(key) {
                    tree.deliver_output(serial, 0, &value);
                    _ = tree.finish_run(serial, has_succeeded);
                }
            });
            if is_coroutine {
                return Ok(Status::Running);
            }
            let (value, has_succeeded) = outcome(addon, &result);
            invocation.owner.set_output(0, value);
            Ok(Status::of(has_succeeded))
        })
    }
}

struct SetProperty;

impl Code for SetProperty {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        attempt(invocation, |addon, character| {
            let Some(mut object) = object(invocation, character) else { return Ok(Status::Failed) };
            let (name, value) = (text_in(addon, invocation, NAME), invocation.owner.input(VALUE));
            let (path, new) = (NodePath::from(&name), addon.values.variant(&value));
            let has_parts = name.contains(":");
            let old = match has_parts {
                true => Some(object.get_indexed(&path)).filter(|old| !old.is_nil()),
                false => property_of(&object, &name),
            };
            let old = old.ok_or_else(|| lacks(&object, "property", &name))?;
            let new = converted(new, old.get_type()).ok_or_else(|| {
                Error::argument(format!("\"{name}\" cannot take this {}", value.type_name()))
            })?;
            match has_parts {
                true => object.set_indexed(&path, &new),
                false => assign(&mut object, &name, &new),
            }
            Ok(Status::Succeeded)
        })
    }
}

/// The signals that a character has waited for. A signal stays connected, and finds its tasks by
/// their data, so a task that a snapshot brings back receives its signal too.
#[derive(Default)]
pub struct Connections(RefCell<Vec<(InstanceId, StringName, Callable)>>);

impl Connections {
    fn add(&self, character: &Character, mut source: Gd<Object>, signal: StringName) {
        let (id, mut known) = (source.instance_id(), self.0.borrow_mut());
        if known.iter().any(|it| it.0 == id && it.1 == signal) {
            return;
        }
        known.retain(|it| it.0.lookup_validity());
        let (key, wanted) = (character.key, [id_of(id).0, NameId::of(&signal.to_string()).0]);
        let listener = Callable::from_sync_fn("wait_signal", move |_| {
            Addon::run(|addon| {
                let Ok(tree) = addon.world.trees.get(key) else { return };
                tree.deliver_results(|node, data| {
                    let waits = (&*node.code as &dyn Any).is::<WaitSignal>();
                    let is_wanted = waits && data.iter().map(|it| it.get()).eq(wanted);
                    is_wanted.then_some(Status::Succeeded)
                });
            });
        });
        source.connect(&signal, &listener);
        known.push((id, signal, listener));
    }
}

impl Drop for Connections {
    fn drop(&mut self) {
        for (source, signal, listener) in self.0.take() {
            _ = Gd::<Object>::try_from_instance_id(source)
                .map(|mut it| it.disconnect(&signal, &listener));
        }
    }
}

struct WaitSignal;

impl Code for WaitSignal {
    fn restored(&self, invocation: &Invocation<'_>, status: Status) {
        if status == Status::Running && self.enter(invocation) == Status::Failed {
            invocation.owner.finish(Status::Failed);
        }
    }

    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        attempt(invocation, |addon, character| {
            let Some(object) = object(invocation, character) else { return Ok(Status::Failed) };
            let signal = text_in(addon, invocation, NAME);
            if !object.has_signal(&signal) {
                return Err(lacks(&object, "signal", &signal));
            }
            invocation.data[0].set(id_of(object.instance_id()).0);
            invocation.data[1].set(NameId::of(&signal.to_string()).0);
            character.connections.add(character, object, signal);
            poll_later(invocation)
        })
    }

    fn tick(&self, invocation: &Invocation<'_>, _: Flicks) -> Status {
        match object_of::<Object>(core::Object(invocation.data[0].get())) {
            Some(_) => poll_later(invocation).unwrap_or(Status::Failed),
            None => Status::Failed,
        }
    }
}

/// Schedules a check that the signal's object is alive, since freeing an object emits nothing.
fn poll_later(invocation: &Invocation<'_>) -> Result<Status> {
    invocation.owner.schedule_tick(Some(flicks(1.0, "the pause")?));
    Ok(Status::Running)
}
