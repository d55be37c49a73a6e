//! `KarakuriTreeAsset`, as scripts and the editor see it.

use crate::loader::read;
use godot::prelude::*;
use karakuri_core::text::{Fault, LoadOptions};
use karakuri_core::tree::{Schema, TreeAsset};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Counts the contents that have been given to any of them.
static REVISIONS: AtomicU64 = AtomicU64::new(0);

pub fn latest_revision() -> u64 {
    REVISIONS.load(Ordering::Relaxed)
}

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
    bytes: PackedByteArray,
    pub(super) revision: u64,
    base: Base<Resource>,
}

pub struct Reading {
    pub asset: Option<Arc<TreeAsset>>,
    pub faults: Vec<Fault>,
    /// The other files that it asks for.
    pub named_files: BTreeSet<String>,
}

#[godot_api]
impl KarakuriTreeAsset {
    /// A tree of TOML or JSON text. Other files must be named by their whole `res://` paths.
    #[func]
    fn from_text(text: GString) -> Gd<Self> {
        Self::from_bytes(text.to_utf8_buffer())
    }

    #[func]
    fn set_bytes(&mut self, bytes: PackedByteArray) {
        (self.bytes, self.revision) = (bytes, REVISIONS.fetch_add(1, Ordering::Relaxed) + 1);
        self.base_mut().emit_changed();
    }
}

impl KarakuriTreeAsset {
    pub fn from_bytes(bytes: PackedByteArray) -> Gd<Self> {
        let mut asset = Self::new_gd();
        asset.bind_mut().set_bytes(bytes);
        asset
    }

    pub fn read(&self, schema: &Arc<Schema>) -> Reading {
        let named = RefCell::new(BTreeSet::new());
        let resolver = |path: &str| {
            named.borrow_mut().insert(path.to_owned());
            read(path)
        };
        let file_name = &self.base().get_path().to_string();
        let options = LoadOptions { file_name, resolver: Some(&resolver) };
        let (asset, faults) = TreeAsset::load(self.bytes.as_slice(), options, schema);
        Reading { asset, faults, named_files: named.take() }
    }
}
