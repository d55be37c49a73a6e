//! Turns the stretches that a puppet's clips covered in the last advance into root motion.

use super::LivePuppet;
use crate::animation::RootMotion;
use karakuri_core::host::puppet::Puppet;
use karakuri_core::host::{Instance, seconds};

impl LivePuppet {
    /// An overlay takes part if its mask covers the root.
    pub(super) fn root_motion(&self, puppet: Instance<Puppet>) -> RootMotion {
        let (attachment, library) = (self.attachment(), self.library());
        let mut motion = RootMotion::default();
        let Some((root, mixer)) =
            attachment.as_ref().and_then(|it| it.root_track.as_ref().zip(it.mixer()))
        else {
            return motion;
        };
        if puppet.is_paused() {
            return motion;
        }
        let mut weights = vec![0.0; mixer.masks().len()];
        if !weights.is_empty() {
            puppet.pose(|entry, _| {
                entry.overlay.into_iter().for_each(|id| weights[id.index()] += entry.weight)
            });
        }
        let share_of = |overlay: Option<usize>| {
            let masks = mixer.masks().iter().zip(&weights).skip(overlay.map_or(0, |at| at + 1));
            let above = masks.filter(|(mask, _)| !mask.is_additive && mask.covers(&root.path));
            let is_covered = overlay.is_none_or(|at| mixer.masks()[at].covers(&root.path));
            above.fold(f64::from(is_covered), |share, (_, weight)| share * (1.0 - weight))
        };
        // The core refuses only while root motion is off, and then there is none.
        _ = puppet.root_motion(|entry| {
            if let Some(clip) = library.clip(entry.clip) {
                let times =
                    [entry.from, entry.to, library.animset.clip(entry.clip).length].map(seconds);
                let weight = entry.weight * share_of(entry.overlay.map(|id| id.index()));
                motion.add(root.measure(clip, times, entry.laps), weight as f32);
            }
        });
        motion
    }
}
