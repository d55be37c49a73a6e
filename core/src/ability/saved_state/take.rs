//! Takes a caster's portrait.

use super::super::task::{Job, Phase};
use super::super::{Activation, Caster, OneShot, Targeter, Task};
use super::*;
use crate::runtime::{Instance, Key};
use crate::serialize::text;
use crate::task::Port;

impl Instance<'_, Caster> {
    /// It may call the host, and so belongs inside [`Instance::run`].
    pub fn saved_state(self) -> SavedState {
        // Whatever those calls do is over before anything else is read.
        let mut written: Vec<(Key, Data)> =
            Task::all(self).filter_map(|it| Some((it.key(), it.write_data()?))).collect();
        let mut data_of = |task: Task<'_>| {
            let at = written.iter().position(|it| it.0 == task.key());
            at.map(|at| written.swap_remove(at).1).unwrap_or_default()
        };
        let tasks = Task::all(self).map(|task| task.saved_state(data_of(task))).collect();
        let activations = Activation::all(self).map(Activation::saved_state).collect();
        let targeters = Targeter::all(self).map(Targeter::saved_state).collect();
        let (catalog, state) = (self.catalog(), self.state());
        let grants = state.grants.iter().map(|grant| SavedGrant {
            ability: catalog.text(grant.name),
            ready_at: Due(grant.ready_at),
            latest: grant.latest,
            is_latest_committed: grant.is_latest_committed,
        });
        SavedState {
            position: state.plain.position,
            aim: state.plain.aim,
            random: state.plain.random,
            peer: state.plain.peer,
            tags: state.tags.iter().map(|&(tag, count)| (catalog.text(tag), count)).collect(),
            grants: grants.collect(),
            activations,
            tasks,
            targeters,
            heard: state.heard.to_vec(),
            events: state.events.clone(),
            kept: state.kept.clone(),
        }
    }
}

impl Activation<'_> {
    fn saved_state(self) -> SavedActivation {
        let record = self.record();
        SavedActivation {
            ability: text(self.ability().name.as_str()),
            id: record.id,
            is_committed: record.is_committed,
            is_refunded: record.is_refunded,
            has_aimed: record.has_aimed,
            questions: record.questions,
            data: self.data(),
        }
    }
}

impl Task<'_> {
    /// Of a host task that has been entered.
    fn write_data(self) -> Option<Data> {
        let mut data = None;
        if matches!(self.record().job, Job::CasterHost(job) if job.is_entered) {
            self.hold(|| {
                self.call_node(0, |invocation| {
                    data = Some(Data::written(invocation));
                    Status::Running
                });
            });
        }
        data
    }

    fn saved_state(self, data: Data) -> SavedTask {
        let (record, catalog) = (self.record(), self.caster.catalog());
        let job = match record.job {
            Job::Wait(time) => SavedJob::Wait(Due(time)),
            Job::Event(tag) => SavedJob::Event(catalog.text(tag)),
            Job::Input => SavedJob::Input,
            Job::Overlap => SavedJob::Overlap,
            Job::Spawn { object, .. } => SavedJob::Spawn(object),
            Job::Target(job) => {
                let targeter = Targeter::at(self.caster, job.targeter).rank();
                SavedJob::Target { mode: job.mode, targeter: targeter.map(|at| at as u32) }
            }
            Job::Play(job) => {
                let OneShot { motion, is_intent, rate, fade, fade_back, start, holds } =
                    job.one_shot;
                let (motion, shot) = (catalog.text(motion), job.shot);
                SavedJob::Play(SavedPlay {
                    motion,
                    is_intent,
                    rate,
                    fade,
                    fade_back,
                    start,
                    holds,
                    shot,
                })
            }
            Job::Cue(job) => {
                SavedJob::Cue { cue: job.cue, shot: job.shot, is_own: job.is_own, skips: job.skips }
            }
            Job::CasterHost(job) => {
                let node = catalog.node(job.node);
                let mut values = self
                    .memory()
                    .map(|it| it.values.borrow().clone())
                    .unwrap_or_default()
                    .into_iter();
                let mut named = |ports: &[Port]| {
                    ports.iter().map(|it| text(it.name.as_str())).zip(&mut values).collect()
                };
                SavedJob::CasterHost(SavedHost {
                    node: text(node.name.as_str()),
                    last_tick: job.last_tick,
                    next_tick: Due(job.due),
                    told: job.told,
                    inputs: named(&node.inputs),
                    outputs: named(&node.outputs),
                    data,
                })
            }
        };
        SavedTask {
            activation: self.activation().rank().unwrap_or(usize::MAX) as u32,
            name: self.name(),
            is_running: record.phase == Phase::Running,
            verdict: record.verdict,
            question: record.question,
            answers: record.answers,
            data: self.data(),
            job,
        }
    }
}
