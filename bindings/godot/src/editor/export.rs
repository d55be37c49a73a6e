//! Brings the files that trees and animsets name into an exported game.

use crate::assets::files::named_by;
use godot::classes::{EditorExportPlugin, FileAccess, IEditorExportPlugin};
use godot::prelude::*;
use std::collections::BTreeSet;

/// A template or a cue table is no resource, so an export of all resources would leave it out.
#[derive(GodotClass)]
#[class(base = EditorExportPlugin, init, tool, internal)]
pub struct KarakuriExportPlugin {
    added: BTreeSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for KarakuriExportPlugin {
    fn get_name(&self) -> GString {
        "karakuri".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        self.added.clear();
    }

    fn export_file(&mut self, path: GString, _class: GString, _features: PackedStringArray) {
        if !self.added.insert(path.to_string()) {
            return self.base_mut().skip();
        }
        for named in named_by(&path).into_iter().filter(|it| FileAccess::file_exists(it)) {
            if self.added.insert(named.clone()) {
                self.base_mut().add_file(&named, &FileAccess::get_file_as_bytes(&named), false);
            }
        }
    }

    // godot-rust requires the remaining methods, which the engine never calls.
    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
