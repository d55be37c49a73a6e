//! What snapshots and saves keep of a caster's scripts, and how those learn of a restore.

use super::LiveCaster;
use super::ability::KarakuriAbility;
use crate::report;
use crate::tree::Character;
use crate::world::{Host, Member};
use godot::classes::ResourceLoader;
use godot::prelude::*;
use karakuri_core::host::NameId;
use karakuri_core::host::ability::{Activation, Reticle, Task};
use karakuri_core::host::nodes::TreeBody;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Saved variables: an ability's by its name, and a targeter's by `ABILITY:TARGETER`.
#[derive(Default)]
pub struct KeptCaster(BTreeMap<String, VarDictionary>);

fn key_of(task: Task<'_>) -> String {
    let class = task.targeter_class().map(|it| it.name.to_string()).unwrap_or_default();
    format!("{}:{class}", task.activation().ability().name)
}

/// A caster between the start of a load and its end.
pub struct Loading {
    caster: Rc<LiveCaster>,
    kept: KeptCaster,
    /// What it has been granted only so that the load finds it.
    lent: Vec<NameId>,
    characters: Vec<Rc<Character>>,
}

impl LiveCaster {
    pub fn keep(&self, host: &Host) -> KeptCaster {
        let (runs, aims) = (self.runs.borrow().clone(), self.aims.borrow().clone());
        let of_runs = runs.iter().map(|run| {
            (run.grant.name.to_string(), run.grant.variables.keep(&run.copy.clone().upcast()))
        });
        let of_aims = aims.iter().filter(|it| it.variables.is_scripted).filter_map(|it| {
            let task = Task::find(&host.world.casters, it.task).ok()?;
            Some((key_of(task), it.variables.keep(&it.targeter.clone().upcast())))
        });
        KeptCaster(of_runs.chain(of_aims).collect())
    }

    /// Lets go of its scripts and reticles, with no call of `_ended` or `_stop`.
    pub(super) fn abandon(&self, host: &Host) {
        self.runs.take().iter().for_each(|run| self.retire(host, run));
        for aiming in self.aims.take() {
            aiming.hide();
            aiming.retire(host);
            self.seat.emit(&"aim_ended".into(), &[aiming.targeter.to_variant()]);
        }
    }

    /// Makes its scripts and reticles follow what a restore has put in its instance.
    pub fn revive(self: &Rc<Self>, host: &Host, kept: &KeptCaster) {
        let Ok(caster) = self.instance(host) else { return };
        caster.run(|| {
            self.abandon(host);
            let activations: Vec<_> = caster.activations().collect();
            // All have their variables before any script runs.
            for run in activations.iter().filter_map(|&it| self.run_for(it)) {
                let (variables, mut copy) = (&run.grant.variables, run.copy.clone().upcast());
                kept.0.get(run.grant.name.as_str()).inspect(|it| variables.put_back(&mut copy, it));
            }
            for targeter in caster.active_targeters().collect::<Vec<_>>() {
                let Some(task) = targeter.task() else { continue };
                let Some(aiming) = self.begin_aim(task) else { continue };
                let mut copy = aiming.targeter.clone().upcast();
                kept.0.get(&key_of(task)).inspect(|it| aiming.variables.put_back(&mut copy, it));
                self.run_targeter(host, &aiming, targeter, "_restored");
                if targeter.is_shown() {
                    self.show(host, targeter, Reticle::Show);
                }
            }
            activations.into_iter().for_each(|it| self.revive_script(host, it));
        });
    }

    fn revive_script(self: &Rc<Self>, host: &Host, activation: Activation<'_>) {
        if !activation.is_running() || TreeBody::with_tree(activation, |_| {}).is_some() {
            return;
        }
        match self.run_of(activation.key()).filter(|run| run.copy.has_method("_activate")) {
            Some(run) if run.copy.has_method("_restored") => self.perform(host, &run, "_restored"),
            // To run `_activate` again would repeat what it has done already.
            Some(run) => {
                let (caster, name) = (activation.caster, &run.grant.name);
                let message = format_args!(
                    "{caster}: {name} is cancelled, since its script has no _restored to go on with"
                );
                caster.runtime().log.warn("no _restored", name.id().0, message);
                activation.cancel();
            }
            // Only an aim would end it.
            None if activation.tasks().next().is_none() => _ = activation.cancel(),
            None => {}
        }
    }

    /// For a save: the files of its abilities by their names, and its scripts' plain variables and
    /// the paths of their objects by the keys of [`KeptCaster`].
    pub fn write(&self, host: &Host) -> Variant {
        _ = self.prepared(host);
        let [mut files, mut plain, mut objects] = std::array::from_fn(|_| VarDictionary::new());
        for grant in self.granted(host) {
            files.set(grant.name.as_str(), &grant.ability.get_path().to_variant());
        }
        for (key, variables) in self.keep(host).0 {
            let [mut own, mut paths] = std::array::from_fn(|_| VarDictionary::new());
            for (name, value) in variables.iter_shared() {
                if value.get_type() == VariantType::OBJECT {
                    let path = value.try_to().ok().and_then(|it| host.save_root.path_to(it));
                    paths.set(&name, &path.unwrap_or_default().to_variant());
                } else {
                    own.set(&name, &value);
                }
            }
            plain.set(key.as_str(), &own.to_variant());
            objects.set(key.as_str(), &paths.to_variant());
        }
        [files, plain, objects].iter().map(ToGodot::to_variant).collect::<VarArray>().to_variant()
    }

    /// `written` is what [`Self::write`] gave.
    pub fn begin_load(self: &Rc<Self>, host: &Host, written: &Variant) -> Loading {
        let table = |it: Option<Variant>| it.and_then(|it| it.try_to().ok()).unwrap_or_default();
        let parts = written.try_to::<VarArray>().unwrap_or_default();
        let [files, plain, objects]: [VarDictionary; 3] =
            std::array::from_fn(|at| table(parts.get(at)));
        let read = |(key, own): (Variant, Variant)| {
            let mut variables = table(Some(own));
            for (name, path) in table(objects.get(&key)).iter_shared() {
                let node = path.try_to().ok().and_then(|path| host.save_root.follow(&path));
                variables.set(&name, &node.to_variant());
            }
            (key.to_string(), variables)
        };
        let kept = KeptCaster(plain.iter_shared().map(read).collect());
        _ = self.prepared(host);
        let lend = |(name, file): (Variant, Variant)| {
            self.lend(host, NameId::of(&name.to_string()), &file.to_string())
        };
        let lent = files.iter_shared().filter_map(lend).collect();
        self.is_loading.set(true);
        Loading { caster: self.clone(), kept, lent, characters: self.characters(host) }
    }

    /// Grants what it had when it was saved: one that it has had before, or a file of the game's own.
    fn lend(&self, host: &Host, name: NameId, file: &str) -> Option<NameId> {
        if self.granted(host).iter().any(|it| it.name.id() == name) {
            return None;
        }
        let is_there = || {
            let is_own = file.starts_with("res://") && !file.contains("..") && !file.contains("::");
            is_own && ResourceLoader::singleton().exists(file)
        };
        let from_file = || is_there().then(|| crate::files::load::<KarakuriAbility>(file))?;
        let ability = self.grant_of(name).map(|it| it.ability.clone()).or_else(from_file)?;
        report::refusal(self.seat.node, "load", self.grant(host, &ability))
    }
}

impl Loading {
    pub fn end(self, host: &Host, has_loaded: bool) {
        let Self { caster: live, kept, lent, characters } = self;
        live.is_loading.set(false);
        let Ok(caster) = live.instance(host) else { return };
        if !has_loaded {
            return lent.into_iter().for_each(|name| _ = caster.revoke(name));
        }
        characters.iter().for_each(|character| character.runs.abandon_all());
        // The core has found these among other casters' abilities.
        let names =
            caster.granted().into_iter().map(|id| caster.catalog().ability(id).name.clone());
        for name in names.filter(|name| live.grant_of(name.id()).is_none()) {
            let place = report::describe(live.seat.node);
            report::warning(format_args!(
                "{place}: load: grant it \"{name}\" first, or it loses that"
            ));
            caster.revoke(name.id());
        }
        live.resume(host);
        live.revive(host, &kept);
    }
}
