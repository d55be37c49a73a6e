//! The editor plugin, which enables itself.

mod clips;
mod export;

use crate::assets::{KarakuriAnimset, KarakuriTreeAsset, TreeCache};
use crate::runtime::Addon;
use export::KarakuriExportPlugin;
use godot::classes::{
    Control, EditorDebuggerPlugin, EditorExportPlugin, EditorPlugin, GDScript, IEditorPlugin,
};
use godot::prelude::*;

const DEBUGGER: &str = "res://addons/karakuri/debugger/plugin.gd";
const TEXT_PANEL: &str = "res://addons/karakuri/editor/text_panel.gd";

#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct KarakuriEditorPlugin {
    exporter: Option<Gd<EditorExportPlugin>>,
    debugger: Option<Gd<EditorDebuggerPlugin>>,
    panel: Option<Gd<Control>>,
    base: Base<EditorPlugin>,
}

fn instantiate<T: GodotClass>(script: &str) -> Option<Gd<T>> {
    crate::convert::load::<GDScript>(script)?.instantiate(&[]).try_to().ok()
}

#[godot_api]
impl IEditorPlugin for KarakuriEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = KarakuriExportPlugin::new_gd().upcast();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
        self.debugger = instantiate(DEBUGGER);
        if let Some(debugger) = self.debugger.clone() {
            self.base_mut().add_debugger_plugin(&debugger);
        }
        self.panel = instantiate(TEXT_PANEL);
        if let Some(mut panel) = self.panel.clone() {
            panel.set_name("KarakuriFile");
            panel.set("find_faults", &self.base().callable("find_faults").to_variant());
            self.base_mut().add_control_to_bottom_panel(&panel, "Karakuri File");
        }
        let export = self.base().callable("export_clips");
        self.base_mut().add_tool_menu_item(clips::MENU_ITEM, &export);
    }

    fn exit_tree(&mut self) {
        self.base_mut().remove_tool_menu_item(clips::MENU_ITEM);
        if let Some(panel) = self.panel.take() {
            self.base_mut().remove_control_from_bottom_panel(&panel);
            panel.free();
        }
        if let Some(debugger) = self.debugger.take() {
            self.base_mut().remove_debugger_plugin(&debugger);
        }
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.clone().try_cast::<KarakuriTreeAsset>().is_ok()
            || object.try_cast::<KarakuriAnimset>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        if let Some((mut panel, object)) = self.panel.clone().zip(object) {
            let mut plugin = self.base_mut();
            panel.call("edit", &[object.to_variant()]);
            plugin.make_bottom_panel_item_visible(&panel);
        }
    }

    fn save_external_data(&mut self) {
        let panel = self.panel.clone();
        let _unborrowed = self.base_mut();
        panel.map(|mut panel| panel.call("save", &[]));
    }
}

#[godot_api]
impl KarakuriEditorPlugin {
    #[func(gd_self)]
    fn export_clips(this: Gd<Self>) {
        clips::ask_where_to_export(&this.upcast());
    }

    #[func(gd_self)]
    fn save_clips(_this: Gd<Self>, path: GString, text: GString) {
        clips::save(path, text);
    }

    /// Lists a tree's faults. An animset's faults depend on a model, so its puppet reports them.
    #[func(gd_self)]
    fn find_faults(_this: Gd<Self>, file: Gd<Resource>) -> PackedStringArray {
        let tree = Addon::get().zip(file.try_cast::<KarakuriTreeAsset>().ok());
        let faults = tree.map(|(addon, file)| TreeCache::of(&addon).read_quietly(&addon, &file).1);
        faults.iter().flatten().map(GString::from).collect()
    }
}
