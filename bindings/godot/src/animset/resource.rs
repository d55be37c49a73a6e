//! `KarakuriAnimset`, as scripts and the editor see it.

use super::export;
use crate::loader::read;
use crate::report;
use godot::prelude::*;
use karakuri_core::animset::{Animset, AnimsetSource};
use karakuri_core::text::{Fault, LoadOptions};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A puppet's blends, cues and intents: a file that ends in `.animset.toml` or `.animset.json`.
///
/// The file may leave out the clips that the puppet's target has. So its faults are reported when
/// a puppet first uses it, and in the editor as that puppet's warnings.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KarakuriAnimset {
    /// The content of the file. When it is set, every puppet that uses it takes up the change.
    #[var(set, usage_flags = [STORAGE])]
    bytes: PackedByteArray,
    revision: u64,
    base: Base<Resource>,
}

#[godot_api]
impl KarakuriAnimset {
    /// An animset of TOML or JSON text. Other files must be named by their whole `res://` paths.
    #[func]
    fn from_text(text: GString) -> Gd<Self> {
        Self::from_bytes(text.to_utf8_buffer())
    }

    /// The text of an animset with the clip lengths of an `AnimationPlayer`, `AnimationTree` or
    /// animated sprite, and a named cue for each marker. A server with no model can load that.
    #[func]
    pub fn export_clips(node: Option<Gd<Node>>) -> GString {
        export::text_of(node.as_ref())
            .map_err(|why| report::error(format_args!("KarakuriAnimset: export_clips: {why}")))
            .map_or_else(|()| GString::new(), |text| text.as_str().into())
    }

    #[func]
    fn set_bytes(&mut self, bytes: PackedByteArray) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        (self.bytes, self.revision) = (bytes, NEXT.fetch_add(1, Ordering::Relaxed));
        self.base_mut().emit_changed();
    }
}

impl KarakuriAnimset {
    pub fn from_bytes(bytes: PackedByteArray) -> Gd<Self> {
        let mut animset = Self::new_gd();
        animset.bind_mut().set_bytes(bytes);
        animset
    }

    /// No two contents have the same.
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    /// On top of what the engine has.
    pub(super) fn load(&self, engine: &AnimsetSource) -> (Option<Arc<Animset>>, Vec<Fault>) {
        self.load_through(engine, &read)
    }

    /// The other files that it needs.
    pub fn named_files(&self) -> BTreeSet<String> {
        let paths = RefCell::new(BTreeSet::new());
        self.load_through(&AnimsetSource::default(), &|path| {
            read(path).inspect(|_| _ = paths.borrow_mut().insert(path.to_owned()))
        });
        paths.take()
    }

    fn load_through(
        &self,
        engine: &AnimsetSource,
        resolver: karakuri_core::text::Resolver,
    ) -> (Option<Arc<Animset>>, Vec<Fault>) {
        let file_name = &self.base().get_path().to_string();
        engine.load(self.bytes.as_slice(), LoadOptions { file_name, resolver: Some(resolver) })
    }
}
