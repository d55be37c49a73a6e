//! The fast path for a sleeping puppet that passes one cue or the end of its loop, and has no
//! listener. Every other case takes the full step.

use super::event::{Event, EventKind};
use super::{Puppet, animset_of};
use crate::animset::{ClipId, Direction};
use crate::base::time::Flicks;
use crate::runtime::{FrameTime, Instance};

impl Instance<'_, Puppet> {
    /// Returns the time until the next event. Returns `None`, having changed nothing, if the fast
    /// path does not apply.
    #[inline(always)]
    pub(super) fn pass_one_mark(self, now: FrameTime) -> Option<Flicks> {
        let (pose_cache, slept) = self.pose_cache(now)?;
        let state = &mut *self.cold().0.borrow_mut();
        let has_listener =
            state.listener.is_some() || !state.watchers.is_empty() || self.is_traced();
        if has_listener || slept - now.dt < pose_cache.fade_end.into() {
            return None;
        }
        let (animset, playback) = (animset_of(&state.animset), &mut state.playback);
        let (clip, at) = (animset.clip(ClipId(pose_cache.clip)), usize::from(pose_cache.next_mark));
        let (to, shot) =
            (pose_cache.position + slept, playback.shot.as_ref().map_or(0, |it| it.id));
        let wraps = shot == 0 && playback.looping.as_ref().is_some_and(|it| !it.restarts);
        let track = playback.current_track_mut()?;

        let marks = clip.marks(Direction::Forward);
        let (event, position, next_mark) = match marks.get(at) {
            Some(mark) if mark.time <= to && !mark.closes => {
                (track.event(animset, mark.cue, false, shot), to, at + 1)
            }
            None if wraps && to >= clip.length => {
                (Event::new(EventKind::Looped, Some(track.clip), 0), to - clip.length, 0)
            }
            _ => return None,
        };
        let due = marks.get(next_mark).map_or(clip.length, |mark| mark.time) - position;
        let previous = to - now.dt;
        self.pose_cache.set(pose_cache.moved(previous, position, next_mark).filter(|_| due > 0)?);

        track.position = position;
        if next_mark == 0 {
            track.windows_from = 0;
        }
        playback.previous = previous;
        if pose_cache.fade_end > 0 {
            playback.fade.pass(slept);
        }
        self.shift_clock(-slept);
        self.settled_frame.set(now.frame as u32);
        self.pool().common.record(self, animset, &[event]);
        match &mut state.events[..] {
            [last] => *last = event,
            _ => {
                state.events.clear();
                state.events.push(event);
            }
        }
        state.totals.add(&[event]);
        Some(due)
    }
}
