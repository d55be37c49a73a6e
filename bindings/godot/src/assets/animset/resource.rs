//! The class `KarakuriAnimset`: its properties and methods.

use super::export;
use crate::assets::files::{self, Reading, new_revision};
use crate::runtime::report;
use godot::prelude::*;
use karakuri_core::host::animset::{Animset, AnimsetSource};

/// A puppet's blends, cues and intents: a file that ends in `.animset.toml` or `.animset.json`.
///
/// The file may leave out the clips that the puppet's animator has. So the file's faults are
/// reported when a puppet first uses the file, and in the editor as that puppet's warnings.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KarakuriAnimset {
    /// The content of the file. Setting the text updates every puppet that uses this animset.
    #[var(set, usage_flags = [STORAGE])]
    pub(super) text: GString,
    pub(super) revision: u64,
    base: Base<Resource>,
}

#[godot_api]
impl KarakuriAnimset {
    /// Creates an animset from TOML or JSON text, which must name other files by `res://` paths.
    #[func]
    pub fn from_text(text: GString) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { text, revision: new_revision(), base })
    }

    /// Returns an animset's text with the clip lengths of an `AnimationPlayer`, `AnimationTree` or
    /// animated sprite, and a named cue for each marker. A server with no model can load the text.
    #[func]
    pub fn export_clips(node: Option<Gd<Node>>) -> GString {
        export::text_of(node.as_ref())
            .map_err(|why| report::error(format_args!("KarakuriAnimset: export_clips: {why}")))
            .map_or_else(|()| GString::new(), |text| text.as_str().into())
    }

    #[func]
    fn set_text(&mut self, text: GString) {
        (self.text, self.revision) = (text, new_revision());
        self.base_mut().emit_changed();
    }
}

impl KarakuriAnimset {
    /// Loads the file on top of the model's clips.
    pub(super) fn read(&self, engine: &AnimsetSource) -> Reading<Animset> {
        files::read(&self.base().get_path(), &self.text, |text, options| engine.load(text, options))
    }
}
