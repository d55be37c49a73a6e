//! Puppets.

pub use crate::puppet::{
    Event, EventKind, Layer, Listener, LoopOptions, MAX_POSE_ENTRIES, OnceOptions, Play, PoseEntry,
    Puppet, Start, Status,
};
