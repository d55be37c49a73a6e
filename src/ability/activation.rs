//! An active ability: reading it, committing it and ending it.

use super::{kkr_activation, with_activation};
use crate::boundary::*;
use crate::caster::kkr_caster;
use crate::library::{NO_TEXT, kkr_result};
use crate::target::read_out_targets;
use crate::tree::kkr_tree;
use crate::value::kkr_target;
use karakuri_core::host::Outcome;
use karakuri_core::host::nodes::TreeBody;
use std::ffi::c_char;

/// Its caster.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_caster(activation: kkr_activation) -> kkr_caster {
    getter(kkr_caster::default(), || with_activation(activation, |it| Ok(it.caster.into())))
}

/// The name of its ability. It lives as long as the world.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_ability(activation: kkr_activation) -> *const c_char {
    getter(NO_TEXT, || with_activation(activation, |it| Ok(it.ability().name.as_ptr())))
}

/// The tree that runs as its body, or a null handle.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_tree(activation: kkr_activation) -> kkr_tree {
    getter(kkr_tree::default(), || {
        with_activation(activation, |it| {
            Ok(kkr_tree { id: TreeBody::with_tree(it, |tree| tree.handle().id).unwrap_or(0) })
        })
    })
}

/// Its latest valid target data, for a later task to use. An array read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_activation_targets(
    activation: kkr_activation,
    out: *mut kkr_target,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_activation(activation, |it| read_out_targets(&it.data(), out))
    })
}

/// Commits now, unless it has. `KKR_OK` means go on. `KKR_IGNORED` means that it is over: the
/// `commit` hook has refused, which rejects it.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_commit(activation: kkr_activation) -> kkr_result {
    guard(|| {
        with_activation(activation, |it| {
            Ok(if it.commit() { Outcome::Done } else { Outcome::Ignored })
        })
    })
}

/// Whether it has committed.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_is_committed(activation: kkr_activation) -> bool {
    getter(false, || with_activation(activation, |it| Ok(it.is_committed())))
}

/// Ends it. Its tasks end first, newest first, and deliver no result.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_end(activation: kkr_activation) -> kkr_result {
    guard(|| with_activation(activation, |it| Ok(it.end())))
}

/// The same, as `KKR_ENDING_CANCELLED`.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_activation_cancel(activation: kkr_activation) -> kkr_result {
    guard(|| with_activation(activation, |it| Ok(it.cancel())))
}
