//! The task that waits for target data: its start, its aim in each update, its confirm, its end.

use super::{ClassId, Owner, Progress, Settings, Shape, Step, Targeter, TargeterClass, Verdict};
use crate::ability::net::Kind as MessageKind;
use crate::ability::task::Job;
use crate::ability::{Activation, Report, Reticle, Role, Task};
use crate::base::error::{Error, Outcome, Result};
use crate::base::name::NameId;
use crate::runtime::Key;
use crate::value::{Object, TargetData};
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confirmation {
    /// At once. If the targeter refuses, the task is cancelled.
    Instant,
    /// On the caster's confirm input.
    Player,
    /// When the targeter or the ability says so.
    Custom,
    /// The same, many times.
    CustomMulti,
}

#[derive(Clone, Copy)]
pub(in crate::ability) struct AimJob {
    pub mode: Confirmation,
    pub targeter: Key,
}

impl TargeterClass {
    fn is_needed_by(&self, role: Role) -> bool {
        role.is_local() || self.is_replicated || self.produces_on_authority
    }

    /// An observer always takes the authority's data.
    fn is_produced_by(&self, role: Role) -> bool {
        role.is_local() || (self.produces_on_authority && role == Role::Authority)
    }
}

impl<'w> Activation<'w> {
    /// Among its ability's own, and then the world's.
    pub fn find_class(self, name: NameId) -> Option<ClassId> {
        let (catalog, ability) = (self.caster.catalog(), self.ability());
        let own = ability.targeters.iter().find(|&&id| catalog.class(id).name.id() == name);
        own.copied().or_else(|| catalog.find_class(name))
    }

    /// Makes a targeter that the task owns, if this side needs one: see [`Task::targeter`]. Set
    /// its properties, and then activate the task.
    pub fn wait_target(
        self,
        name: &str,
        class: ClassId,
        mode: Confirmation,
    ) -> Result<Option<Task<'w>>> {
        let is_needed = self.caster.catalog().class(class).is_needed_by(self.caster.role());
        let owner = if is_needed { Owner::Task } else { Owner::StandIn };
        let Some(task) = self.create_aim(name, mode)? else { return Ok(None) };
        let targeter = Targeter::make(self.caster, class, owner).inspect_err(|_| task.remove())?;
        task.wire(targeter, mode);
        if is_needed {
            task.hold(|| targeter.call(Step::Create));
        }
        Ok(Some(task))
    }

    /// With a targeter that stays the caller's. With none, the task ends when it is activated. If
    /// this side does not need it, [`Task::targeter`] is `None`, and the caller may destroy it.
    pub fn wait_target_with(
        self,
        name: &str,
        lent: Option<Targeter<'w>>,
        mode: Confirmation,
    ) -> Result<Option<Task<'w>>> {
        let lent = lent.filter(|it| it.exists() && !it.record().is_being_destroyed);
        if lent.is_some_and(|it| it.caster.key() != self.caster.key()) {
            return Err(Error::argument("this targeter belongs to another caster"));
        }
        if self.is_running() && lent.and_then(Targeter::task).is_some() {
            return Err(Error::argument("this targeter serves another task; end that first"));
        }
        let Some(task) = self.create_aim(name, mode)? else { return Ok(None) };
        match lent {
            Some(lent) if lent.class().is_needed_by(self.caster.role()) => task.wire(lent, mode),
            Some(lent) => {
                let stand_in = Targeter::make(self.caster, lent.record().class, Owner::StandIn)
                    .inspect_err(|_| task.remove())?;
                let settings = lent.settings();
                stand_in.edit(|it| it.settings = settings);
                task.wire(stand_in, mode);
            }
            None => {}
        }
        Ok(Some(task))
    }

    fn create_aim(self, name: &str, mode: Confirmation) -> Result<Option<Task<'w>>> {
        let task =
            self.create_task(name, Job::Target(AimJob { mode, targeter: Key::default() }))?;
        self.edit(|it| it.has_aimed |= task.is_some());
        Ok(task)
    }

    pub fn is_aiming(self) -> bool {
        self.tasks().any(Task::is_aiming)
    }
}

impl<'w> Task<'w> {
    pub(super) fn wire(self, targeter: Targeter<'_>, mode: Confirmation) {
        self.edit(|it| it.job = Job::Target(AimJob { mode, targeter: targeter.key() }));
        targeter.edit(|it| it.task = self.key());
    }

    /// Its targeter, or what stands in for it.
    pub(super) fn wired(self) -> Option<Targeter<'w>> {
        let Job::Target(job) = self.record().job else { return None };
        Some(Targeter::at(self.caster, job.targeter)).filter(|it| it.record().task == self.key())
    }

    /// `None` on a side that needs no targeter.
    pub fn targeter(self) -> Option<Targeter<'w>> {
        self.wired().filter(|it| it.record().owner != Owner::StandIn)
    }

    /// Also on a side that needs no targeter.
    pub fn targeter_class(self) -> Option<Rc<TargeterClass>> {
        self.wired().map(Targeter::class)
    }

    fn expect_wired(self) -> Result<Targeter<'w>> {
        self.wired().ok_or_else(|| Error::argument("this task does not wait for a target"))
    }

    /// Its targeter's. A side with no targeter has them too, to check a client's data by.
    pub fn settings(self) -> Result<Settings> {
        Ok(self.expect_wired()?.settings())
    }

    pub fn set_settings(self, settings: Settings) -> Result {
        if self.is_open() {
            self.expect_wired()?.set_settings(settings)
        } else {
            Ok(Outcome::Ignored)
        }
    }

    /// Its targeter is among the caster's active ones.
    pub fn is_aiming(self) -> bool {
        self.targeter().is_some_and(|it| it.record().progress >= Progress::Started)
            && self.is_live()
    }

    /// It has work in the next update.
    pub(in crate::ability) fn follows_aim(self) -> bool {
        self.is_aiming()
            && self.targeter().is_some_and(|targeter| {
                let class = targeter.class();
                class.shape != Shape::Custom || class.code.is_some() || targeter.record().has_moved
            })
    }

    pub(in crate::ability) fn takes_confirms(self) -> bool {
        let role = self.caster.role();
        match self.record().job {
            Job::Input => role != Role::Observer,
            _ => self.targeter().is_some_and(|it| it.class().is_produced_by(role)),
        }
    }

    /// Any callback may end the task, so each step looks first.
    pub(in crate::ability) fn start_aim(self, job: AimJob) {
        self.number_question();
        if self.wired().is_none() {
            return self.close(None);
        }
        let Some(targeter) = self.targeter() else { return };
        let controller = self.caster.controller();
        targeter.edit(|it| (it.controller, it.progress) = (controller, Progress::Initialised));
        targeter.call(Step::Initialise);
        if !self.is_live() {
            return;
        }
        targeter.edit(|it| it.progress = Progress::Started);
        targeter.call(Step::Start);
        if job.mode == Confirmation::Instant && self.takes_confirms() {
            if !self.confirm_aim(job) {
                self.cancel_now();
            }
            return;
        }
        self.aim(targeter);
        if self.is_live() {
            targeter.edit(|it| it.progress = Progress::Shown);
            targeter.tell_reticle(Reticle::Show);
        }
    }

    fn aim(self, targeter: Targeter<'_>) {
        self.caster.host().locate(self);
        if self.is_live()
            && let Some((data, verdict)) = self.aim_by_shape(targeter)
        {
            targeter.put(data, verdict);
        }
        if self.is_live() {
            targeter.call(Step::Aim);
        }
    }

    pub(in crate::ability) fn refresh_aim(self) {
        let Some(targeter) = self.targeter() else { return };
        self.aim(targeter);
        if self.is_live() && targeter.is_shown() && targeter.record().has_moved {
            targeter.tell_reticle(Reticle::Move);
        }
    }

    /// Aims afresh, so that the data is as of now. Returns whether the targeter has agreed.
    pub(in crate::ability) fn confirm_aim(self, job: AimJob) -> bool {
        let Some(targeter) = self.targeter() else { return false };
        self.refresh_aim();
        if !self.is_live() {
            return false;
        }
        let is_agreed = targeter.verdict().can_confirm()
            && targeter.class().code.as_ref().is_none_or(|code| code.can_confirm(targeter));
        let data = if is_agreed { self.sift(targeter) } else { TargetData::EMPTY };
        if !self.is_live() {
            return false;
        }
        targeter.trace(if data.is_empty() { "refuse" } else { "confirm" });
        if !data.is_empty() {
            self.deliver_data(job, &data, targeter.verdict());
        }
        !data.is_empty()
    }

    /// Commits, tells the other sides, and reports.
    pub(in crate::ability) fn deliver_data(self, job: AimJob, data: &TargetData, verdict: Verdict) {
        self.edit(|it| it.verdict = verdict);
        if !self.activation().take_data(data) || !self.is_live() {
            return;
        }
        let is_confirm_enough = self.caster.role() == Role::Client
            && self.wired().is_some_and(|it| it.class().produces_on_authority);
        match is_confirm_enough {
            true => self.answer(MessageKind::Confirm, &TargetData::EMPTY),
            false => self.answer(MessageKind::Data, data),
        }
        if job.mode != Confirmation::CustomMulti && self.is_live() {
            self.store(data.clone());
            self.close(Some(Report::Succeeded));
        } else if self.is_live() {
            self.report(Report::Succeeded, data, None);
        }
    }

    /// Leaves nothing of this task in a lent targeter, and destroys any other.
    pub(in crate::ability) fn release_targeter(self, _: AimJob) {
        let Some(targeter) = self.wired() else { return };
        let progress = targeter.record().progress;
        if progress == Progress::Shown {
            targeter.edit(|it| it.progress = Progress::Started);
            targeter.tell_reticle(Reticle::Hide);
        }
        if progress >= Progress::Initialised {
            targeter.call(Step::Stop);
        }
        targeter.store(TargetData::EMPTY);
        targeter.edit(|it| {
            (it.task, it.controller, it.progress) = (Key::default(), Object::NONE, Progress::Idle);
            (it.verdict, it.has_moved) = (Verdict::NoTarget, false);
            it.is_being_destroyed |= it.owner != Owner::Host;
        });
        if targeter.record().is_being_destroyed && !targeter.record().is_in_callback {
            targeter.dispose();
        }
    }
}
