//! What snapshots and saves keep of a script's object, and how it learns of a restore.

use super::run::{Run, Runs};
use crate::property::copy_of;
use crate::tree::Character;
use crate::world::Host;
use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use karakuri_core::host::task::{NodeKind, Status};
use karakuri_core::host::value::Value;
use std::rc::Rc;

impl Runs {
    /// Their stays have ended with no exit.
    pub fn abandon_all(&self) {
        self.suspend().end(true);
    }

    /// Makes them free for a load, which may yet be refused.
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

struct KeptRun {
    run: Rc<Run>,
    serial: u64,
    was_awaiting: bool,
    inputs: Vec<Value>,
    variables: Vec<(StringName, Variant)>,
}

/// A character's script objects that are in their states.
pub struct KeptRuns {
    character: Rc<Character>,
    runs: Vec<KeptRun>,
}

impl KeptRuns {
    pub fn of(character: Rc<Character>) -> Option<Self> {
        let keep = |run: Rc<Run>| {
            let (inputs, variables) = (run.inputs.borrow().clone(), run.kept_variables());
            KeptRun {
                serial: run.serial.get(),
                was_awaiting: run.is_awaiting.get(),
                inputs,
                variables,
                run,
            }
        };
        let entered = character.runs.all().into_iter().filter(|run| run.is_entered());
        let runs: Vec<_> = entered.map(keep).collect();
        (!runs.is_empty()).then_some(Self { character, runs })
    }

    /// Returns `false` if their node has been freed.
    pub fn put_back(&self, host: &Host) -> bool {
        let node = Gd::<Node>::try_from_instance_id(self.character.node);
        if !node.is_ok_and(|_| !self.character.is_released.get()) {
            return false;
        }
        for KeptRun { run, serial, inputs, variables, .. } in &self.runs {
            run.serial.set(*serial);
            for (port, value) in run.class.inputs.iter().zip(inputs) {
                port.set(host, &mut run.object(), value);
            }
            run.inputs.borrow_mut().clone_from(inputs);
            run.set_saved(variables.iter().map(|(name, value)| (name, value)));
        }
        true
    }

    pub fn announce(&self, host: &Host) {
        for kept in self.runs.iter().filter(|it| it.run.serial.get() == it.serial) {
            let Ok(tree) = self.character.tree(host) else { return };
            tree.run(|| {
                let status = kept.run.announce(&self.character, kept.was_awaiting);
                _ = kept.run.finish(host, &self.character, status);
            });
        }
    }
}

impl Run {
    /// The saved variables, and the outputs.
    fn kept_names(&self) -> impl Iterator<Item = &StringName> {
        self.class.saved.iter().map(|it| &it.0).chain(self.class.outputs.iter().map(|it| &it.name))
    }

    fn kept_variables(&self) -> Vec<(StringName, Variant)> {
        self.kept_names().map(|name| (name.clone(), copy_of(&self.object().get(name)))).collect()
    }

    pub(super) fn announce(&self, character: &Character, was_awaiting: bool) -> Status {
        match self.class.kind {
            NodeKind::Task => {
                self.step(character, &"_restored".into(), &[was_awaiting.to_variant()])
            }
            _ => Status::Running,
        }
    }

    /// An array: whether it awaits, its plain variables by name, and the paths of its objects.
    pub(super) fn write(&self, host: &Host) -> Vec<u8> {
        let (mut plain, mut objects) = (VarDictionary::new(), VarDictionary::new());
        for (name, value) in self.kept_variables() {
            if value.get_type() == VariantType::OBJECT {
                let path = value.try_to().ok().and_then(|it| host.save_root.path_to(it));
                objects.set(&name.to_variant(), &path.unwrap_or_default().to_variant());
            } else {
                plain.set(&name.to_variant(), &value);
            }
        }
        let parts = [self.is_awaiting.get().to_variant(), plain.to_variant(), objects.to_variant()];
        var_to_bytes(&parts.into_iter().collect::<VarArray>().to_variant()).to_vec()
    }

    /// Returns whether it awaited. A variable that the save lacks keeps its first value.
    pub(super) fn read(&self, host: &Host, bytes: &[u8]) -> Option<bool> {
        let parts = (!bytes.is_empty()).then(|| bytes_to_var(&bytes.into()))?;
        let parts: VarArray = parts.try_to().ok()?;
        let table = |at| parts.get(at)?.try_to::<VarDictionary>().ok();
        let (plain, objects) = (table(1)?, table(2)?);
        for name in self.kept_names() {
            let path = objects.get(&name.to_variant()).and_then(|path| path.try_to().ok());
            let object = path.map(|path| host.save_root.follow(&path).to_variant());
            if let Some(value) = plain.get(&name.to_variant()).or(object) {
                self.set_saved([(name, &value)].into_iter());
            }
        }
        parts.get(0)?.try_to().ok()
    }
}
