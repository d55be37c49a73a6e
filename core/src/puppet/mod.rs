//! The puppet, which owns a character's animation time.
//!
//! [`playback`] holds the rules of time, as plain data. The other modules put a puppet to sleep
//! between events, and report the events to the host and to the other parts.

mod calls;
mod crowd;
mod event;
mod fade;
mod fast_path;
mod layers;
mod playback;
mod pose;
mod pose_cache;
mod reads;
mod state;
mod step;
mod totals;
mod track;

pub use calls::{LoopOptions, OnceOptions, Play, Start};
pub use event::{Event, EventKind, Listener, ShotId};
pub use pose::{MAX_POSE_ENTRIES, PoseEntry};
pub use reads::{Layer, Status};
pub use state::{Puppet, SavedState};

use state::{Cold, PuppetState, animset_of};
