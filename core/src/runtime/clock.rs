//! An instance's own clock. It is worked out from the world's when read, so a sleeper costs nothing.

use super::pool::flag;
use super::world_clock::{FrameTime, HISTORY};
use super::{Instance, Part, State};
use crate::base::error::{Error, Outcome, Result};
use crate::base::lists::entry;
use crate::base::time::{Flicks, Fraction, LATEST, NEVER, Speed};

pub const MAX_FRAMES_PER_UPDATE: u32 = 240;
const _: () = assert!(MAX_FRAMES_PER_UPDATE as usize + 2 <= HISTORY);

/// How the world's time reaches an instance that has a time scale or an update rate.
#[derive(Debug, Clone, Copy, State)]
pub(super) struct TimeScale {
    #[state(name = "time scale")]
    pub scale: Speed,
    pub frames_per_update: u32,
    /// The world's frame and time from which scaled time is counted. The hash takes the struct
    /// with its anchor moved to the present.
    #[state(no_hash)]
    pub anchor_frame: u64,
    #[state(no_hash)]
    pub anchor_time: Flicks,
    pub fraction: Fraction,
    /// Scaled time from before the anchor that the instance has not had yet, because those frames
    /// were not its turn.
    #[state(time, name = "time owed")]
    pub owed: Flicks,
    pub own_update_fraction: Fraction,
}

impl Default for TimeScale {
    fn default() -> Self {
        Self {
            scale: Speed::ONE,
            frames_per_update: 1,
            anchor_frame: 0,
            anchor_time: 0,
            fraction: Fraction(0),
            owed: 0,
            own_update_fraction: Fraction(0),
        }
    }
}

impl TimeScale {
    fn is_plain(&self) -> bool {
        self.scale == Speed::ONE && self.frames_per_update == 1
    }

    fn earned_by(&self, time: Flicks) -> (Flicks, Fraction) {
        let mut fraction = self.fraction;
        let earned = self.owed + self.scale.scale(time - self.anchor_time, &mut fraction);
        (earned.min(LATEST), fraction)
    }
}

impl<T: Part> Instance<'_, T> {
    /// The latest frame whose update has reached it.
    #[inline]
    pub fn frame(self) -> u64 {
        self.runtime().world_clock.frame_at(self.place())
    }

    /// Its own time: 0 when it was created, unless its part has moved it. It can be ahead of the
    /// world's, whose update it cannot refuse, so it stands still at [`LATEST`].
    #[inline(always)]
    pub fn clock(self) -> Flicks {
        (self.head().clock.get() + self.time_from_world(self.frame())).min(LATEST)
    }

    /// [`Self::clock`], if it simply runs with the world's. Its latest dt is then the world's too.
    /// Only for a part that sets its clock to 0 at each step, and so is never ahead.
    #[inline(always)]
    pub fn plain_clock(self, now: FrameTime) -> Option<Flicks> {
        (!self.has(flag::STILL | flag::SCALED)).then(|| self.head().clock.get() + now.now)
    }

    /// [`Self::clock`], inside [`Part::step_fast`] of a world update.
    #[inline(always)]
    pub fn fast_path_clock(self) -> Flicks {
        (self.head().clock.get() + self.runtime().world_clock.now()).min(LATEST)
    }

    /// Do [`Self::wake`] too, outside a step.
    #[inline(always)]
    pub fn set_clock(self, time: Flicks) {
        self.head().clock.set(time - self.time_from_world(self.frame()));
    }

    /// Moves the origin of its clock. Do [`Self::wake`] too, outside a step.
    #[inline]
    pub fn shift_clock(self, by: Flicks) {
        self.head().clock.set(self.head().clock.get() + by);
    }

    /// The time that the latest world update gave it. Meaningless if it was settled since.
    #[inline(always)]
    pub fn latest_dt(self) -> Flicks {
        let frame = self.frame();
        self.time_from_world(frame) - self.time_from_world(frame.saturating_sub(1))
    }

    #[inline(always)]
    fn time_from_world(self, frame: u64) -> Flicks {
        if !self.has(flag::STILL | flag::SCALED) {
            self.runtime().world_clock.time_of(frame)
        } else if self.has(flag::STILL) {
            0
        } else {
            self.scaled_time(frame)
        }
    }

    #[inline(never)]
    fn scaled_time(self, frame: u64) -> Flicks {
        let scaling = self.scaling();
        match frame.checked_sub(self.frames_past_turn(frame, &scaling)) {
            Some(turn) if turn > scaling.anchor_frame => {
                scaling.earned_by(self.runtime().world_clock.time_of(turn)).0
            }
            _ => 0,
        }
    }

    /// Turns are staggered by id, so that each frame does an equal share.
    fn frames_past_turn(self, frame: u64, scaling: &TimeScale) -> u64 {
        (frame + u64::from(self.id())) % u64::from(scaling.frames_per_update)
    }

    #[inline]
    pub(super) fn has_turn(self) -> bool {
        !self.has(flag::SCALED) || self.frames_past_turn(self.frame(), &self.scaling()) == 0
    }

    /// The world's time at which its own clock will have reached `due`.
    #[inline]
    pub(super) fn world_time_of(self, due: Flicks) -> Flicks {
        if due == NEVER {
            return NEVER;
        }
        let ahead = due.saturating_sub(self.head().clock.get());
        if !self.has(flag::SCALED) {
            return ahead;
        }
        let scaling = self.scaling();
        let needed =
            scaling.scale.time_to_cover(ahead.saturating_sub(scaling.owed), scaling.fraction);
        scaling.anchor_time.saturating_add(needed)
    }

    /// Scales the dt of its own update call, and adds it to its clock.
    #[inline]
    pub(super) fn add_own_time(self, mut dt: Flicks) -> Flicks {
        if self.has(flag::SCALED) {
            let scaling = &mut self.pool().scalings.borrow_mut()[self.id() as usize];
            dt = scaling.scale.scale(dt, &mut scaling.own_update_fraction);
            dt = dt.min(LATEST - self.head().clock.get().max(0));
        }
        self.shift_clock(dt);
        dt
    }

    fn scaling(self) -> TimeScale {
        self.pool().scalings.borrow().get(self.id() as usize).copied().unwrap_or_default()
    }

    /// Its pace, anchored at the present.
    pub(super) fn current_scaling(self) -> TimeScale {
        let (mut scaling, frame) = (self.scaling(), self.frame());
        let time = self.runtime().world_clock.time_of(frame);
        if self.has(flag::SCALED) && !self.has(flag::STILL) {
            let (earned, fraction) = scaling.earned_by(time);
            (scaling.owed, scaling.fraction) = (earned - self.scaled_time(frame), fraction);
        }
        TimeScale { anchor_frame: frame, anchor_time: time, ..scaling }
    }

    /// Changes how its clock runs from here on, without a jump.
    pub(super) fn rescale_clock(self, change: impl FnOnce(&mut u16, &mut TimeScale)) {
        T::settle(self);
        let (clock, mut scaling) = (self.clock(), self.current_scaling());
        let mut flags = self.head().flags.get() & !(flag::SCALED | flag::DUE);
        change(&mut flags, &mut scaling);

        let (mut scalings, at) = (self.pool().scalings.borrow_mut(), self.id() as usize);
        if !scaling.is_plain() || scaling.owed > 0 {
            flags |= flag::SCALED;
            entry(&mut scalings, at);
        }
        if let Some(stored) = scalings.get_mut(at) {
            *stored = scaling;
        }
        drop(scalings);
        self.head().flags.set(flags);
        self.set_clock(clock);
        self.wake();
    }

    /// Back at full rate and paid what it was owed, it can take the short path again.
    #[inline]
    pub(super) fn drop_unused_scaling(self) {
        if self.has(flag::SCALED) && self.scaling().is_plain() {
            self.rescale_clock(|_, _| {});
        }
    }

    fn change_scaling(self, change: impl FnOnce(&mut u16, &mut TimeScale)) {
        self.rescale_clock(change);
        T::after_time_scale_change(self);
    }

    fn set_mode(self, mode: u16, on: bool) -> Outcome {
        self.unless_leaving(|| {
            if self.has(mode) != on {
                self.change_scaling(|flags, _| *flags ^= mode);
            }
        })
    }

    /// Whether world updates leave it out, as opposed to finding it paused.
    #[inline]
    pub fn is_out_of_updates(self) -> bool {
        self.has(flag::MANUAL | flag::JUST_CREATED)
    }

    pub fn is_manual(self) -> bool {
        self.has(flag::MANUAL)
    }

    /// A manual instance gets time only from its own update call.
    pub fn set_manual(self, manual: bool) -> Outcome {
        self.set_mode(flag::MANUAL, manual)
    }

    #[inline]
    pub fn is_paused(self) -> bool {
        self.has(flag::PAUSED)
    }

    /// A paused instance gets no update at all.
    pub fn set_paused(self, paused: bool) -> Outcome {
        self.set_mode(flag::PAUSED, paused)
    }

    pub fn time_scale(self) -> Speed {
        self.scaling().scale
    }

    pub fn set_time_scale(self, scale: f64) -> Result {
        let scale = Speed::new(scale, "the time scale")?;
        Ok(self.unless_leaving(|| self.change_scaling(|_, scaling| scaling.scale = scale)))
    }

    pub fn frames_per_update(self) -> u32 {
        self.scaling().frames_per_update
    }

    /// World updates reach it on one frame in `frames`, with the time of them all.
    pub fn set_frames_per_update(self, frames: i64) -> Result {
        let most = MAX_FRAMES_PER_UPDATE;
        let Some(frames_per_update) =
            u32::try_from(frames).ok().filter(|it| (1..=most).contains(it))
        else {
            return Err(Error::argument(format!("frames is {frames}; it must be 1 to {most}")));
        };
        Ok(self.unless_leaving(|| {
            self.change_scaling(|_, scaling| scaling.frames_per_update = frames_per_update)
        }))
    }
}
