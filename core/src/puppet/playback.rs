//! The rules of playback on the body or on one overlay: which layer is current, how one clip
//! replaces another, and how time moves them. The current clip is the one-shot if there is one, and
//! otherwise the loop.

use super::crowd::Intent;
use super::event::{Event, EventKind, ShotId};
use super::fade::{Fade, Fading};
use super::handover::{CueNote, raise_overdue};
use super::layers::{Loop, Shot};
use super::looping::LoopDetails;
use super::state::HashContext;
use super::track::{Track, at_same_phase};
use crate::animset::{Animset, ClipId, Cue, Direction, Mix};
use crate::base::time::{Flicks, NEVER, Speed};
use crate::runtime::State;

#[derive(Debug, Clone, Default, State)]
#[state(in_place, context = HashContext<'_>)]
#[repr(C)] // The fade's list of outgoing clips is seldom used, so it comes last.
pub(super) struct Playback {
    /// The latest one-shot that was started here.
    pub last_shot: ShotId,
    /// An overlay fades in from nothing and out to nothing. The body keeps its last pose.
    #[state(no_hash)]
    pub is_overlay: bool,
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
    /// Allocated when a loop first needs it.
    #[state(name = "loop", hash = self.details.as_deref().filter(|it| !it.is_empty()))]
    pub details: Option<Box<LoopDetails>>,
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

    /// Returns the loop, unless a one-shot covers it.
    #[inline]
    pub fn current_loop(&self) -> Option<&Loop> {
        self.looping.as_ref().filter(|_| self.shot.is_none())
    }

    /// Returns the notes that apply to the current track.
    fn current_notes(&self) -> &[CueNote] {
        self.details.as_ref().filter(|_| self.shot.is_none()).map_or(&[], |it| &it.notes)
    }

    /// Gives each clip of `mix` with its direction, its length and its weight. `mix` is that of the
    /// current track.
    #[inline]
    pub fn clips_of<'a>(
        &'a self,
        animset: &'a Animset,
        mix: &'a Mix,
    ) -> impl Iterator<Item = MixedClip> + 'a {
        mix.entries().map(|(clip, weight)| {
            let direction = match (&self.shot, &self.looping) {
                (Some(shot), _) => shot.track.direction,
                (_, looping) => {
                    animset.clip(clip).loop_direction(looping.is_some_and(|it| it.is_backward))
                }
            };
            MixedClip { clip, direction, length: animset.clip(clip).pass_length(direction), weight }
        })
    }

    /// Returns the id of the one-shot that has not ended yet, or 0.
    pub fn running_shot(&self) -> ShotId {
        let runs = self.has_empty_shot || self.shot.is_some_and(|shot| !shot.is_over);
        if runs { self.last_shot } else { 0 }
    }

    pub fn open_windows<'a>(&'a self, animset: &'a Animset) -> impl Iterator<Item = &'a Cue> {
        let closings =
            self.current_track().map(|it| it.open_windows(animset, self.current_notes()));
        closings.into_iter().flatten().map(|mark| animset.cue(mark.cue))
    }

    pub fn close_windows(&mut self, animset: &Animset, out: &mut impl FnMut(Event)) {
        if let Some(shot) = &mut self.shot {
            shot.track.close_windows(animset, &mut [], shot.id, out);
        } else if let Some(looping) = &mut self.looping {
            let notes = self.details.as_mut().map_or(&mut [][..], |it| &mut it.notes);
            looping.track.close_windows(animset, notes, 0, out);
        }
    }

    /// Starts to fade out the current clip, unless that was never shown. The current track goes on
    /// at `rate`, if one is given, and otherwise at its own rate.
    pub fn begin_fade_out(&mut self, animset: &Animset, rate: Option<Speed>) {
        if !std::mem::take(&mut self.is_shown) {
            return;
        }
        let is_one_clip = self.current_loop().is_none_or(|it| it.mix.is_one_clip());
        if let Some(&Track { clip, direction, position, rate: own_rate, .. }) = self.current_track()
            && is_one_clip
            && self.details.is_none()
        {
            let (clip, wraps, rate) = (Some(clip), self.shot.is_none(), rate.unwrap_or(own_rate));
            return self
                .fade
                .fold_one(animset, Fading { clip, direction, wraps, position, rate, weight: 1.0 });
        }
        self.fade_out_mix(animset, rate);
    }

    #[inline(never)]
    fn fade_out_mix(&mut self, animset: &Animset, rate: Option<Speed>) {
        let mut fade = self.fade;
        if let Some((track, mix)) = self.shown_mix(animset) {
            let outgoing = self.clips_of(animset, &mix).map(|it| {
                let in_step = |value| at_same_phase(value, track.length, it.length);
                Fading {
                    clip: Some(it.clip),
                    direction: it.direction,
                    wraps: self.shot.is_none(),
                    position: in_step(track.position),
                    rate: Speed(in_step(rate.unwrap_or(track.rate).0)),
                    weight: it.weight,
                }
            });
            fade.fold(animset, outgoing);
        } else if self.is_overlay {
            fade.fold(animset, std::iter::once(Fading::NOTHING));
        }
        self.fade = fade;
    }

    /// Starts to fade in the current clip. If the body has none, its last pose is frozen.
    pub fn begin_fade_in(&mut self, fade: Flicks) {
        self.fade.length = fade;
        match self.current_track() {
            Some(track) => self.previous = track.position,
            None if self.is_overlay => {}
            None => self.fade.freeze(),
        }
    }

    /// Starts a one-shot. `next` is `None` for a one-shot with no clip.
    pub fn set_shot(
        &mut self,
        animset: &Animset,
        (id, next): (ShotId, Option<Shot>),
        fade: Flicks,
        out: &mut impl FnMut(Event),
    ) {
        if next.is_some() {
            self.close_windows(animset, out);
            // The time of a loop stands still under a one-shot.
            self.begin_fade_out(animset, self.shot.is_none().then_some(Speed::ZERO));
            self.report_interruption(out);
            self.shot = next;
            self.begin_fade_in(fade);
        } else if self.running_shot() != 0 {
            self.stop_shot(animset, out);
        }
        (self.last_shot, self.last_shot_finished) = (id, false);
        self.has_empty_shot = next.is_none();
    }

    /// Ends a one-shot early, or releases the last pose of a finished one-shot.
    pub fn stop_shot(&mut self, animset: &Animset, out: &mut impl FnMut(Event)) {
        if self.has_empty_shot {
            self.report_interruption(out);
        } else if let Some(shot) = self.shot {
            self.close_windows(animset, out);
            self.begin_fade_out(animset, None);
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
    pub fn begin_advance(&mut self) {
        self.previous = self.current_track().map_or(0, |track| track.position);
        self.fade.previous = self.fade.elapsed;
    }

    /// Advances by a `time` below [`Self::time_to_next_event`], which raises no event.
    #[inline(always)]
    pub fn advance_quietly(&mut self, time: Flicks) {
        self.begin_advance();
        if self.is_shown {
            self.current_track_mut().into_iter().for_each(|track| track.advance_quietly(time));
            self.fade.pass(time);
        }
    }

    /// Moves the clips and the fade on. The mix of a blend stays as it is.
    #[inline]
    pub fn pass(&mut self, animset: &Animset, mut time: Flicks, out: &mut impl FnMut(Event)) {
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
            if is_over && !holds && (self.looping.is_some() || self.is_overlay) {
                self.stop_shot(animset, out);
            }
        }
        match (&self.shot, &mut self.looping) {
            (None, None) if !self.is_overlay => return,
            (None, Some(looping)) => {
                if std::mem::take(&mut looping.is_new) {
                    out(Event::new(EventKind::Started, Some(looping.mix.heaviest()), 0));
                }
                if let Some(details) = self.details.as_mut().filter(|it| it.has_overdue) {
                    details.has_overdue = false;
                    raise_overdue(animset, &looping.track, &mut details.notes, out);
                }
                let notes = self.details.as_mut().map(|it| &mut it.notes);
                if looping.advance(animset, notes.as_ref().map_or(&[], |it| it), time, out) {
                    notes.into_iter().for_each(Vec::clear);
                }
            }
            _ => {}
        }
        self.is_shown = true;
        self.fade.pass(time);
    }

    /// Returns the time after which an advance has an event to raise, or 0 if even an advance of no
    /// time has work to do.
    #[inline(always)]
    pub fn time_to_next_event(&self, animset: &Animset) -> Flicks {
        let has_work = |details: &LoopDetails| {
            details.release_fade.is_some() || (details.has_overdue && self.shot.is_none())
        };
        match self.current_track() {
            _ if self.has_empty_shot || self.details.as_deref().is_some_and(has_work) => 0,
            None if !self.is_overlay => NEVER,
            _ if !self.is_shown => 0,
            Some(track) if !self.shot.is_some_and(|shot| shot.is_over) => {
                track.time_to_next_event(animset)
            }
            _ => NEVER,
        }
    }

    /// Returns the time after which a sleeping puppet must wake. A blend whose value is on the move
    /// changes in any time at all.
    #[inline(always)]
    pub fn time_to_wake(&self, animset: &Animset) -> Flicks {
        let time = self.time_to_next_event(animset);
        if self.current_smoothing().is_some() { time.min(1) } else { time }
    }
}

/// A clip of the current loop or one-shot.
#[derive(Clone, Copy)]
pub(super) struct MixedClip {
    pub clip: ClipId,
    pub direction: Direction,
    /// The length of one pass.
    pub length: Flicks,
    pub weight: f64,
}
