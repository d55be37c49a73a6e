//! What a host can ask a puppet to play, and how.

use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::base::time::{Flicks, LATEST, SECOND, Speed};

/// What to play.
#[derive(Debug, Clone, Copy)]
pub enum Play<'a> {
    /// A clip or a blend, which must exist.
    Clip(&'a str),
    /// An intent's path. Any text is accepted, because an unknown intent falls back to a more
    /// general one.
    Intent(&'a str),
}

#[derive(Debug, Clone, Copy)]
pub enum Start {
    /// A time in the clip. For backward play, 0 means the clip's end.
    At(Flicks),
    Random,
}

impl Default for Start {
    fn default() -> Self {
        Self::At(0)
    }
}

/// How fast, and which way, a clip plays.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rate {
    pub speed: Speed,
    pub is_backward: bool,
}

impl Rate {
    /// Converts a host's factor, which is negative for backward play.
    #[inline]
    pub fn new(factor: f64) -> Result<Self> {
        if factor == 1.0 {
            return Ok(Self::default());
        }
        let speed = Speed::new(factor.abs(), "rate").map_err(|_| {
            let max = LATEST / SECOND;
            Error::argument(format!("rate is {factor:?}; it must be from -{max} to {max}"))
        })?;
        Ok(Self { speed, is_backward: factor < 0.0 })
    }

    /// Returns whether a clip that plays this way must turn round. At rate 0 a clip only stops.
    pub(super) fn turns(self, is_backward: bool) -> bool {
        self.speed != Speed::ZERO && self.is_backward != is_backward
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct LoopOptions<'a> {
    pub rate: Rate,
    pub fade: Flicks,
    pub start: Start,
    /// At its end the loop goes back to its start, and drops the rest of the advance.
    pub restarts: bool,
    /// The name of an overlay, or empty for the body.
    pub overlay: &'a str,
    /// The loop keeps the phase of the loop that it replaces, if both name the same group.
    pub sync: NameId,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct OnceOptions<'a> {
    pub rate: Rate,
    pub fade: Flicks,
    pub fade_back: Flicks,
    /// A time in the clip. For backward play, 0 means the clip's end.
    pub start: Flicks,
    /// The one-shot's last pose stays until the one-shot is stopped or replaced.
    pub holds: bool,
    /// The name of an overlay, or empty for the body.
    pub overlay: &'a str,
}
