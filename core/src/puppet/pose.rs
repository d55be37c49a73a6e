//! The pose: which clips to show, where, and how strongly.

use super::fade::{Fade, MAX_FADING};
use super::playback::Playback;
use super::step::Sleep;
use super::track::at_same_phase;
use crate::animset::{Animset, ClipId, Mix, OverlayId};
use crate::base::time::Flicks;

/// Without overlays and 2D blends, a pose holds at most the two clips of a blend and the clips that
/// are fading out.
pub const MAX_POSE_ENTRIES: usize = 2 + MAX_FADING;
/// The most entries that the body, or one overlay, has in any pose.
pub const MAX_OVERLAY_POSE_ENTRIES: usize = Mix::MAX_CLIPS + MAX_FADING;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PoseEntry {
    pub clip: ClipId,
    /// `None` for the body.
    pub overlay: Option<OverlayId>,
    /// The clip's time before the last advance.
    pub previous: Flicks,
    pub time: Flicks,
    pub weight: f64,
}

impl Playback {
    /// Gives the pose entries, the heaviest current clip first. `sleep` is time that the playback
    /// does not include yet.
    #[inline]
    pub fn pose(&self, animset: &Animset, sleep: Option<Sleep>, mut out: impl FnMut(PoseEntry)) {
        let (before, now) = sleep.map_or((None, 0), |it| (Some(it.earlier), it.earlier + it.last));
        let current = self.shown_mix(animset);
        let is_frozen = current.is_none() && !self.is_overlay;
        let progress = if is_frozen { 0.0 } else { self.fade.progress_after(now) };
        if let Some((track, mix)) = current {
            let previous = before.map_or(self.previous, |time| track.position_after(time));
            let positions = [previous, track.position_after(now)];
            for it in self.clips_of(animset, &mix) {
                let [previous, time] = positions.map(|position| {
                    it.direction
                        .clip_time(at_same_phase(position, track.length, it.length), it.length)
                });
                let (clip, weight) = (it.clip, it.weight * progress);
                out(PoseEntry { clip, overlay: None, previous, time, weight });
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
                let Some(clip) = fading.clip else { continue };
                let length = fading.length(animset);
                let time_after =
                    |time| fading.direction.clip_time(fading.position_after(length, time), length);
                out(PoseEntry {
                    clip,
                    overlay: None,
                    previous: time_after(before),
                    time: time_after(self.elapsed + now),
                    weight: fading.weight * (1.0 - progress),
                });
            }
        }
    }
}
