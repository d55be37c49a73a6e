//! Targeters: what produces target data. A targeter belongs to one caster, and serves one of its
//! tasks at a time.

mod check;
mod class;
mod saved_state;
mod stock;
pub(super) mod vector;
mod wait;

pub use class::{
    Beyond, ClassId, Filter, SelfRule, Settings, Shape, Step, TargeterClass, Targeting,
};
pub(super) use saved_state::SavedTargeter;
pub(super) use wait::AimJob;
pub use wait::Confirmation;

use super::inspect::hash_data;
use super::record_table::{RecordRef, Stored, Table};
use super::{Caster, Common, Ids, Reticle, State, Task};
use crate::base::error::{Outcome, Result};
use crate::runtime::{Instance, Key, Kind, StateHasher};
use crate::value::{Object, TargetData, TargetKind};
use std::rc::Rc;

pub type Targeter<'w> = RecordRef<'w, Record>;

/// What a targeter makes of its present data.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Verdict {
    #[default]
    NoTarget,
    Valid,
    /// Beyond the range, in a class that reports that. It can be confirmed.
    Beyond,
    OutOfRange,
    NoFloor,
    Blocked,
}

impl Verdict {
    pub const ALL: [Self; 6] =
        [Self::NoTarget, Self::Valid, Self::Beyond, Self::OutOfRange, Self::NoFloor, Self::Blocked];

    pub fn can_confirm(self) -> bool {
        matches!(self, Self::Valid | Self::Beyond)
    }

    pub fn name(self) -> &'static str {
        ["no target", "valid", "beyond", "out of range", "no floor", "blocked"][self as usize]
    }
}

/// Refuses numbers that are not finite.
pub fn check_targets(data: &TargetData) -> Result<()> {
    for target in data.iter() {
        vector::check_point(target.origin, "a target's origin")?;
        vector::check_point(target.point(), "a target's point")?;
        if let TargetKind::Hit { normal: facing, .. }
        | TargetKind::Location { direction: facing, .. } = target.kind
        {
            vector::check_point(facing, "a target's normal or direction")?;
        }
    }
    Ok(())
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Owner {
    /// The host has made it, and lends it.
    #[default]
    Host,
    Task,
    /// It stands in on a side that needs no targeter, and only holds the settings by which the
    /// authority checks data. The host never sees it.
    StandIn,
}

/// How far it has come with its task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
enum Progress {
    #[default]
    Idle,
    Initialised,
    Started,
    Shown,
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    class: ClassId,
    settings: Settings,
    task: Key,
    controller: Object,
    verdict: Verdict,
    owner: Owner,
    progress: Progress,
    /// Its data or verdict has changed since the host was told.
    has_moved: bool,
    is_in_callback: bool,
    is_being_destroyed: bool,
}

#[allow(private_interfaces)]
impl Stored for Record {
    const KIND: Kind = Kind::new(&(13, "targeter"));

    fn table(common: &Common) -> &Table<Self> {
        &common.targeters
    }

    fn ids(state: &mut State) -> &mut Ids {
        &mut state.targeters
    }
}

impl<'w> Instance<'w, Caster> {
    /// One to lend to its tasks. `None` if the caster is leaving.
    pub fn create_targeter(self, class: ClassId) -> Result<Option<Targeter<'w>>> {
        if self.is_leaving() {
            return Ok(None);
        }
        self.expect_depth()?;
        let targeter = Targeter::make(self, class, Owner::Host)?;
        targeter.call(Step::Create);
        Ok(Some(targeter))
    }

    /// Those that are targeting, in the order of their tasks.
    pub fn active_targeters(self) -> impl Iterator<Item = Targeter<'w>> {
        self.live_tasks().filter(|task| task.is_aiming()).filter_map(Task::targeter)
    }

    pub fn is_aiming(self) -> bool {
        self.active_targeters().next().is_some()
    }
}

impl<'w> Targeter<'w> {
    fn make(caster: Instance<'w, Caster>, id: ClassId, owner: Owner) -> Result<Self> {
        let class = caster.catalog().class(id);
        let record = Record { class: id, settings: class.settings, owner, ..Record::default() };
        let targeter = Self::add(caster, record)?;
        if class.data_size > 0 && owner != Owner::StandIn {
            targeter.allot(class.data_size.div_ceil(size_of::<u64>()));
        }
        Ok(targeter)
    }

    pub fn class(self) -> Rc<TargeterClass> {
        self.caster.pool().common.catalog.borrow().class(self.record().class)
    }

    pub fn settings(self) -> Settings {
        self.record().settings
    }

    /// They count from the next time that it aims.
    pub fn set_settings(self, settings: Settings) -> Result {
        settings.check()?;
        Ok(self.unless_being_destroyed(|| self.edit(|it| it.settings = settings)))
    }

    /// The task that it serves.
    pub fn task(self) -> Option<Task<'w>> {
        Some(Task::at(self.caster, self.record().task)).filter(|task| task.exists())
    }

    /// Its caster's, from when it is initialised until it stops.
    pub fn controller(self) -> Object {
        self.record().controller
    }

    pub fn verdict(self) -> Verdict {
        self.record().verdict
    }

    /// The host has been told to show its reticle.
    pub fn is_shown(self) -> bool {
        self.record().progress == Progress::Shown
    }

    /// Sets its best data so far. Ignored unless it serves a task.
    pub fn set_data(self, data: TargetData, verdict: Verdict) -> Result {
        check_targets(&data)?;
        if self.record().progress == Progress::Idle {
            return Ok(Outcome::Ignored);
        }
        Ok(self.unless_being_destroyed(|| {
            self.put(data, verdict);
            self.caster.wake();
        }))
    }

    fn put(self, data: TargetData, verdict: Verdict) {
        if verdict != self.verdict() || data != self.data() {
            self.store(data);
            self.edit(|it| (it.verdict, it.has_moved) = (verdict, true));
        }
    }

    fn unless_being_destroyed(self, change: impl FnOnce()) -> Outcome {
        if !self.exists() || self.record().is_being_destroyed {
            return Outcome::Ignored;
        }
        self.caster.unless_leaving(change)
    }

    /// Cancels the task that it serves. It goes when that task has let go of it.
    pub fn destroy(self) -> Outcome {
        self.unless_being_destroyed(|| {
            self.edit(|it| it.is_being_destroyed = true);
            match self.task() {
                Some(task) => task.hold(|| task.cancel_now()),
                None if self.record().is_in_callback => {}
                None => self.dispose(),
            }
        })
    }

    pub(super) fn dispose(self) {
        self.caster.nested(|| {
            self.edit(|it| (it.is_being_destroyed, it.is_in_callback) = (true, true));
            if self.exists() && self.record().owner != Owner::StandIn {
                self.class().code.as_ref().inspect(|code| code.step(self, Step::Destroy));
            }
            self.remove();
        });
    }

    /// Runs its class's code. Its task, if it has one, is held.
    fn call(self, step: Step) {
        let class = self.class();
        let Some(code) = &class.code else { return };
        self.caster.nested(|| {
            let is_outermost = !self.record().is_in_callback;
            self.edit(|it| it.is_in_callback = true);
            code.step(self, step);
            self.edit(|it| it.is_in_callback = !is_outermost);
            if is_outermost && self.record().is_being_destroyed && self.task().is_none() {
                self.dispose();
            }
        });
    }

    fn tell_reticle(self, change: Reticle) {
        self.edit(|it| it.has_moved = false);
        self.trace(["show", "move", "hide"][change as usize]);
        self.caster.host_for_exits().reticle(self, change);
    }

    fn trace(self, what: &str) {
        if let Some(mut record) = self.caster.trace("targeting") {
            record.text("class", &self.class().name).text("what", what);
            record.text("verdict", self.verdict().name());
            record.text("data", crate::value::Value::Targets(self.data()).display(&|_| None));
        }
    }

    pub(super) fn hash_state(self, out: &mut StateHasher) {
        let record = self.record();
        out.field("targeter", &self.class().name);
        out.field("its owner", record.owner as u8);
        out.field("its stage", record.progress as u8);
        out.field("its controller", record.controller.0);
        out.field("its verdict", record.verdict.name());
        out.field("it has moved", record.has_moved);
        record.settings.hash_state(out);
        hash_data("its target data", &self.data(), out);
    }
}
