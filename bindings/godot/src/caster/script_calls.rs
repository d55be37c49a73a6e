//! From a method that an ability's script calls to the activation that its copy serves.

use super::LiveCaster;
use super::ability::KarakuriAbility;
use super::run::Run;
use super::waits::Yield;
use crate::report;
use crate::world::{Host, Member};
use godot::prelude::*;
use karakuri_core::host::ability::{Activation, Task};
use karakuri_core::host::puppet::{OnceOptions, Play};
use karakuri_core::host::{Outcome, Result};
use karakuri_core::host::{Speed, flicks};
use std::rc::Rc;

/// `None` unless this is the copy of an activation.
fn with_run<R>(
    this: &Gd<KarakuriAbility>,
    work: impl FnOnce(&Host, &Rc<LiveCaster>, &Run, Activation<'_>) -> R,
) -> Option<R> {
    let host = report::refusal(this.instance_id(), "an ability's method", Host::expect())?;
    let duty = this.bind().duty;
    let (caster, key) = duty?.find(&host)?;
    let run = caster.run_of(key).filter(|run| run.copy == *this)?;
    Some(work(&host, &caster, &run, Activation::find(&host.world.casters, key).ok()?))
}

pub fn with<R>(
    this: &Gd<KarakuriAbility>,
    work: impl FnOnce(&Host, &LiveCaster, Activation<'_>) -> R,
) -> Option<R> {
    with_run(this, |host, caster, _, activation| work(host, caster, activation))
}

pub fn with_task(
    this: &Gd<KarakuriAbility>,
    signal: &Signal,
    work: fn(Task<'_>) -> Outcome,
) -> bool {
    let find = |host: &Host, _: &_, run: &Run, _: Activation<'_>| {
        Task::find(&host.world.casters, run.waits.task_of(signal)?).ok().map(work)
    };
    with_run(this, find).flatten() == Some(Outcome::Done)
}

/// `name` is the call as a text, by which a restored script finds its task again.
pub fn start(
    this: &Gd<KarakuriAbility>,
    name: &str,
    yields: Yield,
    create: impl for<'w> FnOnce(
        &Host,
        &LiveCaster,
        &Run,
        Activation<'w>,
        &str,
    ) -> Result<Option<Task<'w>>>,
) -> Signal {
    let signal = with_run(this, |host, caster, run, activation| {
        if let Some(task) = run.waits.unclaimed(activation, name) {
            return Some(run.waits.follow(task, yields));
        }
        let begun = create(host, caster, run, activation, name).and_then(|task| {
            let signal = task.map(|task| run.waits.follow(task, yields));
            task.map(|task| task.start().inspect_err(|_| _ = task.end())).transpose()?;
            Ok(signal)
        });
        let place = format!("{}: {name}", run.grant.name);
        let signal = report::refusal(caster.seat().node, &place, begun).unwrap_or_else(|| {
            caster.set_owing(host, true);
            Some(run.waits.fail(yields))
        });
        signal.filter(|_| activation.is_running())
    });
    signal.flatten().unwrap_or_else(|| never(this))
}

/// For a script that goes on after its end.
fn never(this: &Gd<KarakuriAbility>) -> Signal {
    if this.bind().duty.is_none() {
        report::error("KarakuriAbility: only its own script can start a task, while it is active");
    }
    Host::get()
        .map_or_else(Signal::invalid, |host| host.casters.retired.never(this.clone().upcast()))
}

pub fn play(
    this: &Gd<KarakuriAbility>,
    name: &str,
    what: Play<'_>,
    numbers: [f64; 3],
    holds: bool,
) -> Signal {
    start(this, name, Yield::Success, |host, _, _, activation, name| {
        let options = OnceOptions {
            fade: flicks(numbers[0], "fade")?,
            fade_back: flicks(numbers[1], "fade_back")?,
            rate: Speed::new(numbers[2], "rate")?,
            holds,
            ..OnceOptions::default()
        };
        host.puppets.refresh(host);
        activation.play_once(name, what, options)
    })
}
