//! The events that an advance reports, and the listeners that receive them.

use super::Puppet;
use super::state::HashContext;
use crate::animset::{Animset, ClipId, CueId};
use crate::runtime::State;
use crate::runtime::{Instance, Kind, Link};
use crate::serialize::Saved;

/// Each puppet numbers its one-shots from 1. 0 means no one-shot.
pub type ShotId = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, State, Saved)]
#[saved(variants(Started, Cue, Closed, Looped, Finished, Interrupted))]
pub enum EventKind {
    Started,
    /// A cue was passed, or a window has opened.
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

/// The clip and cue ids refer to the puppet's animset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, State)]
#[state(context = HashContext<'_>)]
pub struct Event {
    pub kind: EventKind,
    pub clip: Option<ClipId>,
    pub cue: Option<CueId>,
    pub flag: i32,
    /// How often the event happened in the advance. For `Interrupted` this is the number of
    /// one-shots, whose ids count up from `shot`.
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

    /// Splits merged interruptions into one event each. Any other event is returned unchanged.
    pub(super) fn singly(self) -> impl Iterator<Item = Self> {
        let is_run = self.kind == EventKind::Interrupted;
        (0..if is_run { self.count } else { 1 }).map(move |nth| match is_run {
            true => Self { shot: self.shot.wrapping_add(nth), count: 1, ..self },
            false => self,
        })
    }

    /// Returns an empty name if the event has no clip.
    pub fn clip_name<'a>(&self, animset: &'a Animset) -> &'a str {
        self.clip.map_or("", |clip| animset.clip(clip).name.as_str())
    }

    /// Returns an empty name if the event has no cue, or its cue has no name.
    pub fn cue_name<'a>(&self, animset: &'a Animset) -> &'a str {
        self.cue.map_or("", |cue| animset.cue(cue).name.as_str())
    }
}

/// The host's callback for events, which may call anything.
pub type Listener = Box<dyn Fn(Instance<'_, Puppet>, &Event, &Animset)>;

/// Passes an event on to a watcher, which is an instance of another part. The function may read the
/// puppet, but may only record the event and wake the watcher. It returns whether the watcher still
/// exists.
///
/// When the puppet is destroyed, its watchers get a last `Interrupted` event with no one-shot.
pub type Relay = fn(puppet: Instance<'_, Puppet>, watcher: Link, event: &Event) -> bool;

#[derive(Clone, Copy, State)]
pub(super) struct Watcher {
    pub kind: Kind,
    pub link: Link,
    #[state(no_hash)]
    pub relay: Relay,
}
