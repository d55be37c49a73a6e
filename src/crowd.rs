//! Reading a whole world as arrays.

use crate::binder::kkr_binder;
use crate::boundary::*;
use crate::instance::kkr_instance;
use crate::library::kkr_result;
use crate::puppet::{kkr_pose_entry, kkr_puppet_event};
use crate::world::kkr_world;
use karakuri_core::host::puppet::Puppet;
use karakuri_core::host::{Flicks, Instance, Key, MemberList, Part, Pool, Result, User, seconds};
use std::ffi::{c_char, c_void};

/// An instance that is in a state. With a stride of `sizeof(void *)` you get the `user`s alone,
/// which is the fastest way to read a list.
#[repr(C)]
pub struct kkr_member {
    pub user: *mut c_void,
    /// Seconds in the state.
    pub time_in_state: f64,
    pub instance: kkr_instance,
}

/// A binder left one state, or entered one, or both.
#[repr(C)]
pub struct kkr_binder_change {
    /// The binder's `user`, or null if it has been destroyed.
    pub user: *mut c_void,
    pub binder: kkr_binder,
    /// The state exited, or -1.
    pub from: i32,
    /// The state entered, or -1.
    pub to: i32,
}

/// An array read of the binders of a group that are in `state`, by rising local id. The cost is in
/// proportion to their number, except the first time that you ask for a list, and after a restore.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_world_binders_in(
    world: kkr_world,
    group: u32,
    state: i32,
    out: *mut kkr_member,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_world(world.id, |world| {
            read_members(world.binders.in_state(group, state)?, out, Instance::time_in_state)
        })
    })
}

#[inline(never)]
pub(crate) fn read_members<'w, T: Part>(
    members: MemberList<'w, T>,
    out: ArrayOut<kkr_member>,
    time_in_state: impl Fn(Instance<'w, T>) -> Flicks,
) -> Result {
    match out.narrow::<User>() {
        Ok(mut out) => {
            members.each_user(|users, chosen| out.push_chosen(users, chosen));
            out.finish()
        }
        Err(mut out) => {
            members.each(|it| {
                let (user, instance) = (it.user().0, kkr_instance { id: it.handle().id });
                out.push(kkr_member { user, time_in_state: seconds(time_in_state(it)), instance });
            });
            out.finish()
        }
    }
}

/// An array read of the changes that binders made during the latest `kkr_world_update`, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_world_binder_changes(
    world: kkr_world,
    out: *mut kkr_binder_change,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_world(world.id, |world| {
            for change in world.binders.state_changes().iter() {
                let binder = world.binders.find(Key { handle: change.handle, id: change.id });
                out.push(kkr_binder_change {
                    user: binder.map_or(User::NULL, Instance::user).0,
                    binder: change.handle.id.into(),
                    from: change.from.into(),
                    to: change.to.into(),
                });
            }
            out.finish()
        })
    })
}

/// An array read of the events that puppets raised during the latest `kkr_world_update`, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_world_puppet_events(
    world: kkr_world,
    out: *mut kkr_puppet_event,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_world(world.id, |world| {
            world.puppets.each_frame_event(|it, animset| {
                let user = world.puppets.find(it.puppet).map_or(User::NULL, Instance::user);
                out.push(kkr_puppet_event::new(it.puppet.handle, user, &it.event, animset));
            });
            out.finish()
        })
    })
}

/// An array read of the poses of all puppets, one after another, by rising local id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_world_poses(
    world: kkr_world,
    out: *mut kkr_pose_entry,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_world(world.id, |world| match out.narrow() {
            Ok(out) => read_poses(&world.puppets, out, |it| {
                BarePose(it.clip, it.previous_time, it.time, it.weight)
            }),
            Err(out) => read_poses(&world.puppets, out, |it| it),
        })
    })
}

/// The fields of a `kkr_pose_entry` that a renderer needs.
#[repr(C)]
struct BarePose(*const c_char, f64, f64, f64);

#[inline(never)]
fn read_poses<E>(
    puppets: &Pool<Puppet>,
    out: ArrayOut<E>,
    element: impl Fn(kkr_pose_entry) -> E,
) -> Result {
    // Nothing points to this local copy, so the compiler can keep it in registers.
    let mut out = out;
    puppets.each_pose(
        #[inline(always)]
        |it, entry, clip| out.push(element(kkr_pose_entry::new(it, entry, clip))),
    );
    out.finish()
}
