//! What a path, or the target of a transition, names.

use std::collections::BTreeMap;

use super::{Destination, Region, State, StateId};
use crate::base::name::NameId;
use crate::task::Status;

/// Finds states by their paths.
#[derive(Debug, Default)]
pub(in crate::tree) struct Paths {
    /// Maps a state and the name of one of its children to that child.
    pub steps: BTreeMap<(StateId, NameId), StateId>,
    pub mounts: Vec<Mount>,
}

/// Where the paths of a file or of a subtree begin in the linked asset.
#[derive(Debug)]
pub(in crate::tree) struct Mount {
    /// The subtree's path, or the empty text for a file.
    pub prefix: Box<str>,
    pub at: StateId,
    /// For a subtree, the mount in which paths outside the subtree are found.
    pub outer: Option<u32>,
}

impl Paths {
    /// Returns the state that `path` means in a file or subtree.
    pub fn find(&self, mount: u32, path: &str) -> Option<StateId> {
        let Mount { prefix, at, outer } = &self.mounts[mount as usize];
        let rest = match path.strip_prefix(&**prefix) {
            Some("") => return Some(*at),
            Some(rest) if prefix.is_empty() => rest,
            Some(rest) if rest.starts_with('/') => &rest[1..],
            _ => return self.find((*outer)?, path),
        };
        rest.split('/').try_fold(*at, |at, name| self.steps.get(&(at, NameId::of(name))).copied())
    }
}

/// The targets that are words. Those from `@parent` to `@next_selectable_parent` are relative.
pub const TARGET_WORDS: [&str; 9] = [
    "@root",
    "@parent",
    "@next",
    "@next_selectable",
    "@next_parent",
    "@next_selectable_parent",
    "@succeeded",
    "@failed",
    "@none",
];

/// Returns what `target` means from a state, or `None` if the target names nothing.
pub(in crate::tree) fn destination(
    states: &[State],
    regions: &[Region],
    paths: &Paths,
    from: StateId,
    target: &str,
) -> Option<Destination> {
    let state = |id: StateId| &states[id as usize];
    let own = state(from);
    let Some(word) = TARGET_WORDS.into_iter().find(|word| word.eq_ignore_ascii_case(target)) else {
        let found = paths.find(own.mount, target).filter(|_| !target.is_empty());
        return found.filter(|&to| state(to).region == own.region).map(Destination::State);
    };
    let parent =
        state(own.canonical).parent.map(|id| state(id).canonical).filter(|&id| id != own.canonical);
    let (next, parents_next) = (state(own.canonical).next, parent.and_then(|id| state(id).next));
    let end = |status| {
        own.link.map_or(Destination::End(status), |link| Destination::CompleteLink(link, status))
    };
    let found = match word {
        "@root" => Some(Destination::Again(regions[own.region as usize].root)),
        "@parent" => parent.map(Destination::Again),
        "@next" => next.map(Destination::State),
        "@next_selectable" => next.map(Destination::FirstFrom),
        "@next_parent" => parents_next.map(Destination::State),
        "@next_selectable_parent" => parents_next.map(Destination::FirstFrom),
        "@succeeded" => Some(end(Status::Succeeded)),
        "@failed" => Some(end(Status::Failed)),
        _ => Some(Destination::Stay),
    };
    Some(found.unwrap_or(Destination::Missing))
}
