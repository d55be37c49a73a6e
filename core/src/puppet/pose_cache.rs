//! The usual puppet, with one clip in charge at its own speed, kept where reading its pose touches
//! no other memory.

use super::playback::Playback;
use super::pose::PoseEntry;
use super::{Puppet, State, animset_of};
use crate::animset::{Animset, ClipId};
use crate::base::time::{Flicks, Speed};
use crate::runtime::{FrameTime, Instance};
use std::ffi::c_char;

/// Only ever a copy of what the playback says. The default says nothing.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, packed(4))] // To share a cache line with the instance's head.
pub(super) struct PoseCache {
    /// The clip's name; null if the pose is not of the usual kind.
    name: *const c_char,
    /// When its clock read 0.
    pub position: Flicks,
    /// Until its clock reads this, a fade is still going on.
    pub fade_end: u32,
    /// How far the last advance moved it; back, if it wrapped.
    moved: i32,
    pub clip: u16,
    /// Where the first mark that has yet to be raised stands among the clip's.
    pub next_mark: u16,
}

impl PoseCache {
    #[inline]
    pub fn of(playback: &Playback, animset: &Animset) -> Option<Self> {
        let (track, fade) = (playback.in_charge()?, &playback.fade);
        let is_usual = [track.rate, playback.speed] == [Speed::ONE; 2]
            && playback.is_shown
            && playback.lighter().is_none()
            && track.length > 0;
        is_usual.then_some(())?;
        Some(Self {
            name: animset.clip(track.clip).name.as_ptr(),
            position: track.position,
            fade_end: (fade.length - fade.elapsed).try_into().ok()?,
            moved: (track.position - playback.previous).try_into().ok()?,
            clip: track.clip.0,
            next_mark: track.next_mark(animset).try_into().ok()?,
        })
    }

    /// After an advance within its clip, with no fade left.
    #[inline(always)]
    pub fn moved(self, previous: Flicks, position: Flicks, next_mark: usize) -> Option<Self> {
        let (moved, next_mark) =
            ((position - previous).try_into().ok()?, next_mark.try_into().ok()?);
        Some(Self { position, fade_end: 0, moved, next_mark, ..self })
    }
}

impl Instance<'_, Puppet> {
    /// If it is of the usual kind: its glance, and what its clock reads.
    #[inline(always)]
    pub(super) fn pose_cache(self, now: FrameTime) -> Option<(PoseCache, Flicks)> {
        let (pose_cache, slept) = (self.pose_cache.get(), self.plain_clock(now)?);
        (!pose_cache.name.is_null()).then_some((pose_cache, slept))
    }

    /// [`Self::pose`] with each clip's name. Returns `false` unless it is of the usual kind.
    #[inline(always)]
    pub(super) fn cached_pose(
        self,
        now: FrameTime,
        mut visit: impl FnMut(PoseEntry, *const c_char),
    ) -> bool {
        let Some((pose_cache, slept)) = self.pose_cache(now) else { return false };
        let has_slept = self.settled_frame.get() != now.frame as u32;
        let time = pose_cache.position + slept;
        let previous = time - if has_slept { now.dt } else { pose_cache.moved.into() };
        let in_charge = PoseEntry { clip: ClipId(pose_cache.clip), previous, time, weight: 1.0 };
        if slept >= pose_cache.fade_end.into() {
            visit(in_charge, pose_cache.name);
            return true;
        }
        std::hint::cold_path();
        let State { animset, playback: Playback { fade, .. }, .. } = &*self.cold().0.borrow();
        let animset = animset_of(animset);
        let progress = fade.progress_after(slept);
        visit(PoseEntry { weight: progress, ..in_charge }, pose_cache.name);
        let before = has_slept.then_some(slept - now.dt);
        fade.pose(animset, (before, slept), progress, |entry| {
            visit(entry, animset.clip(entry.clip).name.as_ptr());
        });
        true
    }

    #[inline]
    pub(super) fn clear_pose_cache(self) {
        self.pose_cache.set(PoseCache::default());
    }
}
