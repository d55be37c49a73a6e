//! One activation of an ability: the copy that its script runs on, from `_activate` to its end.

use super::ability::KarakuriAbility;
use super::catalog::Grant;
use super::copy::{Duty, call, duplicate};
use super::retired::bury_with;
use super::waits::Waits;
use super::{LiveCaster, with_live};
use crate::report;
use crate::script::{awaited_by, on_completion};
use crate::world::{Host, Member};
use godot::prelude::*;
use karakuri_core::host::Key;
use karakuri_core::host::ability::{Activation, Body, Confirmation, Ending, Report, TaskEvent};
use karakuri_core::host::nodes::TreeBody;
use karakuri_core::host::value::Value;
use karakuri_core::host::{Error, Result};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A script that never waits for time goes on in the next frame after this many results.
const MAX_RESULTS_AT_ONCE: usize = 256;

pub struct Run {
    pub key: Key,
    pub grant: Rc<Grant>,
    pub copy: Gd<KarakuriAbility>,
    pub waits: Waits,
    /// What `_activate` or `_restored` has returned, if it awaits.
    coroutine: RefCell<Option<Gd<Object>>>,
    is_in_script: Cell<bool>,
    is_retired: Cell<bool>,
}

impl Run {
    /// Runs script. Results that come meanwhile wait until it has returned, or awaits.
    fn in_script<R>(&self, work: impl FnOnce() -> R) -> R {
        let was_in_script = self.is_in_script.replace(true);
        let result = work();
        self.is_in_script.set(was_in_script);
        result
    }
}

impl LiveCaster {
    /// A copy that serves no activation, for the questions that come before one.
    pub(super) fn spare_of(&self, grant: &Grant) -> Gd<KarakuriAbility> {
        let known = grant.spare.borrow().clone();
        let mut copy = known.unwrap_or_else(|| duplicate(&grant.ability));
        grant.variables.reset(&mut copy.clone().upcast(), &grant.ability.clone().upcast());
        copy.bind_mut().duty = Duty::of(self, Key::default());
        drop(grant.spare.replace(Some(copy.clone())));
        copy
    }

    pub(super) fn run_of(&self, key: Key) -> Option<Rc<Run>> {
        self.runs.borrow().iter().find(|run| run.key == key).cloned()
    }

    /// Made if need be. `None` if the ability has no script.
    pub(super) fn run_for(&self, activation: Activation<'_>) -> Option<Rc<Run>> {
        self.run_of(activation.key()).or_else(|| {
            let grant = self.grant_of(activation.ability().name.id());
            let grant = grant.filter(|it| it.variables.is_scripted)?;
            let (key, mut copy) = (activation.key(), self.spare_of(&grant));
            grant.spare.take();
            copy.bind_mut().duty = Duty::of(self, key);
            let (waits, coroutine, is_in_script, is_retired) = Default::default();
            let run = Rc::new(Run { key, grant, copy, waits, coroutine, is_in_script, is_retired });
            self.runs.borrow_mut().push(run.clone());
            Some(run)
        })
    }

    /// The copy goes with its coroutines, and a new one gets its variables.
    pub(super) fn retire(&self, host: &Host, run: &Run) {
        host.casters.retired.add(run.copy.instance_id());
        run.is_retired.set(true);
        self.runs.borrow_mut().retain(|other| other.key != run.key);
        let (old, new) = (run.copy.clone().upcast(), duplicate(&run.grant.ability));
        run.grant.variables.carry_over(&old, &mut new.clone().upcast());
        drop(run.grant.spare.replace(Some(new)));
        let chain = std::iter::successors(run.coroutine.take(), awaited_by);
        bury_with(&old, chain.map(|it| it.to_variant()).chain(run.waits.abandon()));
    }

    /// Calls `_activate` or `_restored`. What that returns in the end decides how the ability ends.
    pub(super) fn perform(self: &Rc<Self>, host: &Host, run: &Run, method: &'static str) {
        let result = run.in_script(|| call(&run.copy, method, &[])).unwrap_or_default();
        let (node, copy) = (self.seat.node, run.copy.instance_id());
        let conclude = move |host: &Host, result: &Variant| {
            let Some(caster) = Self::roster(host).of_node(node) else { return };
            let run = caster.runs.borrow().iter().find(|it| it.copy.instance_id() == copy).cloned();
            run.inspect(|run| caster.conclude(host, run, method, result));
        };
        if !on_completion(&result, conclude) {
            conclude(host, &result);
        } else if run.is_retired.get() {
            bury_with(&run.copy.clone().upcast(), [result]);
        } else {
            run.coroutine.replace(result.try_to().ok());
            self.settle(host);
        }
    }

    fn conclude(&self, host: &Host, run: &Run, method: &str, result: &Variant) {
        let Ok(activation) = Activation::find(&host.world.casters, run.key) else { return };
        let why = || Error::argument(format!("{method} returned no bool, so it is cancelled"));
        let is_done = result.try_to::<bool>().map_err(|_| why());
        match report::refusal(self.seat.node, run.grant.name.as_str(), is_done) {
            Some(true) => activation.end(),
            _ => activation.cancel(),
        };
    }

    /// Gives its scripts the results that they listen for.
    pub(super) fn settle(self: &Rc<Self>, host: &Host) {
        let runs = self.runs.borrow().clone();
        for run in runs.iter().filter(|run| !run.is_in_script.get()) {
            let Ok(activation) = Activation::find(&host.world.casters, run.key) else { continue };
            let deliver = |_: &usize| activation.is_running() && run.waits.deliver_one();
            let deliver_all = || (0..MAX_RESULTS_AT_ONCE).take_while(deliver).count();
            activation.caster.run(|| run.in_script(deliver_all));
        }
        let is_owing = self.runs.borrow().iter().any(|run| run.waits.is_owing());
        self.set_owing(host, is_owing || !self.is_wired.get() || !self.is_equipped.get());
    }

    /// Gives the tree that is an activation's body what a tree node has. `false` if there is none.
    fn host_tree(&self, host: &Host, activation: Activation<'_>, is_new: bool) -> bool {
        let prepare = |tree: karakuri_core::host::Instance<'_, _>| -> Result<()> {
            let character = host.trees.crowds.adopt(tree, self.seat.node, -1);
            let grant = self.grant_of(activation.ability().name.id());
            let (Some(grant), Some(node)) = (grant, self.seat.node()) else { return Ok(()) };
            character.set_actor(host, self.actor().unwrap_or(node.clone()).instance_id())?;
            let (_, params) = grant.ability.bind().body();
            for (name, object) in
                params.objects(&tree.asset(), &node).into_iter().filter(|_| is_new)
            {
                tree.set_variable(true, name, Value::Object(object?))?;
            }
            Ok(())
        };
        let prepared = TreeBody::with_tree(activation, prepare);
        prepared.map(|result| report::refusal(self.seat.node, "activate", result)).is_some()
    }

    /// An ability with no `_activate` aims, if it has a targeter, and ends.
    fn only_aim(&self, activation: Activation<'_>) -> Result<()> {
        let Some(&class) = activation.ability().targeters.first() else {
            activation.end();
            return Ok(());
        };
        let task = activation.wait_target("wait_target", class, Confirmation::Player)?;
        task.map_or(Ok(()), |task| task.start().map(drop))
    }
}

/// The body of every ability. Where there is a tree, that is wrapped around it.
pub struct Scripted;

impl Body for Scripted {
    fn activate(&self, activation: Activation<'_>) {
        with_live(activation.caster, |host, caster| {
            let run = caster.run_for(activation);
            if caster.host_tree(host, activation, true) {
                return;
            }
            if let Some(run) = run.filter(|run| run.copy.has_method("_activate")) {
                caster.perform(host, &run, "_activate");
            } else if report::refusal(caster.seat.node, "activate", caster.only_aim(activation))
                .is_none()
            {
                activation.cancel();
            }
        });
    }

    fn hear(&self, event: &TaskEvent<'_>) {
        let activation = event.task.activation();
        with_live(activation.caster, |host, caster| {
            let run = caster.run_of(activation.key());
            match run.filter(|run| run.copy.has_method("_activate")) {
                _ if !activation.is_running() || caster.is_loading.get() => {}
                Some(run) => {
                    run.waits.hear(host, caster, event);
                    caster.settle(host);
                }
                None if event.report == Report::Succeeded => _ = activation.end(),
                None => _ = activation.cancel(),
            }
        });
    }

    fn restored(&self, activation: Activation<'_>) {
        with_live(activation.caster, |host, caster| caster.host_tree(host, activation, false));
    }

    fn end(&self, activation: Activation<'_>, ending: Ending) {
        with_live(activation.caster, |_, caster| {
            if let Some(run) = caster.run_of(activation.key()) {
                let was_cancelled = (ending != Ending::Ended).to_variant();
                let result = run.in_script(|| call(&run.copy, "_ended", &[was_cancelled]));
                bury_with(&run.copy.clone().upcast(), result);
            }
        });
    }
}
