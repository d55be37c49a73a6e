//! Creates, advances and destroys puppets.

mod overlay;
mod play;
mod read;
mod root_motion;

pub(crate) use play::kkr_once_options;
pub(crate) use read::{kkr_pose_entry, kkr_puppet_event};

use crate::animset::kkr_animset;
use crate::boundary::*;
use crate::library::kkr_result;
use crate::world::kkr_world;
use karakuri_core::host::animset::Animset;
use karakuri_core::host::puppet::Puppet;
use karakuri_core::host::{Instance, Result, User};
use std::ffi::c_void;

/// Owns a character's animation time: a loop, a one-shot that covers it, fades and cues. You read
/// its pose, and have your engine show the pose.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_puppet {
    pub id: u64,
}

impl From<u64> for kkr_puppet {
    fn from(id: u64) -> Self {
        Self { id }
    }
}

#[inline(always)]
fn with_puppet<R>(
    puppet: kkr_puppet,
    work: impl FnOnce(Instance<'_, Puppet>) -> Result<R>,
) -> Result<R> {
    with(puppet.id, |_, puppet| work(puppet))
}

/// Creates a puppet that plays nothing yet. The puppet keeps the animset alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_create(
    world: kkr_world,
    animset: kkr_animset,
    out: *mut kkr_puppet,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { Out::required(out, "out") }?;
        with_world(world.id, |world| {
            let puppet = world
                .puppets
                .create_puppet(&asset::<Animset>(animset.id, "animset")?, User::NULL)?;
            Ok(out.set_some(puppet.map(|it| it.handle().id.into())))
        })
    })
}

/// Creates `count` puppets, or none. `users` is null, or has a pointer for each puppet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_create_many(
    world: kkr_world,
    animset: kkr_animset,
    count: usize,
    users: *const *mut c_void,
    out: *mut kkr_puppet,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let crowd = unsafe { BatchOut::new(count, users, out) }?;
        let animset = asset::<Animset>(animset.id, "animset")?;
        with_world(world.id, |world| {
            crowd.create(&world.puppets, |user| world.puppets.create_puppet(&animset, user))
        })
    })
}

/// Swaps the animset while the puppet runs. Intents are resolved again and go on at the same phase;
/// a clip of the same name goes on at the same time. Open windows close, and a one-shot that has no
/// clip or no overlay any more is interrupted.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_set_animset(puppet: kkr_puppet, animset: kkr_animset) -> kkr_result {
    guard(|| {
        with_puppet(puppet, |it| Ok(it.set_animset(&asset::<Animset>(animset.id, "animset")?)))
    })
}

/// Sets the speed of the puppet's clips and fades, which is 0 or more.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_set_speed(puppet: kkr_puppet, speed: f64) -> kkr_result {
    guard(|| with_puppet(puppet, |it| it.set_speed(speed)))
}

/// Advances this puppet alone. The cost does not grow with `dt`. While the puppet is paused, this
/// only clears the last advance's events. `KKR_ERR_REENTRANT` inside the puppet's own callback.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_advance(puppet: kkr_puppet, dt: f64) -> kkr_result {
    guard(|| with::<Puppet, _>(puppet.id, |world, puppet| world.update_one(puppet, dt)))
}

/// Destroys the puppet. Its listener first hears open windows close, and a running one-shot end.
/// From the puppet's own callback, this waits until the callback has returned.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_destroy(puppet: kkr_puppet) -> kkr_result {
    guard(|| with_puppet(puppet, |it| Ok(it.destroy())))
}
