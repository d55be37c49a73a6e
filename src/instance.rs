//! What all kinds of instance have in common.

use crate::boundary::*;
use crate::library::{NO_TEXT, kkr_result};
use karakuri_core::host::Describe;
use karakuri_core::host::{Destructor, User};
use std::ffi::{c_char, c_void};

/// Any binder, tree, caster or puppet. `KKR_INSTANCE(handle)` makes one; it has the same `id`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_instance {
    pub id: u64,
}

/// Frees a `user` pointer, once. It does not run if the call that gives it is refused or ignored.
pub type kkr_destructor_fn = Option<extern "C" fn(user: *mut c_void)>;

/// Enters the world of an instance of any kind, and evaluates a `Result` with it.
macro_rules! with_any {
    ($handle:expr, |$it:ident| $body:expr) => {
        with_any!($handle, |$it, inside| $body)
    };
    ($handle:expr, |$it:ident, $inside:ident| $body:expr) => {{
        let handle: u64 = $handle.id;
        let wrong = || bad_handle(handle, "instance");
        let kind = kind_of(handle).filter(|kind| kind.is_instance()).ok_or_else(wrong)?;
        enter(handle, kind, |$inside| {
            karakuri_core::with_pool!($inside.world, kind, |pool| {
                let $it = pool.get($inside.key)?;
                let result: karakuri_core::host::Result<_> = $body;
                result.map_err(|error| error.about($it))
            })
            .ok_or_else(wrong)?
        })
    }};
}
pub(crate) use with_any;

/// Whether the handle names an instance that exists. Works from any thread, and is never an error.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_exists(instance: kkr_instance) -> bool {
    getter(false, || Ok(kind_of(instance.id).is_some_and(|kind| kind.is_instance())))
}

/// Its local id: its place in an update among its kind, and its name in traces and diffs. The
/// lowest free id goes to the next new instance. Unlike a handle, it is the same in every replay.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_local_id(instance: kkr_instance) -> u32 {
    getter(0, || with_any!(instance, |it| Ok(it.id())))
}

/// Sets the pointer that its callbacks get. `destructor` may be null. Otherwise it runs when no
/// instance and no snapshot of this world holds the pointer, at the end of that outermost call.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_set_user(
    instance: kkr_instance,
    user: *mut c_void,
    destructor: kkr_destructor_fn,
) -> kkr_result {
    // SAFETY: `User` is a transparent pointer, so the two signatures are one.
    let destructor =
        unsafe { std::mem::transmute::<kkr_destructor_fn, Option<Destructor>>(destructor) };
    guard(|| {
        with_any!(instance, |it, inside| {
            destructor.inspect(|_| inside.world.count_users());
            Ok(it.set_user(User(user), destructor))
        })
    })
}

/// The pointer that its callbacks get.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_user(instance: kkr_instance) -> *mut c_void {
    getter(std::ptr::null_mut(), || with_any!(instance, |it| Ok(it.user().0)))
}

/// `kkr_world_update` leaves a manual instance out: only its own update call moves it. Instances
/// start automatic.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_set_manual(instance: kkr_instance, manual: bool) -> kkr_result {
    guard(|| with_any!(instance, |it| Ok(it.set_manual(manual))))
}

/// Whether it is manual.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_is_manual(instance: kkr_instance) -> bool {
    getter(false, || with_any!(instance, |it| Ok(it.is_manual())))
}

/// A paused instance gets no time and no update, and its own update call answers `KKR_IGNORED`.
/// What you ask of it meanwhile waits.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_set_paused(instance: kkr_instance, paused: bool) -> kkr_result {
    guard(|| with_any!(instance, |it| Ok(it.set_paused(paused))))
}

/// Whether it is paused.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_is_paused(instance: kkr_instance) -> bool {
    getter(false, || with_any!(instance, |it| Ok(it.is_paused())))
}

/// Scales all the time that it gets, from the world or from its own update call. 0 or more; at 0 it
/// is still updated, with a `dt` of 0.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_set_time_scale(instance: kkr_instance, scale: f64) -> kkr_result {
    guard(|| with_any!(instance, |it| it.set_time_scale(scale)))
}

/// Its time scale. It is 1 at first.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_time_scale(instance: kkr_instance) -> f64 {
    getter(0.0, || with_any!(instance, |it| Ok(it.time_scale().factor())))
}

/// Level of detail: the world updates it on one frame in `frames` (1 to 240), with the time of
/// them all. Instances take turns by local id, so each frame does an equal share.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_set_frames_per_update(
    instance: kkr_instance,
    frames: i32,
) -> kkr_result {
    guard(|| with_any!(instance, |it| it.set_frames_per_update(frames.into())))
}

/// Its frames per update. It is 1 at first.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_frames_per_update(instance: kkr_instance) -> i32 {
    getter(0, || with_any!(instance, |it| Ok(it.frames_per_update() as i32)))
}

/// What traces, warnings and descriptions call it. Instances with one name are one character in the
/// viewer. It is copied, and is in no snapshot, save or hash. "" takes it away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_instance_set_name(
    instance: kkr_instance,
    name: *const c_char,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let name = unsafe { text(name, "name") }?;
        with_any!(instance, |it, inside| inside.world.set_name(it, name))
    })
}

/// Lines for a person, whose wording may change: a tree's active states, nodes and variables, a
/// binder's state, a caster's abilities, or a puppet's pose. Valid until the world next returns a
/// description, a diff or a trace.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_instance_describe(instance: kkr_instance) -> *const c_char {
    getter(NO_TEXT, || {
        with_any!(instance, |it, inside| {
            let text = Describe::describe(it);
            // A callback may have destroyed the world, and with it the memory to lend.
            Ok(if inside.world.runtime.is_closing() { NO_TEXT } else { inside.lend(text) })
        })
    })
}
