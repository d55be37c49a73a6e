//! The records of one instance, and what follows from them: its states and variables in time.

use super::{Record, items};
use serde_json::Value as Json;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

pub struct History {
    pub part: String,
    pub id: u64,
    /// What the host has named it or its tree, or else the like of `tree 3`.
    pub character: String,
    pub(super) is_named: bool,
    /// The instances that it drives, by their place in the trace.
    pub(super) attached: Vec<usize>,
    /// By rising frame.
    pub records: Vec<Record>,
    /// Of each asset that it has run.
    pub outlines: Vec<Rc<Record>>,
    /// By path, and then in time.
    pub stays: BTreeMap<String, Vec<Interval>>,
    /// Each value with the frame from which it holds.
    pub variables: BTreeMap<String, Vec<(u64, Json)>>,
}

/// From a state's enter to its exit.
#[derive(Debug, Clone, Copy)]
pub struct Interval {
    pub from: u64,
    /// The frame in which it was left.
    pub to: Option<u64>,
    /// The record of its enter, if the trace has that.
    pub enter: Option<usize>,
}

/// Whether `path` is `outer` or lies below it.
pub fn is_within(path: &str, outer: &str) -> bool {
    outer == "@root"
        || path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `a`, `a/b` and `a/b/c`, for the last of these.
pub fn lineage(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

fn close(stays: &mut [Interval], frame: u64) {
    if let Some(last) = stays.last_mut() {
        last.to.get_or_insert(frame);
    }
}

impl History {
    pub(super) fn new(part: &str, id: u64) -> Self {
        let (attached, records, outlines, stays, variables) = Default::default();
        let (character, part) = (format!("{part} {id}"), part.into());
        Self { part, id, character, is_named: false, attached, records, outlines, stays, variables }
    }

    /// `cut_at` is the first frame of a trace that has lost its beginning. What is only learnt
    /// later, and has not changed since, was so from there.
    pub(super) fn settle(
        &mut self,
        outlines: &HashMap<String, Rc<Record>>,
        mut cut_at: Option<u64>,
    ) {
        let records = std::mem::take(&mut self.records);
        let first = records.first().map_or(0, |record| record.frame);
        for (at, record) in records.iter().enumerate() {
            let (frame, state) = (record.frame, record.text("state"));
            match &*record.kind {
                "create" => cut_at = None,
                "enter" => self.open(state, frame, Some(at)),
                "exit" => {
                    if !self.stays.contains_key(state) {
                        self.open(state, cut_at.unwrap_or(first), None);
                    }
                    self.stays.get_mut(state).into_iter().for_each(|stays| close(stays, frame));
                }
                "variable" => self.write(record.text("name"), frame, record.get("value")),
                "present" => {
                    self.take_stock(record, cut_at.take());
                    let known =
                        |it: &&Rc<Record>| self.outlines.iter().any(|own| Rc::ptr_eq(own, it));
                    let new = outlines.get(record.text("asset")).filter(|it| !known(it));
                    self.outlines.extend(new.cloned());
                }
                _ => {}
            }
        }
        self.records = records;
    }

    fn take_stock(&mut self, present: &Record, cut_at: Option<u64>) {
        if !present.text("name").is_empty() {
            (self.character, self.is_named) = (present.text("name").into(), true);
        }
        let active: Vec<_> = items(present.get("active")).filter_map(Json::as_str).collect();
        let left = self.stays.iter_mut().filter(|(path, _)| !active.contains(&path.as_str()));
        left.for_each(|(_, stays)| close(stays, present.frame));
        for path in active {
            match self.stays.get(path).and_then(|stays| stays.last()) {
                Some(Interval { to: None, .. }) => {}
                Some(_) => self.open(path, present.frame, None),
                None => self.open(path, cut_at.unwrap_or(present.frame), None),
            }
        }
        for (name, value) in present.get("variables").as_object().into_iter().flatten() {
            let since = cut_at.filter(|_| !self.variables.contains_key(name));
            self.write(name, since.unwrap_or(present.frame), value);
        }
    }

    fn open(&mut self, path: &str, from: u64, enter: Option<usize>) {
        let stays = self.stays.entry(path.into()).or_default();
        close(stays, from);
        stays.push(Interval { from, to: None, enter });
    }

    fn write(&mut self, name: &str, frame: u64, value: &Json) {
        let values = self.variables.entry(name.into()).or_default();
        if values.last().is_none_or(|(_, last)| last != value) {
            values.push((frame, value.clone()));
        }
    }

    /// The places in `records` of those of one frame.
    pub fn span(&self, frame: u64) -> Range<usize> {
        let until = |is_before: &dyn Fn(u64) -> bool| {
            self.records.partition_point(|it| is_before(it.frame))
        };
        until(&|it| it < frame)..until(&|it| it <= frame)
    }

    /// The stay of a state that goes on at the end of a frame.
    pub fn stay(&self, path: &str, frame: u64) -> Option<Interval> {
        let stays = self.stays.get(path)?;
        let last = stays[..stays.partition_point(|stay| stay.from <= frame)].last()?;
        last.to.is_none_or(|to| to > frame).then_some(*last)
    }

    /// The active states at the end of a frame that have no active state below them.
    pub fn leaves(&self, frame: u64) -> Vec<&str> {
        let active: Vec<&str> = self
            .stays
            .keys()
            .map(String::as_str)
            .filter(|it| self.stay(it, frame).is_some())
            .collect();
        let is_leaf = |path: &&str| !active.iter().any(|it| it != path && is_within(it, path));
        active.iter().copied().filter(is_leaf).collect()
    }

    /// The states of its outlines.
    pub fn outlined(&self) -> impl Iterator<Item = &Json> {
        self.outlines.iter().flat_map(|outline| items(outline.get("states")))
    }

    /// Every state that the trace knows it to have, parents first and each once.
    pub fn paths(&self) -> Vec<&str> {
        let outlined = self.outlined().filter_map(|state| state["path"].as_str());
        let mentioned = self.records.iter().flat_map(|it| [it.text("state"), it.text("target")]);
        let all = outlined.chain(mentioned).chain(self.stays.keys().map(String::as_str));
        let mut seen = std::collections::HashSet::from(["", "@root"]);
        all.flat_map(lineage).filter(|path| seen.insert(*path)).collect()
    }
}
