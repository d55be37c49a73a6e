//! Reads, commits and ends an active ability.

use super::{kkr_activation, with_activation};
use crate::boundary::*;
use crate::caster::kkr_caster;
use crate::library::{NO_TEXT, kkr_result};
use crate::target::read_out_targets;
use crate::tree::kkr_tree;
use crate::value::{ScratchPool, kkr_target, kkr_value};
use karakuri_core::host::nodes::TreeBody;
use karakuri_core::host::{NameId, Outcome};
use std::ffi::c_char;

/// The caster that the activation belongs to.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_caster(activation: kkr_activation) -> kkr_caster {
    getter(kkr_caster::default(), || with_activation(activation, |it| Ok(it.caster.into())))
}

/// The name of the activation's ability. The string lives as long as the world.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_ability(activation: kkr_activation) -> *const c_char {
    getter(NO_TEXT, || {
        with_activation(activation, |it| {
            Ok(it.caster.catalog().text(it.ability().name.id()).as_ptr())
        })
    })
}

/// The tree that runs as the activation's body, or a null handle.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_tree(activation: kkr_activation) -> kkr_tree {
    getter(kkr_tree::default(), || {
        with_activation(activation, |it| {
            Ok(kkr_tree { id: TreeBody::with_tree(it, |tree| tree.handle().id).unwrap_or(0) })
        })
    })
}

/// An array read of the activation's latest valid target data, for a later task to use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_activation_targets(
    activation: kkr_activation,
    out: *mut kkr_target,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_activation(activation, |it| read_out_targets(&it.data(), out))
    })
}

/// Commits the activation, unless it has committed already. `KKR_OK` means that the ability goes
/// on. `KKR_IGNORED` means that the activation is over, as when the `commit` hook has refused it.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_commit(activation: kkr_activation) -> kkr_result {
    guard(|| {
        with_activation(activation, |it| {
            Ok(if it.commit() { Outcome::Done } else { Outcome::Ignored })
        })
    })
}

/// Whether the activation has committed.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_is_committed(activation: kkr_activation) -> bool {
    getter(false, || with_activation(activation, |it| Ok(it.is_committed())))
}

/// Ends the activation. Its tasks end first, newest first, and deliver no result.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_end(activation: kkr_activation) -> kkr_result {
    guard(|| with_activation(activation, |it| Ok(it.end())))
}

/// Ends the activation as `kkr_activation_end` does, but with `KKR_ENDING_CANCELLED`.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_cancel(activation: kkr_activation) -> kkr_result {
    guard(|| with_activation(activation, |it| Ok(it.cancel())))
}

/// The argument of this name that the activation was given, or a value of no type if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_activation_argument(
    activation: kkr_activation,
    name: *const c_char,
) -> kkr_value {
    getter(kkr_value::default(), || {
        // SAFETY: the header requires valid pointers.
        let name = NameId::of(unsafe { text(name, "name") }?);
        with_activation(activation, |it| {
            let arg = it.args().into_iter().find(|arg| arg.name == name);
            Ok(arg
                .map(|arg| ScratchPool::of(it.caster.runtime()).read(&arg.value))
                .unwrap_or_default())
        })
    })
}
