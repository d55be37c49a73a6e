//! The usual pose, one clip at its own speed, kept where reading it touches no other memory.

use super::Puppet;
use super::playback::Playback;
use super::pose::PoseEntry;
use crate::animset::{Animset, ClipId};
use crate::base::time::{Flicks, Speed};
use crate::stage::{Instance, Rest};
use std::ffi::c_char;

/// Only ever a copy of what the playback says. The default says nothing.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, packed(4))] // To share a cache line with the instance's head.
pub(super) struct Glance {
    /// The clip's name; null if the pose is not of the usual kind.
    name: *const c_char,
    /// When its clock read 0.
    position: Flicks,
    /// Until its clock reads this, a fade is still going on.
    good_from: u32,
    /// How far the last advance moved it; back, if it wrapped.
    moved: i32,
    clip: u16,
}

impl Glance {
    #[inline]
    pub fn of(playback: &Playback, animset: &Animset) -> Self {
        let fade = &playback.fade;
        let Some(track) = playback.in_charge() else { return Self::default() };
        match (
            u32::try_from(fade.length - fade.elapsed),
            i32::try_from(track.position - playback.previous),
        ) {
            (Ok(good_from), Ok(moved))
                if [track.rate, playback.speed] == [Speed::ONE; 2]
                    && playback.is_shown
                    && playback.lighter().is_none()
                    && track.length > 0 =>
            {
                let name = animset.clip(track.clip).name.as_ptr();

                Self { name, position: track.position, good_from, moved, clip: track.clip.0 }
            }
            _ => Self::default(),
        }
    }
}

impl Instance<'_, Puppet> {
    /// The whole pose and its clip's name, if it is of the usual kind.
    #[inline(always)]
    pub(super) fn glance(self, rest: Rest) -> Option<(PoseEntry, *const c_char)> {
        let (glance, (slept, last_dt)) = (self.glance.get(), self.plain_clock(rest)?);
        (!glance.name.is_null() && slept >= glance.good_from.into()).then(|| {
            let time = glance.position + slept;
            let has_slept = self.settled_frame.get() != rest.frame as u32;
            let moved = if has_slept { last_dt } else { glance.moved.into() };
            (
                PoseEntry { clip: ClipId(glance.clip), previous: time - moved, time, weight: 1.0 },
                glance.name,
            )
        })
    }

    #[inline]
    pub(super) fn forget_glance(self) {
        self.glance.set(Glance::default());
    }
}
