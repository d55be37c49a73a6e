//! One frame of one instance: its records, and the states that are active at its end.

use super::{Instance, Record, items};
use serde_json::Value as Json;
use std::collections::BTreeMap;

pub struct Moment<'t> {
    pub instance: &'t Instance,
    pub frame: u64,
    pub records: Vec<Record>,
    /// The states that are active at the end of the frame, by path.
    pub active: BTreeMap<String, Entry>,
    /// The states that were left in the frame.
    pub left: Vec<(String, Entry)>,
}

/// When an active state was entered.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub frame: u64,
    /// If false, the trace lacks the enter, and the state was active already at `frame`.
    pub is_recorded: bool,
}

/// Whether `path` is `outer` or lies below it.
pub fn is_within(path: &str, outer: &str) -> bool {
    outer == "@root"
        || path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Gives `a`, `a/b` and `a/b/c` for the path `a/b/c`.
pub fn lineage(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

impl<'t> Moment<'t> {
    pub(super) fn new(instance: &'t Instance) -> Self {
        let entry = Entry { frame: instance.known_from, is_recorded: false };
        let active = instance.first_states.iter().map(|path| (path.clone(), entry)).collect();
        Self { instance, frame: 0, records: Vec::new(), active, left: Vec::new() }
    }

    pub(super) fn add(&mut self, record: Record) {
        let (frame, state) = (record.frame, record.text("state"));
        match &*record.kind {
            "enter" => {
                self.left.extend(self.active.remove_entry(state));
                self.active.insert(state.into(), Entry { frame, is_recorded: true });
            }
            "exit" => self.left.extend(self.active.remove_entry(state)),
            "present" => {
                let listed: Vec<_> = items(record.get("active")).filter_map(Json::as_str).collect();
                let is_gone = |path: &String, _: &mut _| !listed.contains(&path.as_str());
                self.left.extend(self.active.extract_if(.., is_gone));
                for path in listed {
                    self.active.entry(path.into()).or_insert(Entry { frame, is_recorded: false });
                }
            }
            _ => {}
        }
        self.records.push(record);
    }

    /// When a state was entered, if the state is active at the end of the frame.
    pub fn entry(&self, path: &str) -> Option<Entry> {
        self.active.get(path).copied().filter(|entry| entry.frame <= self.frame)
    }

    /// The active states that have no active state below them.
    pub fn leaves(&self) -> Vec<&str> {
        let active = || self.active.keys().filter(|path| self.entry(path).is_some());
        let is_leaf = |path: &&String| !active().any(|it| it != *path && is_within(it, path));
        active().filter(is_leaf).map(String::as_str).collect()
    }

    /// Whether this state, or a state below it, is active.
    pub fn is_active(&self, path: &str) -> bool {
        self.active.keys().any(|it| is_within(it, path) && self.entry(it).is_some())
    }
}
