//! Measures the root motion of a puppet's last advance.

use super::LivePuppet;
use super::pose::pose_of;
use godot::prelude::*;
use karakuri_core::host::animset::ClipId;
use karakuri_core::host::puppet::{EventKind, Layer, PoseEntry, Puppet};
use karakuri_core::host::{Flicks, Instance, seconds};
use std::cell::Cell;

#[derive(Default)]
pub struct RootMotionState {
    is_measured: Cell<bool>,
    /// The one-shot's clip and time before this advance, which the pose lacks once the shot ends.
    shot: Cell<Option<(ClipId, Flicks)>>,
}

impl RootMotionState {
    /// Marks the next advance as not yet measured.
    pub fn begin(&self) {
        self.is_measured.set(false);
    }

    pub fn note_shot(&self, puppet: Instance<Puppet>) {
        let status = puppet.status();
        self.shot.set(status.clip.filter(|_| status.is_shot_running).map(|it| (it, status.time)));
    }
}

impl LivePuppet {
    pub(super) fn measure_root_motion(&self, puppet: Instance<Puppet>) {
        let attachment = self.attachment.borrow();
        let Some(motion) =
            attachment.as_ref().and_then(|attachment| attachment.root_motion.as_ref())
        else {
            return;
        };
        if self.motion_state.is_measured.replace(true) {
            return;
        }
        let (mut motion, library) = (motion.borrow_mut(), self.library.borrow());
        motion.clear();
        if puppet.is_paused() {
            return;
        }
        let mut add = |id, from, to: Option<Flicks>, laps, weight: f64| {
            let end = library.animset.clip(id).length;
            if let Some(clip) = library.clip(id) {
                motion.add(clip, [from, to.unwrap_or(end), end].map(seconds), laps, weight as f32);
            }
        };
        let (events, status) = (puppet.events(), puppet.status());
        let count = |kind| events.iter().find(|it| it.kind == kind).map_or(0, |it| it.count);
        if let Some((clip, from)) = self.motion_state.shot.get()
            && status.layer != Layer::Once
            && count(EventKind::Finished) > 0
        {
            add(clip, from, None, 0, 1.0);
        }
        let pose = pose_of(puppet);
        let phase =
            |it: &PoseEntry| it.time as f64 / library.animset.clip(it.clip).length.max(1) as f64;
        for entry in &pose {
            // The clips of a blend keep one phase, and so wrap together.
            let keeps_step = (phase(entry) - phase(&pose[0])).abs() < 1e-6;
            let laps = if keeps_step { count(EventKind::Looped) } else { 0 };
            let laps = laps.max((entry.previous > entry.time).into());
            add(entry.clip, entry.previous, Some(entry.time), laps, entry.weight);
        }
        self.motion_state.note_shot(puppet);
    }

    pub(super) fn root_motion(&self) -> Option<(Vector3, Quaternion)> {
        let attachment = self.attachment()?;
        let motion = attachment.root_motion.as_ref()?.borrow();
        Some((motion.position, motion.rotation))
    }
}
