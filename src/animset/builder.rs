//! Building an animset by calls.

use super::kkr_animset;
use crate::boundary::*;
use crate::library::{NO_TEXT, kkr_result};
use crate::load::{kkr_load_options, load};
use karakuri_core::host::animset::{AnimsetSource, CueRow, MAX_ENTRIES};
use karakuri_core::host::{Error, Outcome, Result, SpinLock};
use std::ffi::c_char;
use std::sync::Arc;

type Builder = SpinLock<AnimsetSource>;
const NOUN: &str = "animset builder";

/// Collects the parts of an animset, in any order. Each call checks its own arguments, and
/// `kkr_animset_builder_build` checks the references between parts. A builder belongs to no world
/// or thread.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_animset_builder {
    pub id: u64,
}

fn edit(
    builder: kkr_animset_builder,
    change: impl FnOnce(&mut AnimsetSource) -> Result<()>,
) -> Result {
    change(&mut asset::<Builder>(builder.id, NOUN)?.lock()).map(|()| Outcome::Done)
}

/// # Safety
/// The pointers are valid, as the header requires.
unsafe fn cue_row<'a>(clip: *const c_char, name: *const c_char) -> Result<CueRow<'a>> {
    let name = if name.is_null() { NO_TEXT } else { name };
    // SAFETY: the caller meets this function's safety conditions.
    unsafe {
        Ok(CueRow { clip: text(clip, "clip")?, name: text(name, "name")?, ..CueRow::default() })
    }
}

/// Creates an empty builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_create(out: *mut kkr_animset_builder) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { Out::required(out, "out") }?;
        Ok(out.set(kkr_animset_builder { id: add_asset(Arc::new(Builder::default()))? }))
    })
}

/// Adds a clip, or replaces the clip or blend with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_set_clip(
    builder: kkr_animset_builder,
    name: *const c_char,
    seconds: f64,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| edit(builder, |source| source.set_clip(unsafe { text(name, "name") }?, seconds)))
}

/// Adds a blend with `clips[i]` placed at `at[i]`, or replaces the clip or blend with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_set_blend(
    builder: kkr_animset_builder,
    name: *const c_char,
    clips: *const *const c_char,
    at: *const f64,
    count: usize,
) -> kkr_result {
    guard(|| {
        if !(1..=MAX_ENTRIES).contains(&count) {
            return Err(Error::argument(format!(
                "count is {count}; it must be 1 to {MAX_ENTRIES}"
            )));
        }
        if clips.is_null() || at.is_null() {
            let which = if clips.is_null() { "clips" } else { "at" };
            return Err(Error::argument(format!("{which} is a null pointer")));
        }
        // SAFETY: the header's rule for pointers; both arrays have `count` entries.
        let point = |i| unsafe { Ok((text(clips.add(i).read(), "a clip")?, at.add(i).read())) };
        let points = (0..count).map(point).collect::<Result<Vec<_>>>()?;
        // SAFETY: the header requires valid pointers.
        edit(builder, |source| source.set_blend(unsafe { text(name, "name") }?, &points))
    })
}

/// Adds a row to the cue table: `flag` is raised `time` seconds into the clip. `name` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_add_cue(
    builder: kkr_animset_builder,
    clip: *const c_char,
    time: f64,
    flag: i32,
    name: *const c_char,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let row = CueRow { time, flag, ..unsafe { cue_row(clip, name) }? };
        edit(builder, |source| source.add_cue(row))
    })
}

/// Adds a window: a cue that stays open from `time` until `end`. `name` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_add_window(
    builder: kkr_animset_builder,
    clip: *const c_char,
    time: f64,
    end: f64,
    flag: i32,
    name: *const c_char,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let row = CueRow { time, end: Some(end), flag, ..unsafe { cue_row(clip, name) }? };
        edit(builder, |source| source.add_cue(row))
    })
}

/// Maps an intent, such as "act/attack", to a clip or blend. The intent "" is the root, which files
/// call `default_clip`. The clip "" is a blank, which falls back to an ancestor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_set_intent(
    builder: kkr_animset_builder,
    intent: *const c_char,
    clip: *const c_char,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (intent, clip) = unsafe { (text(intent, "intent")?, text(clip, "clip")?) };
        edit(builder, |source| source.set_intent(intent, clip))
    })
}

/// Adds an intent and its ancestors to the template. Once there is a template, only its intents may
/// be mapped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_add_to_template(
    builder: kkr_animset_builder,
    intent: *const c_char,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| edit(builder, |source| source.add_to_template(unsafe { text(intent, "intent") }?)))
}

/// Makes an animset, with faults as for a load. The builder stays as it is, and can build again.
///
/// `text` may be null, with a size of 0. Otherwise `text` is an animset file that extends what the
/// builder holds. That is how an engine supplies its clips: set each clip on a builder, and the
/// file can leave the clips out. Where both have a clip the file wins, and a mismatch is a warning.
/// `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_animset_builder_build(
    builder: kkr_animset_builder,
    text: *const c_char,
    size: usize,
    options: *const kkr_load_options,
    out: *mut kkr_animset,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { Out::required(out, "out") }?;
        // The source is copied, because a callback may edit or destroy the builder.
        let source = asset::<Builder>(builder.id, NOUN)?.lock().clone();
        let text = if size == 0 { NO_TEXT } else { text };
        // SAFETY: the header requires valid pointers.
        let animset = unsafe { load(text, size, options, |bytes, how| source.load(bytes, how)) }?;
        Ok(out.set(kkr_animset { id: add_asset(animset)? }))
    })
}

/// Destroys the builder. Animsets from the builder are not affected.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_animset_builder_destroy(builder: kkr_animset_builder) -> kkr_result {
    guard(|| release_asset::<Builder>(builder.id, NOUN))
}
