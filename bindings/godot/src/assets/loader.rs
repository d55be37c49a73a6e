//! Makes `load()` and the editor take karakuri's files for resources, on any thread.
//!
//! The loader claims files by their double extension, which an import plugin cannot do in Godot
//! 4.3. A project's other TOML and JSON files are left alone.

use super::files::{FORMATS, format_of, named_by, text_at};
use crate::assets::{KarakuriAbilitySet, KarakuriAnimset, KarakuriTreeAsset};
use crate::runtime::{feature_state, report};
use godot::classes::{IResourceFormatLoader, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;
use karakuri_core::host::FileFormat;

pub struct Loader(Gd<KarakuriLoader>);

feature_state!(Loader, Addon, |_| Self(KarakuriLoader::new_gd()));

impl Loader {
    pub fn register(&self) {
        // The loader goes first, or the engine would load a `.tree.json` file as plain JSON.
        ResourceLoader::singleton().add_resource_format_loader_ex(&self.0).at_front(true).done();
    }

    pub fn unregister(&self) {
        ResourceLoader::singleton().remove_resource_format_loader(&self.0);
    }
}

#[derive(GodotClass)]
#[class(base = ResourceFormatLoader, init, tool, internal)]
pub struct KarakuriLoader {}

#[godot_api]
impl IResourceFormatLoader for KarakuriLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        ["toml", "json"].into_iter().map(GString::from).collect()
    }

    fn recognize_path(&self, path: GString, _type_hint: StringName) -> bool {
        format_of(&path).is_some()
    }

    fn handles_type(&self, class: StringName) -> bool {
        FORMATS.iter().any(|format| class == format.2)
    }

    fn get_resource_type(&self, path: GString) -> GString {
        format_of(&path).map(|format| format.1).unwrap_or_default().into()
    }

    fn get_dependencies(&self, path: GString, _add_types: bool) -> PackedStringArray {
        named_by(&path).iter().map(GString::from).collect()
    }

    /// Warns when the editor moves a file that `path` names. Only the author changes the text.
    fn rename_dependencies(&self, path: GString, renames: VarDictionary) -> Error {
        for named in named_by(&path) {
            if let Some(new) = renames.get(&named.to_variant()) {
                report::warning(format_args!("{path} still names {named}, which is now {new}"));
            }
        }
        Error::OK
    }

    fn load(&self, path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        match (text_at(&path.to_string()), format_of(&path)) {
            (Some(text), Some((FileFormat::Tree, _))) => {
                KarakuriTreeAsset::from_text(text).to_variant()
            }
            (Some(text), Some((FileFormat::AbilitySet, _))) => {
                KarakuriAbilitySet::from_text(text).to_variant()
            }
            (Some(text), _) => KarakuriAnimset::from_text(text).to_variant(),
            (None, _) => Error::ERR_FILE_NOT_FOUND.to_variant(),
        }
    }
}
