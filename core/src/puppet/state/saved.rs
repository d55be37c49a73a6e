//! A puppet described by names: what a save holds, and what carries over to another animset.

use super::{Puppet, PuppetState, animset_of};
use crate::animset::{Animset, ClipId, Cue};
use crate::base::random::Random;
use crate::base::time::{Flicks, Fraction, Speed};
use crate::puppet::event::{Event, EventKind, ShotId};
use crate::puppet::fade::Fading;
use crate::puppet::layers::{Loop, Shot};
use crate::puppet::playback::Playback;
use crate::puppet::track::Track;
use crate::runtime::Instance;
use crate::serialize::{Saved, SavedText, text};

#[derive(Saved)]
#[saved(capture(playback: &Playback, state: &PuppetState, events: &[Event], names: &Names))]
pub struct SavedState {
    pub(super) speed: Speed,
    pub(super) fraction: Fraction,
    pub(super) previous: Flicks,
    pub(super) is_shown: bool,
    pub(super) last_shot: ShotId,
    pub(super) last_shot_finished: bool,
    pub(super) has_empty_shot: bool,
    #[saved(from = playback.shot.map(|it| SavedShot::capture(&it, playback, names)))]
    pub(super) shot: Option<SavedShot>,
    #[saved(from = playback.looping.map(|it| SavedLoop::capture(&it, names)))]
    pub(super) looping: Option<SavedLoop>,
    pub(super) loop_intent: Option<SavedText>,
    /// The open windows of the current clip.
    #[saved(from = names.open_windows(playback))]
    pub(super) open_windows: Vec<CueName>,
    #[saved(from = playback.fade.length)]
    pub(super) fade_length: Flicks,
    #[saved(from = playback.fade.elapsed)]
    pub(super) fade_elapsed: Flicks,
    #[saved(from = playback.fade.previous)]
    pub(super) fade_previous: Flicks,
    #[saved(from = names.each(playback.fade.outgoing(), SavedFading::capture))]
    pub(super) fading: Vec<SavedFading>,
    #[saved(from = names.blends().zip(state.blend_values.iter().copied()).collect())]
    pub(super) blend_values: Vec<(SavedText, f64)>,
    #[saved(from = names.each(events, SavedEvent::capture))]
    pub(super) events: Vec<SavedEvent>,
    #[saved(from = names.each(&state.waiting, SavedEvent::capture))]
    pub(super) waiting: Vec<SavedEvent>,
    #[saved(from = state.totals.entries().to_vec())]
    pub(super) totals: Vec<(i32, u64)>,
    #[saved(from = state.random)]
    pub(super) random: Random,
}

#[derive(Saved)]
#[saved(capture(track: &Track, names: &Names))]
pub(super) struct SavedTrack {
    #[saved(from = names.clip(track.clip))]
    pub clip: SavedText,
    pub length: Flicks,
    pub position: Flicks,
    pub fraction: Fraction,
    pub is_fresh: bool,
    pub windows_from: Flicks,
}

#[derive(Saved)]
#[saved(capture(shot: &Shot, playback: &Playback, names: &Names))]
pub(super) struct SavedShot {
    #[saved(from = SavedTrack::capture(&shot.track, names))]
    pub track: SavedTrack,
    #[saved(from = shot.track.rate)]
    pub rate: Speed,
    pub id: ShotId,
    #[saved(from = playback.shot_intent.clone())]
    pub intent: Option<SavedText>,
    pub fade_back: Flicks,
    pub holds: bool,
    pub is_over: bool,
}

#[derive(Saved)]
#[saved(capture(looping: &Loop, names: &Names))]
pub(super) struct SavedLoop {
    #[saved(from = SavedTrack::capture(&looping.track, names))]
    pub track: SavedTrack,
    pub rate: Speed,
    /// The name of a clip or of a blend.
    #[saved(from = text(names.animset.name_of(looping.motion).as_str()))]
    pub motion: SavedText,
    pub restarts: bool,
}

#[derive(Saved)]
#[saved(capture(fading: &Fading, names: &Names))]
pub(super) struct SavedFading {
    #[saved(from = names.clip(fading.clip))]
    pub clip: SavedText,
    pub wraps: bool,
    pub position: Flicks,
    pub rate: Speed,
    pub weight: f64,
}

#[derive(Saved)]
#[saved(capture(cue: &Cue))]
pub(super) struct CueName {
    #[saved(from = text(cue.name.as_str()))]
    pub name: SavedText,
    pub flag: i32,
}

impl CueName {
    pub fn is(&self, cue: &Cue) -> bool {
        (self.name.id(), self.flag) == (cue.name.id(), cue.flag)
    }
}

#[derive(Saved)]
#[saved(capture(event: &Event, names: &Names))]
pub(super) struct SavedEvent {
    pub kind: EventKind,
    #[saved(from = event.clip.map(|clip| names.clip(clip)))]
    pub clip: Option<SavedText>,
    #[saved(from = event.cue.map(|_| text(event.cue_name(names.animset))))]
    pub cue: Option<SavedText>,
    pub flag: i32,
    pub count: u32,
    pub shot: ShotId,
}

/// Turns the ids in a puppet's state into text.
pub(super) struct Names<'a> {
    animset: &'a Animset,
}

impl Names<'_> {
    fn clip(&self, clip: ClipId) -> SavedText {
        text(self.animset.clip(clip).name.as_str())
    }

    fn blends(&self) -> impl Iterator<Item = SavedText> {
        self.animset.blends.iter().map(|blend| text(blend.name.as_str()))
    }

    fn open_windows(&self, playback: &Playback) -> Vec<CueName> {
        let open =
            playback.current_track().into_iter().flat_map(|it| it.open_windows(self.animset));
        open.map(|(_, cue)| CueName::capture(cue)).collect()
    }

    fn each<T, S>(&self, items: &[T], capture: impl Fn(&T, &Self) -> S) -> Vec<S> {
        items.iter().map(|item| capture(item, self)).collect()
    }
}

impl Instance<'_, Puppet> {
    /// A sleeping puppet is saved as it would be if it were awake.
    pub fn saved_state(self) -> SavedState {
        let state = self.cold().0.borrow();
        let names = Names { animset: animset_of(&state.animset) };
        SavedState::capture(&state.playback.after(self.sleep()), &state, &self.events(), &names)
    }
}
