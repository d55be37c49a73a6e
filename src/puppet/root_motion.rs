//! Reading a puppet's root motion.

use super::read::overlay_index;
use super::{kkr_puppet, with_puppet};
use crate::boundary::*;
use crate::library::kkr_result;
use karakuri_core::host::seconds;
use std::ffi::c_char;

/// The stretch of one clip that an advance has covered. If `at(t)` is the root's place at time `t`
/// of the clip, the stretch moves the root by
/// `weight * (at(to) - at(from) + laps * (at(length) - at(0)))`.
#[repr(C)]
pub struct kkr_root_motion_entry {
    /// The clip's name. Valid as long as the animset.
    pub clip: *const c_char,
    /// Seconds into the clip at which the stretch begins.
    pub from: f64,
    /// Seconds into the clip at which the stretch ends.
    pub to: f64,
    /// The clip's mean weight over the stretch.
    pub weight: f64,
    /// How often the clip has wrapped on the way. Negative for backward play, and 0 for ping-pong.
    pub laps: i64,
    /// The clip's index among the animset's clips, which are sorted by name.
    pub clip_index: i32,
    /// `KKR_BODY`, or the index of the entry's overlay in `kkr_animset_overlays`.
    pub overlay_index: i32,
}

/// Says whether later advances record their root motion. They do not at first.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_set_root_motion(puppet: kkr_puppet, on: bool) -> kkr_result {
    guard(|| with_puppet(puppet, |it| Ok(it.set_root_motion(on))))
}

/// An array read of the stretches that the last advance has covered, the body's first. It includes
/// a clip that left the pose during the advance, and leaves out a clip that did not move.
/// `KKR_ERR_ARGUMENT` unless `kkr_puppet_set_root_motion` has turned root motion on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_root_motion(
    puppet: kkr_puppet,
    out: *mut kkr_root_motion_entry,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_puppet(puppet, |it| {
            it.root_motion(|entry| {
                out.push(kkr_root_motion_entry {
                    clip: it.animset().clip(entry.clip).name.as_ptr(),
                    from: seconds(entry.from),
                    to: seconds(entry.to),
                    weight: entry.weight,
                    laps: entry.laps,
                    clip_index: entry.clip.0.into(),
                    overlay_index: overlay_index(entry.overlay),
                });
            })?;
            out.finish()
        })
    })
}
