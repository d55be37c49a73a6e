//! Reading a puppet: its status, events and pose.

use super::{kkr_puppet, with_puppet};
use crate::boundary::*;
use crate::library::{NO_TEXT, kkr_result};
use karakuri_core::host::animset::{Animset, OverlayId};
use karakuri_core::host::puppet::{
    Event, EventKind, Layer, Listener, MAX_OVERLAY_POSE_ENTRIES, MAX_POSE_ENTRIES, PoseEntry,
    Puppet,
};
use karakuri_core::host::{Handle, Instance, User, seconds};
use std::ffi::{c_char, c_void};
use std::rc::Rc;

/// Which layer of a puppet is dominant: a one-shot covers the loop.
pub type kkr_layer = i32;

/// Nothing plays.
pub const KKR_LAYER_NONE: kkr_layer = 0;
pub const KKR_LAYER_LOOP: kkr_layer = 1;
/// A one-shot plays, or a finished one-shot's last pose stays.
pub const KKR_LAYER_ONCE: kkr_layer = 2;

/// What has happened to a puppet.
pub type kkr_puppet_event_kind = i32;

/// A new loop or one-shot had its first advance.
pub const KKR_PUPPET_STARTED: kkr_puppet_event_kind = 0;
/// A cue was raised, or a window opened.
pub const KKR_PUPPET_CUE: kkr_puppet_event_kind = 1;
/// A window closed, at its end or because its clip was replaced.
pub const KKR_PUPPET_CLOSED: kkr_puppet_event_kind = 2;
/// The loop wrapped, or a ping-pong loop came back to time 0.
pub const KKR_PUPPET_LOOPED: kkr_puppet_event_kind = 3;
/// A one-shot reached its end.
pub const KKR_PUPPET_FINISHED: kkr_puppet_event_kind = 4;
/// A one-shot was stopped or replaced.
pub const KKR_PUPPET_INTERRUPTED: kkr_puppet_event_kind = 5;

/// Without overlays and 2D blends, a pose never has more entries than this number.
pub const KKR_MAX_POSE_ENTRIES: usize = 6;
const _: () = assert!(KKR_MAX_POSE_ENTRIES == MAX_POSE_ENTRIES);
/// The body and each overlay never have more entries in a pose than this number each.
pub const KKR_MAX_OVERLAY_POSE_ENTRIES: usize = 7;
const _: () = assert!(KKR_MAX_OVERLAY_POSE_ENTRIES == MAX_OVERLAY_POSE_ENTRIES);

/// The `overlay_index` of what plays on the body.
pub const KKR_BODY: i32 = -1;

#[inline(always)]
pub(super) fn overlay_index(overlay: Option<OverlayId>) -> i32 {
    overlay.map_or(KKR_BODY, |id| id.index() as i32)
}

pub(super) fn layer_of(layer: Layer) -> kkr_layer {
    match layer {
        Layer::None => KKR_LAYER_NONE,
        Layer::Loop => KKR_LAYER_LOOP,
        Layer::Once => KKR_LAYER_ONCE,
    }
}

/// Something that happened in an advance. Its strings are valid as long as the animset.
#[repr(C)]
pub struct kkr_puppet_event {
    pub kind: kkr_puppet_event_kind,
    /// The flag of a cue or a window, else 0.
    pub flag: i32,
    /// How often the event happened; more than 1 only after a hitch. If over 64 one-shots are
    /// replaced between two advances, a list gives the rest as one event, with ids from `shot` up.
    pub count: i32,
    /// The id of the one-shot, or 0 for the loop.
    pub shot: u32,
    /// The clip's name, or "".
    pub clip: *const c_char,
    /// The name of the cue or the window, or "".
    pub cue: *const c_char,
    pub puppet: kkr_puppet,
    /// The puppet's `user`, or null if it has been destroyed.
    pub user: *mut c_void,
    /// The name of the overlay that the event came from, or "" for the body.
    pub overlay: *const c_char,
}

impl kkr_puppet_event {
    #[inline]
    pub(crate) fn new(puppet: Handle, user: User, event: &Event, animset: &Animset) -> Self {
        Self {
            kind: match event.kind {
                EventKind::Started => KKR_PUPPET_STARTED,
                EventKind::Cue => KKR_PUPPET_CUE,
                EventKind::Closed => KKR_PUPPET_CLOSED,
                EventKind::Looped => KKR_PUPPET_LOOPED,
                EventKind::Finished => KKR_PUPPET_FINISHED,
                EventKind::Interrupted => KKR_PUPPET_INTERRUPTED,
            },
            flag: event.flag,
            count: event.count as i32,
            shot: event.shot,
            clip: event.clip.map_or(NO_TEXT, |clip| animset.clip(clip).name.as_ptr()),
            cue: event.cue.map_or(NO_TEXT, |cue| animset.cue(cue).name.as_ptr()),
            puppet: puppet.id.into(),
            user: user.0,
            overlay: event.overlay.map_or(NO_TEXT, |id| animset.overlay(id).name.as_ptr()),
        }
    }
}

/// Receives each event once, after the advance that raised it. `event` is valid during this call.
pub type kkr_puppet_fn =
    Option<extern "C" fn(user: *mut c_void, puppet: kkr_puppet, event: *const kkr_puppet_event)>;

/// One clip of a pose. A clip is in a pose twice while it fades into its own restart.
#[repr(C)]
pub struct kkr_pose_entry {
    /// The clip's name. Valid as long as the animset.
    pub clip: *const c_char,
    /// The clip's time before the last advance.
    pub previous_time: f64,
    /// Seconds into the clip.
    pub time: f64,
    /// The body's weights sum to 1. An overlay's sum to how strongly the overlay shows, from 0 to 1.
    pub weight: f64,
    pub puppet: kkr_puppet,
    /// The puppet's `user`.
    pub user: *mut c_void,
    /// The clip's index among the animset's clips, which are sorted by name.
    pub clip_index: i32,
    /// `KKR_BODY`, or the index of the entry's overlay in `kkr_animset_overlays`.
    pub overlay_index: i64,
}

impl kkr_pose_entry {
    #[inline(always)]
    pub(crate) fn new(puppet: Instance<'_, Puppet>, entry: PoseEntry, clip: *const c_char) -> Self {
        Self {
            clip,
            previous_time: seconds(entry.previous),
            time: seconds(entry.time),
            weight: entry.weight,
            puppet: puppet.handle().id.into(),
            user: puppet.user().0,
            clip_index: entry.clip.0.into(),
            overlay_index: overlay_index(entry.overlay).into(),
        }
    }
}

/// Sets the callback for the puppet's events; null removes it. The callback gets the `user` of
/// `kkr_instance_set_user`.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_listen(puppet: kkr_puppet, listener: kkr_puppet_fn) -> kkr_result {
    guard(|| {
        let listener = listener.map(|listener| -> Listener {
            Box::new(move |puppet, event, animset| {
                let event = kkr_puppet_event::new(puppet.handle(), puppet.user(), event, animset);
                listener(event.user, event.puppet, &event);
            })
        });
        with_puppet(puppet, |it| Ok(it.set_listener(listener.map(Rc::new))))
    })
}

/// An array read of the last advance's events, in time order. An event that happened more than once
/// is listed at its last time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_events(
    puppet: kkr_puppet,
    out: *mut kkr_puppet_event,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_puppet(puppet, |it| {
            for event in it.events().iter() {
                out.push(kkr_puppet_event::new(it.handle(), it.user(), event, &it.animset()));
            }
            out.finish()
        })
    })
}

/// An array read of the pose, which is empty until something plays. The body's entries come first,
/// then those of each overlay from the lowest up. Each group begins with its dominant clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_pose(
    puppet: kkr_puppet,
    out: *mut kkr_pose_entry,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_puppet(puppet, |it| {
            it.pose(|entry, clip| out.push(kkr_pose_entry::new(it, entry, clip.as_ptr())));
            out.finish()
        })
    })
}

/// How often the last advance raised a cue with this flag.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_cue_count(puppet: kkr_puppet, flag: i32) -> i32 {
    getter(0, || with_puppet(puppet, |it| Ok(it.cue_count(flag))))
}

/// How often the last advance raised a cue with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_named_cue_count(
    puppet: kkr_puppet,
    name: *const c_char,
) -> i32 {
    // SAFETY: the header requires valid pointers.
    getter(0, || with_puppet(puppet, |it| Ok(it.named_cue_count(unsafe { text(name, "name") }?))))
}

/// How often the puppet has ever raised a cue with this flag. Compare this with the total that you
/// last saw, and you miss no cue, whoever advances the puppet.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_cue_total(puppet: kkr_puppet, flag: i32) -> u64 {
    getter(0, || with_puppet(puppet, |it| Ok(it.cue_total(flag))))
}

/// Whether a window with this flag is open.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_is_window_open(puppet: kkr_puppet, flag: i32) -> bool {
    getter(false, || with_puppet(puppet, |it| Ok(it.has_open_window(|cue| cue.flag == flag))))
}

/// Whether a window with this name is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_is_named_window_open(
    puppet: kkr_puppet,
    name: *const c_char,
) -> bool {
    getter(false, || {
        // SAFETY: the header requires valid pointers.
        let name = unsafe { text(name, "name") }?;
        with_puppet(puppet, |it| Ok(it.has_open_window(|cue| cue.name.as_str() == name)))
    })
}

/// The body's dominant layer.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_layer(puppet: kkr_puppet) -> kkr_layer {
    getter(KKR_LAYER_NONE, || with_puppet(puppet, |it| Ok(layer_of(it.status().layer))))
}

/// The body's dominant clip, which in a blend is the heaviest, or "". Valid as long as the animset.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_clip(puppet: kkr_puppet) -> *const c_char {
    getter(NO_TEXT, || {
        with_puppet(puppet, |it| {
            Ok(it.status().clip.map_or(NO_TEXT, |clip| it.animset().clip(clip).name.as_ptr()))
        })
    })
}

/// Seconds into the body's dominant clip.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_time(puppet: kkr_puppet) -> f64 {
    getter(0.0, || with_puppet(puppet, |it| Ok(seconds(it.status().time))))
}

/// The puppet's speed, which is 1 at first.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_speed(puppet: kkr_puppet) -> f64 {
    getter(0.0, || with_puppet(puppet, |it| Ok(it.status().speed.factor())))
}

/// The value that was set for a 1D blend.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_blend(puppet: kkr_puppet, blend: *const c_char) -> f64 {
    // SAFETY: the header requires valid pointers.
    getter(0.0, || with_puppet(puppet, |it| it.blend_value(unsafe { text(blend, "blend") }?)))
}

/// The value that was set for a 2D blend. Either pointer may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_puppet_blend_2d(
    puppet: kkr_puppet,
    blend: *const c_char,
    x: *mut f64,
    y: *mut f64,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (x, y, blend) = unsafe { (Out::optional(x), Out::optional(y), text(blend, "blend")?) };
        let value = with_puppet(puppet, |it| it.blend_value_2d(blend))?;
        x.set(value[0]);
        Ok(y.set(value[1]))
    })
}

/// The id of the puppet's latest one-shot, running or not, on the body or on any overlay. Ids count
/// from 1, and 0 means none.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_shot(puppet: kkr_puppet) -> u32 {
    getter(0, || with_puppet(puppet, |it| Ok(it.latest_shot())))
}

/// Whether the latest one-shot has reached its end. False while it runs, or if it was interrupted.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_puppet_is_shot_finished(puppet: kkr_puppet) -> bool {
    getter(false, || with_puppet(puppet, |it| Ok(it.is_latest_shot_finished())))
}
