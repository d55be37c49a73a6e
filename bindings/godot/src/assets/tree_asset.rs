//! The class `KarakuriTreeAsset`: its properties and methods.

use super::tree_cache::{Compilable, Files, TreeCache};
use crate::assets::files::{self, Reading, new_revision};
use godot::prelude::*;
use karakuri_core::host::text::LoadOptions;
use karakuri_core::host::tree::{Schema, TreeAsset};
use karakuri_core::host::{Result, World};
use std::sync::Arc;

/// A state tree: a file that ends in `.tree.toml` or `.tree.json`.
///
/// The file is checked against the game's scripts when a node first uses the file. Faults go to the
/// log with file and line, and in the editor they are that node's warnings.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KarakuriTreeAsset {
    /// The content of the file. Setting the text reloads running trees, which keep their active
    /// states. Text with errors leaves running trees unchanged.
    #[var(set, usage_flags = [STORAGE])]
    text: GString,
    revision: u64,
    base: Base<Resource>,
}

#[godot_api]
impl KarakuriTreeAsset {
    /// Creates a tree from TOML or JSON text, which must name other files by `res://` paths.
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

impl Compilable for KarakuriTreeAsset {
    type Asset = TreeAsset;

    fn files(cache: &TreeCache) -> &Files<TreeAsset> {
        &cache.trees
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn read(&self, schema: &Arc<Schema>) -> Reading<TreeAsset> {
        let load = |text: &[u8], options: LoadOptions| TreeAsset::load(text, options, schema);
        files::read(&self.base().get_path(), &self.text, load)
    }

    fn trees(tree: &TreeAsset) -> Vec<&TreeAsset> {
        vec![tree]
    }

    fn reload(world: &World, before: &Arc<TreeAsset>, after: &Arc<TreeAsset>) -> Result {
        world.reload_tree(before, after)
    }
}

/// Returns whether a node's `asset` is the resource with this id.
pub fn is_file(asset: &Option<Gd<KarakuriTreeAsset>>, file: InstanceId) -> bool {
    asset.as_ref().is_some_and(|asset| asset.instance_id() == file)
}
