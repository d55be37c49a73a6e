//! Reads root motion from the clips themselves, so that no pose has to be shown.

use super::Clip;
use super::mixer::Mixer;
use godot::classes::animation::TrackType;
use godot::classes::{Animation, Skeleton3D};
use godot::prelude::*;

pub struct RootMotion {
    track: NodePath,
    /// The skeleton's factor on the positions of its bones.
    scale: f32,
    pub position: Vector3,
    pub rotation: Quaternion,
}

impl RootMotion {
    /// Returns `None` if the mixer has no `root_motion_track`.
    pub fn of(mixer: &Mixer) -> Option<Self> {
        let track = Some(mixer.animator()?.get_root_motion_track()).filter(|it| !it.is_empty())?;
        let skeleton = mixer.find(&track).and_then(|node| node.try_cast::<Skeleton3D>().ok());
        let skeleton = skeleton.filter(|_| track.get_subname_count() > 0);
        let scale = skeleton.map_or(1.0, |skeleton| skeleton.get_motion_scale());
        Some(Self { track, scale, position: Vector3::ZERO, rotation: Quaternion::IDENTITY })
    }

    pub fn clear(&mut self) {
        (self.position, self.rotation) = (Vector3::ZERO, Quaternion::IDENTITY);
    }

    /// Adds a clip's motion between two times, during which the clip wrapped `laps` times at `end`.
    pub fn add(&mut self, clip: &Clip, [from, to, end]: [f64; 3], laps: u32, weight: f32) {
        let Some(animation) = clip.animation() else { return };
        if let Some(track) = self.find(animation, TrackType::POSITION_3D) {
            let at = |time| animation.position_track_interpolate(track, time);
            let lap = if laps > 0 { at(end) - at(0.0) } else { Vector3::ZERO };
            self.position += (at(to) - at(from) + lap * laps as f32) * self.scale * weight;
        }
        if let Some(track) = self.find(animation, TrackType::ROTATION_3D) {
            let at = |time| animation.rotation_track_interpolate(track, time).normalized();
            let between = |from, to| at(from).inverse() * at(to);
            let turn = match laps {
                0 => between(from, to),
                _ => {
                    let whole = times(between(0.0, end), (laps - 1) as f32);
                    between(from, end) * whole * between(0.0, to)
                }
            };
            self.rotation = (self.rotation * times(turn, weight)).normalized();
        }
    }

    fn find(&self, animation: &Gd<Animation>, kind: TrackType) -> Option<i32> {
        let track = animation.find_track(&self.track, kind);
        (track >= 0 && animation.track_is_enabled(track)).then_some(track)
    }
}

/// Multiplies a rotation's angle by `factor`. Unlike `slerp`, this is exact for small angles.
fn times(turn: Quaternion, factor: f32) -> Quaternion {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    let axis = Vector3::new(turn.x, turn.y, turn.z);
    let (sine, cosine) = (axis.length().atan2(turn.w) * factor).sin_cos();
    let axis = axis.normalized_or_zero() * sine;
    Quaternion::new(axis.x, axis.y, axis.z, cosine)
}
