//! The life of an ability's task: created, given a listener, started, and ended once.

use super::cues::{CueJob, PlayJob};
use super::host_task::HostJob;
use super::net::Kind as MessageKind;
use super::record_table::{RecordRef, Stored, Table};
use super::target::AimJob;
use super::{Activation, Caster, Common, Ids, State, Verdict};
use crate::base::error::{Error, Outcome, Result};
use crate::base::name::{Name, NameId};
use crate::base::time::Flicks;
use crate::runtime::{Instance, Key, Kind};
use crate::task::Event;
use crate::value::{Object, TargetData};
use std::rc::Rc;

pub type Task<'w> = RecordRef<'w, Record>;

/// A handler that confirms its own task again and again is stopped after this many.
const MAX_ROUNDS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Report {
    /// Valid data, or whatever else it waited for.
    Succeeded,
    /// Did not spawn, interrupted, no cue.
    Failed,
    /// With the best data so far, if it aimed.
    Cancelled,
    /// Always last, and exactly once.
    Ended,
}

impl Report {
    pub fn name(self) -> &'static str {
        ["succeeded", "failed", "cancelled", "ended"][self as usize]
    }
}

pub struct TaskEvent<'a> {
    pub task: Task<'a>,
    pub report: Report,
    pub data: &'a TargetData,
    /// Of a wait for a target.
    pub verdict: Verdict,
    /// What a wait for an event has heard.
    pub event: Option<&'a Event>,
}

/// Hears one task in place of its ability's body. Plain data, so that a snapshot can hold it.
#[derive(Clone, Copy)]
pub struct Listener {
    pub relay: fn([u64; 2], &TaskEvent<'_>),
    pub words: [u64; 2],
}

/// What a task waits for.
#[derive(Clone, Copy, Default)]
pub(super) enum Job {
    /// How long; from its activation on, until when.
    Wait(Flicks),
    Event(NameId),
    Input,
    #[default]
    Overlap,
    Spawn {
        object: Object,
        is_finished: bool,
    },
    Target(AimJob),
    Play(PlayJob),
    Cue(CueJob),
    CasterHost(HostJob),
}

impl Job {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Wait(_) => "wait",
            Self::Event(_) => "wait_event",
            Self::Input => "wait_input",
            Self::Overlap => "wait_overlap",
            Self::Spawn { .. } => "spawn",
            Self::Target(_) => "wait_target",
            Self::Play(_) => "play",
            Self::Cue(_) => "wait_cue",
            Self::CasterHost(_) => "host",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Gone,
    Created,
    Running,
    /// Its exits are owed, and before the last of them this result.
    Over(Option<Report>),
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub(super) activation: Key,
    pub(super) name: NameId,
    pub(super) job: Job,
    pub(super) phase: Phase,
    pub(super) listener: Option<Listener>,
    pub(super) verdict: Verdict,
    pub(super) holds: u16,
    /// What was asked of it while it was held: this many confirms, and then perhaps a cancel.
    confirms: u8,
    cancels: bool,
    /// Its number in messages, from 1, if it waits for the player.
    pub(super) question: u32,
    /// How many answers it has had.
    pub(super) answers: u32,
}

#[allow(private_interfaces)]
impl Stored for Record {
    const KIND: Kind = Kind::new(&(12, "task"));

    fn table(common: &Common) -> &Table<Self> {
        &common.tasks
    }

    fn ids(state: &mut State) -> &mut Ids {
        &mut state.tasks
    }
}

impl<'w> Instance<'w, Caster> {
    /// Those that are live now, oldest first. Each is looked at again when its turn comes.
    pub(super) fn live_tasks(self) -> impl Iterator<Item = Task<'w>> {
        let live: smallvec::SmallVec<[Key; 16]> =
            Task::all(self).filter(|task| task.is_live()).map(Task::key).collect();
        live.into_iter().map(move |key| Task::at(self, key)).filter(|task| task.is_live())
    }
}

impl<'w> Activation<'w> {
    /// Oldest first, with those whose exits are still owed.
    pub fn tasks(self) -> impl DoubleEndedIterator<Item = Task<'w>> {
        Task::all(self.caster).filter(move |task| task.record().activation == self.key())
    }

    /// The oldest with this instance name that has not ended.
    pub fn task_named(self, name: NameId) -> Option<Task<'w>> {
        self.tasks()
            .find(|task| name != NameId::NONE && task.record().name == name && task.is_open())
    }

    /// Gives the task that `create` makes its listener from the start, since the callbacks of its
    /// making may end it.
    pub fn with_listener<R>(self, listener: Listener, create: impl FnOnce() -> R) -> R {
        self.edit(|it| it.next_listener = Some(listener));
        self.hold(|| {
            let made = create();
            self.edit(|it| it.next_listener = None);
            made
        })
    }

    /// `None` if the activation is over, or its body has not started.
    pub(super) fn create_task(self, name: &str, job: Job) -> Result<Option<Task<'w>>> {
        if !self.is_under_way() {
            return Ok(None);
        }
        self.caster.expect_depth()?;
        let (activation, name) = (self.key(), self.caster.catalog().intern(name));
        let mut record =
            Record { activation, name, job, phase: Phase::Created, ..Record::default() };
        self.edit(|it| record.listener = it.next_listener.take());
        Task::add(self.caster, record).map(Some)
    }
}

impl<'w> Task<'w> {
    pub fn activation(self) -> Activation<'w> {
        Activation::at(self.caster, self.record().activation)
    }

    /// Its instance name, or an empty one.
    pub fn name(self) -> Rc<Name> {
        self.caster.catalog().text(self.record().name)
    }

    /// It has been activated, and may still have a result.
    pub fn is_live(self) -> bool {
        self.record().phase == Phase::Running && self.activation().is_running()
    }

    /// It is live, or is yet to be activated.
    pub(super) fn is_open(self) -> bool {
        matches!(self.record().phase, Phase::Created | Phase::Running)
            && self.activation().is_running()
    }

    pub fn listen(self, listener: Option<Listener>) -> Outcome {
        if !self.is_open() {
            return Outcome::Ignored;
        }
        self.edit(|it| it.listener = listener);
        Outcome::Done
    }

    pub fn listener(self) -> Option<Listener> {
        self.record().listener
    }

    /// From here on it may report, even before this returns.
    pub fn start(self) -> Result {
        if !self.is_open() {
            return Ok(Outcome::Ignored);
        }
        if self.record().phase == Phase::Running {
            return Err(Error::argument("this task has been activated already"));
        }
        self.caster.expect_depth()?;
        self.hold(|| {
            self.edit(|it| it.phase = Phase::Running);
            self.trace("started");
            self.caster.wake();
            match self.record().job {
                Job::Wait(length) => {
                    let due = self.caster.clock().saturating_add(length);
                    self.edit(|it| it.job = Job::Wait(due));
                }
                Job::Event(_) | Job::Overlap => {}
                Job::Input => self.number_question(),
                Job::Spawn { object, .. } => self.finish_spawn(object),
                Job::Target(job) => self.start_aim(job),
                Job::Play(job) => self.start_play(job),
                Job::Cue(job) => self.start_cue(job),
                Job::CasterHost(job) => self.enter_host(job),
            }
        });
        Ok(Outcome::Done)
    }

    /// Confirms a wait for a target, in any mode, or a wait for input. Ignored if the targeter
    /// refuses, or if this side does not produce the data.
    pub fn confirm(self) -> Outcome {
        let record = self.record();
        if !self.is_live() || record.cancels || !self.takes_confirms() {
            return Outcome::Ignored;
        }
        if record.holds > 0 {
            self.edit(|it| it.confirms = it.confirms.saturating_add(1));
            return Outcome::Done;
        }
        if self.hold(|| self.confirm_now()) { Outcome::Done } else { Outcome::Ignored }
    }

    /// Reports cancelled, and ends it.
    pub fn cancel(self) -> Outcome {
        let record = self.record();
        if !self.is_open() || record.cancels {
            return Outcome::Ignored;
        }
        self.hold(|| match record.confirms {
            0 => self.cancel_now(),
            _ => self.edit(|it| it.cancels = true),
        });
        Outcome::Done
    }

    /// Ends it with no result.
    pub fn end(self) -> Outcome {
        if !self.is_open() {
            return Outcome::Ignored;
        }
        self.close(None);
        Outcome::Done
    }

    pub(super) fn confirm_now(self) -> bool {
        match self.record().job {
            Job::Target(job) => self.confirm_aim(job),
            _ => {
                self.answer(MessageKind::Confirm, &TargetData::EMPTY);
                self.close(Some(Report::Succeeded));
                true
            }
        }
    }

    /// Only while it is held.
    pub(super) fn cancel_now(self) {
        if !self.is_open() {
            return;
        }
        self.close(Some(Report::Cancelled));
        if let Some(targeter) = self.targeter() {
            self.edit(|it| it.verdict = targeter.verdict());
            self.store(self.without_vanished(targeter, &targeter.data()));
        }
    }

    /// The first result counts.
    pub(super) fn close(self, result: Option<Report>) {
        if matches!(self.record().phase, Phase::Created | Phase::Running) {
            self.hold(|| self.edit(|it| it.phase = Phase::Over(result)));
        }
    }

    /// Runs callbacks that concern it. What they ask of it is done when the last hold is over.
    pub(super) fn hold<R>(self, work: impl FnOnce() -> R) -> R {
        self.activation().hold(|| {
            self.edit(|it| it.holds += 1);
            let result = work();
            if self.record().holds == 1 {
                self.serve_requests();
            }
            match self.record() {
                Record { holds: 1, phase: Phase::Over(result), .. } => self.run_exits(result),
                _ => self.edit(|it| it.holds -= 1),
            }
            result
        })
    }

    fn serve_requests(self) {
        for _ in 0..MAX_ROUNDS {
            let Record { confirms, cancels, .. } = self.record();
            if !self.is_live() {
                return;
            } else if confirms > 0 {
                self.edit(|it| it.confirms -= 1);
                self.confirm_now();
            } else if cancels {
                self.cancel_now();
            } else if !self.take_kept_answer() {
                return;
            }
        }
        self.edit(|it| it.confirms = 0);
        if self.record().cancels {
            self.cancel_now();
        }
        let caster = self.caster;
        let message = format_args!("{caster}: a task keeps confirming itself from its callback");
        caster.runtime().log.warn("endless confirms", 0, message);
    }

    /// What it holds is let go before its result, so that the handler can use that again.
    fn run_exits(self, result: Option<Report>) {
        self.tell_of_end(result);
        self.release();
        if let Some(result) = result {
            self.report(result, &self.data(), None);
        }
        self.report(Report::Ended, &TargetData::EMPTY, None);
        self.remove();
        self.caster.wake();
    }

    fn release(self) {
        match self.record().job {
            Job::Spawn { object, is_finished: false } if object != Object::NONE => {
                self.caster.host_for_exits().finish_spawn(self, object, false);
            }
            Job::Target(job) => self.release_targeter(job),
            Job::Play(job) => self.stop_play(job),
            Job::CasterHost(job) => self.exit_host(job),
            _ => {}
        }
    }

    /// Only while it is held. Once the ability is over, nothing but the end is delivered.
    pub(super) fn report(self, report: Report, data: &TargetData, event: Option<&Event>) {
        if report != Report::Ended && !self.activation().is_running() {
            return;
        }
        self.trace(report.name());
        let Record { listener, verdict, .. } = self.record();
        let event = TaskEvent { task: self, report, data, verdict, event };
        match listener {
            Some(Listener { relay, words }) => relay(words, &event),
            None => self.activation().ability().body.hear(&event),
        }
    }

    fn trace(self, status: &str) {
        if let Some(mut record) = self.caster.trace("task") {
            record.text("ability", &self.activation().ability().name);
            record.text("task", self.record().job.name()).text("name", self.name());
            record.text("status", status);
        }
    }
}
