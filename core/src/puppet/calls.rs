//! The calls that a host can make on a puppet. None of them runs a callback.

use super::crowd::Intent;
use super::event::{Listener, Relay, ShotId, Watcher};
use super::layers::Shot;
use super::looping::Blends;
use super::options::{LoopOptions, OnceOptions, Play, Rate};
use super::overlay::Edit;
use super::playback::Playback;
use super::track::Track;
use super::{Puppet, PuppetState, animset_of};
use crate::animset::{Animset, BlendId, Direction, Motion, OverlayId, Point};
use crate::base::error::{Error, Outcome, Result};
use crate::base::name::NameId;
use crate::base::time::{Flicks, Speed};
use crate::runtime::{Instance, Kind, Link, Part, Pool, User};
use std::rc::Rc;
use std::sync::Arc;

impl Pool<Puppet> {
    /// Returns `None` if the world is being destroyed.
    pub fn create_puppet(
        &self,
        animset: &Arc<Animset>,
        user: User,
    ) -> Result<Option<Instance<'_, Puppet>>> {
        Ok(self.create(user)?.inspect(|puppet| {
            let mut state = puppet.cold().0.borrow_mut();
            state.blend_values.resize(animset.blend_value_count(), 0.0);
            state.animset = Some(animset.clone());
            state.random = puppet.first_generator();
            puppet.settled_frame.set(puppet.frame() as u32);
        }))
    }
}

impl Playback {
    /// Returns the one-shot that is running, or whose last pose is shown, or 0.
    fn present_shot(&self) -> ShotId {
        match self.running_shot() {
            0 => self.shot.map_or(0, |shot| shot.id),
            running => running,
        }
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

    pub fn overlay_id(self, name: &str) -> Result<OverlayId> {
        self.animset().overlay_named(name)
    }

    /// The empty name stands for the body, and gives `None`.
    #[inline]
    pub fn overlay_or_body(self, name: &str) -> Result<Option<OverlayId>> {
        if name.is_empty() { Ok(None) } else { self.overlay_id(name).map(Some) }
    }

    /// Asking for the current loop again changes only its rate, `restarts` and `sync`, and keeps
    /// its position.
    pub fn play_loop(self, play: Play<'_>, options: LoopOptions<'_>) -> Result {
        let (motion, intent) = self.look_up(play)?;
        let overlay = self.overlay_or_body(options.overlay)?;
        let id = |intent: &Option<Intent>| intent.as_ref().map(|it| it.id());
        let is_unchanged = self.cold().0.borrow().playback(overlay).is_some_and(|playback| {
            playback.has_loop(motion, &options) && id(&playback.loop_intent) == id(&intent)
        });
        if is_unchanged {
            // Hosts ask for the same loop every frame, which must not keep the puppet awake.
            return Ok(self.unless_leaving(|| {}));
        }
        Ok(self.edit(|state| {
            let Edit { playback, blends, random, mut out } = state.edit(overlay);
            playback.set_loop(blends, motion, (&options, random), &mut out);
            playback.loop_intent = intent;
        }))
    }

    /// Leaves the body with no loop.
    pub fn clear_loop(self) -> Outcome {
        self.clear_loop_of(None, 0)
    }

    /// Leaves an overlay with no loop. The loop fades out, unless a one-shot covers it.
    pub fn clear_loop_of(self, overlay: Option<OverlayId>, fade: Flicks) -> Outcome {
        self.edit(|state| {
            let Edit { playback, blends, mut out, .. } = state.edit(overlay);
            playback.clear_loop(blends.animset, fade, &mut out);
            playback.loop_intent = None;
        })
    }

    /// Makes the next advance clear an overlay's loop, unless a loop is asked for before then. So a
    /// loop that one task gives up and the next task asks for is not restarted.
    pub fn release_loop(self, overlay: OverlayId, fade: Flicks) -> Outcome {
        self.edit(|state| {
            let playback = &mut state.overlay_mut(overlay).playback;
            playback.details.get_or_insert_default().release_fade = Some(fade);
        })
    }

    /// Returns the one-shot's id, or `None` if the puppet is leaving.
    pub fn play_once(self, play: Play<'_>, options: OnceOptions<'_>) -> Result<Option<ShotId>> {
        let (motion, intent) = self.look_up(play)?;
        if let (Play::Clip(name), Some(Motion::Blend(_))) = (play, motion) {
            return Err(Error::argument(format!(
                "\"{name}\" is a blend, and a blend can only loop"
            )));
        }
        let OnceOptions { rate, fade, fade_back, start, holds, overlay } = options;
        let overlay = self.overlay_or_body(overlay)?;
        let mut started = None;
        self.edit(|state| {
            let id = *started.insert(state.last_shot.checked_add(1).unwrap_or(1));
            state.last_shot = id;
            let Edit { playback, blends, mut out, .. } = state.edit(overlay);
            let shot = motion.map(|motion| {
                let (clip, direction) =
                    (blends.mix(motion).heaviest(), Direction::of(rate.is_backward));
                let mut track = Track::new(blends.animset, clip, direction, rate.speed);
                if start > 0 {
                    track.seek(direction.position_at(start.min(track.length), track.length));
                }
                playback.shot_intent = intent;
                Shot { track, id, fade_back, holds, is_over: false }
            });
            playback.set_shot(blends.animset, (id, shot), fade, &mut out);
        });
        Ok(started)
    }

    /// Changes the options of a running one-shot, which goes on from where it is.
    pub fn retune_once(self, id: ShotId, rate: Rate, fade_back: Flicks, holds: bool) -> Outcome {
        let found = self.cold().0.borrow().playbacks().find_map(|(overlay, playback)| {
            Some((overlay, playback.shot.filter(|shot| shot.id == id && !shot.is_over)?))
        });
        let Some((overlay, before)) = found else { return Outcome::Ignored };
        let turns = rate.turns(before.track.direction == Direction::Backward);
        if !turns
            && (before.track.rate, before.fade_back, before.holds) == (rate.speed, fade_back, holds)
        {
            return self.unless_leaving(|| {});
        }
        self.edit(|state| {
            let Edit { playback, blends, mut out, .. } = state.edit(overlay);
            let Some(shot) = &mut playback.shot else { return };
            (shot.track.rate, shot.fade_back, shot.holds) = (rate.speed, fade_back, holds);
            if turns {
                let track = &mut shot.track;
                track.turn_round(blends.animset, &[], id, &mut out);
                playback.previous =
                    if track.is_fresh { track.position } else { track.length - playback.previous };
            }
        })
    }

    /// Stops the one-shot with this id, or every one-shot if the id is 0. This also ends a held
    /// pose.
    pub fn stop_once(self, id: ShotId) -> Outcome {
        let is_meant = |playback: &Playback| {
            let present = playback.present_shot();
            present != 0 && (id == 0 || id == present)
        };
        if !self.cold().0.borrow().playbacks().any(|(_, playback)| is_meant(playback)) {
            return Outcome::Ignored;
        }
        self.edit(|state| {
            for overlay in state.playback_ids() {
                let Edit { playback, blends, mut out, .. } = state.edit(overlay);
                if is_meant(playback) {
                    playback.stop_shot(blends.animset, &mut out);
                }
            }
        })
    }

    pub fn set_speed(self, speed: f64) -> Result {
        let speed = Speed::new(speed, "speed")?;
        Ok(self.edit(|state| state.speed = speed))
    }

    /// Sets the host's factor on an overlay's weight, which is 1 at first.
    pub fn set_overlay_weight(self, overlay: &str, weight: f64) -> Result {
        if !(0.0..=1.0).contains(&weight) {
            return Err(Error::argument(format!("weight is {weight}; it must be from 0 to 1")));
        }
        if self.overlay_weight(overlay)? == weight {
            return Ok(self.unless_leaving(|| {}));
        }
        let overlay = self.overlay_id(overlay)?;
        Ok(self.edit(|state| state.overlay_mut(overlay).weight = weight))
    }

    /// The puppet keeps the value whether or not the blend is playing. A blend's first value is 0.
    pub fn set_blend(self, blend: &str, value: f64) -> Result {
        self.set_blend_values(blend, &[("value", value)])
    }

    pub fn set_blend_2d(self, blend: &str, [x, y]: Point) -> Result {
        self.set_blend_values(blend, &[("x", x), ("y", y)])
    }

    fn set_blend_values(self, blend: &str, values: &[(&str, f64)]) -> Result {
        if let Some((name, value)) = values.iter().find(|it| !it.1.is_finite()) {
            return Err(Error::argument(format!("{name} is {value}; it must be finite")));
        }
        let (id, before) = self.find_blend(blend, values.len())?;
        if values.iter().zip(before).all(|(it, before)| it.1 == before) {
            // Hosts set the same value every frame, which must not restart its smoothing.
            return Ok(self.unless_leaving(|| {}));
        }
        Ok(self.edit(|state| {
            let range = animset_of(&state.animset).blend(id).value_range();
            state.blend_values[range].iter_mut().zip(values).for_each(|(kept, it)| *kept = it.1);
            for overlay in state.playback_ids() {
                let Edit { playback, blends, mut out, .. } = state.edit(overlay);
                playback.follow_blend(blends, (id, before), &mut out);
            }
        }))
    }

    /// Returns a blend with this number of axes, and the value that the host has given the blend.
    pub(super) fn find_blend(self, blend: &str, axes: usize) -> Result<(BlendId, Point)> {
        let state = self.cold().0.borrow();
        let animset = animset_of(&state.animset);
        let Some(Motion::Blend(id)) = animset.find(NameId::of(blend)) else {
            return Err(Error::argument(format!("its animset has no blend \"{blend}\"")));
        };
        if animset.blend(id).value_range().len() != axes {
            let has = if axes == 1 {
                "is a 2D blend, with two values"
            } else {
                "is a 1D blend, with one value"
            };
            return Err(Error::argument(format!("\"{blend}\" {has}")));
        }
        Ok((id, Blends { animset, values: &state.blend_values }.value(id)))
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
