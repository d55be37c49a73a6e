//! The addon in the editor. It enables itself.

use crate::animset::KarakuriAnimset;
use crate::model::ClipSource;
use crate::report;
use crate::tree::KarakuriTreeAsset;
use godot::classes::editor_file_dialog::FileMode;
use godot::classes::file_access::ModeFlags;
use godot::classes::{
    EditorDebuggerPlugin, EditorExportPlugin, EditorFileDialog, EditorInterface, EditorPlugin,
    FileAccess, GDScript, IEditorExportPlugin, IEditorPlugin,
};
use godot::prelude::*;
use std::collections::BTreeSet;

const DEBUGGER: &str = "res://addons/karakuri/debugger/plugin.gd";
const MENU_ITEM: &str = "Export Clips to an Animset...";

#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct KarakuriEditorPlugin {
    exporter: Option<Gd<EditorExportPlugin>>,
    debugger: Option<Gd<EditorDebuggerPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for KarakuriEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = KarakuriExportPlugin::new_gd().upcast();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
        let script = try_load::<GDScript>(DEBUGGER).ok();
        self.debugger = script.and_then(|mut it| it.instantiate(&[]).try_to().ok());
        if let Some(debugger) = self.debugger.clone() {
            self.base_mut().add_debugger_plugin(&debugger);
        }
        let export = self.base().callable("ask_where_to_export");
        self.base_mut().add_tool_menu_item(MENU_ITEM, &export);
    }

    fn exit_tree(&mut self) {
        self.base_mut().remove_tool_menu_item(MENU_ITEM);
        if let Some(debugger) = self.debugger.take() {
            self.base_mut().remove_debugger_plugin(&debugger);
        }
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[godot_api]
impl KarakuriEditorPlugin {
    #[func(gd_self)]
    fn ask_where_to_export(this: Gd<Self>) {
        let mut editor = EditorInterface::singleton();
        let selected = editor.get_selection().map(|it| it.get_selected_nodes()).unwrap_or_default();
        let Some(node) = selected.iter_shared().find(|node| ClipSource::of(node).is_ok()) else {
            return report::error(
                "Select an AnimationPlayer, AnimationTree or animated sprite first.",
            );
        };
        let text = KarakuriAnimset::export_clips(Some(node));
        if text.is_empty() {
            return;
        }
        let mut dialog = EditorFileDialog::new_alloc();
        dialog.set_name("ExportClips");
        // By name: these moved to the base class in Godot 4.6.
        dialog.set("file_mode", &FileMode::SAVE_FILE.to_variant());
        dialog.set("current_file", &"clips.animset.toml".to_variant());
        let save = this.callable("save").bind(&[text.to_variant()]);
        dialog.connect("file_selected", &save);
        let close = dialog.callable("queue_free");
        dialog.connect("file_selected", &close.unbind(1));
        dialog.connect("canceled", &close);
        editor.popup_dialog_centered_ratio_ex(&dialog).ratio(0.5).done();
    }

    #[func(gd_self)]
    fn save(_this: Gd<Self>, path: GString, text: GString) {
        let Some(mut file) = FileAccess::open(&path, ModeFlags::WRITE) else {
            return report::error(format_args!("Cannot write {path}."));
        };
        file.call("store_string", &[text.to_variant()]);
        file.close();
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
            files.update_file(&path);
        }
    }
}

/// `None` for a file that is not ours.
fn named_files(path: &GString, class: &GString) -> Option<BTreeSet<String>> {
    match class.to_string().as_str() {
        "KarakuriAnimset" => Some(try_load::<KarakuriAnimset>(path).ok()?.bind().named_files()),
        "KarakuriTreeAsset" => {
            let schema = karakuri_core::kit::schema().into();
            Some(try_load::<KarakuriTreeAsset>(path).ok()?.bind().read(&schema).named_files)
        }
        _ => None,
    }
}

/// Adds the files that a tree or an animset names. A template or a cue table is no resource, and a
/// linked tree or a base animset is no dependency that the editor knows of.
#[derive(GodotClass)]
#[class(base = EditorExportPlugin, init, tool, internal)]
struct KarakuriExportPlugin {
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

    fn export_file(&mut self, path: GString, class: GString, _features: PackedStringArray) {
        let Some(named_files) = named_files(&path, &class) else { return };
        if !self.added.insert(path.to_string()) {
            return self.base_mut().skip();
        }
        for named in named_files.into_iter().filter(|it| FileAccess::file_exists(it)) {
            if self.added.insert(named.clone()) {
                self.base_mut().add_file(&named, &FileAccess::get_file_as_bytes(&named), false);
            }
        }
    }

    // The rest is required by godot-rust, and never called.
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
