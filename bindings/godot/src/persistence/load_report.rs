//! Tells the game what a load could not restore.

use crate::convert::Spawned;
use crate::runtime::{feature_state, report};
use godot::prelude::*;
use karakuri_core::host::save::KeyedChange;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// The paths of the nodes that the latest load has found in the save, and not in the scene.
#[derive(Default)]
pub struct LoadReport(RefCell<BTreeSet<String>>);

feature_state!(LoadReport, World);

/// An agent's key is its crowd's path, a colon and its number.
fn node_of(change: &KeyedChange) -> &str {
    change.key.split(':').next().unwrap_or_default()
}

impl LoadReport {
    pub fn missed(&self) -> PackedStringArray {
        self.0.borrow().iter().map(GString::from).collect()
    }

    pub(super) fn clear(&self) {
        self.0.take();
    }

    /// Logs the changes, and returns whether no spawned node is missing.
    pub(super) fn fill(
        &self,
        root: &Gd<Node>,
        mut spawned: Spawned,
        changes: &[KeyedChange],
    ) -> bool {
        warn_of(changes);
        let missed = changes.iter().filter(|it| it.instance.is_none()).map(node_of);
        let missed: BTreeSet<_> = missed.collect();
        self.0.replace(missed.iter().map(|&path| path.into()).collect());
        // A script may have freed the root during the load.
        !root.is_instance_valid()
            || missed.iter().all(|path| spawned.follow(root, path) != Err(true))
    }
}

/// A change that many agents of a crowd have in common gives one warning.
fn warn_of(changes: &[KeyedChange]) {
    let (mut distinct, mut places) = (Vec::new(), BTreeMap::new());
    for it in changes {
        let what = if it.change.subject == "key" { "" } else { it.change.message.as_str() };
        let group = (node_of(it), it.kind.number(), it.instance.is_some(), what);
        let at = *places.entry(group).or_insert(distinct.len());
        match distinct.get_mut(at) {
            Some((_, others)) => *others += 1,
            None => distinct.push((it, 0)),
        }
    }
    for (change, others) in distinct {
        let more = if others > 0 { format!(" (and {others} more like it)") } else { String::new() };
        report::warning(format_args!("KarakuriWorld: load: {change}{more}"));
    }
}
