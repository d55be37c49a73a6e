//! What a kind of instance must do, to get sleep, time scales, snapshots and the hash.

use super::{CopyFrom, FrameTime, Instance, Kind, Pool, StateHasher};
use crate::base::prefetch::{CACHE_LINE, prefetch_lines};
use crate::base::time::{Flicks, NEVER};

/// The type itself holds the fields that every update needs. The first 32 bytes share a cache line
/// with the instance's handle, `user` and clock. Its default is a vacant slot.
pub trait Part: Default + CopyFrom + 'static {
    const KIND: Kind;

    /// The other fields, kept apart so that they stay out of the cache.
    type Cold: Default + CopyFrom;

    /// What all instances of the kind share in one world.
    type Common: Default;

    /// Copies whatever in `Common` is state, and forgets whatever in it describes the last update.
    fn copy_common(_: &Self::Common, _source: &Self::Common) {}

    /// The same, for state in `Common` that has handles of its own.
    fn after_copy(_: &Pool<Self>, _source: &Pool<Self>) {}

    /// A world update begins.
    fn begin_update(_: &Self::Common) {}

    /// A step is near. Asks for the memory that it needs besides the slot, which may be vacant.
    #[inline(always)]
    fn prefetch(this: Instance<'_, Self>) {
        const MAX_LINES: usize = 8;
        prefetch_lines(this.cold(), (size_of::<Self::Cold>() / CACHE_LINE).min(MAX_LINES));
    }

    /// One update. The instance's clock already includes `dt`.
    ///
    /// Unless [`Self::plan`] asked for it, a step may be left out, so it must change nothing that
    /// can be seen. After each callback, stop if [`Instance::is_leaving`].
    fn step(this: Instance<'_, Self>, dt: Flicks);

    /// A shorter form of [`Self::step`], for an instance that is awake only because its plan says
    /// `every_frame`, and whose dt is the world's. Its plan stands afterwards.
    #[inline(always)]
    fn step_fast(this: Instance<'_, Self>, _dt_seconds: f64) {
        this.visit();
    }

    /// A shorter form of [`Self::step`] and [`Self::plan`], for a sleeper that only its alarm has
    /// woken, and that sleeps on. Runs no callback. Returns when it is next due, which is later than
    /// now, or `None` having done nothing.
    #[inline(always)]
    fn step_sleeper_fast(_this: Instance<'_, Self>, _now: FrameTime) -> Option<Flicks> {
        None
    }

    /// Whether the short step and its completion can stand for its own update call, too.
    #[inline(always)]
    fn can_update_fast(_this: Instance<'_, Self>) -> bool {
        false
    }

    /// Completes a short step during which the instance was woken, to make it a whole one.
    #[inline(always)]
    fn after_fast_step(_this: Instance<'_, Self>) {}

    /// Asked after each step of a world update. A call that may change it does [`Instance::wake`].
    fn plan(this: Instance<'_, Self>) -> Plan;

    /// Its clock is about to run in another way, or to get time from its own update call. Runs no
    /// callback.
    #[inline(always)]
    fn settle(_this: Instance<'_, Self>) {}

    /// The host has changed how its clock runs. Runs no callback.
    #[inline(always)]
    fn after_time_scale_change(_this: Instance<'_, Self>) {}

    /// Its own update call has been accepted, and its step comes next.
    #[inline(always)]
    fn before_own_update(_this: Instance<'_, Self>, _dt: Flicks) {}

    /// Its own update was called while it is paused.
    fn skip(_this: Instance<'_, Self>) {}

    /// Carries out [`Instance::stop`].
    fn stop(_this: Instance<'_, Self>) {}

    /// Runs the exits that are owed, just before the instance goes.
    fn finish(this: Instance<'_, Self>);

    fn hash_state(this: Instance<'_, Self>, out: &mut StateHasher);

    /// A digest of what a player can see of it, to tell the host what a restore has changed.
    fn appearance(this: Instance<'_, Self>) -> u64;
}

/// When an instance next needs a step.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub every_frame: bool,
    /// On the instance's own clock. A time that has passed means the next update.
    pub due: Flicks,
}

impl Plan {
    pub const ASLEEP: Self = Self { every_frame: false, due: NEVER };
    pub const NEXT_UPDATE: Self = Self { every_frame: false, due: Flicks::MIN };
}
