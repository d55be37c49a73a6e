//! Tells the host of the targeters, tasks and activations that a caster has adopted.

use super::super::cues::{CueJob, PlayJob};
use super::super::task::Job;
use super::super::{Activation, Caster, Report as TaskReport, Targeter, Task};
use super::*;
use crate::runtime::Instance;
use crate::serialize::Report;

impl Instance<'_, Caster> {
    /// `will_end` says whether its puppet has yet to tell the end of a one-shot.
    pub fn run_after_load(
        self,
        after_load: &AfterLoad<'_>,
        will_end: &dyn Fn(u32) -> bool,
        report: &mut Report,
    ) {
        after_load.targeters.iter().for_each(|&key| Targeter::at(self, key).run_after_load());
        for activation in
            after_load.activations.iter().flatten().map(|&key| Activation::at(self, key))
        {
            activation.hold(|| {
                activation.edit(|it| it.holds -= 1);
                // It may give its tasks their listeners before any of them reports.
                activation.ability().body.restored(activation);
                for (key, saved) in after_load.tasks.iter().zip(&after_load.saved_state.tasks) {
                    let task = key.map(|key| Task::at(self, key));
                    if let Some(task) = task.filter(|it| it.record().activation == activation.key())
                    {
                        task.hold(|| task.run_after_load(saved, will_end, report));
                    }
                }
            });
        }
    }
}

impl Activation<'_> {
    /// For a restored body that has no way to hear its tasks, and so may never end.
    pub fn warn_of_unheard_tasks(self) {
        if self.tasks().next().is_some() {
            let name = &self.ability().name;
            let text = format_args!(
                "{}: nothing hears the tasks of \"{name}\" after the load, since listeners are not \
                 saved; give the ability on_task or on_restored",
                self.caster
            );
            self.caster.runtime().log.warn("unheard tasks", name.id().0, text);
        }
    }
}

impl Task<'_> {
    fn run_after_load(
        self,
        saved: &SavedTask,
        will_end: &dyn Fn(u32) -> bool,
        report: &mut Report,
    ) {
        self.edit(|it| it.holds -= 1);
        if !saved.is_running || !self.is_live() {
            return;
        }
        match (self.record().job, &saved.job) {
            (Job::CasterHost(job), SavedJob::CasterHost(host)) => {
                let mut is_restored = false;
                self.call_node(0, |invocation| {
                    is_restored = host.data.migrate(invocation);
                    if is_restored {
                        self.edit_host(|job| job.is_entered = true);
                        let status =
                            if job.told.is_finished() { job.told } else { Status::Running };
                        invocation.node.code.restored(invocation, status);
                    }
                    Status::Running
                });
                if !is_restored && self.is_live() {
                    report.dropped(
                        "task",
                        host.node.as_str(),
                        "cannot read its data, and starts anew",
                    );
                    self.enter_host(job);
                }
            }
            (Job::Play(PlayJob { shot, .. }) | Job::Cue(CueJob { shot, .. }), _) if shot != 0 => {
                let is_end =
                    |it: &Heard| it.shot == shot && !matches!(it.kind, HeardKind::Cue { .. });
                let has_ended = self.caster.state().heard.iter().any(is_end);
                if !has_ended && !will_end(shot) {
                    report.dropped(
                        "task",
                        saved.name.as_str(),
                        "fails, as its puppet does not play its one-shot",
                    );
                    self.close(Some(TaskReport::Failed));
                }
            }
            _ => {}
        }
    }
}
