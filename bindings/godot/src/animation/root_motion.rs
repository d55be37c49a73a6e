//! Root motion, read from the clips themselves, so that it needs no pose.

use super::Clip;
use super::mixer::Mixer;
use godot::classes::animation::TrackType;
use godot::classes::{Animation, Skeleton3D};
use godot::prelude::*;

/// The mixer's settings for root motion.
pub struct RootTrack {
    pub path: NodePath,
    /// The skeleton's factor on the positions of its bones.
    scale: f32,
    /// Positions are given as the root sees them once it has turned.
    is_local: bool,
}

/// How far the root has moved, turned and grown.
#[derive(Clone, Copy)]
pub struct RootMotion {
    pub position: Vector3,
    pub rotation: Quaternion,
    pub scale: Vector3,
}

impl Default for RootMotion {
    fn default() -> Self {
        Self { position: Vector3::ZERO, rotation: Quaternion::IDENTITY, scale: Vector3::ZERO }
    }
}

impl RootMotion {
    /// Adds a clip's share of a blend.
    pub fn add(&mut self, other: Self, weight: f32) {
        self.position += other.position * weight;
        self.rotation = (self.rotation * times(other.rotation, weight)).normalized();
        self.scale += other.scale * weight;
    }
}

impl RootTrack {
    /// Returns `None` if the mixer has no `root_motion_track`.
    pub fn of(mixer: &Mixer) -> Option<Self> {
        let animator = mixer.animator()?;
        let path = Some(animator.get_root_motion_track()).filter(|it| !it.is_empty())?;
        let skeleton = mixer.find(&path).and_then(|node| node.try_cast::<Skeleton3D>().ok());
        let skeleton = skeleton.filter(|_| path.get_subname_count() > 0);
        let scale = skeleton.map_or(1.0, |skeleton| skeleton.get_motion_scale());
        // The property is read by name, because Godot 4.3 lacks it.
        Some(Self { path, scale, is_local: animator.get("root_motion_local").booleanize() })
    }

    /// Returns a clip's motion from one time to another, with `laps` wraps from `end` to 0, or from
    /// 0 to `end` if `laps` is negative.
    pub fn measure(&self, clip: &Clip, [from, to, end]: [f64; 3], laps: i64) -> RootMotion {
        let Some(animation) = clip.animation() else { return RootMotion::default() };
        let [positions, rotations, scales] =
            [TrackType::POSITION_3D, TrackType::ROTATION_3D, TrackType::SCALE_3D]
                .map(|kind| self.find(animation, kind));
        let at = |time| RootMotion {
            position: positions
                .map_or(Vector3::ZERO, |it| animation.position_track_interpolate(it, time)),
            rotation: rotations.map_or(Quaternion::IDENTITY, |it| {
                animation.rotation_track_interpolate(it, time).normalized()
            }),
            scale: scales.map_or(Vector3::ZERO, |it| animation.scale_track_interpolate(it, time)),
        };
        let between = |from, to| {
            let (from, to) = (at(from), at(to));
            let way = (to.position - from.position) * self.scale;
            RootMotion {
                position: if self.is_local { to.rotation.inverse() * way } else { way },
                rotation: from.rotation.inverse() * to.rotation,
                scale: to.scale - from.scale,
            }
        };
        if laps == 0 {
            return between(from, to);
        }
        let (start, end) = if laps > 0 { (0.0, end) } else { (end, 0.0) };
        let (mut motion, mut whole_laps) = (between(from, end), laps.unsigned_abs() - 1);
        // Squaring keeps the cost of a hitch low.
        let mut lap = between(start, end);
        while whole_laps > 0 {
            if whole_laps % 2 == 1 {
                motion = self.then(motion, lap);
            }
            (lap, whole_laps) = (self.then(lap, lap), whole_laps / 2);
        }
        self.then(motion, between(start, to))
    }

    fn then(&self, first: RootMotion, second: RootMotion) -> RootMotion {
        let carried =
            if self.is_local { second.rotation.inverse() * first.position } else { first.position };
        RootMotion {
            position: carried + second.position,
            rotation: (first.rotation * second.rotation).normalized(),
            scale: first.scale + second.scale,
        }
    }

    fn find(&self, animation: &Gd<Animation>, kind: TrackType) -> Option<i32> {
        let track = animation.find_track(&self.path, kind);
        let is_used = |&track: &i32| {
            animation.track_is_enabled(track) && animation.track_get_key_count(track) > 0
        };
        Some(track).filter(|&track| track >= 0).filter(is_used)
    }
}

/// Scales a rotation's angle by `factor`. Unlike `slerp`, this is exact for small angles.
fn times(turn: Quaternion, factor: f32) -> Quaternion {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    let axis = Vector3::new(turn.x, turn.y, turn.z);
    let (sine, cosine) = (axis.length().atan2(turn.w) * factor).sin_cos();
    let axis = axis.normalized_or_zero() * sine;
    Quaternion::new(axis.x, axis.y, axis.z, cosine)
}
