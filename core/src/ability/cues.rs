//! The tasks that play a one-shot and wait for a cue. `nodes` joins them to a puppet, as a [`Rig`].

use super::task::Job;
use super::{Activation, Caster, Report, Task};
use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::base::time::{Flicks, Speed};
use crate::runtime::{Instance, Link};

/// Cues that may wait for a caster that gets no update.
pub(super) const MAX_HEARD: usize = 256;

#[derive(Debug, Clone, Copy, Default)]
pub struct OneShot {
    /// A clip or an intent, interned in the catalog.
    pub motion: NameId,
    pub is_intent: bool,
    pub rate: Speed,
    pub fade: Flicks,
    pub fade_back: Flicks,
    pub start: Flicks,
    pub holds: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    Named(NameId),
    Flag(i32),
}

/// How a caster drives its puppet. None of these runs a callback.
pub struct Rig {
    /// Returns the one-shot's id, or 0 if it cannot be played.
    pub play: fn(Instance<'_, Caster>, Link, &OneShot) -> u32,
    pub stop: fn(Instance<'_, Caster>, Link, u32),
    /// The id of the running one-shot or 0, if the puppet exists.
    pub running_shot: fn(Instance<'_, Caster>, Link) -> Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HeardKind {
    Cue { name: NameId, flag: i32 },
    Finished,
    Interrupted,
}

/// What a puppet has done.
#[derive(Debug, Clone, Copy)]
pub struct Heard {
    pub kind: HeardKind,
    /// 0 for the loop.
    pub shot: u32,
}

#[derive(Clone, Copy)]
pub(super) struct PlayJob {
    pub one_shot: OneShot,
    /// 0 before it starts and after it has ended by itself.
    pub shot: u32,
}

#[derive(Clone, Copy)]
pub(super) struct CueJob {
    pub cue: Cue,
    /// The one-shot that must raise it, or 0 for whatever plays.
    pub shot: u32,
    /// A task of its own activation has played that one-shot.
    pub is_own: bool,
    /// How many entries of what the caster has heard are older than this wait.
    pub skips: u32,
}

impl<'w> Activation<'w> {
    /// Succeeds when the one-shot finishes, and fails if it is interrupted.
    pub fn play(self, name: &str, one_shot: OneShot) -> Result<Option<Task<'w>>> {
        self.expect_puppet()?;
        self.create_task(name, Job::Play(PlayJob { one_shot, shot: 0 }))
    }

    /// Fails if the one-shot ends without the cue. That is the one which this activation plays,
    /// now or next; or else the one which is running.
    pub fn wait_cue(self, name: &str, cue: Cue) -> Result<Option<Task<'w>>> {
        self.expect_puppet()?;
        self.create_task(name, Job::Cue(CueJob { cue, shot: 0, is_own: false, skips: 0 }))
    }

    fn expect_puppet(self) -> Result<()> {
        let missing = || Error::argument("its caster has no puppet; give it one first");
        self.caster.puppet_link().map(drop).ok_or_else(missing)
    }
}

impl Task<'_> {
    pub(super) fn start_play(self, job: PlayJob) {
        let puppet = self.caster.state().plain.puppet;
        let shot = puppet.map_or(0, |(link, rig)| (rig.play)(self.caster, link, &job.one_shot));
        if shot == 0 {
            return self.close(Some(Report::Failed));
        }
        self.edit(|it| it.job = Job::Play(PlayJob { shot, ..job }));
        for task in self.activation().tasks().filter(|task| task.is_live()) {
            task.edit(|it| match &mut it.job {
                Job::Cue(job) if !job.is_own => (job.shot, job.is_own) = (shot, true),
                _ => {}
            });
        }
    }

    pub(super) fn stop_play(self, job: PlayJob) {
        let puppet = self.caster.state().plain.puppet;
        if let Some((link, rig)) = puppet.filter(|_| job.shot != 0) {
            (rig.stop)(self.caster, link, job.shot);
        }
    }

    pub(super) fn start_cue(self, job: CueJob) {
        let (caster, puppet) = (self.caster, self.caster.state().plain.puppet);
        let Some(running) = puppet.and_then(|(link, rig)| (rig.running_shot)(caster, link)) else {
            return self.close(Some(Report::Failed));
        };
        let is_playing =
            |task: &Task<'_>| matches!(task.record().job, Job::Play(_)) && task.is_live();
        let own = self.activation().tasks().rfind(is_playing).map(Task::shot);
        // A wait that a cue's handler starts goes on from that cue, though the puppet is further.
        let hearing = caster.pool().common.hearing.get().filter(|it| it.0 == caster.id());
        let (skips, shot) = {
            let heard = &caster.state().heard;
            match hearing.map(|(_, at)| (at + 1, heard[at])) {
                Some((next, Heard { kind: HeardKind::Cue { .. }, shot })) => (next, shot),
                Some((next, _)) => (next, running),
                None => (heard.len(), running),
            }
        };
        let (shot, is_own, skips) = (own.unwrap_or(shot), own.is_some(), skips as u32);
        self.edit(|it| it.job = Job::Cue(CueJob { shot, is_own, skips, ..job }));
    }

    fn shot(self) -> u32 {
        match self.record().job {
            Job::Play(PlayJob { shot, .. }) | Job::Cue(CueJob { shot, .. }) => shot,
            _ => 0,
        }
    }

    fn uses_puppet(self) -> bool {
        matches!(self.record().job, Job::Play(_) | Job::Cue(_))
    }

    fn hear(self, at: usize, Heard { kind, shot }: Heard) {
        match (self.record().job, kind) {
            (Job::Play(job), HeardKind::Finished | HeardKind::Interrupted) if job.shot == shot => {
                // A pose that is held stays.
                self.edit(|it| it.job = Job::Play(PlayJob { shot: 0, ..job }));
                let is_finished = kind == HeardKind::Finished;
                self.close(Some(if is_finished { Report::Succeeded } else { Report::Failed }));
            }
            (Job::Cue(job), HeardKind::Cue { name, flag })
                if at >= job.skips as usize
                    && [0, shot].contains(&job.shot)
                    && [Cue::Named(name), Cue::Flag(flag)].contains(&job.cue) =>
            {
                self.close(Some(Report::Succeeded));
            }
            (Job::Cue(job), HeardKind::Finished | HeardKind::Interrupted) if job.shot == shot => {
                self.close(Some(Report::Failed));
            }
            _ => {}
        }
    }
}

impl Instance<'_, Caster> {
    pub fn puppet_link(self) -> Option<Link> {
        self.state().plain.puppet.map(|(link, _)| link)
    }

    /// Refused while a task uses the present one.
    pub fn attach_puppet(self, puppet: Option<(Link, &'static Rig)>) -> Result {
        if puppet.map(|it| it.0) != self.puppet_link() && self.live_tasks().any(Task::uses_puppet) {
            return Err(Error::argument("a task is using its puppet; end that first"));
        }
        Ok(self.unless_leaving(|| self.state().plain.puppet = puppet))
    }

    /// Only records and wakes, and only if a task may care.
    pub fn hear_puppet(self, heard: Heard) {
        let matters = match heard.kind {
            HeardKind::Cue { .. } if self.state().heard.len() >= MAX_HEARD => {
                let message = format_args!("{self} gets no update, and is missing cues");
                return self.runtime().log.warn("cues missed", 0, message);
            }
            HeardKind::Cue { .. } => {
                self.live_tasks().any(|task| matches!(task.record().job, Job::Cue(_)))
            }
            _ => self.live_tasks().any(|task| task.shot() == heard.shot),
        };
        if matters {
            self.state().heard.push(heard);
            self.wake();
        }
    }

    pub(super) fn deliver_heard(self) {
        let count = self.state().heard.len();
        if count == 0 {
            return;
        }
        let hearing = &self.pool().common.hearing;
        let outer = hearing.get();
        for at in 0..count {
            hearing.set(Some((self.id(), at)));
            let heard = self.state().heard[at];
            self.live_tasks().for_each(|task| task.hear(at, heard));
        }
        hearing.set(outer);
        self.state().heard.drain(..count);
        for task in Task::all(self) {
            task.edit(|it| {
                if let Job::Cue(job) = &mut it.job {
                    job.skips = job.skips.saturating_sub(count as u32);
                }
            });
        }
    }
}
