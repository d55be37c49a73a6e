//! A puppet described by names: what a save holds, and what goes over to another animset.

use super::event::{Event, EventKind, ShotId};
use super::fade::Fading;
use super::track::Track;
use super::{Puppet, State, animset_of};
use crate::animset::{Animset, ClipId, Cue};
use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::{Flicks, Fraction, Speed};
use crate::runtime::Instance;
use crate::serialize::{SavedText, text};
use crate::{saved_structs, saved_variants};

saved_structs! {
    pub struct SavedState {
        pub(super) speed: Speed,
        pub(super) fraction: Fraction,
        pub(super) previous: Flicks,
        pub(super) is_shown: bool,
        pub(super) last_shot: ShotId,
        pub(super) last_shot_finished: bool,
        pub(super) has_empty_shot: bool,
        pub(super) shot: Option<SavedShot>,
        pub(super) looping: Option<SavedLoop>,
        pub(super) loop_intent: Option<SavedText>,
        /// Of the clip in charge.
        pub(super) open_windows: Vec<CueName>,
        pub(super) fade_length: Flicks,
        pub(super) fade_elapsed: Flicks,
        pub(super) fade_previous: Flicks,
        pub(super) fading: Vec<SavedFading>,
        pub(super) blend_values: Vec<(SavedText, f64)>,
        pub(super) events: Vec<SavedEvent>,
        pub(super) waiting: Vec<SavedEvent>,
        pub(super) totals: Vec<(i32, u64)>,
        pub(super) random: Random,
    }

    pub(super) struct SavedTrack {
        pub clip: SavedText,
        pub length: Flicks,
        pub position: Flicks,
        pub fraction: Fraction,
        pub is_fresh: bool,
        pub heard_from: Flicks,
    }

    pub(super) struct SavedShot {
        pub track: SavedTrack,
        pub rate: Speed,
        pub id: ShotId,
        pub intent: Option<SavedText>,
        pub fade_back: Flicks,
        pub holds: bool,
        pub is_over: bool,
    }

    pub(super) struct SavedLoop {
        pub track: SavedTrack,
        pub rate: Speed,
        /// A clip or a blend.
        pub motion: SavedText,
        pub restarts: bool,
    }

    pub(super) struct SavedFading {
        pub clip: SavedText,
        pub wraps: bool,
        pub position: Flicks,
        pub rate: Speed,
        pub weight: f64,
    }

    pub(super) struct CueName {
        pub name: SavedText,
        pub flag: i32,
    }

    pub(super) struct SavedEvent {
        pub kind: EventKind,
        pub clip: Option<SavedText>,
        pub cue: Option<SavedText>,
        pub flag: i32,
        pub count: u32,
        pub shot: ShotId,
    }
}

saved_variants!(EventKind {
    0 => Started,
    1 => Cue,
    2 => Closed,
    3 => Looped,
    4 => Finished,
    5 => Interrupted,
});

impl CueName {
    pub fn is(&self, cue: &Cue) -> bool {
        (self.name.id(), self.flag) == (cue.name.id(), cue.flag)
    }
}

impl Instance<'_, Puppet> {
    /// A sleeper's is what it would be awake.
    pub fn saved_state(self) -> SavedState {
        let state = self.cold().0.borrow();
        let State { animset, waiting, totals, blend_values, random, .. } = &*state;
        let (animset, mut playback): (&Animset, _) = (animset_of(animset), state.playback);
        if let Some(sleep) = self.sleep() {
            sleep.settle(&mut playback);
        }
        let clip = |id: ClipId| text(animset.clip(id).name.as_str());
        let intent = |id: NameId| self.pool().common.intent(id).map(|path| text(&path));
        let track = |Track {
                         clip: id, length, position, fraction, is_fresh, heard_from, ..
                     }| {
            SavedTrack { clip: clip(id), length, position, fraction, is_fresh, heard_from }
        };
        let event = |&Event { kind, clip: id, cue, flag, count, shot }: &Event| {
            let cue = cue.map(|cue| text(animset.cue(cue).name.as_str()));
            SavedEvent { kind, clip: id.map(clip), cue, flag, count, shot }
        };
        let fading = |&Fading { clip: id, wraps, position, rate, weight }: &Fading| SavedFading {
            clip: clip(id),
            wraps,
            position,
            rate,
            weight,
        };
        let open = playback.in_charge().into_iter().flat_map(|it| it.open_windows(animset));
        let blends = animset.blends.iter().map(|blend| text(blend.name.as_str()));
        SavedState {
            speed: playback.speed,
            fraction: playback.fraction,
            previous: playback.previous,
            is_shown: playback.is_shown,
            last_shot: playback.last_shot,
            last_shot_finished: playback.last_shot_finished,
            has_empty_shot: playback.has_empty_shot,
            shot: playback.shot.map(|it| SavedShot {
                track: track(it.track),
                rate: it.track.rate,
                id: it.id,
                intent: intent(it.intent),
                fade_back: it.fade_back,
                holds: it.holds,
                is_over: it.is_over,
            }),
            looping: playback.looping.map(|it| SavedLoop {
                track: track(it.track),
                rate: it.rate,
                motion: text(animset.name_of(it.motion).as_str()),
                restarts: it.restarts,
            }),
            loop_intent: intent(playback.loop_intent),
            open_windows: open
                .map(|(_, it)| CueName { name: text(it.name.as_str()), flag: it.flag })
                .collect(),
            fade_length: playback.fade.length,
            fade_elapsed: playback.fade.elapsed,
            fade_previous: playback.fade.previous,
            fading: playback.fade.outgoing().iter().map(fading).collect(),
            blend_values: blends.zip(blend_values.iter().copied()).collect(),
            events: self.events().iter().map(event).collect(),
            waiting: waiting.iter().map(event).collect(),
            totals: totals.to_vec(),
            random: *random,
        }
    }

    /// Whether this one-shot runs, or has an interruption that is yet to be told.
    pub fn owes_end_of(self, shot: ShotId) -> bool {
        let state = self.cold().0.borrow();
        let tells =
            |it: &Event| it.kind == EventKind::Interrupted && shot.wrapping_sub(it.shot) < it.count;
        state.playback.running_shot() == shot || state.waiting.iter().any(tells)
    }
}
