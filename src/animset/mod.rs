//! Animsets.

mod builder;
mod overlay;

use crate::boundary::*;
use crate::library::{NO_TEXT, kkr_result};
use crate::load::{kkr_load_options, load};
use karakuri_core::host::animset::Animset;
use karakuri_core::host::{Error, ErrorKind, Name, Outcome, seconds};
use std::ffi::c_char;

/// A puppet's shared data: clips, blends, cue table and anim map. It is immutable, and belongs to
/// no world or thread.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_animset {
    pub id: u64,
}

/// Loads an animset from `size` bytes of TOML or JSON. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_load(
    text: *const c_char,
    size: usize,
    options: *const kkr_load_options,
    out: *mut kkr_animset,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (out, animset) =
            unsafe { (Out::required(out, "out")?, load(text, size, options, Animset::load)?) };
        Ok(out.set(kkr_animset { id: add_asset(animset)? }))
    })
}

/// Gives up the handle. Puppets that use the animset keep it alive, and go on.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_animset_release(animset: kkr_animset) -> kkr_result {
    guard(|| release_asset::<Animset>(animset.id, "animset"))
}

/// Finds what an intent plays. `*clip` is the clip or blend, or "" for none. `*through` is the
/// intent or the nearest ancestor that has the clip, where "" is the root. Both strings are valid
/// until the animset is released, and either pointer may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_resolve(
    animset: kkr_animset,
    intent: *const c_char,
    clip: *mut *const c_char,
    through: *mut *const c_char,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (clip, through, intent) =
            unsafe { (Out::optional(clip), Out::optional(through), text(intent, "intent")?) };
        let animset = asset::<Animset>(animset.id, "animset")?;
        let found = animset.resolve(intent);
        clip.set(found.motion.map_or(NO_TEXT, |motion| animset.name_of(motion).as_ptr()));
        Ok(through.set(found.through.map_or(NO_TEXT, Name::as_ptr)))
    })
}

/// The length of a clip, in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_clip_length(animset: kkr_animset, clip: *const c_char) -> f64 {
    getter(0.0, || {
        // SAFETY: the header requires valid pointers.
        let clip = unsafe { text(clip, "clip") }?;
        asset::<Animset>(animset.id, "animset")?.clip_length(clip).map(seconds)
    })
}

/// Writes the names and lengths of the clips as an animset file, for a server that has no model.
///
/// `*size` is set to the length of the text. The text is written with a final NUL if `capacity` is
/// above its length; otherwise `out` is left empty, and the result is `KKR_ERR_FULL`. To ask for
/// the size alone, pass a null `out` and a capacity of 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_export_clips(
    animset: kkr_animset,
    out: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let size = unsafe { Out::required(size, "size") }?;
        if capacity > isize::MAX as usize {
            return Err(Error::argument(format!("no buffer has a capacity of {capacity}")));
        }
        if capacity > 0 {
            // SAFETY: the header requires valid pointers.
            unsafe { Out::required(out, "out") }?;
        }
        let text = asset::<Animset>(animset.id, "animset")?.export_clips() + "\0";
        size.set(text.len() - 1);
        if text.len() <= capacity {
            // SAFETY: `out` is not null, and has `capacity` bytes.
            unsafe { out.copy_from_nonoverlapping(text.as_ptr().cast(), text.len()) };
        } else if !out.is_null() {
            let message =
                format!("the text needs {} bytes, and has room for {capacity}", text.len());
            return Err(Error::new(ErrorKind::Full, message));
        }
        Ok(Outcome::Done)
    })
}
