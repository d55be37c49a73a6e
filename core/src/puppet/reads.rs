//! Reading a puppet. A sleeper reads as it would awake, and reading changes nothing.

use super::event::{Event, EventKind, ShotId};
use super::playback::Playback;
use super::pose::PoseEntry;
use super::{Puppet, animset_of};
use crate::animset::{Animset, ClipId, Cue, Motion};
use crate::base::error::Result;
use crate::base::name::Name;
use crate::base::time::{Flicks, Speed};
use crate::runtime::{Instance, StateHasher};
use std::cell::Ref;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// Nothing has been played, or all of it was cleared or stopped.
    None,
    Loop,
    /// Also while a finished one's last pose stays.
    Once,
}

#[derive(Debug, Clone, Copy)]
pub struct Status {
    pub layer: Layer,
    pub clip: Option<ClipId>,
    pub time: Flicks,
    pub speed: Speed,
    /// The loop, also while it is covered.
    pub looping: Option<Motion>,
    /// The latest one-shot, running or not.
    pub shot: ShotId,
    pub is_shot_running: bool,
    pub is_shot_finished: bool,
}

impl<'w> Instance<'w, Puppet> {
    /// Let go of it before any call that changes the puppet.
    #[inline]
    pub fn animset(self) -> Ref<'w, Arc<Animset>> {
        Ref::map(self.cold().0.borrow(), |state| animset_of(&state.animset))
    }

    #[inline]
    pub fn status(self) -> Status {
        let playback = &self.cold().0.borrow().playback;
        let slept = playback.speed.scale(self.clock(), &mut playback.fraction.clone());
        Status {
            layer: match (&playback.shot, &playback.looping) {
                (Some(_), _) => Layer::Once,
                (None, Some(_)) => Layer::Loop,
                (None, None) => Layer::None,
            },
            clip: playback.in_charge().map(|track| track.clip),
            time: playback.in_charge().map_or(0, |track| track.position_after(slept)),
            speed: playback.speed,
            looping: playback.looping.map(|it| it.motion),
            shot: playback.last_shot,
            is_shot_running: playback.running_shot() != 0,
            is_shot_finished: playback.last_shot_finished,
        }
    }

    /// The clip in charge comes first, and the weights sum to 1. `visit` runs no callback.
    #[inline]
    pub fn pose(self, mut visit: impl FnMut(PoseEntry, &Name)) {
        let state = self.cold().0.borrow();
        let animset = animset_of(&state.animset);
        state
            .playback
            .pose(animset, self.sleep(), |entry| visit(entry, &animset.clip(entry.clip).name));
    }

    /// Those of the last advance, in time order. Let go of them before any call that changes it.
    #[inline]
    pub fn events(self) -> Ref<'w, [Event]> {
        let is_current = self.sleep().is_none();
        Ref::map(self.cold().0.borrow(), |state| if is_current { &state.events[..] } else { &[] })
    }

    /// How often the last advance raised this flag.
    pub fn cue_count(self, flag: i32) -> i32 {
        self.count_cues(|event| event.flag == flag)
    }

    pub fn named_cue_count(self, name: &str) -> i32 {
        self.count_cues(|event| event.cue_name(&self.animset()) == name)
    }

    fn count_cues(self, matches: impl Fn(&Event) -> bool) -> i32 {
        let events = self.events();
        let raised = events.iter().filter(|it| it.kind == EventKind::Cue && matches(it));
        raised.fold(0, |sum, event| sum.saturating_add(event.count as i32))
    }

    /// How often this flag has ever been raised.
    pub fn cue_total(self, flag: i32) -> u64 {
        let totals = &self.cold().0.borrow().totals;
        totals.binary_search_by_key(&flag, |entry| entry.0).map_or(0, |at| totals[at].1)
    }

    pub fn has_open_window(self, matches: impl Fn(&Cue) -> bool) -> bool {
        let state = self.cold().0.borrow();
        let mut in_charge = state.playback.in_charge().into_iter();
        in_charge.any(|track| {
            track.open_windows(animset_of(&state.animset)).any(|(_, cue)| matches(cue))
        })
    }

    pub fn blend_value(self, blend: &str) -> Result<f64> {
        Ok(self.cold().0.borrow().blend_values[self.blend_index(blend)?])
    }

    pub(super) fn hash_all(self, out: &mut StateHasher) {
        let state = self.cold().0.borrow();
        let (animset, mut playback) = (animset_of(&state.animset), state.playback);
        if let Some(sleep) = self.sleep() {
            sleep.settle(&mut playback);
        }
        hash_playback(&playback, animset, out);
        for (blend, &value) in animset.blends.iter().zip(&state.blend_values) {
            out.field(format_args!("value of blend {}", blend.name), value);
        }
        for (name, events) in [("event", &*self.events()), ("waiting event", &state.waiting)] {
            out.field(format_args!("number of {name}s"), events.len());
            for event in events {
                out.field(format_args!("{name}'s kind"), event.kind.name());
                out.field(format_args!("{name}'s clip"), event.clip_name(animset));
                out.field(format_args!("{name}'s cue"), event.cue_name(animset));
                out.field(format_args!("{name}'s flag"), event.flag);
                out.field(format_args!("{name}'s count"), event.count);
                out.field(format_args!("{name}'s one-shot"), event.shot);
            }
        }
        out.field("number of flags raised", state.totals.len());
        for &(flag, total) in &state.totals {
            out.field("flag raised", flag);
            out.field(format_args!("total of flag {flag}"), total);
        }
        out.field("number of watchers", state.watchers.len());
        for watcher in &state.watchers {
            out.field(format_args!("watching {}", watcher.kind.name()), watcher.link);
        }
        out.field("random state", state.random);
    }
}

fn hash_playback(playback: &Playback, animset: &Animset, out: &mut StateHasher) {
    let (shot, looping) = (playback.shot, playback.looping);
    out.field("speed", playback.speed);
    for (layer, track) in
        [("one-shot", shot.map(|it| it.track)), ("loop", looping.map(|it| it.track))]
    {
        out.field(format_args!("{layer}'s clip"), track.map(|it| &animset.clip(it.clip).name));
        let Some(track) = track else { continue };
        out.time(format_args!("{layer}'s length"), track.length);
        out.field(format_args!("{layer}'s rate"), track.rate);
        out.time(format_args!("{layer}'s time"), track.position);
        out.field(format_args!("{layer}'s fraction of a flick"), track.fraction.0);
        out.field(format_args!("{layer} is yet to start"), track.is_fresh);
        out.time(format_args!("{layer}'s windows open from"), track.heard_from);
    }
    if let Some(shot) = shot {
        out.field("one-shot's id", shot.id);
        out.field("one-shot's intent", shot.intent);
        out.time("one-shot's fade back", shot.fade_back);
        out.field("one-shot holds", shot.holds);
        out.field("one-shot is over", shot.is_over);
    }
    if let Some(looping) = looping {
        out.field("loop", animset.name_of(looping.motion));
        out.field("loop's asked rate", looping.rate);
        out.field("loop restarts", looping.restarts);
    }
    out.field("loop's intent", playback.loop_intent);
    out.field("fraction of a flick", playback.fraction.0);
    out.time("previous time", playback.previous);
    out.field("is shown", playback.is_shown);
    out.field("last one-shot", playback.last_shot);
    out.field("last one-shot finished", playback.last_shot_finished);
    out.field("last one-shot has no clip", playback.has_empty_shot);
    out.time("fade's length", playback.fade.length);
    out.time("fade's time", playback.fade.elapsed);
    out.time("fade's previous time", playback.fade.previous);
    out.field("number of clips fading out", playback.fade.outgoing().len());
    for fading in playback.fade.outgoing() {
        out.field("clip fading out", &animset.clip(fading.clip).name);
        out.time("its time", fading.position);
        out.field("its rate", fading.rate);
        out.field("its weight", fading.weight);
        out.field("it wraps", fading.wraps);
    }
}
