//! Restores a puppet from its saved state, as far as an animset allows: for a load, a reload or a
//! swap of the animset. Clips, blends and cues are matched by name, and intents are resolved again.

use super::saved::{CueName, SavedEvent, SavedState, SavedTrack};
use crate::animset::{Animset, ClipId, CueId, Motion};
use crate::base::error::Outcome;
use crate::base::name::NameId;
use crate::base::time::Speed;
use crate::puppet::calls::{LoopOptions, wait};
use crate::puppet::event::{Event, EventKind};
use crate::puppet::fade::{Fade, Fading};
use crate::puppet::layers::{Loop, Mix, Shot};
use crate::puppet::playback::Playback;
use crate::puppet::totals::CueTotals;
use crate::puppet::track::{Track, at_same_phase};
use crate::puppet::{Puppet, PuppetState, animset_of};
use crate::runtime::{Instance, Part};
use crate::serialize::{Report, SavedText};
use crate::text::quoted;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each one-shot in a merged interruption costs a callback, so a few forged bytes must not be able
/// to ask for billions.
const MAX_INTERRUPTIONS: u32 = 1 << 20;

impl Instance<'_, Puppet> {
    /// Swaps the animset. Intents are resolved again, all windows close, and a one-shot whose clip
    /// is missing is interrupted.
    pub fn set_animset(self, animset: &Arc<Animset>) -> Outcome {
        if Arc::ptr_eq(&self.animset(), animset) {
            return self.unless_leaving(|| {});
        }
        self.edit(|PuppetState { animset, playback, waiting, .. }| {
            playback.close_windows(animset_of(animset), &mut wait(waiting));
        });
        self.reload(animset, &mut Report::default())
    }

    /// Does what [`Self::set_animset`] does, but a window stays open if the new animset has it too.
    pub fn reload(self, animset: &Arc<Animset>, report: &mut Report) -> Outcome {
        self.unless_leaving(|| self.restore_on(animset, &self.saved_state(), report))
    }

    pub fn restore(self, saved_state: &SavedState, report: &mut Report) {
        let animset = self.animset().clone();
        self.restore_on(&animset, saved_state, report);
    }

    fn restore_on(self, animset: &Arc<Animset>, saved_state: &SavedState, report: &mut Report) {
        Puppet::settle(self);
        let mut state = self.cold().0.borrow_mut();
        state.animset = Some(animset.clone());
        Restorer { animset, saved_state, cues: RefCell::default(), report }.fill(&mut state);
        self.wake();
    }
}

type CuesByNameAndFlag = BTreeMap<(NameId, i32), CueId>;

struct Restorer<'a> {
    animset: &'a Animset,
    saved_state: &'a SavedState,
    /// The cue rows of each clip that was looked at so far.
    cues: RefCell<BTreeMap<u16, CuesByNameAndFlag>>,
    report: &'a mut Report,
}

impl Restorer<'_> {
    fn fill(&mut self, state: &mut PuppetState) {
        let saved_state = self.saved_state;
        state.random = saved_state.random;
        state.totals = CueTotals::default();
        state.totals.extend(saved_state.totals.iter().copied());
        state.events = self.events(&saved_state.events).collect();
        let can_wait = |it: &Event| matches!(it.kind, EventKind::Closed | EventKind::Interrupted);
        state.waiting = self.events(&saved_state.waiting).filter(can_wait).collect();
        self.fill_blend_values(state);

        let next_loop = self
            .request(&saved_state.loop_intent, saved_state.looping.as_ref().map(|it| &it.motion));
        let looping = saved_state.looping.as_ref().zip(next_loop).map(|(saved, motion)| Loop {
            track: self.track(&saved.track, motion, &state.blend_values, saved.rate, true),
            lighter: None,
            motion,
            rate: saved.rate,
            restarts: saved.restarts,
        });
        state.playback = Playback {
            speed: saved_state.speed,
            fraction: saved_state.fraction,
            last_shot: saved_state.last_shot,
            previous: saved_state.previous,
            is_shown: saved_state.is_shown,
            last_shot_finished: saved_state.last_shot_finished,
            has_empty_shot: saved_state.has_empty_shot,
            shot: self.shot(&state.blend_values),
            looping,
            loop_intent: saved_state.loop_intent.clone(),
            shot_intent: saved_state.shot.as_ref().and_then(|it| it.intent.clone()),
            fade: self.fade(),
        };
        self.end_what_is_lost(state);
        let (rate, restarts) = looping.map_or((Speed::ONE, false), |it| (it.rate, it.restarts));
        state.set_loop(next_loop, LoopOptions { rate, restarts, ..LoopOptions::default() });
    }

    fn fill_blend_values(&mut self, state: &mut PuppetState) {
        state.blend_values = self.animset.blends.iter().map(|_| 0.0).collect();
        for (name, value) in self.saved_state.blend_values.iter().filter(|it| it.1.is_finite()) {
            match self.animset.match_motion(name.id()) {
                Some(Motion::Blend(id)) => state.blend_values[usize::from(id.0)] = *value,
                _ if *value == 0.0 => {}
                _ => self.report.dropped("blend", name.as_str(), "does not exist any more"),
            }
        }
    }

    fn clip(&self, name: &SavedText) -> Option<ClipId> {
        match self.animset.match_motion(name.id())? {
            Motion::Clip(clip) => Some(clip),
            Motion::Blend(_) => None,
        }
    }

    fn cue(&self, clip: Option<ClipId>, name: &CueName) -> Option<CueId> {
        let clip = clip?;
        let mut cues = self.cues.borrow_mut();
        let cues = cues.entry(clip.0).or_insert_with(|| {
            let ids = self.animset.clip(clip).marks.iter().rev().map(|mark| mark.cue);
            ids.map(|id| ((self.animset.cue(id).name.id(), self.animset.cue(id).flag), id))
                .collect()
        });
        cues.get(&(name.name.id(), name.flag)).copied()
    }

    /// Finds the clip or blend of this animset that stands for a saved intent or name, and reports
    /// any change.
    fn request(
        &mut self,
        intent: &Option<SavedText>,
        played: Option<&SavedText>,
    ) -> Option<Motion> {
        let namesake = played.and_then(|name| self.animset.match_motion(name.id()));
        let found = intent.as_ref().map_or(namesake, |it| self.animset.resolve(it.as_str()).motion);
        let Some(played) = played.map(|name| name.as_str()) else { return found };
        match found.map(|motion| self.animset.name_of(motion).as_str()) {
            Some(now) if found == namesake => self.report.renamed("clip", played, now),
            Some(now) => {
                self.report.dropped("clip", played, &format!("gives way to {}", quoted(now)))
            }
            None => self.report.dropped("clip", played, "cannot be played any more"),
        }
        found
    }

    /// A clip with the saved name continues at the saved time. Any other clip continues at the same
    /// phase.
    fn track(
        &self,
        saved: &SavedTrack,
        motion: Motion,
        values: &[f64],
        rate: Speed,
        wraps: bool,
    ) -> Track {
        let namesake = self.clip(&saved.clip);
        let clip = Mix::of(self.animset, motion, values).heaviest;
        let (length, is_same) = (self.animset.clip(clip).length, namesake == Some(clip));
        let position = if is_same {
            saved.position
        } else {
            at_same_phase(saved.position, saved.length, length)
        };
        let position =
            if wraps { position.checked_rem(length).unwrap_or(0) } else { position.min(length) };
        let mut track =
            Track { is_fresh: saved.is_fresh, ..Track::new(self.animset, clip, position, rate) };
        track.continue_in(self.animset, clip, position);
        if is_same && position == saved.position {
            (track.fraction, track.windows_from) =
                (saved.fraction, saved.windows_from.min(track.windows_from));
        }
        track
    }

    fn shot(&mut self, blend_values: &[f64]) -> Option<Shot> {
        let saved = self.saved_state.shot.as_ref()?;
        // A one-shot whose intent leads to a blend keeps the clip that was heaviest when the
        // one-shot started.
        let resolved =
            saved.intent.as_ref().and_then(|it| self.animset.resolve(it.as_str()).motion);
        let is_of_blend = matches!((resolved, self.clip(&saved.track.clip)), (Some(Motion::Blend(id)), Some(clip))
            if self.animset.blend(id).points.iter().any(|point| point.1 == clip));
        let intent = saved.intent.clone().filter(|_| !is_of_blend);
        let motion = self.request(&intent, Some(&saved.track.clip))?;
        let mut track = self.track(&saved.track, motion, blend_values, saved.rate, false);
        if saved.is_over {
            (track.position, track.rate) = (track.length, Speed::ZERO);
        }
        let (id, fade_back, holds, is_over) =
            (saved.id, saved.fade_back, saved.holds, saved.is_over);
        Some(Shot { track, id, fade_back, holds, is_over })
    }

    fn fade(&self) -> Fade {
        let saved_state = self.saved_state;
        let outgoing = saved_state.fading.iter().filter_map(|saved| {
            let (clip, wraps, rate, weight) =
                (self.clip(&saved.clip)?, saved.wraps, saved.rate, saved.weight);
            let position = saved.position.min(self.animset.clip(clip).length);
            (weight > 0.0 && weight <= 1.0).then_some(Fading {
                clip,
                wraps,
                position,
                rate,
                weight,
            })
        });
        let mut fade = Fade::of(outgoing);
        fade.length = saved_state.fade_length;
        fade.elapsed = saved_state.fade_elapsed.min(fade.length);
        fade.previous = saved_state.fade_previous.min(fade.elapsed);
        fade
    }

    fn events<'s>(&'s self, saved: &'s [SavedEvent]) -> impl Iterator<Item = Event> + 's {
        let mut interruptions = MAX_INTERRUPTIONS;
        saved.iter().map(move |&SavedEvent { kind, ref clip, ref cue, flag, mut count, shot }| {
            let clip = clip.as_ref().and_then(|name| self.clip(name));
            let cue = cue.clone().and_then(|name| self.cue(clip, &CueName { name, flag }));
            if kind == EventKind::Interrupted {
                count = count.min(interruptions);
                interruptions -= count;
            }
            Event { kind, clip, cue, flag, count: count.clamp(1, i32::MAX as u32), shot }
        })
    }

    /// Queues the closing of each open window, and the interruption of a one-shot, that cannot
    /// continue in this animset.
    fn end_what_is_lost(&mut self, PuppetState { playback, waiting, .. }: &mut PuppetState) {
        let (saved_state, mut out) = (self.saved_state, wait(waiting));
        let shot = saved_state.shot.as_ref();
        let Some(saved) =
            shot.map(|it| &it.track).or(saved_state.looping.as_ref().map(|it| &it.track))
        else {
            return;
        };
        let (clip, id) = (self.clip(&saved.clip), shot.map_or(0, |it| it.id));
        let has_lost_current_clip =
            if shot.is_some() { playback.shot.is_none() } else { playback.looping.is_none() };
        let goes_on = playback.current_track().filter(|it| {
            !has_lost_current_clip && (Some(it.clip), it.position) == (clip, saved.position)
        });
        let keeps_windows = goes_on.is_some_and(|track| {
            let mut open = track.open_windows(self.animset);
            saved_state.open_windows.iter().all(|it| open.next().is_some_and(|(_, cue)| it.is(cue)))
                && open.next().is_none()
        });
        playback.previous = match goes_on {
            Some(track) => playback.previous.min(track.length),
            None => playback.current_track().map_or(0, |track| track.position),
        };
        if !keeps_windows {
            playback.close_windows(self.animset, &mut |_| {});
            for window in &saved_state.open_windows {
                let (cue, flag) = (self.cue(clip, window), window.flag);
                out(Event { cue, flag, ..Event::new(EventKind::Closed, clip, id) });
                self.report.dropped("window", window.name.as_str(), "has changed, and is closed");
            }
        }
        if has_lost_current_clip {
            (playback.is_shown, playback.fade) = (false, Fade::default());
            if shot.is_some_and(|it| !it.is_over) {
                out(Event::new(EventKind::Interrupted, clip, id));
            }
        }
    }
}
