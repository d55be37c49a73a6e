//! The two layers: the loop, which may be a blend, and the one-shot that covers it.

use super::event::{Event, EventKind, ShotId};
use super::handover::CueNote;
use super::state::HashContext;
use super::track::Track;
use crate::animset::{Animset, Mix, Motion};
use crate::base::time::{Flicks, Fraction, Speed};
use crate::runtime::State;

/// The looping layer. A blend runs as the clip that raises its cues, at a rate that makes one pass
/// last as long as the blended length.
#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
pub(super) struct Loop {
    #[state(flatten)]
    pub track: Track,
    /// Follows from the blend's value.
    #[state(no_hash)]
    pub mix: Mix,
    pub motion: Motion,
    #[state(name = "asked rate")]
    pub rate: Speed,
    pub is_backward: bool,
    /// At its end the loop goes back to its start, and drops the rest of the advance.
    pub restarts: bool,
    /// The loop has had no advance yet. Its track need not be fresh, because a loop in a sync group
    /// continues the pass of the loop before it.
    pub is_new: bool,
}

impl Loop {
    /// Sets the track's rate from the asked rate and the mix.
    pub fn update_rate(&mut self, animset: &Animset) {
        if self.mix.is_one_clip() {
            self.track.rate = self.rate;
            return;
        }
        let own = self.track.length as f64;
        let blended = self.mix.entries().fold(own, |sum, (clip, weight)| {
            sum + (animset.clip(clip).loop_length() as f64 - own) * weight
        });
        // The rate is rounded up, so that a pass never ends a frame late. The margin keeps an exact
        // rate from being rounded up.
        self.track.rate = Speed((self.rate.0 as f64 * own / blended - 1e-4).ceil() as i64);
    }

    /// Returns whether the loop has wrapped.
    #[inline]
    pub fn advance(
        &mut self,
        animset: &Animset,
        notes: &[CueNote],
        time: Flicks,
        out: &mut impl FnMut(Event),
    ) -> bool {
        let track = &mut self.track;
        let mut to = track.position + track.rate.scale(time, &mut track.fraction);
        if to < track.length || track.length == 0 {
            track.pass(animset, notes, to.min(track.length), 0, out);
            return false;
        }
        if self.restarts {
            (to, track.fraction) = (track.length, Fraction(0));
        }
        track.pass_around(animset, notes, to, out);
        true
    }
}

#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
pub(super) struct Shot {
    #[state(flatten)]
    pub track: Track,
    pub id: ShotId,
    #[state(time)]
    pub fade_back: Flicks,
    pub holds: bool,
    /// The one-shot has finished, and its last pose is still shown.
    pub is_over: bool,
}

impl Shot {
    /// Returns how much of `time` the one-shot used, which is all of it unless the one-shot
    /// finishes.
    #[inline]
    pub fn advance(
        &mut self,
        animset: &Animset,
        time: Flicks,
        out: &mut impl FnMut(Event),
    ) -> Flicks {
        let track = &mut self.track;
        if track.is_fresh {
            out(Event::new(EventKind::Started, Some(track.clip), self.id));
        }
        let to_end = track.time_to(track.length);
        let used = time.min(to_end);
        let to = (track.position + track.rate.scale(used, &mut track.fraction)).min(track.length);
        track.pass(animset, &[], to, self.id, out);
        if used == to_end {
            (self.is_over, track.rate, track.fraction) = (true, Speed::ZERO, Fraction(0));
            out(Event::new(EventKind::Finished, Some(track.clip), self.id).going(track.direction));
        }
        used
    }
}
