//! The calls that a host can make on a puppet. None of them runs a callback.

use super::crowd::Intent;
use super::event::{Event, EventKind, Listener, Relay, ShotId, Watcher};
use super::layers::{Loop, Mix, Shot};
use super::track::{Track, at_same_phase};
use super::{Puppet, PuppetState, animset_of};
use crate::animset::{Animset, Motion};
use crate::base::error::{Error, Outcome, Result};
use crate::base::name::NameId;
use crate::base::time::{Flicks, Speed};
use crate::runtime::{Instance, Kind, Link, Part, Pool, User};
use smallvec::SmallVec;
use std::rc::Rc;
use std::sync::Arc;

/// What to play.
#[derive(Debug, Clone, Copy)]
pub enum Play<'a> {
    /// A clip or a blend, which must exist.
    Clip(&'a str),
    /// An intent's path. Any text is accepted, because an unknown intent falls back to a more
    /// general one.
    Intent(&'a str),
}

#[derive(Debug, Clone, Copy)]
pub enum Start {
    At(Flicks),
    Random,
}

impl Default for Start {
    fn default() -> Self {
        Self::At(0)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct LoopOptions {
    pub rate: Speed,
    pub fade: Flicks,
    pub start: Start,
    /// At its end the loop goes back to time 0, and drops the rest of the advance.
    pub restarts: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct OnceOptions {
    pub rate: Speed,
    pub fade: Flicks,
    pub fade_back: Flicks,
    pub start: Flicks,
    /// The one-shot's last pose stays until the one-shot is stopped or replaced.
    pub holds: bool,
}

/// Once this many events are waiting, consecutive interruptions are merged into one event with a
/// count, so that memory stays bounded.
const MAX_WAITING: usize = 64;

pub(super) fn wait(waiting: &mut SmallVec<[Event; 1]>) -> impl FnMut(Event) {
    |event| match &mut waiting[..] {
        [earlier @ .., run]
            if earlier.len() >= MAX_WAITING
                && [run.kind, event.kind] == [EventKind::Interrupted; 2]
                && run.count < i32::MAX as u32 =>
        {
            run.count += 1;
            run.clip = run.clip.filter(|_| run.clip == event.clip);
        }
        _ => waiting.push(event),
    }
}

impl Pool<Puppet> {
    /// Returns `None` if the world is being destroyed.
    pub fn create_puppet(
        &self,
        animset: &Arc<Animset>,
        user: User,
    ) -> Result<Option<Instance<'_, Puppet>>> {
        Ok(self.create(user)?.inspect(|puppet| {
            let mut state = puppet.cold().0.borrow_mut();
            state.blend_values.resize(animset.blends.len(), 0.0);
            state.animset = Some(animset.clone());
            state.random = puppet.first_generator();
            puppet.settled_frame.set(puppet.frame() as u32);
        }))
    }
}

impl PuppetState {
    /// Updates the loop's clips and weights from the present value of its blend.
    fn remix(&mut self) {
        let (animset, playback) = (animset_of(&self.animset), &mut self.playback);
        let Some(looping) = &mut playback.looping else { return };
        let (mix, length) =
            (Mix::of(animset, looping.motion, &self.blend_values), looping.track.length);
        looping.remix(animset, mix, &mut wait(&mut self.waiting));
        if playback.shot.is_none() {
            playback.previous = at_same_phase(playback.previous, length, looping.track.length);
        }
    }

    pub(super) fn set_loop(&mut self, motion: Option<Motion>, options: LoopOptions) {
        let LoopOptions { rate, restarts, fade, start } = options;
        let animset = animset_of(&self.animset);
        match &mut self.playback.looping {
            Some(looping) if Some(looping.motion) == motion => {
                (looping.rate, looping.restarts) = (rate, restarts);
            }
            None if motion.is_none() => {}
            _ => {
                let next = motion.map(|motion| {
                    let clip = Mix::of(animset, motion, &self.blend_values).heaviest;
                    let length = animset.clip(clip).length;
                    let position = match start {
                        Start::At(time) => time.checked_rem(length).unwrap_or(0),
                        Start::Random => self.random.below(length as u64) as Flicks,
                    };
                    let track = Track::new(animset, clip, position, rate);
                    Loop { track, lighter: None, motion, rate, restarts }
                });
                self.playback.set_loop(animset, next, fade, &mut wait(&mut self.waiting));
            }
        }
        self.remix();
    }
}

impl Instance<'_, Puppet> {
    /// Applies the time that the puppet has slept through, makes the edit, and wakes the puppet.
    #[inline]
    pub(super) fn edit(self, edit: impl FnOnce(&mut PuppetState)) -> Outcome {
        self.unless_leaving(|| {
            Puppet::settle(self);

            edit(&mut self.cold().0.borrow_mut());
            self.wake();
        })
    }

    fn look_up(self, play: Play<'_>) -> Result<(Option<Motion>, Option<Intent>)> {
        Puppet::prefetch(self);
        let state = self.cold().0.borrow();
        let animset = animset_of(&state.animset);
        match play {
            Play::Clip(name) => match animset.find(NameId::of(name)) {
                None => Err(Error::argument(format!("its animset has no clip \"{name}\""))),
                found => Ok((found, None)),
            },
            Play::Intent(path) => {
                Ok((animset.resolve(path).motion, Some(self.pool().common.intent(path))))
            }
        }
    }

    /// Asking for the current loop again changes only its rate and `restarts`, and keeps its
    /// position.
    pub fn play_loop(self, play: Play<'_>, options: LoopOptions) -> Result {
        let (motion, intent) = self.look_up(play)?;
        let is_unchanged = {
            let playback = &self.cold().0.borrow().playback;
            let asked = (motion, options.rate, options.restarts, intent.as_ref().map(|it| it.id()));
            let current_intent = playback.loop_intent.as_ref().map(|it| it.id());
            playback
                .looping
                .is_some_and(|it| (Some(it.motion), it.rate, it.restarts, current_intent) == asked)
        };
        if is_unchanged {
            // Hosts ask for the same loop every frame, which must not keep the puppet awake.
            return Ok(self.unless_leaving(|| {}));
        }
        Ok(self.edit(|state| {
            state.set_loop(motion, options);
            state.playback.loop_intent = intent;
        }))
    }

    pub fn clear_loop(self) -> Outcome {
        self.edit(|state| {
            state.set_loop(None, LoopOptions::default());
            state.playback.loop_intent = None;
        })
    }

    /// Returns the one-shot's id, or `None` if the puppet is leaving.
    pub fn play_once(self, play: Play<'_>, options: OnceOptions) -> Result<Option<ShotId>> {
        let (motion, intent) = self.look_up(play)?;
        if let (Play::Clip(name), Some(Motion::Blend(_))) = (play, motion) {
            return Err(Error::argument(format!(
                "\"{name}\" is a blend, and a blend can only loop"
            )));
        }
        let OnceOptions { rate, fade, fade_back, start, holds } = options;
        let mut id = None;
        self.edit(|state| {
            let animset = animset_of(&state.animset);
            let shot = motion.map(|motion| {
                let clip = Mix::of(animset, motion, &state.blend_values).heaviest;
                let track = Track::new(animset, clip, start.min(animset.clip(clip).length), rate);
                Shot { track, id: 0, fade_back, holds, is_over: false }
            });
            if shot.is_some() {
                state.playback.shot_intent = intent;
            }
            id = Some(state.playback.set_shot(animset, shot, fade, &mut wait(&mut state.waiting)));
        });
        Ok(id)
    }

    /// Stops the one-shot with this id, or any one-shot if the id is 0. This also ends a held pose.
    pub fn stop_once(self, id: ShotId) -> Outcome {
        let present = {
            let playback = &self.cold().0.borrow().playback;
            match playback.running_shot() {
                0 => playback.shot.map_or(0, |shot| shot.id),
                running => running,
            }
        };
        if present == 0 || (id != 0 && id != present) {
            return Outcome::Ignored;
        }
        self.edit(|state| {
            state.playback.stop_shot(animset_of(&state.animset), &mut wait(&mut state.waiting))
        })
    }

    pub fn set_speed(self, speed: f64) -> Result {
        let speed = Speed::new(speed, "speed")?;
        Ok(self.edit(|state| state.playback.speed = speed))
    }

    /// The puppet keeps the value whether or not the blend is playing. A blend's first value is 0.
    pub fn set_blend(self, blend: &str, value: f64) -> Result {
        if !value.is_finite() {
            return Err(Error::argument(format!("value is {value}; it must be finite")));
        }
        let at = self.blend_index(blend)?;
        Ok(self.edit(|state| {
            state.blend_values[at] = value;
            state.remix();
        }))
    }

    pub(super) fn blend_index(self, blend: &str) -> Result<usize> {
        match animset_of(&self.cold().0.borrow().animset).find(NameId::of(blend)) {
            Some(Motion::Blend(id)) => Ok(id.0.into()),
            _ => Err(Error::argument(format!("its animset has no blend \"{blend}\""))),
        }
    }

    /// The listener gets each event once, after the advance that raised the event.
    pub fn set_listener(self, listener: Option<Rc<Listener>>) -> Outcome {
        self.unless_leaving(|| {
            drop(std::mem::replace(&mut self.cold().0.borrow_mut().listener, listener))
        })
    }

    /// Passes each event to an instance of another part, before the host's listener gets the event.
    pub fn watch(self, kind: Kind, link: Link, relay: Relay) {
        self.unwatch(kind, link);
        self.cold().0.borrow_mut().watchers.push(Watcher { kind, link, relay });
    }

    pub fn unwatch(self, kind: Kind, link: Link) {
        self.cold().0.borrow_mut().watchers.retain(|it| (it.kind, it.link) != (kind, link));
    }
}
