//! What an advance reports, and those who hear it.

use super::Puppet;
use crate::animset::{Animset, ClipId, CueId};
use crate::runtime::{Instance, Kind, Link};

/// Counts from 1 in each puppet. 0 is no one-shot.
pub type ShotId = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    Started,
    /// Also the opening of a window.
    Cue,
    Closed,
    Looped,
    Finished,
    Interrupted,
}

impl EventKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::Cue => "cue",
            Self::Closed => "closed",
            Self::Looped => "looped",
            Self::Finished => "finished",
            Self::Interrupted => "interrupted",
        }
    }
}

/// Its ids are those of the puppet's animset.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Event {
    pub kind: EventKind,
    pub clip: Option<ClipId>,
    pub cue: Option<CueId>,
    pub flag: i32,
    /// How often it was passed. For `Interrupted`: how many one-shots, with ids from `shot` up.
    pub count: u32,
    pub shot: ShotId,
}

impl Event {
    pub(super) fn new(kind: EventKind, clip: Option<ClipId>, shot: ShotId) -> Self {
        Self { kind, clip, cue: None, flag: 0, count: 1, shot }
    }

    pub(super) fn times(self, count: i64) -> Self {
        Self { count: count.min(i32::MAX.into()) as u32, ..self }
    }

    /// A run of interruptions one by one, and any other event as it is.
    pub(super) fn singly(self) -> impl Iterator<Item = Self> {
        let is_run = self.kind == EventKind::Interrupted;
        (0..if is_run { self.count } else { 1 }).map(move |nth| match is_run {
            true => Self { shot: self.shot.wrapping_add(nth), count: 1, ..self },
            false => self,
        })
    }

    /// Empty if it has no clip.
    pub fn clip_name<'a>(&self, animset: &'a Animset) -> &'a str {
        self.clip.map_or("", |clip| animset.clip(clip).name.as_str())
    }

    /// Empty if it has no cue, or the cue no name.
    pub fn cue_name<'a>(&self, animset: &'a Animset) -> &'a str {
        self.cue.map_or("", |cue| animset.cue(cue).name.as_str())
    }
}

/// The host's callback. It may call anything.
pub type Listener = Box<dyn Fn(Instance<'_, Puppet>, &Event, &Animset)>;

/// Passes an event on to an instance of another part. It may read the puppet, and only records and
/// wakes. It returns whether that instance is still there to hear more.
///
/// A puppet's last word to it is an `Interrupted` with no one-shot: nothing more will come.
pub type Relay = fn(puppet: Instance<'_, Puppet>, watcher: Link, event: &Event) -> bool;

#[derive(Clone, Copy)]
pub(super) struct Watcher {
    pub kind: Kind,
    pub link: Link,
    pub relay: Relay,
}
