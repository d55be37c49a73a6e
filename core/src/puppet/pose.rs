//! The pose: which clips to show, where, and how strongly.

use super::fade::{Fade, MAX_FADING};
use super::playback::Playback;
use super::step::Sleep;
use super::track::at_same_phase;
use crate::animset::{Animset, ClipId};
use crate::base::time::Flicks;

/// A pose holds at most the two clips of a blend and the clips that are fading out.
pub const MAX_POSE_ENTRIES: usize = 2 + MAX_FADING;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PoseEntry {
    pub clip: ClipId,
    /// The clip's time before the last advance. It is later than `time` if the clip has wrapped.
    pub previous: Flicks,
    pub time: Flicks,
    pub weight: f64,
}

impl Playback {
    /// Gives the pose entries, the current clip first. `sleep` is time that the playback does not
    /// include yet.
    #[inline]
    pub fn pose(&self, animset: &Animset, sleep: Option<Sleep>, mut out: impl FnMut(PoseEntry)) {
        let scaled = |dt| self.speed.scale(dt, &mut self.fraction.clone());
        let (before, now) = match sleep {
            Some(sleep) => (Some(scaled(sleep.earlier)), scaled(sleep.earlier + sleep.last_dt)),
            None => (None, 0),
        };

        let mut progress = 0.0;
        if let Some(track) = self.current_track() {
            progress = self.fade.progress_after(now);
            let previous = before.map_or(self.previous, |time| track.position_after(time));
            let (clip, time, lighter) = (track.clip, track.position_after(now), self.lighter());
            let weight = progress * (1.0 - lighter.map_or(0.0, |(_, weight)| weight));
            out(PoseEntry { clip, previous, time, weight });
            if let Some((clip, weight)) = lighter {
                let length = animset.clip(clip).length;
                let [previous, time] =
                    [previous, time].map(|it| at_same_phase(it, track.length, length));
                out(PoseEntry { clip, previous, time, weight: weight * progress });
            }
        }
        self.fade.pose(animset, (before, now), progress, out);
    }
}

impl Fade {
    /// Gives the pose entries of the outgoing clips. `before` and `now` are times that the fade
    /// does not include yet.
    #[inline(always)]
    pub fn pose(
        &self,
        animset: &Animset,
        (before, now): (Option<Flicks>, Flicks),
        progress: f64,
        mut out: impl FnMut(PoseEntry),
    ) {
        if progress < 1.0 {
            let before = before.map_or(self.previous, |time| self.elapsed + time);
            for fading in self.outgoing() {
                out(PoseEntry {
                    clip: fading.clip,
                    previous: fading.position_after(animset, before),
                    time: fading.position_after(animset, self.elapsed + now),
                    weight: fading.weight * (1.0 - progress),
                });
            }
        }
    }
}
