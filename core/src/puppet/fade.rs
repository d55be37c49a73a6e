//! The clips that are fading out.

use super::state::HashContext;
use crate::animset::{Animset, ClipId};
use crate::base::time::{Flicks, Fraction, Speed};
use crate::runtime::State;

pub(super) const MAX_FADING: usize = 4;

/// A clip that is fading out, as it was when the present fade began.
#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
pub(super) struct Fading {
    pub clip: ClipId,
    pub wraps: bool,
    #[state(time, name = "time")]
    pub position: Flicks,
    pub rate: Speed,
    pub weight: f64,
}

impl Fading {
    #[inline]
    pub fn position_after(&self, animset: &Animset, time: Flicks) -> Flicks {
        let length = animset.clip(self.clip).length;
        match self.position + self.rate.scale(time, &mut Fraction(0)) {
            position if position >= length && self.wraps && length > 0 => position % length,
            position => position.min(length),
        }
    }
}

/// A linear fade from a mix of outgoing clips to the current clip.
#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
#[repr(C)]
pub(super) struct Fade {
    #[state(no_hash)]
    count: usize,
    #[state(time)]
    pub length: Flicks,
    #[state(time)]
    pub elapsed: Flicks,
    /// The value of `elapsed` before the last advance.
    #[state(time)]
    pub previous: Flicks,
    #[state(hash = self.outgoing())]
    outgoing: [Fading; MAX_FADING],
}

impl Default for Fade {
    fn default() -> Self {
        let none =
            Fading { clip: ClipId(0), wraps: false, position: 0, rate: Speed::ZERO, weight: 0.0 };
        Self { count: 0, length: 0, elapsed: 0, previous: 0, outgoing: [none; MAX_FADING] }
    }
}

impl Fade {
    /// Makes a fade of length 0 from outgoing clips. Weights that already sum to 1 are kept
    /// exactly.
    pub fn of(outgoing: impl Iterator<Item = Fading>) -> Self {
        let mut fade = Self::default();
        outgoing.for_each(|fading| fade.admit(fading));
        if (fade.outgoing().iter().map(|it| it.weight).sum::<f64>() - 1.0).abs() > 1e-12 {
            fade.normalise();
        }
        fade
    }

    /// Returns the outgoing clips, whose weights sum to 1.
    #[inline]
    pub fn outgoing(&self) -> &[Fading] {
        &self.outgoing[..self.count]
    }

    /// Returns the weight that the current clip will have after `time` more.
    #[inline]
    pub fn progress_after(&self, time: Flicks) -> f64 {
        if self.count == 0 || self.elapsed + time >= self.length {
            return 1.0;
        }
        (self.elapsed + time) as f64 / self.length as f64
    }

    #[inline]
    pub fn pass(&mut self, time: Flicks) {
        self.elapsed += time;
        if self.count == 0 || self.elapsed >= self.length {
            (self.count, self.length, self.elapsed, self.previous) = (0, 0, 0, 0);
        }
    }

    /// Turns the whole present pose into the outgoing mix of a new fade. The weights in
    /// `current_track` must sum to 1.
    pub fn fold(&mut self, animset: &Animset, current_track: impl Iterator<Item = Fading>) {
        let (progress, elapsed) = (self.progress_after(0), self.elapsed);
        self.retain(|it| {
            it.position = it.position_after(animset, elapsed);
            it.weight *= 1.0 - progress;
            it.weight > 0.0
        });
        current_track.for_each(|it| self.admit(Fading { weight: it.weight * progress, ..it }));
        self.normalise();
        (self.length, self.elapsed, self.previous) = (0, 0, 0);
    }

    /// Adds an outgoing clip. If the list is full, the clip with the least weight is dropped.
    fn admit(&mut self, fading: Fading) {
        if fading.weight <= 0.0 {
            return;
        }
        if self.count < MAX_FADING {
            self.outgoing[self.count] = fading;
            self.count += 1;
        } else if let Some(lightest) =
            self.outgoing.iter_mut().min_by(|a, b| a.weight.total_cmp(&b.weight))
            && lightest.weight <= fading.weight
        {
            *lightest = fading;
        }
    }

    /// Lets `keep` change or drop each outgoing clip. Call [`Self::normalise`] afterwards.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Fading) -> bool) {
        let before = std::mem::take(&mut self.count);
        for at in 0..before {
            let mut fading = self.outgoing[at];
            if keep(&mut fading) {
                self.outgoing[self.count] = fading;
                self.count += 1;
            }
        }
    }

    pub fn normalise(&mut self) {
        let total: f64 = self.outgoing().iter().map(|it| it.weight).sum();
        self.outgoing[..self.count].iter_mut().for_each(|it| it.weight /= total);
    }
}
