//! Makes `load()` and the editor take tree and animset files for resources, on any thread.
//!
//! It claims files by their double extension, which an import plugin cannot do in Godot 4.3, and
//! so leaves a project's other TOML and JSON alone.

use crate::animset::KarakuriAnimset;
use crate::tree::KarakuriTreeAsset;
use godot::classes::{FileAccess, IResourceFormatLoader};
use godot::prelude::*;

const ANIMSET: &str = "KarakuriAnimset";
const TREE: &str = "KarakuriTreeAsset";

fn class_of(path: &GString) -> Option<&'static str> {
    let path = path.to_string().to_lowercase();
    let stem = path.strip_suffix(".toml").or(path.strip_suffix(".json"))?;
    let mut known = [(".animset", ANIMSET), (".tree", TREE)].into_iter();
    known.find(|(ending, _)| stem.ends_with(ending)).map(|(_, class)| class)
}

pub fn read(path: &str) -> Result<Vec<u8>, String> {
    match FileAccess::file_exists(path) {
        true => Ok(FileAccess::get_file_as_bytes(path).to_vec()),
        false => Err("there is no such file".into()),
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
        class_of(&path).is_some()
    }

    fn handles_type(&self, class: StringName) -> bool {
        class == ANIMSET || class == TREE
    }

    fn get_resource_type(&self, path: GString) -> GString {
        class_of(&path).unwrap_or_default().into()
    }

    fn load(&self, path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        match (read(&path.to_string()), class_of(&path)) {
            (Ok(bytes), Some(TREE)) => KarakuriTreeAsset::from_bytes(bytes.into()).to_variant(),
            (Ok(bytes), _) => KarakuriAnimset::from_bytes(bytes.into()).to_variant(),
            (Err(_), _) => godot::global::Error::ERR_FILE_NOT_FOUND.to_variant(),
        }
    }
}
