//! Setting the loop of a playback, and following the value of its blend.

use super::event::Event;
use super::handover::{CueNote, hand_over, has_overdue};
use super::layers::Loop;
use super::options::{LoopOptions, Start};
use super::playback::Playback;
use super::smoothing::Smoothing;
use super::track::{Track, at_same_phase};
use crate::animset::{Animset, BlendId, Direction, Mix, Motion, Point};
use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::{Flicks, Speed};
use crate::runtime::{Assign, State};

/// The state that few loops need.
#[derive(Debug, Clone, Default, PartialEq, State)]
#[state(in_place)]
pub(super) struct LoopDetails {
    pub sync: NameId,
    pub smoothing: Option<Smoothing>,
    #[state(name = "cues of this pass")]
    pub notes: Vec<CueNote>,
    /// Some of the notes are overdue.
    #[state(no_hash)]
    pub has_overdue: bool,
    /// The next advance clears the loop with this fade, unless a loop is asked for before then.
    pub release_fade: Option<Flicks>,
}

impl LoopDetails {
    pub fn is_empty(&self) -> bool {
        self.sync == NameId::NONE && self.is_idle()
    }

    /// Returns whether the loop advances as if it had no details.
    pub fn is_idle(&self) -> bool {
        self.smoothing.is_none() && self.notes.is_empty() && self.release_fade.is_none()
    }
}

impl Assign for Box<LoopDetails> {
    fn assign(&mut self, source: &Self) {
        (**self).assign(source);
    }
}

/// An animset, with the values that one puppet has for its blends.
#[derive(Clone, Copy)]
pub(super) struct Blends<'a> {
    pub animset: &'a Animset,
    pub values: &'a [f64],
}

impl Blends<'_> {
    pub fn value(self, blend: BlendId) -> Point {
        let values = &self.values[self.animset.blend(blend).value_range()];
        [values[0], values.get(1).copied().unwrap_or(0.0)]
    }

    pub fn mix(self, motion: Motion) -> Mix {
        match motion {
            Motion::Clip(clip) => Mix::one(clip),
            Motion::Blend(id) => self.animset.blend(id).mix(self.value(id)),
        }
    }

    /// Returns the mix that decides a loop's rate and cues.
    pub fn mix_in_steps(self, motion: Motion, smoothing: Option<&Smoothing>) -> Mix {
        match (motion, smoothing) {
            (Motion::Blend(id), Some(it)) => self.animset.blend(id).mix(it.value_at_last_step()),
            _ => self.mix(motion),
        }
    }
}

impl Playback {
    pub fn sync_group(&self) -> NameId {
        self.details.as_ref().map_or(NameId::NONE, |it| it.sync)
    }

    /// Returns the smoothing of the loop, unless a one-shot covers the loop.
    #[inline]
    pub fn current_smoothing(&self) -> Option<&Smoothing> {
        self.details.as_ref()?.smoothing.as_ref().filter(|_| self.shot.is_none())
    }

    /// Returns the current track, and the clips that the pose shows for that track.
    #[inline]
    pub fn shown_mix(&self, animset: &Animset) -> Option<(&Track, Mix)> {
        if let Some(shot) = &self.shot {
            return Some((&shot.track, Mix::one(shot.track.clip)));
        }
        let looping = self.looping.as_ref()?;
        let mix = match (looping.motion, self.current_smoothing()) {
            (Motion::Blend(id), Some(smoothing)) => animset.blend(id).mix(smoothing.value()),
            _ => looping.mix,
        };
        Some((&looping.track, mix))
    }

    /// Returns whether asking for this loop would change nothing.
    pub fn has_loop(&self, motion: Option<Motion>, options: &LoopOptions<'_>) -> bool {
        let LoopOptions { rate, restarts, sync, .. } = *options;
        self.looping.is_some_and(|it| {
            (Some(it.motion), it.rate, it.restarts) == (motion, rate.speed, restarts)
                && !rate.turns(it.is_backward)
        }) && self.sync_group() == sync
            && self.details.as_ref().is_none_or(|it| it.release_fade.is_none())
    }

    pub fn set_loop(
        &mut self,
        blends: Blends<'_>,
        motion: Option<Motion>,
        (options, random): (&LoopOptions<'_>, &mut Random),
        out: &mut impl FnMut(Event),
    ) {
        let (animset, LoopOptions { rate, restarts, fade, start, sync, .. }) =
            (blends.animset, *options);
        let Some(motion) = motion else { return self.clear_loop(animset, fade, out) };
        let is_synced = sync != NameId::NONE && sync == self.sync_group();
        match self.looping {
            Some(before) if before.motion == motion || is_synced => {
                if before.motion != motion {
                    self.fade_into_synced(blends, motion, options);
                }
                self.retune_loop(animset, options, out);
            }
            _ => {
                let mix = blends.mix(motion);
                let (clip, is_backward) = (mix.cue_clip(animset), rate.is_backward);
                let direction = animset.clip(clip).loop_direction(is_backward);
                let mut track = Track::new(animset, clip, direction, rate.speed);
                track.seek(start_position(&track, start, is_backward, random));
                let rate = rate.speed;
                let next = Loop { track, mix, motion, rate, is_backward, restarts, is_new: true };
                self.replace_loop(animset, Some(next), fade, out);
            }
        }
        if sync != NameId::NONE || self.details.is_some() {
            let details = self.details.get_or_insert_default();
            (details.sync, details.release_fade) = (sync, None);
        }
        self.remix(blends, out);
    }

    pub fn clear_loop(&mut self, animset: &Animset, fade: Flicks, out: &mut impl FnMut(Event)) {
        if self.looping.is_some() {
            self.replace_loop(animset, None, fade, out);
        }
    }

    /// Returns whether a new loop would show at once. The last pose of a finished one-shot gives
    /// way to a loop, unless the one-shot holds.
    fn is_open_to_loop(&self) -> bool {
        self.shot.is_none_or(|shot| shot.is_over && !shot.holds)
    }

    fn replace_loop(
        &mut self,
        animset: &Animset,
        next: Option<Loop>,
        fade: Flicks,
        out: &mut impl FnMut(Event),
    ) {
        let is_uncovered = self.shot.is_none() || (next.is_some() && self.is_open_to_loop());
        if is_uncovered {
            self.close_windows(animset, out);
            self.begin_fade_out(animset, None);
            self.shot = None;
        }
        self.looping = next;
        if let Some(details) = &mut self.details {
            (**details).assign(&LoopDetails::default());
        }
        if is_uncovered {
            self.begin_fade_in(fade);
        }
    }

    /// Makes `motion` continue the pass of the present loop. The outgoing clips keep in step with
    /// `motion`, so that the feet do not cross during the fade.
    fn fade_into_synced(&mut self, blends: Blends<'_>, motion: Motion, options: &LoopOptions<'_>) {
        let (animset, Some(before)) = (blends.animset, self.looping) else { return };
        if self.shot.is_none() {
            let lengths = blends
                .mix(motion)
                .entries()
                .map(|(clip, weight)| animset.clip(clip).loop_length() as f64 * weight);
            let (own, blended) = (before.track.length, lengths.sum::<f64>() as Flicks);
            let keeps_step = blended > 0 && !options.rate.turns(before.is_backward);
            let rate = Speed(at_same_phase(options.rate.speed.0, blended, own));
            self.begin_fade_out(animset, keeps_step.then_some(rate));
            self.begin_fade_in(options.fade);
        }
        // The caller remixes, which moves the track to a clip of `motion`.
        self.looping = Some(Loop { motion, is_new: true, ..before });
        self.details.get_or_insert_default().smoothing = None;
    }

    /// Takes a new rate, and keeps the position.
    fn retune_loop(
        &mut self,
        animset: &Animset,
        options: &LoopOptions<'_>,
        out: &mut impl FnMut(Event),
    ) {
        let Some(looping) = &mut self.looping else { return };
        (looping.rate, looping.restarts) = (options.rate.speed, options.restarts);
        if options.rate.turns(looping.is_backward) {
            looping.is_backward = !looping.is_backward;
            let notes = self.details.as_ref().map_or(&[][..], |it| &it.notes);
            looping.track.turn_round(animset, notes, 0, out);
            if let Some(details) = &mut self.details {
                details.notes.clear();
                details.has_overdue = false;
            }
            if self.shot.is_none() {
                self.previous =
                    (looping.track.length - self.previous) % looping.track.length.max(1);
            }
        }
    }

    /// Follows a change of a blend's value from `before`, if the loop is that blend.
    pub fn follow_blend(
        &mut self,
        blends: Blends<'_>,
        (id, before): (BlendId, Point),
        out: &mut impl FnMut(Event),
    ) {
        let Some(looping) = self.looping.filter(|it| it.motion == Motion::Blend(id)) else {
            return;
        };
        let from = self.current_smoothing().map_or(before, Smoothing::value);
        // Nobody sees the jump of a loop that is covered or has not started.
        let smoothing = Smoothing::new(blends.animset.blend(id), from, blends.value(id), 0)
            .filter(|_| self.shot.is_none() && !looping.is_new);
        if smoothing.is_some() || self.details.is_some() {
            self.details.get_or_insert_default().smoothing = smoothing;
        }
        self.remix(blends, out);
    }

    /// Updates the loop's clips and rate from the value of its blend. The phase stays.
    pub fn remix(&mut self, blends: Blends<'_>, out: &mut impl FnMut(Event)) {
        let (animset, Some(looping)) = (blends.animset, &mut self.looping) else { return };
        let smoothing = self.details.as_ref().and_then(|it| it.smoothing.as_ref());
        looping.mix = blends.mix_in_steps(looping.motion, smoothing);
        let (old, clip) = (looping.track, looping.mix.cue_clip(animset));
        if clip != old.clip {
            let direction = animset.clip(clip).loop_direction(looping.is_backward);
            let track = &mut looping.track;
            *track =
                Track { is_fresh: old.is_fresh, ..Track::new(animset, clip, direction, old.rate) };
            track.seek(at_same_phase(old.position, old.length, track.length));
            if !old.is_fresh && (self.details.is_some() || !old.marks(animset).is_empty()) {
                let details = self.details.get_or_insert_default();
                hand_over(animset, (&old, track), &mut details.notes, out);
                details.has_overdue = has_overdue(&details.notes);
            }
            if self.shot.is_none() {
                self.previous = at_same_phase(self.previous, old.length, track.length);
            }
        }
        looping.update_rate(animset);
    }
}

fn start_position(track: &Track, start: Start, is_backward: bool, random: &mut Random) -> Flicks {
    let position = match start {
        Start::Random => random.below(track.length as u64) as Flicks,
        Start::At(0) if is_backward && track.direction == Direction::PingPong => track.length / 2,
        Start::At(time) if is_backward => -time,
        Start::At(time) => time,
    };
    position.checked_rem_euclid(track.length).unwrap_or(0)
}
