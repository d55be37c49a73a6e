//! `KarakuriAnimset`, as scripts and the editor see it.

use super::export;
use crate::files::{self, Reading, new_revision};
use crate::report;
use godot::prelude::*;
use karakuri_core::host::animset::{Animset, AnimsetSource};

/// A puppet's blends, cues and intents: a file that ends in `.animset.toml` or `.animset.json`.
///
/// The file may leave out the clips that the puppet's animator has. So its faults are reported when
/// a puppet first uses it, and in the editor as that puppet's warnings.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KarakuriAnimset {
    /// The content of the file. When it is set, every puppet that uses it takes up the change.
    #[var(set, usage_flags = [STORAGE])]
    text: GString,
    pub(super) revision: u64,
    base: Base<Resource>,
}

#[godot_api]
impl KarakuriAnimset {
    /// An animset of TOML or JSON text. Other files must be named by their whole `res://` paths.
    #[func]
    pub fn from_text(text: GString) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { text, revision: new_revision(), base })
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
    fn set_text(&mut self, text: GString) {
        (self.text, self.revision) = (text, new_revision());
        self.base_mut().emit_changed();
    }
}

impl KarakuriAnimset {
    /// On top of what the engine has.
    pub(super) fn read(&self, engine: &AnimsetSource) -> Reading<Animset> {
        files::read(&self.base().get_path(), &self.text, |text, options| engine.load(text, options))
    }
}
