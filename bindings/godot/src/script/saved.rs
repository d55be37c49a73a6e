//! Saves the variables of a tree's script objects, and resumes the scripts after a restore.

use super::calls::AwaitedCall;
use super::run::{Run, Runs};
use crate::convert::copy_of;
use crate::runtime::{Addon, AfterRestore, report};
use crate::script::Character;
use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use karakuri_core::host::task::{NodeKind, Status};
use karakuri_core::host::value::Value;
use std::rc::Rc;

impl Runs {
    /// Ends every run without calling its exit.
    pub fn abandon_all(&self) {
        self.calls().running.take();
        self.suspend().end(true);
    }

    /// Makes the runs available to a load, and remembers them in case the load is refused.
    pub fn suspend(&self) -> Suspended {
        let entered = self.all().into_iter().filter(|run| run.is_entered());
        Suspended(entered.map(|run| (run.serial.take(), run)).collect())
    }
}

pub struct Suspended(Vec<(u64, Rc<Run>)>);

impl Suspended {
    pub fn end(self, has_loaded: bool) {
        for (serial, run) in self.0.into_iter().filter(|(_, run)| !run.is_entered()) {
            if has_loaded { run.abandon_await() } else { run.serial.set(serial) }
        }
    }
}

struct SavedRun {
    run: Rc<Run>,
    serial: u64,
    was_awaiting: bool,
    inputs: Vec<Value>,
    variables: Vec<(StringName, Variant)>,
}

/// A snapshot of a character's script objects whose states are active.
pub struct SavedRuns {
    character: Rc<Character>,
    runs: Vec<SavedRun>,
    calls: Vec<Rc<AwaitedCall>>,
}

impl SavedRuns {
    pub fn of(character: Rc<Character>) -> Option<Self> {
        let keep = |run: Rc<Run>| {
            let (inputs, variables) = (run.inputs.borrow().clone(), run.saved_variables());
            SavedRun {
                serial: run.serial.get(),
                was_awaiting: run.is_awaiting.get(),
                inputs,
                variables,
                run,
            }
        };
        let entered = character.runs.all().into_iter().filter(|run| run.is_entered());
        let runs: Vec<_> = entered.map(keep).collect();
        let calls = character.runs.calls().running.borrow().clone();
        (!runs.is_empty() || !calls.is_empty()).then_some(Self { character, runs, calls })
    }

    /// Returns `false` if the character's node has been freed.
    pub fn restore_saved(&self, addon: &Addon) -> bool {
        let node = Gd::<Node>::try_from_instance_id(self.character.node);
        if !node.is_ok_and(|_| !self.character.is_released.get()) {
            return false;
        }
        self.character.runs.calls().running.replace(self.calls.clone());
        for SavedRun { run, serial, inputs, variables, .. } in &self.runs {
            run.serial.set(*serial);
            for (port, value) in run.class.inputs.iter().zip(inputs) {
                port.set(addon, &mut run.object(), value);
            }
            run.inputs.borrow_mut().clone_from(inputs);
            run.set_saved(variables.iter().map(|(name, value)| (name, value)));
        }
        true
    }

    pub fn announce(&self, addon: &Addon) {
        self.character.runs.calls().deliver(addon, &self.character);
        for saved in self.runs.iter().filter(|it| it.run.serial.get() == it.serial) {
            saved.run.announce_later(addon, &self.character, saved.was_awaiting);
        }
    }
}

impl Run {
    /// Returns the names of the saved variables and the outputs.
    fn saved_names(&self) -> impl Iterator<Item = &StringName> {
        self.class.saved.iter().map(|it| &it.0).chain(self.class.outputs.iter().map(|it| &it.name))
    }

    fn saved_variables(&self) -> Vec<(StringName, Variant)> {
        self.saved_names().map(|name| (name.clone(), copy_of(&self.object().get(name)))).collect()
    }

    /// Calls `_restored` when the game goes on, unless the task has been exited by then.
    pub(super) fn announce_later(
        self: &Rc<Self>,
        addon: &Addon,
        of: &Rc<Character>,
        was_awaiting: bool,
    ) {
        self.was_awaiting.set(was_awaiting);
        self.needs_restored.set(true);
        let (run, character) = (Rc::downgrade(self), Rc::downgrade(of));
        AfterRestore::of(addon).add(move |addon| {
            if let Some((run, character)) = run.upgrade().zip(character.upgrade())
                && run.needs_restored.take()
                && let (true, Ok(tree)) = (run.is_entered(), character.tree(addon))
            {
                tree.run(|| {
                    let status = run.announce(&character, run.was_awaiting.take());
                    _ = run.finish(addon, &character, status);
                });
            }
        });
    }

    pub(super) fn announce(&self, character: &Character, was_awaiting: bool) -> Status {
        match self.class.kind {
            NodeKind::Task => {
                self.step(character, &"_restored".into(), &[was_awaiting.to_variant()])
            }
            _ => Status::Running,
        }
    }

    /// Encodes an array: whether the script awaits, its plain variables, and those with objects.
    pub(super) fn write(&self, addon: &Addon, character: &Character) -> Vec<u8> {
        let variables = self.saved_variables().into_iter().map(|it| (it.0.to_variant(), it.1));
        let [plain, objects] = addon.saved_objects().split(variables, |why| {
            report::refusal::<()>(character.node, "save", Err(why.about(&self.class.name)));
        });
        let is_awaiting =
            self.is_awaiting.get() || (self.needs_restored.get() && self.was_awaiting.get());
        let parts = [is_awaiting.to_variant(), plain, objects];
        var_to_bytes(&parts.into_iter().collect::<VarArray>().to_variant()).to_vec()
    }

    /// Returns whether the script was awaiting. A variable that the save lacks stays as it is.
    pub(super) fn read(&self, addon: &Addon, bytes: &[u8]) -> Option<bool> {
        let parts = (!bytes.is_empty()).then(|| bytes_to_var(&bytes.into()))?;
        let parts: VarArray = parts.try_to().ok()?;
        let table = |at| parts.get(at)?.try_to::<VarDictionary>().ok();
        let variables = addon.saved_objects().join(&table(1)?, &table(2)?);
        for name in self.saved_names() {
            if let Some(value) = variables.get(&name.to_variant()) {
                self.set_saved([(name, &value)].into_iter());
            }
        }
        parts.get(0)?.try_to().ok()
    }
}
