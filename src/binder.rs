//! Binders.

use crate::boundary::*;
use crate::library::{NO_TEXT, kkr_result};
use crate::world::kkr_world;
use karakuri_core::host::binder::{Binder, Callbacks, StateFn, UpdateFn, check_state_number};
use karakuri_core::host::{Instance, Kind, PostedMessage, Result, User, seconds};
use std::ffi::{c_char, c_void};

/// A small state machine. Its states are the numbers 0 to n - 1, each with three optional
/// callbacks: enter, update and exit.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_binder {
    pub id: u64,
}

impl From<u64> for kkr_binder {
    fn from(id: u64) -> Self {
        Self { id }
    }
}

/// A state's enter or exit callback. During either, `state` is the binder's current state.
pub type kkr_state_fn = Option<extern "C" fn(user: *mut c_void, binder: kkr_binder, state: i32)>;

/// A state's update callback, which runs while the state is current.
pub type kkr_update_fn =
    Option<extern "C" fn(user: *mut c_void, binder: kkr_binder, state: i32, dt: f64)>;

fn state_fn(callback: kkr_state_fn) -> Option<StateFn> {
    // SAFETY: to C, `User` is a pointer and `Handle` is the same struct as `kkr_binder`.
    unsafe { std::mem::transmute(callback) }
}

fn update_fn(callback: kkr_update_fn) -> Option<UpdateFn> {
    // SAFETY: to C, `User` is a pointer and `Handle` is the same struct as `kkr_binder`.
    unsafe { std::mem::transmute(callback) }
}

#[inline(always)]
fn with_binder<R>(
    binder: kkr_binder,
    work: impl FnOnce(Instance<'_, Binder>) -> Result<R>,
) -> Result<R> {
    with(binder.id, |_, binder| work(binder))
}

fn handle_of(binder: Option<Instance<'_, Binder>>) -> Option<kkr_binder> {
    binder.map(|binder| binder.handle().id.into())
}

/// Creates a binder with no current state and state 0 pending. It has at most 32,767 states; with
/// 0 or fewer it is empty, and updates do nothing. `user` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_binder_create(
    world: kkr_world,
    num_states: i32,
    user: *mut c_void,
    out: *mut kkr_binder,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { Out::required(out, "out") }?;
        with_world(world.id, |world| {
            Ok(out.set_some(handle_of(world.binders.create_binder(num_states, User(user))?)))
        })
    })
}

/// Creates a fresh binder with the original's states, callbacks, names and group. Both binders
/// share this data until either changes it, so a crowd of clones stays small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_binder_clone(
    original: kkr_binder,
    user: *mut c_void,
    out: *mut kkr_binder,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { Out::required(out, "out") }?;
        with_binder(original, |it| Ok(out.set_some(handle_of(it.clone_binder(User(user))?))))
    })
}

/// Creates `count` clones, or none. `users` is null, or has a pointer for each clone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_binder_clone_many(
    original: kkr_binder,
    count: usize,
    users: *const *mut c_void,
    out: *mut kkr_binder,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let crowd = unsafe { BatchOut::new(count, users, out) }?;
        with_binder(original, |it| crowd.create(it.pool(), |user| it.clone_binder(user)))
    })
}

/// Sets all three callbacks of a state. Null unbinds.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_bind(
    binder: kkr_binder,
    state: i32,
    on_enter: kkr_state_fn,
    on_update: kkr_update_fn,
    on_exit: kkr_state_fn,
) -> kkr_result {
    let all = Callbacks {
        enter: state_fn(on_enter),
        update: update_fn(on_update),
        exit: state_fn(on_exit),
    };
    guard(|| with_binder(binder, |it| it.bind(state, |bound| *bound = all)))
}

/// Sets a state's enter alone. Null unbinds.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_bind_enter(
    binder: kkr_binder,
    state: i32,
    on_enter: kkr_state_fn,
) -> kkr_result {
    guard(|| with_binder(binder, |it| it.bind(state, |bound| bound.enter = state_fn(on_enter))))
}

/// Sets a state's update alone. Null unbinds, and a binder in a state with no update sleeps.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_bind_update(
    binder: kkr_binder,
    state: i32,
    on_update: kkr_update_fn,
) -> kkr_result {
    guard(|| with_binder(binder, |it| it.bind(state, |bound| bound.update = update_fn(on_update))))
}

/// Sets a state's exit alone. Null unbinds.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_bind_exit(
    binder: kkr_binder,
    state: i32,
    on_exit: kkr_state_fn,
) -> kkr_result {
    guard(|| with_binder(binder, |it| it.bind(state, |bound| bound.exit = state_fn(on_exit))))
}

/// Names a state, for traces and saves. No two states share a name. "" removes the name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_binder_set_state_name(
    binder: kkr_binder,
    state: i32,
    name: *const c_char,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| with_binder(binder, |it| it.set_state_name(state, unsafe { text(name, "name") }?)))
}

/// Lets `kkr_world_load` find a state under a name that the state had in an earlier version of your
/// game. A state that was saved with no name had its number as its name, such as "1". A name that is
/// still in use wins over a former name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_binder_add_former_state_name(
    binder: kkr_binder,
    state: i32,
    name: *const c_char,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        with_binder(binder, |it| it.add_former_state_name(state, unsafe { text(name, "name") }?))
    })
}

/// A state's name, or "". Valid until the state is renamed, or the binder is reset, restored or
/// destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_state_name(binder: kkr_binder, state: i32) -> *const c_char {
    getter(NO_TEXT, || {
        with_binder(binder, |it| Ok(it.state_name(state)?.map_or(NO_TEXT, |name| name.as_ptr())))
    })
}

/// Sets the group, a number of your choice by which `kkr_world_binders_in` filters. It is 0 at
/// first.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_set_group(binder: kkr_binder, group: u32) -> kkr_result {
    guard(|| with_binder(binder, |it| Ok(it.set_group(group))))
}

/// Advances this binder alone. If a change is pending, the old state exits and the new one enters.
/// Then the current state's update runs. `KKR_ERR_REENTRANT` inside the binder's own callback.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_update(binder: kkr_binder, dt: f64) -> kkr_result {
    #[inline(never)]
    extern "C" fn slow_path(binder: kkr_binder, dt: f64) -> kkr_result {
        guard(|| with::<Binder, _>(binder.id, |world, binder| world.update_one(binder, dt)))
    }
    // A host may make this call for every character in every frame.
    fast_path::<Binder>(binder.id, |world, binder| world.update_one_fast(binder, dt))
        .unwrap_or_else(|| slow_path(binder, dt))
}

/// Asks for a change at the next update; the last request wins. Asking for the current state
/// answers `KKR_IGNORED`, and leaves a pending request standing.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_request(binder: kkr_binder, state: i32) -> kkr_result {
    guard(|| with_binder(binder, |it| it.request(state)))
}

/// Requests `state` at the end of the update in which the current state is `seconds` old. A new
/// call replaces the timer, and leaving the state cancels it. `KKR_IGNORED` with no current state.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_request_after(
    binder: kkr_binder,
    state: i32,
    seconds: f64,
) -> kkr_result {
    guard(|| with_binder(binder, |it| it.request_after(state, seconds)))
}

/// Makes a request from any thread; the next update of any kind delivers it. A state that the
/// binder then lacks is dropped with a warning. `KKR_ERR_FULL` if the world's mailbox is full.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_post_request(binder: kkr_binder, state: i32) -> kkr_result {
    guard(|| {
        post(binder.id, Kind::BINDER, |binder| {
            check_state_number(state).map(|()| PostedMessage::Request { binder, state })
        })
    })
}

/// Drops the pending request, but not the timer. Before the first update, state 0 is pending again.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_cancel_request(binder: kkr_binder) -> kkr_result {
    guard(|| with_binder(binder, |it| Ok(it.cancel_request())))
}

/// Requests that the current state exit and enter again. `KKR_IGNORED` with no current state.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_restart(binder: kkr_binder) -> kkr_result {
    guard(|| with_binder(binder, |it| Ok(it.restart())))
}

/// Requests no state: the next update exits the current state, and later updates do nothing until a
/// new request.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_exit(binder: kkr_binder) -> kkr_result {
    guard(|| with_binder(binder, |it| Ok(it.exit())))
}

/// Exits the current state, and begins as if just created with `num_states`. The callbacks and
/// names of states below `num_states` are kept. From the binder's own callback, the reset waits
/// until the callback has returned.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_reset(binder: kkr_binder, num_states: i32) -> kkr_result {
    guard(|| with_binder(binder, |it| it.reset(num_states)))
}

/// The current state, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_state(binder: kkr_binder) -> i32 {
    getter(-1, || with_binder(binder, |it| Ok(it.state())))
}

/// The state before the last change, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_previous_state(binder: kkr_binder) -> i32 {
    getter(-1, || with_binder(binder, |it| Ok(it.previous_state())))
}

/// The state that the next update enters, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_pending_state(binder: kkr_binder) -> i32 {
    getter(-1, || with_binder(binder, |it| Ok(it.pending_state().unwrap_or(-1))))
}

/// Whether a request is pending. A request to exit counts too.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_has_request(binder: kkr_binder) -> bool {
    getter(false, || with_binder(binder, |it| Ok(it.pending_state().is_some())))
}

/// How many states the binder has.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_state_count(binder: kkr_binder) -> i32 {
    getter(0, || with_binder(binder, |it| Ok(it.state_count())))
}

/// Whether `state` is one of the binder's states.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_is_valid_state(binder: kkr_binder, state: i32) -> bool {
    getter(false, || with_binder(binder, |it| Ok(it.is_valid_state(state))))
}

/// Whether `state` is valid, and is the binder's current state.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_is_current_state(binder: kkr_binder, state: i32) -> bool {
    getter(false, || with_binder(binder, |it| Ok(it.is_current_state(state))))
}

/// Seconds in the current state. This is 0 in the state's enter, and includes `dt` in its update.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_time_in_state(binder: kkr_binder) -> f64 {
    getter(0.0, || with_binder(binder, |it| Ok(seconds(it.time_in_state()))))
}

/// Exits the current state and destroys the binder. From the binder's own callback, this waits
/// until the callback has returned.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_binder_destroy(binder: kkr_binder) -> kkr_result {
    guard(|| with_binder(binder, |it| Ok(it.destroy())))
}
