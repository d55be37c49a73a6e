//! The rules of playback: which layer is current, how one clip replaces another, and how time moves
//! them. The current clip is the one-shot if there is one, and otherwise the loop.

use super::crowd::Intent;
use super::event::{Event, EventKind, ShotId};
use super::fade::{Fade, Fading};
use super::layers::{Loop, Shot};
use super::state::HashContext;
use super::track::{Track, at_same_phase};
use crate::animset::{Animset, ClipId};
use crate::base::time::{Flicks, Fraction, NEVER, Speed};
use crate::runtime::State;

#[derive(Debug, Clone, Default, State)]
#[state(in_place, context = HashContext<'_>)]
#[repr(C)] // The fade's list of outgoing clips is seldom used, so it comes last.
pub(super) struct Playback {
    pub speed: Speed,
    pub fraction: Fraction,
    pub last_shot: ShotId,
    /// The current clip has been through an advance, so the player has seen it.
    pub is_shown: bool,
    pub last_shot_finished: bool,
    /// The latest one-shot has no clip, and finishes in the next advance.
    pub has_empty_shot: bool,
    #[state(name = "one-shot")]
    pub shot: Option<Shot>,
    #[state(name = "loop")]
    pub looping: Option<Loop>,
    /// The position of the current clip before the last advance.
    #[state(time, name = "previous time")]
    pub previous: Flicks,
    /// The intent of the loop. It is kept even if it resolves to no clip, because another animset
    /// may have one.
    pub loop_intent: Option<Intent>,
    /// The intent of the latest one-shot that had a clip.
    #[state(hash = self.shot.and(self.shot_intent.as_ref()))]
    pub shot_intent: Option<Intent>,
    pub fade: Fade,
}

impl Playback {
    #[inline]
    pub fn current_track(&self) -> Option<&Track> {
        match &self.shot {
            Some(shot) => Some(&shot.track),
            None => self.looping.as_ref().map(|it| &it.track),
        }
    }

    #[inline]
    pub fn current_track_mut(&mut self) -> Option<&mut Track> {
        match &mut self.shot {
            Some(shot) => Some(&mut shot.track),
            None => self.looping.as_mut().map(|it| &mut it.track),
        }
    }

    /// Returns the second clip and its weight, if a blend is current.
    #[inline]
    pub fn lighter(&self) -> Option<(ClipId, f64)> {
        self.looping.as_ref().filter(|_| self.shot.is_none())?.lighter
    }

    /// Returns the id of the one-shot that has not ended yet, or 0.
    pub fn running_shot(&self) -> ShotId {
        let runs = self.has_empty_shot || self.shot.is_some_and(|shot| !shot.is_over);
        if runs { self.last_shot } else { 0 }
    }

    pub fn close_windows(&mut self, animset: &Animset, out: &mut impl FnMut(Event)) {
        let shot = self.shot.map_or(0, |shot| shot.id);
        if let Some(track) = self.current_track_mut() {
            track.close_windows(animset, shot, out);
        }
    }

    /// Starts to fade out the current clip, unless that was never shown. `moves_on` is false for a
    /// loop that a one-shot covers, whose time stands still.
    fn begin_fade_out(&mut self, animset: &Animset, moves_on: bool, out: &mut impl FnMut(Event)) {
        self.close_windows(animset, out);
        let is_shown = std::mem::take(&mut self.is_shown);
        let Some(&Track { clip, position, length, rate, .. }) =
            self.current_track().filter(|_| is_shown)
        else {
            return;
        };
        let rate = if moves_on { rate } else { Speed::ZERO };
        let lighter = self.lighter().map(|(clip, weight)| {
            let in_step = |value| at_same_phase(value, length, animset.clip(clip).length);
            Fading {
                clip,
                wraps: true,
                position: in_step(position),
                rate: Speed(in_step(rate.0)),
                weight,
            }
        });
        let weight = 1.0 - lighter.map_or(0.0, |it| it.weight);
        let heaviest = Fading { clip, wraps: self.shot.is_none(), position, rate, weight };
        self.fade.fold(animset, std::iter::once(heaviest).chain(lighter));
    }

    /// Starts to fade in the current clip. If there is none, the last pose is frozen.
    fn begin_fade_in(&mut self, fade: Flicks) {
        self.fade.length = fade;
        match self.current_track() {
            Some(track) => self.previous = track.position,
            None => self.fade.retain(|it| {
                it.rate = Speed::ZERO;
                true
            }),
        }
    }

    pub fn set_loop(
        &mut self,
        animset: &Animset,
        next: Option<Loop>,
        fade: Flicks,
        out: &mut impl FnMut(Event),
    ) {
        let is_uncovered = match self.shot {
            Some(shot) => shot.is_over && !shot.holds && next.is_some(),
            None => true,
        };
        if is_uncovered {
            self.begin_fade_out(animset, true, out);
            self.shot = None;
        }
        self.looping = next;
        if is_uncovered {
            self.begin_fade_in(fade);
        }
    }

    /// Starts a one-shot, and returns its id. `next` is `None` for a one-shot with no clip.
    pub fn set_shot(
        &mut self,
        animset: &Animset,
        next: Option<Shot>,
        fade: Flicks,
        out: &mut impl FnMut(Event),
    ) -> ShotId {
        let id = self.last_shot.checked_add(1).unwrap_or(1);
        if let Some(next) = next {
            self.begin_fade_out(animset, self.shot.is_some(), out);
            self.report_interruption(out);
            self.shot = Some(Shot { id, ..next });
            self.begin_fade_in(fade);
        } else if self.running_shot() != 0 {
            self.stop_shot(animset, out);
        }
        (self.last_shot, self.last_shot_finished) = (id, false);
        self.has_empty_shot = next.is_none();
        id
    }

    /// Ends a one-shot early, or releases the last pose of a finished one-shot.
    pub fn stop_shot(&mut self, animset: &Animset, out: &mut impl FnMut(Event)) {
        if self.has_empty_shot {
            self.report_interruption(out);
        } else if let Some(shot) = self.shot {
            self.begin_fade_out(animset, true, out);
            self.report_interruption(out);
            self.shot = None;
            self.begin_fade_in(shot.fade_back);
        }
    }

    fn report_interruption(&mut self, out: &mut impl FnMut(Event)) {
        let id = self.running_shot();
        if id != 0 {
            let clip = self.shot.filter(|shot| shot.id == id).map(|shot| shot.track.clip);
            out(Event::new(EventKind::Interrupted, clip, id));
        }
        self.has_empty_shot = false;
    }

    #[inline]
    fn begin_advance(&mut self, dt: Flicks) -> Flicks {
        self.previous = self.current_track().map_or(0, |track| track.position);
        self.fade.previous = self.fade.elapsed;
        self.speed.scale(dt, &mut self.fraction)
    }

    /// Advances by a `dt` below [`Self::time_to_next_event`], which raises no event.
    #[inline]
    pub fn advance_quietly(&mut self, dt: Flicks) {
        let time = self.begin_advance(dt);
        if self.is_shown {
            self.current_track_mut().into_iter().for_each(|track| track.advance_quietly(time));
            self.fade.pass(time);
        }
    }

    #[inline]
    pub fn advance(&mut self, animset: &Animset, dt: Flicks, out: &mut impl FnMut(Event)) {
        let mut time = self.begin_advance(dt);
        if std::mem::take(&mut self.has_empty_shot) {
            self.last_shot_finished = true;
            out(Event::new(EventKind::Finished, None, self.last_shot));
        }
        if let Some(shot) = self.shot.as_mut().filter(|shot| !shot.is_over) {
            let used = shot.advance(animset, time, out);
            let (is_over, holds) = (shot.is_over, shot.holds);
            (self.is_shown, self.last_shot_finished) = (true, is_over);
            self.fade.pass(used);
            time -= used;
            if is_over && !holds && self.looping.is_some() {
                self.stop_shot(animset, out);
            }
        }
        match (&self.shot, &mut self.looping) {
            (None, None) => return,
            (None, Some(looping)) => looping.advance(animset, time, out),
            (Some(_), _) => {}
        }
        self.is_shown = true;
        self.fade.pass(time);
    }

    /// Returns the dt after which an advance has work to do, or `None` if the very next advance
    /// has.
    #[inline]
    pub fn time_to_next_event(&self, animset: &Animset) -> Option<Flicks> {
        let time = match self.current_track() {
            _ if self.has_empty_shot => return None,
            None => NEVER,
            Some(_) if !self.is_shown => return None,
            Some(_) if self.shot.is_some_and(|shot| shot.is_over) => NEVER,
            Some(track) => track.time_to_next_event(animset),
        };
        Some(self.speed.time_to_cover(time, self.fraction)).filter(|&dt| dt > 0)
    }
}
