//! The simple tasks (time, events, input, overlaps, spawning), and the calls that feed them.

use super::activation::any_done;
use super::state::{Job, TaskPhase};
use super::target::vector::check_point;
use super::{Activation, Caster, Confirmation, Hit, Report, Role, Task};
use crate::base::error::{Error, ErrorKind, Outcome, Result};
use crate::base::name::NameId;
use crate::base::time::Flicks;
use crate::runtime::Instance;
use crate::task::Event;
use crate::value::{Object, Target, TargetData, TargetKind};

/// How many events may wait for the next tick of a caster's host tasks.
pub(super) const MAX_EVENTS: usize = 64;

/// Each method returns `None` if the activation is over. `name` is the instance name, or empty.
impl<'w> Activation<'w> {
    /// Succeeds in the first update by which that much time has passed.
    pub fn wait(self, name: &str, length: Flicks) -> Result<Option<Task<'w>>> {
        self.create_task(name, Job::WaitFor(length))
    }

    /// Succeeds when the caster is sent this tag, or a tag below it.
    pub fn wait_event(self, name: &str, tag: &str) -> Result<Option<Task<'w>>> {
        self.create_task(name, Job::Event(self.caster.catalog().intern_tag(tag)?))
    }

    /// Succeeds on the confirm input, and is cancelled by the cancel input.
    pub fn wait_input(self, name: &str) -> Result<Option<Task<'w>>> {
        self.create_task(name, Job::Input)
    }

    /// Succeeds with the hit that the host reports next.
    pub fn wait_overlap(self, name: &str) -> Result<Option<Task<'w>>> {
        self.create_task(name, Job::Overlap)
    }

    /// Has [`Body::tick`](super::Body::tick) run in each update until the activation ends, also after
    /// a restore or a load. A second call changes nothing.
    pub fn tick_every_update(self) -> Result<()> {
        if !self.tasks().any(|task| matches!(task.record().job, Job::Tick)) {
            self.create_task("", Job::Tick)?.map(Task::start).transpose()?;
        }
        Ok(())
    }

    /// On the authority, asks the host to begin a spawn. Starting the task finishes the spawn.
    pub fn spawn(self, name: &str, class: &str, at: &TargetData) -> Result<Option<Task<'w>>> {
        let job = |object| Job::Spawn { object, is_finished: false };
        let Some(task) = self.create_task(name, job(Object::NONE))? else { return Ok(None) };
        task.store(at.clone());
        if self.caster.role().has_authority() {
            let catalog = self.caster.catalog();
            task.hold(|| {
                let class = catalog.text(catalog.intern(class));
                let object = self.caster.host().begin_spawn(task, &class, at);
                task.edit(|it| it.job = job(object));
                // The hook has started the task before the task had an object to finish.
                if task.record().phase == TaskPhase::Running {
                    task.close(Some(Report::Failed));
                }
            });
        }
        Ok(Some(task))
    }
}

impl Task<'_> {
    /// Returns the object that a spawn has begun, or no object.
    pub fn spawned(self) -> Object {
        if let Job::Spawn { object, .. } = self.record().job { object } else { Object::NONE }
    }

    pub(super) fn finish_spawn(self, object: Object) {
        self.edit(|it| it.job = Job::Spawn { object, is_finished: true });
        let at = self.data();
        self.store(TargetData::EMPTY);
        if object == Object::NONE || !self.caster.host().finish_spawn(self, object, true) {
            return self.close(Some(Report::Failed));
        }
        let lists = &self.caster.runtime().lists;
        let origin = at.first().map_or(self.caster.position(), Target::point);
        let kind = TargetKind::Objects(lists.objects.collect([object]));
        self.store(lists.targets.collect([Target { origin, kind }]));
        self.close(Some(Report::Succeeded));
    }

    fn hears_input(self) -> bool {
        match self.record().job {
            Job::Input => true,
            Job::Target(job) => job.mode == Confirmation::Player,
            _ => false,
        }
    }
}

impl<'w> Instance<'w, Caster> {
    /// Gives the confirm input to each task that waits for input now, oldest first.
    pub fn confirm(self) -> Outcome {
        self.give_input(Task::confirm)
    }

    /// Gives the cancel input to each task that waits for input now, oldest first.
    pub fn cancel(self) -> Outcome {
        self.give_input(Task::cancel)
    }

    fn give_input(self, give: fn(Task<'w>) -> Outcome) -> Outcome {
        if self.role() == Role::Observer {
            return Outcome::Ignored;
        }
        self.run(|| any_done(self.live_tasks().filter(|task| task.hears_input()).map(give)))
    }

    /// Reports that something has touched the owner. The call is ignored if no task waits for that.
    pub fn report_overlap(self, hit: Hit) -> Result {
        let Hit { object, point, normal } = hit;
        check_point(point, "point")?;
        check_point(normal, "normal")?;
        let hit =
            Target { origin: self.position(), kind: TargetKind::Hit { object, point, normal } };
        let waiting = self.live_tasks().filter(|task| matches!(task.record().job, Job::Overlap));
        Ok(self.run(|| {
            any_done(waiting.map(|task| {
                task.store(self.runtime().lists.targets.collect([hit.clone()]));
                task.close(Some(Report::Succeeded));
                Outcome::Done
            }))
        }))
    }

    /// Waiting tasks and bodies receive the event now. Host tasks see it in their next tick.
    pub fn send(self, event: &Event) -> Result {
        if self.is_leaving() {
            return Ok(Outcome::Ignored);
        }
        self.expect_depth()?;
        if self.live_tasks().any(Task::reads_events) {
            if self.state().events.len() == MAX_EVENTS {
                let message = format!("{MAX_EVENTS} events wait for its next update already");
                return Err(Error::new(ErrorKind::Full, message));
            }
            self.state().events.push(event.clone());
            self.wake();
        }
        let hears = |tag: NameId| event.tag.matches(tag);
        let (tasks, activations) = (self.live_tasks(), self.activations());
        self.run(|| {
            for task in tasks.filter(|it| matches!(it.record().job, Job::Event(tag) if hears(tag)))
            {
                task.hold(|| {
                    task.close(None);
                    task.report(Report::Succeeded, &TargetData::EMPTY, Some(event));
                });
            }
            for activation in activations.filter(|it| it.is_under_way()) {
                activation.hold(|| activation.code().body.event(activation, event));
            }
        });
        Ok(Outcome::Done)
    }
}
