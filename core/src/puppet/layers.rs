//! The two layers: the loop, which may be a blend, and the one-shot that covers it.

use super::event::{Event, EventKind, ShotId};
use super::state::HashContext;
use super::track::{Track, at_same_phase};
use crate::animset::{Animset, ClipId, Motion};
use crate::base::time::{Flicks, Fraction, Speed};
use crate::runtime::State;

/// The clips that a clip or blend shows at some value: the heaviest, and any second clip with its
/// weight.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mix {
    pub heaviest: ClipId,
    pub lighter: Option<(ClipId, f64)>,
}

impl Mix {
    pub fn of(animset: &Animset, motion: Motion, blend_values: &[f64]) -> Self {
        let alone = |heaviest| Self { heaviest, lighter: None };
        let (points, value) = match motion {
            Motion::Clip(clip) => return alone(clip),
            Motion::Blend(id) => (&animset.blend(id).points, blend_values[usize::from(id.0)]),
        };
        let above = points.partition_point(|&(place, _)| place <= value);
        let (from, low) = points[above.saturating_sub(1)];
        let (to, high) = points[above.min(points.len() - 1)];
        // The values are halved so that no difference overflows.
        let share = (value / 2.0 - from / 2.0) / (to / 2.0 - from / 2.0);
        if low != high && share > 0.5 {
            Self { heaviest: high, lighter: (share < 1.0).then_some((low, 1.0 - share)) }
        } else if low != high && share > 0.0 {
            Self { heaviest: low, lighter: Some((high, share)) }
        } else {
            alone(low)
        }
    }
}

/// The looping layer. A blend runs as its heaviest clip, at a rate that makes one pass last as long
/// as the blended length.
#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
pub(super) struct Loop {
    #[state(flatten)]
    pub track: Track,
    pub lighter: Option<(ClipId, f64)>,
    pub motion: Motion,
    #[state(name = "asked rate")]
    pub rate: Speed,
    /// At its end the loop goes back to time 0, and drops the rest of the advance.
    pub restarts: bool,
}

impl Loop {
    /// Switches to the clips of `mix`, at the same phase.
    pub fn remix(&mut self, animset: &Animset, mix: Mix, out: &mut impl FnMut(Event)) {
        let track = &mut self.track;
        if mix.heaviest != track.clip {
            track.close_windows(animset, 0, out);
            let length = animset.clip(mix.heaviest).length;
            track.continue_in(
                animset,
                mix.heaviest,
                at_same_phase(track.position, track.length, length),
            );
        }
        self.lighter = mix.lighter;
        track.rate = mix.lighter.map_or(self.rate, |(lighter, weight)| {
            let (own, other) = (track.length as f64, animset.clip(lighter).length as f64);
            let exact = self.rate.0 as f64 * own / (own + (other - own) * weight);
            // The rate is rounded up, so that a pass never ends a frame late. The margin keeps an
            // exact rate from being rounded up.
            Speed((exact - 1e-4).ceil() as i64)
        });
    }

    #[inline]
    pub fn advance(&mut self, animset: &Animset, time: Flicks, out: &mut impl FnMut(Event)) {
        let track = &mut self.track;
        if track.is_fresh {
            out(Event::new(EventKind::Started, Some(track.clip), 0));
        }
        let to = track.position + track.rate.scale(time, &mut track.fraction);
        if to < track.length || track.length == 0 {
            track.pass(animset, to.min(track.length), 0, out);
        } else if self.restarts {
            track.fraction = Fraction(0);
            track.pass_around(animset, track.length, out);
        } else {
            track.pass_around(animset, to, out);
        }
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
        track.pass(animset, to, self.id, out);
        if used == to_end {
            (self.is_over, track.rate, track.fraction) = (true, Speed::ZERO, Fraction(0));
            out(Event::new(EventKind::Finished, Some(track.clip), self.id));
        }
        used
    }
}
