//! A caster in a save. The records refer to each other by their positions in the lists.

use super::{
    ActivationRecord, CasterState, CueJob, Grant, HostJob, Job, PlayJob, Progress, TargeterOwner,
    TargeterRecord, TaskPhase, TaskRecord,
};
use crate::ability::net::{ActivationId, Peer, SavedConnection};
use crate::ability::stats::SavedStats;
use crate::ability::{
    Activation, Aim, Audience, Beyond, Caster, Catalog, Confirmation, OneShot, PuppetEvent, Role,
    SelfRule, Settings, Targeter, Task, Verdict,
};
use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::{Flicks, Speed};
use crate::runtime::{Instance, Key};
use crate::serialize::{Due, Saved, SavedText, text};
use crate::task::{Data, Event, NodeType, Port, Status};
use crate::value::{Field, Object, TargetData, Value, Vec3};

/// The data that the host's tasks have written for the save.
type TaskData = [(Key, Data)];

#[derive(Saved)]
#[saved(capture(state: &CasterState, catalog: &Catalog, now: Flicks, records: SavedRecords, stats: SavedStats))]
pub struct SavedState {
    #[saved(from = state.properties.position)]
    pub(super) position: Vec3,
    #[saved(from = state.properties.aim)]
    pub(super) aim: Aim,
    #[saved(from = state.properties.random)]
    pub(super) random: Random,
    #[saved(from = state.properties.peer)]
    pub(super) peer: Peer,
    #[saved(from = state.tags.iter().map(|it| (catalog.text(it.tag), it.count)).collect())]
    pub(super) tags: Vec<(SavedText, u32)>,
    #[saved(from = SavedGrant::capture_all(state, catalog, now))]
    pub(super) grants: Vec<SavedGrant>,
    #[saved(from = records)]
    pub(super) records: SavedRecords,
    #[saved(from = state.puppet_events.to_vec())]
    pub(super) puppet_events: Vec<PuppetEvent>,
    pub(super) events: Vec<Event>,
    #[saved(from = SavedConnection::of(&state.connection))]
    pub(super) connection: SavedConnection,
    #[saved(since = 2, from = stats)]
    pub(super) stats: SavedStats,
}

#[derive(Saved)]
#[saved(capture(grant: &Grant, catalog: &Catalog))]
pub(super) struct SavedGrant {
    #[saved(from = catalog.text(grant.name))]
    pub ability: SavedText,
    #[saved(from = Due(grant.ready_at))]
    pub ready_at: Due,
    pub latest: ActivationId,
    pub is_latest_committed: bool,
    #[saved(since = 2)]
    pub is_revoked: bool,
    #[saved(since = 2, from = grant.is_revoked && grant.is_starting)]
    pub was_starting: bool,
}

#[derive(Saved)]
pub(super) struct SavedRecords {
    pub activations: Vec<SavedActivation>,
    pub tasks: Vec<SavedTask>,
    pub targeters: Vec<SavedTargeter>,
}

#[derive(Saved)]
#[saved(capture(record: ActivationRecord, activation: Activation<'_>))]
pub(super) struct SavedActivation {
    #[saved(from = text(activation.ability().name.as_str()))]
    pub ability: SavedText,
    pub id: ActivationId,
    pub is_committed: bool,
    pub is_refunded: bool,
    pub has_aimed: bool,
    pub numbered_waits: u32,
    #[saved(from = activation.data())]
    pub data: TargetData,
    #[saved(since = 2)]
    pub is_aim_cancelled: bool,
    #[saved(since = 2, from = activation.args().into_vec())]
    pub args: Vec<Field>,
    #[saved(since = 2)]
    pub is_body_over: bool,
}

#[derive(Saved)]
#[saved(capture(record: TaskRecord, task: Task<'_>, written: &mut TaskData))]
pub(super) struct SavedTask {
    #[saved(from = task.activation().rank().unwrap_or(usize::MAX) as u32)]
    pub activation: u32,
    #[saved(from = task.name())]
    pub name: SavedText,
    #[saved(from = record.phase == TaskPhase::Running)]
    pub is_running: bool,
    pub verdict: Verdict,
    pub wait_number: u32,
    pub answers: u32,
    #[saved(from = task.data())]
    pub data: TargetData,
    #[saved(from = SavedJob::capture(task, written))]
    pub job: SavedJob,
    /// Version 1 does not say whether the task had a listener.
    #[saved(since = 2, from = Some(record.listener.is_some() || record.has_lost_listener))]
    pub had_listener: Option<bool>,
    /// The whole time of a wait that has started.
    #[saved(since = 2, from = if let Job::WaitUntil { length, .. } = record.job { length } else { 0 })]
    pub wait_length: Flicks,
    #[saved(since = 2, from = Some(record.next_answer_at))]
    pub next_answer_at: Option<Flicks>,
}

#[derive(Saved)]
#[saved(variants(Wait, Event, Input, Overlap, Spawn, Target, Play, Cue, Host, Release, Tick))]
pub(super) enum SavedJob {
    /// The length of a wait that has not started, or the end of a wait that has.
    Wait(Due),
    Event(SavedText),
    Input,
    Overlap,
    Spawn(Object),
    Target {
        mode: Confirmation,
        targeter: Option<u32>,
    },
    Play(SavedPlay),
    Cue(CueJob),
    Host(SavedHost),
    Release,
    Tick,
}

#[derive(Saved)]
#[saved(capture(one_shot: OneShot, shot: u32, catalog: &Catalog))]
pub(super) struct SavedPlay {
    #[saved(from = catalog.text(one_shot.motion))]
    pub motion: SavedText,
    pub is_intent: bool,
    pub rate: Speed,
    pub fade: Flicks,
    pub fade_back: Flicks,
    pub start: Flicks,
    pub holds: bool,
    #[saved(from = shot)]
    pub shot: u32,
    #[saved(since = 2)]
    pub is_backward: bool,
    #[saved(since = 2)]
    pub overlay: NameId,
}

#[derive(Saved)]
#[saved(capture(job: HostJob, node: &NodeType, values: &[Value], data: Data))]
pub(super) struct SavedHost {
    #[saved(from = text(node.name.as_str()))]
    pub node: SavedText,
    pub last_tick: Flicks,
    #[saved(from = Due(job.due))]
    pub next_tick: Due,
    pub token_status: Status,
    #[saved(from = named(&node.inputs, values.iter()))]
    pub inputs: Vec<(SavedText, Value)>,
    #[saved(from = named(&node.outputs, values.iter().skip(node.inputs.len())))]
    pub outputs: Vec<(SavedText, Value)>,
    #[saved(from = data)]
    pub data: Data,
}

#[derive(Saved)]
#[saved(capture(record: TargeterRecord, targeter: Targeter<'_>))]
pub(super) struct SavedTargeter {
    #[saved(from = text(targeter.class().name.as_str()))]
    pub class: SavedText,
    pub owner: TargeterOwner,
    pub progress: Progress,
    pub verdict: Verdict,
    pub has_moved: bool,
    #[saved(from = targeter.data())]
    pub data: TargetData,
    #[saved(from = targeter.saved_memory())]
    pub memory: Data,
    #[saved(from = SavedSettings::capture(record.settings, &targeter.caster.catalog()))]
    pub settings: SavedSettings,
}

#[derive(Clone, Saved)]
#[saved(capture(settings: Settings, catalog: &Catalog))]
pub(super) struct SavedSettings {
    pub range: f64,
    pub beyond: Beyond,
    pub radius: f64,
    pub height: f64,
    pub up: Vec3,
    pub count: u32,
    pub channel: u32,
    pub tolerance: f64,
    #[saved(from = settings.filter.caster)]
    pub caster: SelfRule,
    #[saved(from = catalog.text(settings.filter.class))]
    pub class: SavedText,
    #[saved(from = catalog.text(settings.filter.tags))]
    pub tags: SavedText,
    #[saved(from = settings.filter.asks_host)]
    pub asks_host: bool,
    #[saved(from = settings.filter.is_inverted)]
    pub is_inverted: bool,
    #[saved(since = 2)]
    pub ignores_scenery: bool,
}

fn named<'a>(ports: &[Port], values: impl Iterator<Item = &'a Value>) -> Vec<(SavedText, Value)> {
    ports.iter().map(|port| text(port.name.as_str())).zip(values.cloned()).collect()
}

impl SavedState {
    /// Leaves out what a peer must not learn, or has no use for.
    pub fn keep_only_what_is_sent(&mut self, caster: Instance<'_, Caster>, to: Audience) {
        if to == Audience::OBSERVERS {
            self.stats.leave_out(&caster.private_attributes());
        }
        (self.position, self.aim, self.random, self.connection) = Default::default();
        self.peer.role = Role::Authority;
    }

    /// Prepares an authority's state for the peer's own copy of the caster.
    pub fn adapt_to(&mut self, caster: Instance<'_, Caster>) {
        let granted = self.grants.iter().filter(|it| !it.is_revoked).map(|it| it.ability.id());
        caster.follow_grants(&granted.collect::<Vec<_>>());
        let own = caster.state().properties;
        (self.position, self.aim, self.random) = (own.position, own.aim, own.random);
    }
}

impl SavedGrant {
    fn capture_all(state: &CasterState, catalog: &Catalog, now: Flicks) -> Vec<Self> {
        let needed = state.grants.entries().iter().filter(|grant| grant.is_needed(now));
        needed.map(|grant| Self::capture(grant, catalog)).collect()
    }
}

impl SavedJob {
    fn capture(task: Task<'_>, written: &mut TaskData) -> Self {
        let catalog = task.caster.catalog();
        match task.record().job {
            Job::WaitFor(time) | Job::WaitUntil { due: time, .. } => Self::Wait(Due(time)),
            Job::Event(tag) => Self::Event(catalog.text(tag)),
            Job::Input => Self::Input,
            Job::Release => Self::Release,
            Job::Tick => Self::Tick,
            Job::Overlap => Self::Overlap,
            Job::Spawn { object, .. } => Self::Spawn(object),
            Job::Target(job) => {
                let targeter = Targeter::at(task.caster, job.targeter).rank();
                Self::Target { mode: job.mode, targeter: targeter.map(|at| at as u32) }
            }
            Job::Play(PlayJob { one_shot, shot }) => {
                Self::Play(SavedPlay::capture(one_shot, shot, &catalog))
            }
            Job::Cue(job) => Self::Cue(job),
            Job::Host(job) => {
                let values = task.memory().map(|it| it.values.borrow().clone()).unwrap_or_default();
                let data = written.iter_mut().find(|it| it.0 == task.key());
                let data = data.map(|it| std::mem::take(&mut it.1)).unwrap_or_default();
                Self::Host(SavedHost::capture(job, &catalog.node(job.node), &values, data))
            }
        }
    }
}

impl Instance<'_, Caster> {
    /// This may call the host, so it must run inside [`Instance::run`].
    pub fn saved_state(self) -> SavedState {
        // The host's callbacks come first, so that nothing changes while the rest is read.
        let mut written: Vec<_> =
            Task::all(self).filter_map(|it| Some((it.key(), it.write_data()?))).collect();
        let activations = Activation::all(self).map(|it| SavedActivation::capture(it.record(), it));
        let tasks = Task::all(self).map(|it| SavedTask::capture(it.record(), it, &mut written));
        let targeters = Targeter::all(self).map(|it| SavedTargeter::capture(it.record(), it));
        let records = SavedRecords {
            activations: activations.collect(),
            tasks: tasks.collect(),
            targeters: targeters.collect(),
        };
        let stats = self.saved_stats();
        SavedState::capture(&self.state(), &self.catalog(), self.clock(), records, stats)
    }
}

impl Task<'_> {
    /// Returns the data of a host task that has been entered.
    fn write_data(self) -> Option<Data> {
        let mut data = None;
        if matches!(self.record().job, Job::Host(job) if job.is_entered) {
            self.hold(|| {
                self.call_node(0, |invocation| {
                    data = Some(Data::written(invocation));
                    Status::Running
                });
            });
        }
        data
    }
}

impl Targeter<'_> {
    fn saved_memory(self) -> Data {
        let size = self.class().data_size;
        self.memory().map(|it| Data::of_words(it.words(), size, 0)).unwrap_or_default()
    }
}
