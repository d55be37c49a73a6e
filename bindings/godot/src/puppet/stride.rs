//! The way that a puppet's clips have gone in its last advance, as root motion.

use super::LivePuppet;
use super::showing::pose_of;
use godot::prelude::*;
use karakuri_core::host::Instance;
use karakuri_core::host::animset::ClipId;
use karakuri_core::host::puppet::{EventKind, Layer, PoseEntry, Puppet};
use karakuri_core::host::{Flicks, seconds};
use std::cell::Cell;

#[derive(Default)]
pub struct Stride {
    is_measured: Cell<bool>,
    /// Where the one-shot stood before this advance. Once it ends, the pose no longer says.
    shot: Cell<Option<(ClipId, Flicks)>>,
}

impl Stride {
    /// The next advance is yet to be measured.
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
        let rig = self.rig.borrow();
        let Some(motion) = rig.as_ref().and_then(|rig| rig.root_motion.as_ref()) else { return };
        if self.stride.is_measured.replace(true) {
            return;
        }
        let (mut motion, repertoire) = (motion.borrow_mut(), self.repertoire.borrow());
        motion.clear();
        if puppet.is_paused() {
            return;
        }
        let mut add = |id, from, to: Option<Flicks>, laps, weight: f64| {
            let end = repertoire.animset.clip(id).length;
            if let Some(clip) = repertoire.clip(id) {
                motion.add(clip, [from, to.unwrap_or(end), end].map(seconds), laps, weight as f32);
            }
        };
        let (events, status) = (puppet.events(), puppet.status());
        let count = |kind| events.iter().find(|it| it.kind == kind).map_or(0, |it| it.count);
        if let Some((clip, from)) = self.stride.shot.get()
            && status.layer != Layer::Once
            && count(EventKind::Finished) > 0
        {
            add(clip, from, None, 0, 1.0);
        }
        let pose = pose_of(puppet);
        let phase =
            |it: &PoseEntry| it.time as f64 / repertoire.animset.clip(it.clip).length.max(1) as f64;
        for entry in &pose {
            // The clips of a blend keep one phase, and so wrap together.
            let keeps_step = (phase(entry) - phase(&pose[0])).abs() < 1e-6;
            let laps = if keeps_step { count(EventKind::Looped) } else { 0 };
            let laps = laps.max((entry.previous > entry.time).into());
            add(entry.clip, entry.previous, Some(entry.time), laps, entry.weight);
        }
        self.stride.note_shot(puppet);
    }

    pub(super) fn root_motion(&self) -> Option<(Vector3, Quaternion)> {
        let rig = self.rig()?;
        let motion = rig.root_motion.as_ref()?.borrow();
        Some((motion.position, motion.rotation))
    }
}
