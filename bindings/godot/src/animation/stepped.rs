//! Value tracks that jump from key to key, such as a sprite's frame or a hitbox's switch.
//!
//! Such a track cannot be blended, so the dominant clip sets the value. As in an `AnimationPlayer`,
//! a key is applied when it is passed, in either direction.

use super::mixer::{KEY_TOLERANCE, enabled_tracks};
use super::{Clip, Content};
use godot::classes::Animation;
use godot::classes::animation::{TrackType, UpdateMode};
use godot::prelude::*;

pub struct SteppedTrack {
    pub path: NodePath,
    pub property: NodePath,
    times: Vec<f64>,
    values: Vec<Variant>,
}

impl SteppedTrack {
    pub fn all_of(animation: &Gd<Animation>) -> Vec<Self> {
        let is_stepped = |&track: &i32| {
            animation.track_get_type(track) == TrackType::VALUE
                && animation.value_track_get_update_mode(track) == UpdateMode::DISCRETE
        };
        enabled_tracks(animation)
            .filter(is_stepped)
            .map(|track| Self::read(animation, track))
            .collect()
    }

    fn read(animation: &Gd<Animation>, track: i32) -> Self {
        let (path, end) = (animation.track_get_path(track), f64::from(animation.get_length()));
        let keys = (0..animation.track_get_key_count(track))
            .take_while(|&key| animation.track_get_key_time(track, key) <= end + KEY_TOLERANCE);
        Self {
            property: NodePath::from(&GString::from(&path.get_concatenated_subnames())),
            path,
            times: keys.clone().map(|key| animation.track_get_key_time(track, key)).collect(),
            values: keys.map(|key| animation.track_get_key_value(track, key)).collect(),
        }
    }

    /// Returns the value of the last key that is passed on the way from `from` to `to`. With no
    /// `from`, the way begins at the clip's start, or for backward play at its end.
    fn last_passed(&self, from: Option<f64>, to: f64, is_backward: bool) -> Option<&Variant> {
        let key = if from.map_or(is_backward, |from| to < from) {
            let before = |time: f64| self.times.partition_point(|&key| key < time - KEY_TOLERANCE);
            Some(before(to)).filter(|&key| from.is_none_or(|from| key < before(from)))?
        } else {
            let up_to = |time: f64| self.times.partition_point(|&key| key <= time + KEY_TOLERANCE);
            up_to(to).checked_sub(1).filter(|&key| from.is_none_or(|from| key >= up_to(from)))?
        };
        self.values.get(key)
    }
}

/// The place of the dominant clip of the body or of an overlay.
#[derive(Clone, Copy)]
pub struct Playhead<'a> {
    pub clip: &'a Clip,
    pub time: f64,
    pub is_backward: bool,
}

impl Clip {
    pub fn stepped_tracks(&self) -> &[SteppedTrack] {
        match &self.content {
            Content::Tracks { stepped, .. } => stepped,
            Content::Frames(_) => &[],
        }
    }
}

/// How far the keys of a clip have been applied. The default is the start of any clip.
#[derive(Clone, Default)]
pub struct Cursor(Option<(StringName, f64, bool)>);

impl Cursor {
    pub fn clip(&self) -> Option<&StringName> {
        self.0.as_ref().map(|(clip, ..)| clip)
    }

    pub fn is_backward(&self) -> bool {
        self.0.as_ref().is_some_and(|&(.., is_backward)| is_backward)
    }

    /// Moves the cursor, and gives each track that has passed a key, with the key's value.
    pub fn move_to<'a>(
        &mut self,
        to: Playhead<'a>,
        mut out: impl FnMut(&'a SteppedTrack, &'a Variant),
    ) {
        let from =
            self.0.take().filter(|(clip, ..)| *clip == to.clip.name).map(|(_, time, _)| time);
        for track in to.clip.stepped_tracks() {
            track.last_passed(from, to.time, to.is_backward).inspect(|value| out(track, value));
        }
        self.0 = Some((to.clip.name.clone(), to.time, to.is_backward));
    }
}
