//! Makes a caster what a portrait says, as far as its world's definitions allow. It calls nothing.

use super::super::activation::{self, Start};
use super::super::cues::{CueJob, MAX_HEARD, PlayJob};
use super::super::host_task::HostJob;
use super::super::record_table::MAX_RECORDS;
use super::super::target::AimJob;
use super::super::target::vector::{is_point, unit};
use super::super::task::{self, Job};
use super::super::waits::MAX_EVENTS;
use super::super::{
    Activation, Caster, Ending, Grant, MAX_KEPT_MESSAGES, OneShot, Targeter, Task, check_targets,
};
use super::*;
use crate::runtime::{Instance, Key};
use crate::serialize::Report;
use std::collections::BTreeMap;

/// The pieces that a caster has adopted, by their places in the portrait. Each is held, so that no
/// exit comes before it is restored.
pub struct AfterLoad<'p> {
    pub(super) saved_state: &'p SavedState,
    pub activations: Vec<Option<Key>>,
    pub tasks: Vec<Option<Key>>,
    pub(super) targeters: Vec<Key>,
}

/// A save is not trusted with numbers that a host could not have given.
fn sound(data: &TargetData) -> TargetData {
    check_targets(data).map_or(TargetData::EMPTY, |()| data.clone())
}

impl Instance<'_, Caster> {
    /// Drops what it is running, with no exit. Whoever waits for an activation learns of that.
    pub fn forget_activations(self) {
        Task::all(self).for_each(Task::remove);
        Targeter::all(self).for_each(Targeter::forget_task);
        for activation in Activation::all(self) {
            activation.waiter().inspect(|it| (it.relay)(activation, *it, Ending::Cancelled));
            activation.remove();
        }
    }

    /// It has no activation. It keeps its owner, its controller and its role.
    pub fn restore<'p>(self, saved_state: &'p SavedState, report: &mut Report) -> AfterLoad<'p> {
        let has_same_role = saved_state.peer.role == self.role();
        self.restore_own(saved_state, has_same_role);
        self.restore_grants(saved_state, report);
        let tasks = &saved_state.tasks[..saved_state.tasks.len().min(MAX_RECORDS)];
        let jobs: Vec<Option<Job>> = tasks.iter().map(|it| self.job_of(saved_state, it)).collect();
        let activations: Vec<_> = (0..)
            .zip(&saved_state.activations)
            .map(|(at, saved)| {
                let is_whole = tasks
                    .iter()
                    .zip(&jobs)
                    .all(|(task, job)| task.activation != at || job.is_some());
                let made =
                    (has_same_role && is_whole).then(|| self.restore_activation(saved)).flatten();
                let why = match (has_same_role, is_whole) {
                    (false, _) => "is not active any more, as its caster has another role",
                    (_, false) => {
                        "is not active any more, as the type or targeter class of a task is unknown"
                    }
                    _ => "cannot be active any more",
                };
                made.or_else(|| {
                    report.dropped("ability", saved.ability.as_str(), why);
                    None
                })
            })
            .collect();
        let restore_task = |(saved, job): (&SavedTask, Option<Job>)| {
            self.restore_task(saved, (*activations.get(saved.activation as usize)?)?, job?)
        };
        let made: Vec<Option<Key>> = tasks.iter().zip(jobs).map(restore_task).collect();

        let mut targeters = Vec::new();
        for (at, saved) in (0..).zip(&saved_state.targeters).take(MAX_RECORDS) {
            let serves = |it: &SavedTask| matches!(it.job, SavedJob::Target { targeter, .. } if targeter == Some(at));
            let task = tasks
                .iter()
                .position(serves)
                .and_then(|at| made[at])
                .map(|key| Task::at(self, key));
            targeters.extend(Targeter::restore(self, saved, task, &targeters, report));
        }
        self.wake();
        AfterLoad { saved_state, activations, tasks: made, targeters }
    }

    fn restore_own(self, saved_state: &SavedState, has_same_role: bool) {
        let catalog = self.catalog();
        let tags = saved_state.tags.iter().filter(|it| it.1 > 0);
        let tags: BTreeMap<_, _> = tags
            .filter_map(|(tag, count)| Some((catalog.intern_tag(tag.as_str()).ok()?, *count)))
            .collect();
        let state = &mut *self.state();
        state.plain.position =
            Some(saved_state.position).filter(|it| is_point(*it)).unwrap_or_default();
        state.plain.aim = match saved_state.aim {
            Aim::Point(point) | Aim::Object { point, .. } if is_point(point) => saved_state.aim,
            Aim::Ray { origin, direction }
                if is_point(origin) && is_point(direction) && unit(direction).is_some() =>
            {
                saved_state.aim
            }
            _ => Aim::None,
        };
        state.plain.random = saved_state.random;
        state.tags = tags.into_iter().collect();
        // Ends are heard even when cues are missed: at most two for each task.
        state.heard = saved_state.heard.iter().take(MAX_HEARD + 2 * MAX_RECORDS).copied().collect();
        state.events = saved_state.events.iter().take(MAX_EVENTS).cloned().collect();
        state.kept.clear();
        if has_same_role {
            state.plain.peer = saved_state.peer;
            state.kept.extend(saved_state.kept.iter().take(MAX_KEPT_MESSAGES + 1).cloned());
        }
    }

    /// One that it has been granted already keeps its definition.
    fn restore_grants(self, saved_state: &SavedState, report: &mut Report) {
        let before = std::mem::take(&mut self.state().grants);
        for &SavedGrant { ref ability, ready_at, latest, is_latest_committed } in
            &saved_state.grants
        {
            let name = ability.id();
            let granted = before.iter().find(|it| it.name == name).map(|it| it.ability);
            match granted.or_else(|| self.catalog().find_ability(name)) {
                Some(_) if self.grant_of(name).is_some() => {}
                Some(ability) => self.state().grants.push(Grant {
                    name,
                    ability,
                    ready_at: ready_at.0,
                    latest,
                    is_latest_committed,
                }),
                None => report.dropped("ability", ability.as_str(), "is not defined any more"),
            }
        }
    }

    fn restore_activation(self, saved: &SavedActivation) -> Option<Key> {
        let grant =
            self.grant_of(saved.ability.id()).filter(|it| self.activation_of(it.name).is_none())?;
        let mut record = activation::Record::default();
        (record.ability, record.id) = (grant.ability, saved.id);
        (record.phase, record.start, record.holds) =
            (activation::Phase::Running, Start::Complete, 1);
        (record.is_committed, record.is_refunded) = (saved.is_committed, saved.is_refunded);
        (record.has_aimed, record.questions) = (saved.has_aimed, saved.questions);
        let activation = Activation::add(self, record).ok()?;
        activation.store(sound(&saved.data));
        Some(activation.key())
    }

    /// `None` if the world does not define what it needs.
    fn job_of(self, saved_state: &SavedState, task: &SavedTask) -> Option<Job> {
        let catalog = self.catalog();
        Some(match task.job {
            SavedJob::Wait(time) => Job::Wait(time.0),
            SavedJob::Event(ref tag) => Job::Event(catalog.intern_tag(tag.as_str()).ok()?),
            SavedJob::Input => Job::Input,
            SavedJob::Overlap => Job::Overlap,
            SavedJob::Spawn(object) => Job::Spawn { object, is_finished: false },
            SavedJob::Target { mode, targeter } => {
                if let Some(at) = targeter {
                    catalog.find_class(saved_state.targeters.get(at as usize)?.class.id())?;
                }
                Job::Target(AimJob { mode, targeter: Key::default() })
            }
            SavedJob::Play(SavedPlay {
                ref motion,
                is_intent,
                rate,
                fade,
                fade_back,
                start,
                holds,
                shot,
            }) => {
                let motion = catalog.intern(motion.as_str());
                Job::Play(PlayJob {
                    one_shot: OneShot { motion, is_intent, rate, fade, fade_back, start, holds },
                    shot,
                })
            }
            SavedJob::Cue { cue, shot, is_own, skips } => {
                Job::Cue(CueJob { cue, shot, is_own, skips })
            }
            SavedJob::CasterHost(ref host) => Job::CasterHost(HostJob {
                node: catalog.find_task_type(host.node.id())?,
                is_entered: false,
                last_tick: host.last_tick.min(self.clock()),
                due: host.next_tick.0,
                told: host.told,
            }),
        })
    }

    fn restore_task(self, saved: &SavedTask, activation: Key, job: Job) -> Option<Key> {
        let mut record = task::Record::default();
        (record.activation, record.name) = (activation, self.catalog().intern(saved.name.as_str()));
        record.phase = if saved.is_running { task::Phase::Running } else { task::Phase::Created };
        (record.job, record.verdict, record.holds) = (job, saved.verdict, 1);
        (record.question, record.answers) = (saved.question, saved.answers);
        let task = Task::add(self, record).ok()?;
        task.store(sound(&saved.data));
        if let (SavedJob::CasterHost(host), Some(node)) = (&saved.job, task.node()) {
            let inputs = node.inputs.iter().map(|port| (port, &host.inputs));
            let values = inputs.chain(node.outputs.iter().map(|port| (port, &host.outputs))).map(
                |(port, saved)| {
                    value_named(saved, port.name.id())
                        .and_then(|it| port.ty.admit(it))
                        .unwrap_or_else(|| port.initial())
                },
            );
            task.allot(node.data_words())?.values.borrow_mut().extend(values);
        }
        Some(task.key())
    }
}
