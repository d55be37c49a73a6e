//! Puppets.

pub use crate::puppet::{
    Event, EventKind, Layer, Listener, LoopOptions, MAX_OVERLAY_POSE_ENTRIES, MAX_POSE_ENTRIES,
    OnceOptions, Play, PoseEntry, Puppet, Rate, RootMotionEntry, ShotId, Start, Status,
};
