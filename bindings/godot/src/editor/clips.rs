//! The item of the Tools menu that exports a model's clips to an animset.

use crate::animation::ClipSource;
use crate::assets::KarakuriAnimset;
use crate::runtime::report;
use godot::classes::editor_file_dialog::FileMode;
use godot::classes::file_access::ModeFlags;
use godot::classes::{EditorFileDialog, EditorInterface, FileAccess};
use godot::prelude::*;

pub const MENU_ITEM: &str = "Export Clips to an Animset...";

pub fn ask_where_to_export(plugin: &Gd<Object>) {
    let mut editor = EditorInterface::singleton();
    let selected = editor.get_selection().map(|it| it.get_selected_nodes()).unwrap_or_default();
    let Some(node) = selected.iter_shared().find(|node| ClipSource::of(node).is_ok()) else {
        return report::error("Select an AnimationPlayer, AnimationTree or animated sprite first.");
    };
    let text = KarakuriAnimset::export_clips(Some(node));
    if text.is_empty() {
        return;
    }
    let mut dialog = EditorFileDialog::new_alloc();
    dialog.set_name("ExportClips");
    // These properties are set by name, because Godot 4.6 moved them to the base class.
    dialog.set("file_mode", &FileMode::SAVE_FILE.to_variant());
    dialog.set("current_file", &"clips.animset.toml".to_variant());
    // A closure would not outlive a reload of the library.
    let save = plugin.callable("save_clips").bind(&[text.to_variant()]);
    dialog.connect("file_selected", &save);
    let close = dialog.callable("queue_free");
    dialog.connect("file_selected", &close.unbind(1));
    dialog.connect("canceled", &close);
    editor.popup_dialog_centered_ratio_ex(&dialog).ratio(0.5).done();
}

pub fn save(path: GString, text: GString) {
    let Some(mut file) = FileAccess::open(&path, ModeFlags::WRITE) else {
        return report::error(format_args!("Cannot write {path}."));
    };
    file.call("store_string", &[text.to_variant()]);
    file.close();
    if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
        files.update_file(&path);
    }
}
