//! Reading the overlays of an animset, which the host applies to its skeleton.

use super::kkr_animset;
use crate::boundary::*;
use crate::library::kkr_result;
use karakuri_core::host::animset::Animset;
use std::ffi::c_char;

/// A part of the body that plays a loop and a one-shot of its own.
#[repr(C)]
pub struct kkr_overlay {
    /// Valid as long as the animset.
    pub name: *const c_char,
    /// The overlay's clips are added to the pose below, and do not replace that pose.
    pub additive: bool,
}

/// An array read of the overlays, from the lowest up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_overlays(
    animset: kkr_animset,
    out: *mut kkr_overlay,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        for overlay in &asset::<Animset>(animset.id, "animset")?.overlays {
            out.push(kkr_overlay { name: overlay.name.as_ptr(), additive: overlay.is_additive });
        }
        out.finish()
    })
}

/// An array read of the names of an overlay's bones, which are valid as long as the animset. The
/// overlay covers these bones and all below them. An overlay with no bones covers the whole body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_overlay_bones(
    animset: kkr_animset,
    overlay: *const c_char,
    out: *mut *const c_char,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (mut out, overlay) =
            unsafe { (ArrayOut::new(out, stride, capacity, count)?, text(overlay, "overlay")?) };
        let animset = asset::<Animset>(animset.id, "animset")?;
        for bone in &animset.overlay(animset.overlay_named(overlay)?).bones {
            out.push(bone.as_ptr());
        }
        out.finish()
    })
}
