//! The class `KarakuriAbilitySet`: its properties and methods.

use super::tree_cache::{Compilable, Files, TreeCache};
use crate::assets::files::{self, Reading, new_revision};
use godot::prelude::*;
use karakuri_core::host::ability::{AbilitySet, load_set};
use karakuri_core::host::tree::{Schema, TreeAsset};
use karakuri_core::host::{Result, World};
use std::sync::Arc;

/// The attributes, effects, targeters and abilities of one kind of character: a file that ends in
/// `.abilities.toml` or `.abilities.json`.
///
/// Put the set in a `KarakuriCaster`'s `ability_sets`. Faults go to the log with file and line when
/// a caster first uses the set, and in the editor they are that caster's warnings.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KarakuriAbilitySet {
    /// The content of the file. Setting the text updates every caster that has this set, and keeps
    /// the casters' values and running effects. Text with errors changes nothing.
    #[var(set, usage_flags = [STORAGE])]
    text: GString,
    revision: u64,
    base: Base<Resource>,
}

#[godot_api]
impl KarakuriAbilitySet {
    /// Creates a set from TOML or JSON text, which must name other files by `res://` paths.
    #[func]
    pub fn from_text(text: GString) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { text, revision: new_revision(), base })
    }

    #[func]
    fn set_text(&mut self, text: GString) {
        (self.text, self.revision) = (text, new_revision());
        self.base_mut().emit_changed();
    }
}

impl Compilable for KarakuriAbilitySet {
    type Asset = AbilitySet;

    fn files(cache: &TreeCache) -> &Files<AbilitySet> {
        &cache.sets
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn read(&self, schema: &Arc<Schema>) -> Reading<AbilitySet> {
        files::read(&self.base().get_path(), &self.text, |text, how| load_set(text, how, schema))
    }

    fn trees(set: &AbilitySet) -> Vec<&TreeAsset> {
        set.abilities.iter().filter_map(|it| it.body.tree.as_ref()?.asset.downcast_ref()).collect()
    }

    fn reload(world: &World, before: &Arc<AbilitySet>, after: &Arc<AbilitySet>) -> Result {
        world.reload_ability_set(before, after)
    }
}
