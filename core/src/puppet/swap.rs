//! Swapping a running puppet's animset. Clips, blends and cues are matched by name.

use super::calls::{LoopOptions, wait};
use super::crowd::Common;
use super::event::Event;
use super::layers::Mix;
use super::track::{Track, at_same_phase};
use super::{Puppet, State, animset_of};
use crate::animset::{Animset, ClipId, Motion};
use crate::base::error::Outcome;
use crate::base::name::NameId;
use crate::stage::Instance;
use std::sync::Arc;

struct Swap<'a> {
    old: &'a Animset,
    new: &'a Animset,
    intents: &'a Common,
}

impl Swap<'_> {
    fn namesake(&self, motion: Motion) -> Option<Motion> {
        self.new.find(self.old.name_of(motion).id())
    }

    fn clip(&self, clip: ClipId) -> Option<ClipId> {
        match self.namesake(Motion::Clip(clip))? {
            Motion::Clip(clip) => Some(clip),
            Motion::Blend(_) => None,
        }
    }

    /// What was asked for, as the new animset understands it.
    fn request(&self, intent: NameId, played: Option<Motion>) -> Option<Motion> {
        match self.intents.intent(intent) {
            Some(path) => self.new.resolve(&path).motion,
            None => self.namesake(played?),
        }
    }

    /// A clip of the same name goes on at the same time, and any other at the same phase.
    fn carry(&self, track: &mut Track, clip: ClipId, wraps: bool) {
        let length = self.new.clip(clip).length;
        let position = match self.clip(track.clip) == Some(clip) {
            true => track.position,
            false => at_same_phase(track.position, track.length, length),
        };
        let position =
            if wraps { position.checked_rem(length).unwrap_or(0) } else { position.min(length) };
        track.continue_in(self.new, clip, position);
    }

    fn translate(&self, event: &mut Event) {
        event.clip = event.clip.and_then(|clip| self.clip(clip));
        event.cue = event.cue.zip(event.clip).and_then(|(cue, clip)| {
            let old = self.old.cue(cue);
            let mut cues = self.new.clip(clip).marks.iter().map(|mark| mark.cue);
            cues.find(|&it| {
                (&self.new.cue(it).name, self.new.cue(it).flag) == (&old.name, old.flag)
            })
        });
    }
}

impl State {
    fn swap_animset(&mut self, new: &Arc<Animset>, intents: &Common) {
        let old = animset_of(&self.animset).clone();
        let swap = Swap { old: &old, new, intents };
        let before = self.playback;
        let next_loop = swap.request(before.loop_intent, before.looping.map(|it| it.motion));
        let next_shot =
            before.shot.and_then(|it| swap.request(it.intent, Some(Motion::Clip(it.track.clip))));

        // What cannot go on ends while its clips are still known.
        if next_loop.is_none() {
            self.set_loop(None, LoopOptions::default());
        }
        self.playback.close_windows(&old, &mut wait(&mut self.waiting));
        while next_shot.is_none() && self.playback.shot.is_some() {
            self.playback.stop_shot(&old, &mut wait(&mut self.waiting));
        }

        let value_of = |name| match old.find(name) {
            Some(Motion::Blend(id)) => self.blend_values[usize::from(id.0)],
            _ => 0.0,
        };
        self.blend_values = new.blends.iter().map(|blend| value_of(blend.name.id())).collect();
        self.events.iter_mut().chain(&mut self.waiting).for_each(|event| swap.translate(event));
        self.animset = Some(new.clone());

        let playback = &mut self.playback;
        playback
            .fade
            .retain(|fading| swap.clip(fading.clip).map(|clip| fading.clip = clip).is_some());
        playback.fade.normalise();
        if let (Some(shot), Some(motion)) = (&mut playback.shot, next_shot) {
            swap.carry(&mut shot.track, Mix::of(new, motion, &self.blend_values).heaviest, false);
            if shot.is_over {
                shot.track.position = shot.track.length;
            }
        }
        let mut options = LoopOptions::default();
        if let (Some(looping), Some(motion)) = (&mut playback.looping, next_loop) {
            swap.carry(&mut looping.track, Mix::of(new, motion, &self.blend_values).heaviest, true);
            (looping.motion, looping.lighter) = (motion, None);
            (options.rate, options.restarts) = (looping.rate, looping.restarts);
        }
        playback.previous = playback.in_charge().map_or(0, |track| track.position);
        self.set_loop(next_loop, options);
    }
}

impl Instance<'_, Puppet> {
    /// Intents are resolved again. What has no clip any more is interrupted, and windows close.
    pub fn set_animset(self, animset: &Arc<Animset>) -> Outcome {
        self.edit(|state| {
            if !Arc::ptr_eq(animset_of(&state.animset), animset) {
                state.swap_animset(animset, &self.pool().common);
            }
        })
    }
}
