//! A blend, and the mix of clips that each value of a blend gives.

use super::asset::{Animset, ClipId};
use super::triangulation::Triangulation;
use crate::base::name::Name;
use crate::base::time::Flicks;
use std::ops::Range;

/// A place in a blend. In one dimension, the second coordinate is 0.
pub type Point = [f64; 2];

/// A clip of a 2D blend that weighs less than this is left out, so that rounding does not bring in a
/// third clip on the edge of a triangle.
const MIN_WEIGHT: f64 = 1e-9;

#[derive(Debug)]
pub struct Blend {
    pub name: Name,
    /// There is at least one point. Places are finite and strictly rising, and no clip is empty.
    pub points: Vec<(Point, ClipId)>,
    /// The clips in the order in which the points were written.
    pub clips: Vec<ClipId>,
    /// The time that the blend's value takes to reach a new value of the host's.
    pub smoothing: Flicks,
    /// `None` in one dimension.
    pub(super) triangulation: Option<Triangulation>,
    pub(super) first_value: usize,
}

impl Blend {
    /// Returns where a puppet keeps the blend's values, in a list of the values of all blends.
    #[inline]
    pub fn value_range(&self) -> Range<usize> {
        self.first_value..self.first_value + 1 + usize::from(self.is_2d())
    }

    #[inline]
    pub fn is_2d(&self) -> bool {
        self.triangulation.is_some()
    }

    pub fn mix(&self, value: Point) -> Mix {
        match &self.triangulation {
            None => self.mix_on_axis(value[0]),
            Some(triangulation) => {
                let weights = triangulation.weights(&self.points, value);
                Mix::of(weights.map(|(point, weight)| (self.points[point].1, weight)))
            }
        }
    }

    fn mix_on_axis(&self, value: f64) -> Mix {
        let above = self.points.partition_point(|&([place, _], _)| place <= value);
        let ([from, _], low) = self.points[above.saturating_sub(1)];
        let ([to, _], high) = self.points[above.min(self.points.len() - 1)];
        // The values are halved so that no difference overflows.
        let share = (value / 2.0 - from / 2.0) / (to / 2.0 - from / 2.0);
        if low != high && share > 0.5 {
            Mix { clips: [high, low, low], lighter_weights: [(1.0 - share).max(0.0), 0.0] }
        } else if low != high && share > 0.0 {
            Mix { clips: [low, high, high], lighter_weights: [share, 0.0] }
        } else {
            Mix::one(low)
        }
    }
}

/// Up to three clips, the heaviest first, with weights that sum to 1.
#[derive(Debug, Clone, Copy)]
pub struct Mix {
    clips: [ClipId; Self::MAX_CLIPS],
    /// 0 where there is no clip.
    lighter_weights: [f64; Self::MAX_CLIPS - 1],
}

impl Mix {
    pub const MAX_CLIPS: usize = 3;

    #[inline]
    pub fn one(clip: ClipId) -> Self {
        Self { clips: [clip; 3], lighter_weights: [0.0; 2] }
    }

    /// A clip that stands at several points gets the sum of their weights.
    fn of(mut entries: [(ClipId, f64); 3]) -> Self {
        for (earlier, later) in [(0, 1), (0, 2), (1, 2)] {
            if entries[earlier].0 == entries[later].0 {
                entries[earlier].1 += std::mem::take(&mut entries[later].1);
            }
        }
        entries.sort_by(|a, b| b.1.total_cmp(&a.1));
        let lighter_weights =
            [1, 2].map(|at| if entries[at].1 < MIN_WEIGHT { 0.0 } else { entries[at].1 });
        Self { clips: entries.map(|(clip, _)| clip), lighter_weights }
    }

    #[inline]
    pub fn heaviest(&self) -> ClipId {
        self.clips[0]
    }

    #[inline]
    pub fn is_one_clip(&self) -> bool {
        self.lighter_weights[0] == 0.0
    }

    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (ClipId, f64)> + use<> {
        let [second, third] = self.lighter_weights;
        let entries = self.clips.into_iter().zip([1.0 - second - third, second, third]);
        entries.take_while(|&(_, weight)| weight > 0.0)
    }

    /// Returns the clip that raises the cues. That is the heaviest clip, unless the other two
    /// outweigh it together and share a cue that it lacks, as two walks beside an idle do.
    pub fn cue_clip(&self, animset: &Animset) -> ClipId {
        let [second, third] = self.lighter_weights;
        let clip = |at: usize| animset.clip(self.clips[at]);
        let is_outweighed = second + third > 0.5 && clip(1).shares_cue_with(clip(2), clip(0));
        self.clips[usize::from(is_outweighed)]
    }
}
