//! A caster's state for the hash and the diff. Times are told as what is left of them.

use super::task::{Job, Phase};
use super::{Activation, Aim, Caster, Cue, HeardKind, Memory, Targeter, Task};
use crate::base::random::scramble;
use crate::base::time::NEVER;
use crate::runtime::{Instance, StateHasher};
use crate::value::{TargetData, Value, Vec3};
use std::fmt::Display;

pub(super) fn hash_point(name: impl Display, point: Vec3, out: &mut StateHasher) {
    for (axis, value) in ["x", "y", "z"].into_iter().zip(point) {
        out.field(format_args!("{name}.{axis}"), value);
    }
}

pub(super) fn hash_data(name: &str, data: &TargetData, out: &mut StateHasher) {
    Value::Targets(data.clone()).to_words(&mut |word| out.field(name, word));
}

fn hash_memory(memory: &Memory, out: &mut StateHasher) {
    memory.words().iter().for_each(|word| out.field("its data", word.get()));
    for value in memory.values.borrow().iter() {
        value.to_words(&mut |word| out.field("its input or output", word));
    }
}

impl Instance<'_, Caster> {
    pub(super) fn hash_all(self, out: &mut StateHasher) {
        self.hash_own(out);
        out.field("number of activations", Activation::all(self).count());
        Activation::all(self).for_each(|activation| hash_activation(activation, out));
        out.field("number of tasks", Task::all(self).count());
        Task::all(self).for_each(|task| hash_task(task, out));
        out.field("number of targeters", Targeter::all(self).count());
        for targeter in Targeter::all(self) {
            targeter.hash_state(out);
            targeter.memory().inspect(|memory| hash_memory(memory, out));
        }
    }

    fn hash_own(self, out: &mut StateHasher) {
        let (catalog, now, state) = (self.catalog(), self.clock(), self.state());
        let plain = &state.plain;
        out.field("owner", plain.owner.0);
        out.field("controller", plain.controller.0);
        hash_point("position", plain.position, out);
        match plain.aim {
            Aim::None => out.field("aim", "none"),
            Aim::Point(point) => hash_point("aim's point", point, out),
            Aim::Object { object, point } => {
                out.field("aim's object", object.0);
                hash_point("aim's point", point, out);
            }
            Aim::Ray { origin, direction } => {
                hash_point("aim's origin", origin, out);
                hash_point("aim's direction", direction, out);
            }
        }
        out.field("puppet", plain.puppet.map(|(link, _)| link));
        out.field("random state", plain.random);
        plain.peer.hash_state(out);
        out.field("number of tags", state.tags.len());
        for &(tag, count) in &state.tags {
            out.field("tag", &*catalog.text(tag));
            out.field("its count", count);
        }
        out.field("number of abilities", state.grants.len());
        for grant in &state.grants {
            let name = catalog.text(grant.name);
            out.field("ability", &*name);
            out.time(format_args!("cooldown of {name}"), (grant.ready_at - now).max(0));
            out.field(format_args!("latest activation of {name}"), grant.latest.bits());
            out.field(format_args!("latest of {name} is committed"), grant.is_latest_committed);
        }
        out.field("number of things heard", state.heard.len());
        for heard in &state.heard {
            out.field("heard of one-shot", heard.shot);
            match heard.kind {
                HeardKind::Cue { name, flag } => {
                    out.field("heard cue", name);
                    out.field("heard flag", flag);
                }
                kind => out.field("heard it finish", kind == HeardKind::Finished),
            }
        }
        out.field("number of events", state.events.len());
        state.events.iter().for_each(|event| event.to_words(&mut |word| out.field("event", word)));
        out.field("number of messages kept", state.kept.len());
        state.kept.iter().for_each(|message| message.hash_state(out));
    }

    /// Which abilities are active, and where each reticle is.
    #[inline]
    pub(super) fn digest_appearance(self) -> u64 {
        let mut digest = 0;
        let mut mix = |word: u64| digest = scramble(digest ^ word).wrapping_add(1);
        if !self.state().activations.is_empty() {
            Activation::all(self).for_each(|it| mix(it.record().id.bits()));
            for targeter in Targeter::all(self).filter(|it| it.is_shown()) {
                Value::Targets(targeter.data()).to_words(&mut mix);
            }
        }
        digest
    }
}

fn hash_activation(activation: Activation<'_>, out: &mut StateHasher) {
    let record = activation.record();
    out.field("active ability", &activation.ability().name);
    out.field("its number", record.id.bits());
    out.field("it is running", record.phase == super::activation::Phase::Running);
    out.field("it is committed", record.is_committed);
    out.field("it has aimed", record.has_aimed);
    out.field("its waits for the player", record.questions);
    out.field("its waiter", record.waiter.map(|waiter| waiter.link));
    out.field("its body", record.body);
    hash_data("its target data", &activation.data(), out);
}

fn hash_task(task: Task<'_>, out: &mut StateHasher) {
    let (record, catalog, now) = (task.record(), task.caster.catalog(), task.caster.clock());
    let is_running = record.phase == Phase::Running;
    out.field("task", record.job.name());
    out.field("its name", &*task.name());
    out.field("its activation", task.activation().rank());
    out.field("it is running", is_running);
    out.field("its number in messages", record.question);
    out.field("its answers", record.answers);
    hash_data("its target data", &task.data(), out);
    match record.job {
        Job::Wait(time) => out.time("its time left", if is_running { time - now } else { time }),
        Job::Event(tag) => out.field("its tag", &*catalog.text(tag)),
        Job::Input | Job::Overlap => {}
        Job::Spawn { object, .. } => out.field("its object", object.0),
        Job::Target(job) => {
            out.field("its mode", job.mode as u8);
            out.field("its targeter", Targeter::at(task.caster, job.targeter).rank());
        }
        Job::Play(job) => {
            let one_shot = job.one_shot;
            out.field("its one-shot", job.shot);
            out.field("it plays", &*catalog.text(one_shot.motion));
            out.field("that is an intent", one_shot.is_intent);
            out.field("its rate", one_shot.rate);
            out.time("its fade", one_shot.fade);
            out.time("its fade back", one_shot.fade_back);
            out.time("its start", one_shot.start);
            out.field("it holds", one_shot.holds);
        }
        Job::Cue(job) => {
            match job.cue {
                Cue::Named(name) => out.field("its cue", name),
                Cue::Flag(flag) => out.field("its flag", flag),
            }
            out.field("its one-shot", job.shot);
            out.field("that is its ability's", job.is_own);
            out.field("things heard before it", job.skips);
        }
        Job::CasterHost(job) => {
            out.field("its type", &catalog.node(job.node).name);
            out.time("its time since a tick", if is_running { now - job.last_tick } else { 0 });
            out.time("its next tick", if job.due == NEVER { NEVER } else { job.due - now });
            out.field("its token said", job.told.as_str());
            task.memory().inspect(|memory| hash_memory(memory, out));
        }
    }
}
