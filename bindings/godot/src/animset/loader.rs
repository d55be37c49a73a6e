//! Makes `load()` and the editor take an animset file for a resource, on any thread.
//!
//! It claims files by their double extension, which an import plugin cannot do in Godot 4.3, and
//! so leaves a project's other TOML and JSON alone.

use super::resource::{KarakuriAnimset, read};
use godot::classes::IResourceFormatLoader;
use godot::prelude::*;

const CLASS: &str = "KarakuriAnimset";

fn is_animset(path: &GString) -> bool {
    let path = path.to_string().to_lowercase();
    path.ends_with(".animset.toml") || path.ends_with(".animset.json")
}

#[derive(GodotClass)]
#[class(base = ResourceFormatLoader, init, tool, internal)]
pub struct KarakuriAnimsetLoader {}

#[godot_api]
impl IResourceFormatLoader for KarakuriAnimsetLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        ["toml", "json"].into_iter().map(GString::from).collect()
    }

    fn recognize_path(&self, path: GString, _type_hint: StringName) -> bool {
        is_animset(&path)
    }

    fn handles_type(&self, class: StringName) -> bool {
        class == CLASS
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if is_animset(&path) { CLASS.into() } else { GString::new() }
    }

    fn load(&self, path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        match read(&path.to_string()) {
            Ok(bytes) => KarakuriAnimset::from_bytes(bytes.into()).to_variant(),
            Err(_) => godot::global::Error::ERR_FILE_NOT_FOUND.to_variant(),
        }
    }
}
