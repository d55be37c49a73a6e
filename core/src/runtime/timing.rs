//! The clocks of an instance and of a world in a save, and how a load holds an instance.

use super::clock::{MAX_FRAMES_PER_UPDATE, TimeScale};
use super::pool::flag;
use super::world_clock::HISTORY;
use super::{Instance, Part, Pool, WorldClock};
use crate::base::lists::entry;
use crate::base::time::{Flicks, Fraction, LATEST, Speed};
use crate::serialize::Saved;

#[derive(Saved)]
pub struct Timing {
    /// The instance's own time. Each part says what that time counts from.
    pub clock: Flicks,
    is_manual: bool,
    is_paused: bool,
    scale: Speed,
    frames_per_update: u32,
    owed: Flicks,
    fraction: Fraction,
    own_update_fraction: Fraction,
}

#[derive(Saved)]
pub struct WorldTiming {
    /// A count of frames, which has the same upper limit as a time.
    frame: Flicks,
    now: Flicks,
    scale: Speed,
    fraction: Fraction,
    seed: u64,
    created_count: u32,
}

impl<T: Part> Instance<'_, T> {
    pub fn timing(self) -> Timing {
        let TimeScale { scale, frames_per_update, owed, fraction, own_update_fraction, .. } =
            self.current_scaling();
        let (clock, is_manual, is_paused) = (self.clock(), self.is_manual(), self.is_paused());
        Timing {
            clock,
            is_manual,
            is_paused,
            scale,
            frames_per_update,
            owed,
            fraction,
            own_update_fraction,
        }
    }

    /// Restores the instance's clock. Until [`Self::end_load`], the instance behaves as if one of
    /// its callbacks were running. Call this inside [`super::Runtime::call`].
    pub fn begin_load(self, timing: &Timing) {
        let Timing { clock, scale, owed, fraction, own_update_fraction, .. } = *timing;
        let frames_per_update = timing.frames_per_update.clamp(1, MAX_FRAMES_PER_UPDATE);
        // The remainder from an earlier time scale is kept, because it counts again under the next
        // time scale.
        let (mut scalings, at) = (self.pool().scalings.borrow_mut(), self.id() as usize);
        if [fraction, own_update_fraction] != [Fraction(0); 2] {
            entry(&mut scalings, at);
        }
        drop(scalings);
        self.rescale_clock(|flags, scaling| {
            *flags &= !(flag::MANUAL | flag::PAUSED);
            *flags |= if timing.is_manual { flag::MANUAL } else { 0 };
            *flags |= if timing.is_paused { flag::PAUSED } else { 0 };
            let owed = owed.min(LATEST - clock);
            *scaling = TimeScale {
                scale,
                frames_per_update,
                owed,
                fraction,
                own_update_fraction,
                ..*scaling
            };
        });
        self.set_clock(clock);
        self.raise(flag::BUSY);
    }

    /// Carries out a stop or destroy that was asked for during the load.
    pub fn end_load(self) {
        self.lower(flag::BUSY);
        self.leave_if_asked();
    }
}

impl<T: Part> Pool<T> {
    /// Cuts the automatic instances off from the world's clock, and returns their ids.
    pub(super) fn make_all_manual(&self) -> Vec<u32> {
        let mut automatic = Vec::new();
        self.each(|instance| automatic.extend((!instance.is_manual()).then_some(instance.id())));
        automatic.iter().filter_map(|&id| self.at(id)).for_each(|it| _ = it.set_manual(true));
        automatic
    }

    /// Undoes [`Self::make_all_manual`], after the world's clock has been set.
    pub(super) fn make_automatic(&self, ids: &[u32]) {
        let mut alarms = crate::base::alarms::Alarms::default();
        alarms.reserve(self.len.get());
        self.alarms.replace(alarms);
        ids.iter().filter_map(|&id| self.at(id)).for_each(|it| _ = it.set_manual(false));
    }
}

impl WorldClock {
    pub fn timing(&self) -> WorldTiming {
        let (frame, now, scale) = (self.frame() as Flicks, self.now(), self.scale());
        let (fraction, seed, created_count) =
            (self.fraction.get(), self.seed.get(), self.created_count.get());
        WorldTiming { frame, now, scale, fraction, seed, created_count }
    }

    /// Takes back the serial of the latest instance, which only fills an id for a moment and must
    /// not change the seeds of later instances.
    pub fn take_back_serial(&self) {
        self.created_count.set(self.created_count.get().saturating_sub(1));
    }

    /// The clocks of all pools must be held, with [`super::AnyPool::hold_clocks`].
    pub fn set_timing(&self, timing: &WorldTiming) {
        self.frame.set(timing.frame as u64);
        self.now.set(timing.now);
        self.history.set([timing.now; HISTORY]);
        self.scale.set(timing.scale);
        self.fraction.set(timing.fraction);
        self.seed.set(timing.seed);
        // The count never goes back, or a link to a destroyed instance could find a later instance.
        self.created_count.set(self.created_count.get().max(timing.created_count));
    }
}
