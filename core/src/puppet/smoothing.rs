//! A blend's value on its way to the host's value.

use crate::animset::{Blend, Point};
use crate::base::time::{Flicks, SECOND};
use crate::runtime::State;

/// The pose follows the value continuously. The length of a pass and the choice of the clip that
/// raises cues follow in steps of fixed time, so that splitting an advance changes nothing.
const SHORTEST_STEP: Flicks = SECOND / 60;
/// Bounds the work of a hitch.
const MAX_STEPS: Flicks = 64;

/// A straight line from one value to another, which takes the blend's smoothing time.
#[derive(Debug, Clone, Copy, PartialEq, State)]
pub(super) struct Smoothing {
    pub from: Point,
    pub to: Point,
    #[state(time)]
    pub elapsed: Flicks,
    #[state(time)]
    length: Flicks,
}

impl Smoothing {
    /// Returns `None` if the value has arrived.
    pub fn new(blend: &Blend, from: Point, to: Point, elapsed: Flicks) -> Option<Self> {
        (from != to && elapsed < blend.smoothing).then_some(Self {
            from,
            to,
            elapsed,
            length: blend.smoothing,
        })
    }

    fn value_at(&self, elapsed: Flicks) -> Point {
        let share = elapsed as f64 / self.length as f64;
        // The values are halved so that no difference overflows.
        let half = |axis: usize| (self.to[axis] / 2.0 - self.from[axis] / 2.0) * share;
        [0, 1].map(|axis| self.from[axis] + half(axis) + half(axis))
    }

    pub fn value(&self) -> Point {
        self.value_at(self.elapsed)
    }

    fn step(&self) -> Flicks {
        SHORTEST_STEP.max(self.length / MAX_STEPS)
    }

    pub fn value_at_last_step(&self) -> Point {
        self.value_at(self.elapsed - self.elapsed % self.step())
    }

    pub fn time_to_next_step(&self) -> Flicks {
        (self.step() - self.elapsed % self.step()).min(self.length - self.elapsed)
    }

    /// Returns `None` if the value has arrived by then.
    pub fn after(self, time: Flicks) -> Option<Self> {
        Some(Self { elapsed: self.elapsed + time, ..self }).filter(|it| it.elapsed < it.length)
    }
}
