//! What a duplicate or a packed copy of a caster takes from its original: the sets, grants and tags
//! that were given in play, but no reticle.

use super::LiveCaster;
use super::ability::KarakuriAbility;
use crate::runtime::{Addon, LiveNode, report};
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::NameId;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

/// The keys of the dictionary in the caster's property `_changes`.
pub const ABILITIES: &str = "abilities";
const SETS: &str = "sets";
const TAGS: &str = "tags";
/// A reticle's metadata holds the id of the caster that has added the reticle.
const RETICLE_OF: &str = "_karakuri_reticle_of";

/// The copy's `_ready` or its spawner may add the tags that the original got there. So in the
/// copy's first frame, each copied tag stands for one `add_tag`.
#[derive(Default)]
pub struct CopiedTags {
    counts: RefCell<BTreeMap<NameId, u32>>,
    ready_in_frame: Cell<Option<u64>>,
}

fn frame() -> u64 {
    Engine::singleton().get_process_frames() + Engine::singleton().get_physics_frames()
}

impl CopiedTags {
    /// Uses up one count of a copied tag. Returns `false` if there is none.
    pub fn take(&self, tag: NameId) -> bool {
        let mut counts = self.counts.borrow_mut();
        if !counts.is_empty() && self.ready_in_frame.get().is_some_and(|it| it != frame()) {
            counts.clear();
        }
        counts.get_mut(&tag).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

impl LiveCaster {
    /// Describes how the caster differs from a new caster that has these `abilities`.
    pub(super) fn changes(
        &self,
        addon: &Addon,
        abilities: &[Gd<KarakuriAbility>],
    ) -> VarDictionary {
        let (mut changes, mut tags) = (VarDictionary::new(), VarDictionary::new());
        let granted: Vec<_> = self.granted(addon).iter().map(|it| it.ability.clone()).collect();
        if self.has_granted.get() && granted != abilities {
            let all: VarArray = granted.iter().map(ToGodot::to_variant).collect();
            changes.set(ABILITIES, &all.to_variant());
        }
        for (tag, count) in self.instance(addon).into_iter().flat_map(|it| it.added_tags()) {
            tags.set(tag.as_str(), count);
        }
        let sets: VarArray = self.added_sets(addon).iter().map(ToGodot::to_variant).collect();
        if !sets.is_empty() {
            changes.set(SETS, &sets.to_variant());
        }
        if !tags.is_empty() {
            changes.set(TAGS, &tags.to_variant());
        }
        changes
    }

    /// Applies the [`Self::changes`] of the original.
    pub(super) fn apply_changes(&self, addon: &Addon, changes: &VarDictionary) {
        let sets = changes.get_or_nil(SETS).try_to::<VarArray>().unwrap_or_default();
        for set in sets.iter_shared().flat_map(|it| it.try_to()) {
            report::refusal(self.binding.node, "add_set", self.add_set(addon, &set));
        }
        if let Ok(all) = changes.get_or_nil(ABILITIES).try_to::<VarArray>() {
            let all: Vec<_> = all.iter_shared().flat_map(|it| it.try_to()).collect();
            self.set_granted(addon, &all);
        }
        let tags = changes.get_or_nil(TAGS).try_to::<VarDictionary>().unwrap_or_default();
        for (tag, count) in tags.iter_shared() {
            let (tag, count) = (tag.to_string(), count.try_to::<u16>().unwrap_or(1));
            let added = (0..count).try_for_each(|_| self.instance(addon)?.add_tag(&tag).map(drop));
            report::refusal(self.binding.node, "add_tag", added);
            self.copied_tags.counts.borrow_mut().insert(NameId::of(&tag), count.into());
        }
    }

    pub(super) fn mark_reticle(&self, reticle: &mut Gd<Node>) {
        reticle.set_meta(RETICLE_OF, &self.binding.node.to_variant());
    }

    /// Runs when the node is ready, and frees the reticles that were duplicated with the node.
    pub(super) fn finish_copy(&self) {
        self.copied_tags.ready_in_frame.update(|first| first.or_else(|| Some(frame())));
        let (own, Some(node)) = (self.binding.node.to_variant(), self.binding.node()) else {
            return;
        };
        for mut child in node.get_children().iter_shared() {
            if child.has_meta(RETICLE_OF) && child.get_meta(RETICLE_OF) != own {
                child.set("visible", &false.to_variant());
                child.queue_free();
            }
        }
    }
}
