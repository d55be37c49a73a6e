//! `KarakuriTreeAsset`, as scripts and the editor see it.

use crate::files::{self, Reading, new_revision};
use godot::prelude::*;
use karakuri_core::host::text::LoadOptions;
use karakuri_core::host::tree::{Schema, TreeAsset};
use std::sync::Arc;

/// A state tree: a file that ends in `.tree.toml` or `.tree.json`.
///
/// It is checked against the game's scripts when a node first uses it. Its faults go to the log
/// with file and line, and in the editor they are that node's warnings.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KarakuriTreeAsset {
    /// The content of the file. When it is set, running trees take up the change and keep their
    /// place. Content with errors leaves them as they are.
    #[var(set, usage_flags = [STORAGE])]
    text: GString,
    pub(super) revision: u64,
    base: Base<Resource>,
}

#[godot_api]
impl KarakuriTreeAsset {
    /// A tree of TOML or JSON text. Other files must be named by their whole `res://` paths.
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

impl KarakuriTreeAsset {
    pub fn read(&self, schema: &Arc<Schema>) -> Reading<TreeAsset> {
        let load = |text: &[u8], options: LoadOptions| TreeAsset::load(text, options, schema);
        files::read(&self.base().get_path(), &self.text, load)
    }
}
