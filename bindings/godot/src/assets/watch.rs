//! In a debug build, notices that a file has been saved, and gives its resource the new content.

use super::files::{bytes_at, text_at};
use crate::runtime::feature_state;
use godot::classes::Os;
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

/// The interval is in frames, so that files are also polled while the time scale is 0.
const FRAMES_BETWEEN_POLLS: u32 = 30;

/// Contents are compared, because a modification time has whole seconds and could miss a save.
type Contents = BTreeMap<String, Option<Vec<u8>>>;

#[derive(Default)]
pub struct Watch {
    resources: RefCell<BTreeMap<InstanceId, Contents>>,
    frames: Cell<u32>,
}

feature_state!(Watch, Addon);

impl Watch {
    pub fn is_on() -> bool {
        Os::singleton().is_debug_build()
    }

    /// Watches a resource's file, and the other files that the resource names.
    pub fn add(&self, resource: &Gd<Resource>, named: BTreeSet<String>) {
        if Self::is_on() {
            let paths = named.into_iter().chain(own_path(resource));
            let contents = paths.map(|path| (bytes_at(&path).ok(), path));
            let contents = contents.map(|(content, path)| (path, content)).collect();
            self.resources.borrow_mut().insert(resource.instance_id(), contents);
        }
    }

    pub fn poll(&self) {
        self.frames.update(|frames| (frames + 1) % FRAMES_BETWEEN_POLLS);
        if self.frames.get() != 0 {
            return;
        }
        let mut changed = Vec::new();
        self.resources.borrow_mut().retain(|&id, contents| {
            let mut has_changed = false;
            for (path, known) in contents {
                // An editor may empty or remove a file for a moment while it saves.
                let now = bytes_at(path).ok().filter(|it| !it.is_empty());
                if now.is_some() && now != *known {
                    (*known, has_changed) = (now, true);
                }
            }
            changed.extend(has_changed.then_some(id));
            id.lookup_validity()
        });
        for mut it in changed.into_iter().flat_map(Gd::<Resource>::try_from_instance_id) {
            let own = own_path(&it).and_then(|path| text_at(&path));
            let text = own.map_or(it.get("text"), |text| text.to_variant());
            it.set("text", &text);
        }
    }
}

/// Returns `None` for a resource that was created from text, or is built into a scene.
fn own_path(resource: &Gd<Resource>) -> Option<String> {
    let path = resource.get_path().to_string();
    [".toml", ".json"].iter().any(|ending| path.to_lowercase().ends_with(ending)).then_some(path)
}
