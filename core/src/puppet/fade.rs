//! The clips that are fading out.

use super::state::HashContext;
use crate::animset::{Animset, ClipId, Direction};
use crate::base::time::{Flicks, Fraction, Speed};
use crate::runtime::State;

pub(super) const MAX_FADING: usize = 4;

/// A clip that is fading out, as it was when the present fade began.
#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
pub(super) struct Fading {
    /// On an overlay, `None` is the share through which the body shows.
    pub clip: Option<ClipId>,
    pub direction: Direction,
    pub wraps: bool,
    #[state(time, name = "time")]
    pub position: Flicks,
    pub rate: Speed,
    pub weight: f64,
}

impl Fading {
    pub const NOTHING: Self = Self {
        clip: None,
        direction: Direction::Forward,
        wraps: false,
        position: 0,
        rate: Speed::ZERO,
        weight: 1.0,
    };

    #[inline]
    pub fn length(&self, animset: &Animset) -> Flicks {
        self.clip.map_or(0, |clip| animset.clip(clip).pass_length(self.direction))
    }

    #[inline]
    pub fn distance_after(&self, time: Flicks) -> Flicks {
        self.rate.scale(time, &mut Fraction(0))
    }

    #[inline]
    pub fn position_after(&self, length: Flicks, time: Flicks) -> Flicks {
        match self.position + self.distance_after(time) {
            position if position >= length && self.wraps && length > 0 => position % length,
            position => position.min(length),
        }
    }
}

/// A linear fade from a mix of outgoing clips to the current clip.
#[derive(Debug, Clone, Copy, Default, State)]
#[state(context = HashContext<'_>)]
#[repr(C)]
pub(super) struct Fade {
    #[state(time)]
    pub length: Flicks,
    #[state(time)]
    pub elapsed: Flicks,
    /// The value of `elapsed` before the last advance.
    #[state(time)]
    pub previous: Flicks,
    /// Filled from the front.
    #[state(hash = self.outgoing[..self.outgoing().count()])]
    outgoing: [Option<Fading>; MAX_FADING],
}

impl Fade {
    /// Makes a fade of length 0 from outgoing clips. Weights that already sum to 1 are kept
    /// exactly.
    pub fn of(outgoing: impl Iterator<Item = Fading>) -> Self {
        let mut fade = Self::default();
        outgoing.for_each(|fading| fade.admit(fading));
        if (fade.total_weight() - 1.0).abs() > 1e-12 {
            fade.normalise();
        }
        fade
    }

    /// Returns the outgoing clips, whose weights sum to 1.
    #[inline]
    pub fn outgoing(&self) -> impl Iterator<Item = &Fading> {
        self.outgoing.iter().map_while(Option::as_ref)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.outgoing[0].is_none()
    }

    pub fn time_left(&self) -> Flicks {
        if self.is_empty() { 0 } else { (self.length - self.elapsed).max(0) }
    }

    /// Returns the weight that the current clip will have after `time` more.
    #[inline]
    pub fn progress_after(&self, time: Flicks) -> f64 {
        if self.elapsed + time >= self.length || self.is_empty() {
            return 1.0;
        }
        (self.elapsed + time) as f64 / self.length as f64
    }

    /// Returns the mean weight of the current clip over the next `time`.
    pub fn mean_progress(&self, time: Flicks) -> f64 {
        match time.min(self.time_left()) {
            0 => self.progress_after(0),
            fading => {
                let mean = (self.progress_after(0) + self.progress_after(fading)) / 2.0;
                (mean * fading as f64 + (time - fading) as f64) / time as f64
            }
        }
    }

    #[inline]
    pub fn pass(&mut self, time: Flicks) {
        self.elapsed += time;
        if self.is_empty() {
            (self.length, self.elapsed, self.previous) = (0, 0, 0);
        } else if self.elapsed >= self.length {
            (self.length, self.elapsed, self.previous) = (0, 0, 0);
            self.outgoing.iter_mut().for_each(|it| *it = None);
        }
    }

    /// Turns the whole present pose into the outgoing mix of a new fade. The weights in `current`
    /// must sum to 1.
    #[inline(never)]
    pub fn fold(&mut self, animset: &Animset, current: impl Iterator<Item = Fading>) {
        let (progress, before) = (self.progress_after(0), std::mem::take(self));
        for it in before.outgoing() {
            let position = it.position_after(it.length(animset), before.elapsed);
            self.admit(Fading { position, weight: it.weight * (1.0 - progress), ..*it });
        }
        current.for_each(|it| self.admit(Fading { weight: it.weight * progress, ..it }));
        self.normalise();
    }

    /// Does what [`Self::fold`] does for a single clip, and is quick if no fade is going on.
    #[inline]
    pub fn fold_one(&mut self, animset: &Animset, current: Fading) {
        if !self.is_empty() {
            return self.fold(animset, std::iter::once(current));
        }
        (self.length, self.elapsed, self.previous) = (0, 0, 0);
        self.outgoing[0] = Some(current);
    }

    /// Adds an outgoing clip. If the list is full, the clip with the least weight is dropped.
    fn admit(&mut self, fading: Fading) {
        if fading.weight <= 0.0 {
            return;
        }
        for place in &mut self.outgoing {
            match place {
                None => return *place = Some(fading),
                Some(it) if it.clip.or(fading.clip).is_none() => return it.weight += fading.weight,
                Some(_) => {}
            }
        }
        if let Some(lightest) =
            self.outgoing.iter_mut().flatten().min_by(|a, b| a.weight.total_cmp(&b.weight))
            && lightest.weight <= fading.weight
        {
            *lightest = fading;
        }
    }

    pub fn freeze(&mut self) {
        self.outgoing.iter_mut().flatten().for_each(|it| it.rate = Speed::ZERO);
    }

    fn total_weight(&self) -> f64 {
        self.outgoing().map(|it| it.weight).sum()
    }

    fn normalise(&mut self) {
        let total = self.total_weight();
        self.outgoing.iter_mut().flatten().for_each(|it| it.weight /= total);
    }
}
