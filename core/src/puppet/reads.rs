//! The getters of a puppet. A sleeping puppet reads as if it were awake, and reading changes
//! nothing.

use super::event::{Event, EventKind, ShotId};
use super::pose::PoseEntry;
use super::{Puppet, animset_of};
use crate::animset::{Animset, ClipId, Cue, Motion};
use crate::base::error::Result;
use crate::base::name::Name;
use crate::base::time::{Flicks, Speed};
use crate::runtime::Instance;
use std::cell::Ref;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// Nothing has been played, or everything was cleared or stopped.
    None,
    Loop,
    /// A one-shot is playing, or its last pose is held.
    Once,
}

#[derive(Debug, Clone, Copy)]
pub struct Status {
    pub layer: Layer,
    pub clip: Option<ClipId>,
    pub time: Flicks,
    pub speed: Speed,
    /// The loop, also while a one-shot covers it.
    pub looping: Option<Motion>,
    /// The latest one-shot, running or not.
    pub shot: ShotId,
    pub is_shot_running: bool,
    pub is_shot_finished: bool,
}

impl<'w> Instance<'w, Puppet> {
    /// Drop the returned borrow before any call that changes the puppet.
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
            clip: playback.current_track().map(|track| track.clip),
            time: playback.current_track().map_or(0, |track| track.position_after(slept)),
            speed: playback.speed,
            looping: playback.looping.map(|it| it.motion),
            shot: playback.last_shot,
            is_shot_running: playback.running_shot() != 0,
            is_shot_finished: playback.last_shot_finished,
        }
    }

    /// Visits the pose entries. The current clip comes first, and the weights sum to 1. `visit`
    /// must run no callback.
    #[inline]
    pub fn pose(self, mut visit: impl FnMut(PoseEntry, &Name)) {
        let state = self.cold().0.borrow();
        let animset = animset_of(&state.animset);
        state
            .playback
            .pose(animset, self.sleep(), |entry| visit(entry, &animset.clip(entry.clip).name));
    }

    /// Returns the events of the last advance, in time order. Drop the borrow before any call that
    /// changes the puppet.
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
        self.cold().0.borrow().totals.of(flag)
    }

    pub fn has_open_window(self, matches: impl Fn(&Cue) -> bool) -> bool {
        let state = self.cold().0.borrow();
        let mut current_track = state.playback.current_track().into_iter();
        current_track.any(|track| {
            track.open_windows(animset_of(&state.animset)).any(|(_, cue)| matches(cue))
        })
    }

    pub fn blend_value(self, blend: &str) -> Result<f64> {
        Ok(self.cold().0.borrow().blend_values[self.blend_index(blend)?])
    }

    /// Returns whether this one-shot is running, or has an interruption that is not reported yet.
    pub fn owes_end_of(self, shot: ShotId) -> bool {
        let state = self.cold().0.borrow();
        let reports_it =
            |it: &Event| it.kind == EventKind::Interrupted && shot.wrapping_sub(it.shot) < it.count;
        state.playback.running_shot() == shot || state.waiting.iter().any(reports_it)
    }
}
