//! The overlays of a puppet. The options of a loop or a one-shot choose the overlay to play on.

use super::read::{KKR_LAYER_NONE, kkr_layer, layer_of};
use super::{kkr_puppet, with_puppet};
use crate::boundary::*;
use crate::library::{NO_TEXT, kkr_result};
use karakuri_core::host::puppet::{Puppet, Status};
use karakuri_core::host::{Instance, flicks, seconds};
use std::ffi::c_char;

/// # Safety
/// `overlay` is valid, as the header requires.
unsafe fn read_status<R: Copy>(
    (puppet, overlay): (kkr_puppet, *const c_char),
    on_error: R,
    read: impl FnOnce(Instance<'_, Puppet>, Status) -> R,
) -> R {
    getter(on_error, || {
        // SAFETY: the caller meets this function's safety conditions.
        let overlay = unsafe { text(overlay, "overlay") }?;
        with_puppet(puppet, |it| Ok(read(it, it.status_of(Some(it.overlay_id(overlay)?)))))
    })
}

/// Sets how strongly an overlay shows when it is not fading, from 0 to 1. The weight is 1 at first.
/// Time and cues go on at any weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_set_overlay_weight(
    puppet: kkr_puppet,
    overlay: *const c_char,
    weight: f64,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let overlay = unsafe { text(overlay, "overlay") }?;
        with_puppet(puppet, |it| it.set_overlay_weight(overlay, weight))
    })
}

/// Leaves an overlay with no loop. The loop fades out over `fade` seconds, and the body shows
/// through. A one-shot on the overlay goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_clear_overlay_loop(
    puppet: kkr_puppet,
    overlay: *const c_char,
    fade: f64,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (overlay, fade) = (unsafe { text(overlay, "overlay") }?, flicks(fade, "fade")?);
        with_puppet(puppet, |it| Ok(it.clear_loop_of(Some(it.overlay_id(overlay)?), fade)))
    })
}

/// The weight that was set for an overlay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_overlay_weight(
    puppet: kkr_puppet,
    overlay: *const c_char,
) -> f64 {
    getter(0.0, || {
        // SAFETY: the header requires valid pointers.
        with_puppet(puppet, |it| it.overlay_weight(unsafe { text(overlay, "overlay") }?))
    })
}

/// An overlay's dominant layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_overlay_layer(
    puppet: kkr_puppet,
    overlay: *const c_char,
) -> kkr_layer {
    // SAFETY: the header requires valid pointers.
    unsafe { read_status((puppet, overlay), KKR_LAYER_NONE, |_, status| layer_of(status.layer)) }
}

/// An overlay's dominant clip, or "". Valid as long as the animset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_overlay_clip(
    puppet: kkr_puppet,
    overlay: *const c_char,
) -> *const c_char {
    let name = |it: Instance<'_, Puppet>, status: Status| {
        status.clip.map_or(NO_TEXT, |clip| it.animset().clip(clip).name.as_ptr())
    };
    // SAFETY: the header requires valid pointers.
    unsafe { read_status((puppet, overlay), NO_TEXT, name) }
}

/// Seconds into an overlay's dominant clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_overlay_time(
    puppet: kkr_puppet,
    overlay: *const c_char,
) -> f64 {
    // SAFETY: the header requires valid pointers.
    unsafe { read_status((puppet, overlay), 0.0, |_, status| seconds(status.time)) }
}

/// The id of the latest one-shot on an overlay, running or not, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_overlay_shot(
    puppet: kkr_puppet,
    overlay: *const c_char,
) -> u32 {
    // SAFETY: the header requires valid pointers.
    unsafe { read_status((puppet, overlay), 0, |_, status| status.shot) }
}
